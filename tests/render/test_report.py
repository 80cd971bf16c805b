import shutil
from contextlib import contextmanager

import pytest

from tests.support import SCHEDULER, edit, findings, fixturegen, without_family

HOSTILE = '"><img src=x onerror=document.title=1></script>|@team'


@pytest.fixture
def drifted(root):
    raw = root / SCHEDULER / "metrics.1.34"
    text = without_family(raw.read_text(), "scheduler_pending_pods")
    text = text.replace("depth [ALPHA]", f"depth [ALPHA] (Deprecated since {HOSTILE}) {HOSTILE}")
    raw.write_text(text)
    return root


@contextmanager
def report_of(root, tmp_path):
    """The report in a real browser. It must fetch nothing, and its script must not fail."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    output = tmp_path / "report.html"
    assert fixturegen("report", f"--output={output}", root=root).code == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(output.as_uri())
        yield page
        assert (requests, errors) == ([output.as_uri()], [])


def test_the_report_opens_with_what_to_do_and_a_scrapes_text_stays_text(drifted, tmp_path):
    with report_of(drifted, tmp_path) as page:
        assert page.locator("h2").all_inner_texts()[:4] == [
            "What breaks",
            "What will break",
            "New, and worth mapping",
            "Findings",
        ]
        breaks = page.inner_text("#breaks + table")
        assert all(
            part in breaks for part in ("scheduler_pending_pods", "not seen", "scheduling.pending.pods.count")
        )
        assert "modules/shared.yml" in page.inner_text("#will-break + table")
        assert page.locator(".finding .tag").all_inner_texts() == ["error"] * 4 + ["warning"]
        rows = page.locator(".grid tbody tr:visible")
        assert rows.count() == 21
        page.fill("#filter", "go_")
        assert rows.count() > 50
        page.fill("#filter", "")
        page.check("#mapped")
        page.check("#changed")
        assert rows.count() == 2
        page.fill("#filter", "PENDING.pods")
        assert rows.locator("td.cell").all_inner_texts() == ["stable", "\u2013\nnot seen"]
        assert page.locator("img").count() == 0
        assert HOSTILE in page.content().replace("&gt;", ">").replace("&lt;", "<").replace("&quot;", '"')
        assert "v1.34.3" in page.inner_text("#origins + table")


def test_the_lines_that_the_report_gives_can_be_pasted_into_module_yml(released, tmp_path):
    with report_of(released, tmp_path) as page:
        assert "hidden from 1.37, replaced by apiserver_resource_objects" in page.inner_text(
            "#will-break + table"
        )
        lines = page.locator("pre", has_text="apiserver_resource_objects:").text_content()
    definition = released / "modules/apiserver/module.yml"
    edit(
        definition,
        "    families:\n",
        "    families:\n" + "".join(f"      {line}\n" for line in lines.splitlines()),
    )
    edit(definition, "field: etcd.object.count,", "field: etcd.object.count, until: 1.36,")
    assert findings(released, "--data") == []
    assert '"objects"' in (released / "modules/apiserver/_meta/test/metrics.1.34.expected").read_text()
    with report_of(released, tmp_path) as page:
        advice = page.inner_text("#will-break + table")
        assert ("expects it already" in advice, "until:" in advice) == (True, False)


def test_the_report_serves_all_twenty_metricsets_of_beats(shared, tmp_path):
    with report_of(shared / "corpus/beats", tmp_path) as page:
        titles = page.locator("section summary").all_inner_texts()
        assert sum(title.startswith(("state_", "Mapped")) for title in titles) == 20
        assert page.locator(".grid tbody tr:visible").count() < 80
