"""The shared cases, and other projects' rules and dashboards, on the fixtures that ship."""

import csv
import re
from collections import Counter

import pytest
import yaml

from fixturegen.queries.finding.files import Files
from fixturegen.queries.judging.options import judge_queries
from fixturegen.queries.judging.results import Options
from tests.queries.support import found_in, rule_file
from tests.support import fixturegen, put


def judged_in(path, **options):
    return judge_queries(Files([path]).queries, None, Options(**options))


@pytest.mark.parametrize("file", ["queries.yml", "names.yml", "expressions.yml"])
def test_every_shared_case_has_its_states(shared, tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    wrong = {}
    for name, case in yaml.safe_load((shared / "cases" / file).read_text()).items():
        path = put(tmp_path / "rules.yml", rule_file(case["expr"], records=case.get("record", {}).items()))
        versions = [f"--version={version}" for version in case["states"]]
        result = fixturegen("queries", path, "--format=json", *versions, *case.get("args", ()))
        for version, states in case["states"].items():
            found = result.json["queries"][-1]["versions"][version]
            is_right = found["state"] in (states if isinstance(states, list) else [states])
            if not is_right or case.get("names", "") not in found["reason"]:
                wrong[name, version] = found
    assert wrong == {}


def test_the_six_dead_rules_of_kube_prometheus_fail(shared):
    path = shared / "corpus/kube-prometheus/rules-0.14.yaml"
    found = judged_in(path, prometheus=2)
    broken = [judged.query.expr for judged in found.queries if judged.fails]
    assert (len(found.queries), len(broken), found.exit_code) == (122, 6, 1)
    assert all(re.search("scheduler_(binding|e2e)_", expr) for expr in broken)
    codes = Counter(cause.code for judged in judged_in(path).queries for cause in judged.outcome.causes)
    assert (codes["not_defined"], codes["unknown_name"]) == (3, 3)  # The second three died before 1.25.
    assert codes["bound_spelling"]


@pytest.mark.parametrize("old", [None, "1.29", "1.33"])
def test_the_current_rules_of_kube_prometheus_raise_no_false_alarm(shared, old):
    found = judged_in(shared / "corpus/kube-prometheus/rules-2026-08.yaml", old=old)
    counts = Counter(judged.outcome.state for judged in found.queries)
    assert (len(found.queries), set(counts), found.exit_code) == (134, {"holds", "outside"}, 0)
    assert counts["holds"] > 110


def test_every_query_of_the_dotdc_dashboards_is_read(shared):
    failing = []
    for path in (paths := list((shared / "corpus/dotdc").glob("*.json"))):
        queries = judged_in(path).queries
        assert len(queries) == len(re.findall(r'"expr": "[^"]|"definition": "[^"]', path.read_text()))
        failing += [cause.need for judged in queries for cause in judged.failing]
    assert failing == ["coredns_cache_misses_total{type}"]  # Only the hits have that label.
    assert len(paths) == 3


def test_the_names_that_kubernetes_documents_hold(shared):
    with (shared / "corpus/kubernetes/metrics-1.30.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if not row["deprecated"]]
    names = [
        row["name"] + "_count" * (row["type"].lower() in ("histogram", "timingratiohistogram"))
        for row in rows
    ]
    found = judge_queries(found_in(rule_file(*names)), None, Options(versions=["1.30"]))
    states = {judged.query.expr: judged.outcome.state for judged in found.queries}
    assert Counter(states.values())["holds"] >= 0.97 * len(names) > 400
    of_other_programs = re.compile("cloud_provider_|node_controller_|etcd_version_info")
    assert [
        name for name, state in states.items() if state == "breaks" and not of_other_programs.match(name)
    ] == []


def test_an_upgrade_to_beats_scrapes_judges_their_sources_and_no_other(shared, tmp_path):
    assert fixturegen("init", "1.33", "1.34", root=tmp_path).code == 0
    for module in ("apiserver", "controllermanager", "scheduler"):
        fixturegen(
            "import", module, shared / "corpus/beats" / module / "_meta/test/metrics.1.36", root=tmp_path
        )
    alerts = {
        "apiserver_request_total": "holds",
        "node_collector_zone_health": "holds",
        "kubeproxy_sync_proxy_rules_duration_seconds_count": "unknown",
        "scheduler_pending_pods": "holds",
        "scheduler_permit_wait_duration_seconds_count": "unknown",
        "kubelet_running_pods": "unknown",
        "container_memory_rss": "unknown",
    }
    rules = put(tmp_path / "rules.yml", rule_file(*alerts))
    result = fixturegen("queries", rules, "--from=1.34", "--to=1.36", "--format=json", root=tmp_path)
    assert {query["expr"]: query["versions"]["1.36"]["state"] for query in result.json["queries"]} == alerts
    assert result.code == 1
