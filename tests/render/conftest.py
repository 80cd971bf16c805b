import json
import re
import shutil
from contextlib import contextmanager

import pytest

from tests.support import REPOSITORY, fixturegen, frozen, frozen_root, put, without_family

HOSTILE = '"><img src=x onerror=document.title=1></script><!--'
RULES = """groups:
- name: scheduler
  rules:
  - {alert: CacheIsLarge, expr: scheduler_scheduler_cache_size > 9}
  - {alert: "<img src=x>", expr: 'scheduler_preemption_attempts_total > 9'}
  - {alert: Nodes, expr: 'scheduler_scheduler_cache_size{type="nodes"} > 9'}
  - {alert: Pods, expr: 'scheduler_scheduler_cache_size{type="pods"} > 9'}
  - {alert: Empty, expr: scheduler_scheduler_cache_size == 0}
  - {alert: LongDead, expr: scheduler_binding_duration_seconds_count > 9}
"""
PANEL = {
    "title": "Waiting",
    "embeddableConfig": {"field": "kubernetes.scheduler.scheduling.pending.pods.count"},
}
DASHBOARD = {"id": "1", "type": "dashboard", "attributes": {"title": "Scheduler", "panelsJSON": [PANEL]}}
COLLECT = """import sys, urllib.request
for line in urllib.request.urlopen(sys.argv[1]).read().decode().splitlines():
    if line.startswith(("scheduler_scheduler_cache_size", "scheduler_preemption_attempts_total")):
        print(line)
"""


def report_of(root, output):
    assert fixturegen("report", f"--output={output}", root=root).code == 0
    return output


def data_in(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.read_text(), re.DOTALL)[1])


@pytest.fixture(scope="session")
def troubled(tmp_path_factory):
    """A root with each kind of consumer. Its 1.34 lacks a mapped family, and deprecates one that all read."""
    root = tmp_path_factory.mktemp("troubled")
    texts = {minor: frozen("scheduler", f"metrics.1.{minor}").read_text() for minor in (32, 33, 34)}
    texts[34] = without_family(texts[34], "scheduler_pending_pods").replace(
        "attempts_total [STABLE] Total preemption",
        f"attempts_total [STABLE] (Deprecated since 1.34.0) {HOSTILE}",
    )
    for text in texts.values():
        assert fixturegen("import", "scheduler", put(root / "scrape", text), root=root).code < 2
    put(root / "rules.yml", RULES)
    put(root / "_meta/kibana/scheduler.json", json.dumps(DASHBOARD, indent=1))
    put(root / "queries/alerts/queries.yml", "files: [rules.yml]\n")
    put(root / "collectors/mine/collect.py", COLLECT)
    command = '["{python}", -S, collectors/mine/collect.py, "{url}/metrics"]'
    put(root / "collectors/mine/collector.yml", f"module: scheduler\ncommand: {command}\n")
    return root, report_of(root, root / "report.html")


@pytest.fixture(scope="session")
def second_release(tmp_path_factory):
    root = shutil.copytree(frozen_root("8947a73"), tmp_path_factory.mktemp("second") / "root")
    shutil.rmtree(root / "collectors")
    return root, report_of(root, root.parent / "report.html")


@pytest.fixture(scope="session")
def shipped_report(tmp_path_factory):
    return report_of(REPOSITORY, tmp_path_factory.mktemp("shipped") / "report.html")


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def opened(browser, report, width=1280):
    """The page must fetch nothing, and its script must not fail."""
    size = {"width": width, "height": 800}
    with browser.new_context(viewport=size, permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        requests, errors = set(), []
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(report.as_uri())
        yield page
    assert requests == {report.as_uri()}
    assert errors == []


@pytest.fixture
def page(browser, troubled, request):
    with opened(browser, troubled[1], getattr(request, "param", 1280)) as page:
        yield page


@pytest.fixture
def shipped_page(browser, shipped_report):
    with opened(browser, shipped_report) as page:
        yield page


both_widths = pytest.mark.parametrize("page", [1280, 390], ids=["desktop", "phone"], indirect=True)


def until_heading(page, text):
    page.get_by_role("heading", name=text, exact=True).wait_for()


def visit(page, address, heading):
    page.evaluate("hash => { location.hash = hash }", address)
    until_heading(page, heading)


def visit_family(page, name, module="scheduler"):
    visit(page, f"#family?module={module}&source=metrics&name={name}", name)
