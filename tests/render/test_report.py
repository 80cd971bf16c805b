import shutil

import pytest

from tests.support import REPOSITORY, SCHEDULER, fixturegen, without_family

HOSTILE = '"><img src=x onerror=document.title=1></script>|@team'


@pytest.fixture
def drifted(root):
    raw = root / SCHEDULER / "metrics.1.34"
    text = without_family(raw.read_text(), "scheduler_pending_pods")
    text = text.replace("depth [ALPHA]", f"depth [ALPHA] (Deprecated since {HOSTILE}) {HOSTILE}")
    raw.write_text(text)
    return root


def test_the_report_works_in_a_browser_and_a_scrapes_text_stays_text(drifted, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    output = tmp_path / "report.html"
    assert fixturegen("report", f"--output={output}", root=drifted).code == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(output.as_uri())
        rows = page.locator(".grid tbody tr:visible")
        assert rows.count() > 100
        page.check("#mapped")
        assert rows.count() == 21
        page.check("#changed")
        assert rows.count() == 2
        page.fill("#filter", "PENDING.pods")
        assert rows.locator("td.cell").all_inner_texts() == ["stable", "\u2013\nremoved"]
        assert page.locator("img").count() == 0
        assert HOSTILE in page.inner_text("body")
        assert "v1.34.3" in page.inner_text("#origins + table")
        assert (requests, errors) == ([output.as_uri()], [])


def test_a_scrapes_text_stays_text_in_markdown(drifted):
    result = fixturegen("diff", "1.33", "1.34", "--format=markdown", root=drifted)
    assert result.code == 1
    assert (
        "| `scheduler_pending_pods` | **Breaks:** removed | `scheduling.pending.pods.count` |" in result.out
    )
    assert '"&gt;&lt;img src=x onerror=document.title=1&gt;&lt;/script&gt;\\|@&#8203;team' in result.out


def test_the_text_diff_puts_what_breaks_first_and_folds_the_go_runtime(drifted):
    lines = fixturegen("diff", "previous", "1.34", root=drifted).out.splitlines()
    assert lines[0].endswith("1 change breaks the mapping")
    assert lines[2] == "    BREAKS scheduler_pending_pods: removed (scheduling.pending.pods.count)"
    assert not any(line.strip().startswith("go_") for line in lines)


def test_a_new_section_of_the_summary_takes_one_line():
    lines = fixturegen("diff", "1.33", "1.34", "--module=kubelet", root=REPOSITORY).out.splitlines()
    assert [line for line in lines if "node.cpu.psi" in line] == ["    node.cpu.psi.*: 8 added"]


def test_a_diff_warns_of_a_fixture_that_is_not_what_it_claims(root):
    shutil.copy(root / SCHEDULER / "metrics.1.33", root / SCHEDULER / "metrics.1.34")
    result = fixturegen("diff", "1.33", "1.34", root=root)
    assert "no change" in result.out
    assert "not 1.34" in result.err
