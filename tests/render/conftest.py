import json
import re
import shutil

import pytest

from tests.support import fixturegen, frozen, frozen_root, put, without_family

HOSTILE = '"><img src=x onerror=document.title=1></script><!--'
RULES = """groups:
- name: scheduler
  rules:
  - {alert: CacheIsLarge, expr: scheduler_scheduler_cache_size > 9}
  - {alert: "<img src=x>", expr: 'scheduler_preemption_attempts_total > 9'}
"""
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
