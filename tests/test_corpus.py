"""Other projects' real files, and the cases that come with them."""

import json
import shutil

import pytest

from tests.support import fields_of, files_in, findings, fixturegen


def as_set(golden):
    return sorted(json.dumps(entry, sort_keys=True) for entry in json.loads(golden))


@pytest.mark.parametrize("module", ["scheduler", "controllermanager", "proxy", "apiserver"])
def test_events_equal_beats_goldens(shared, module):
    goldens = list(shared.glob(f"corpus/beats/{module}/_meta/test/*.expected"))
    assert goldens
    for golden in goldens:
        ours = fixturegen("events", module, golden.with_suffix(""), "--metricbeat").out
        assert as_set(ours) == as_set(golden.read_text()), golden
        assert sorted(ours.replace(",\n", "\n").splitlines()) == sorted(
            golden.read_text().replace(",\n", "\n").splitlines()
        )


def test_verify_finds_beats_faults_and_no_others(shared):
    found = findings(shared / "corpus/beats")
    errors = {
        (one["file"].replace("/_meta/test/metrics.", " "), one["check"])
        for one in found
        if one["severity"] == "error"
    }
    assert errors == {
        ("scheduler 1.30", "coverage"),
        ("scheduler 1.31", "coverage"),
        ("scheduler 1.31", "identity"),
        ("proxy 1.32", "coverage"),
        ("proxy 1.32", "identity"),
    }
    warnings = " ".join(one["message"] for one in found if one["module"] == "apiserver")
    assert "apiserver_longrunning_gauge" in warnings
    assert "request_kind" in warnings


def test_regenerating_changes_no_byte_of_beats(shared, tmp_path):
    copy = shutil.copytree(shared / "corpus/beats", tmp_path / "beats")
    assert fixturegen("verify", "--data", root=copy).code == 1
    assert files_in(copy) == files_in(shared / "corpus/beats")


def test_the_schedulers_drift_from_1_32_to_1_36(shared):
    result = fixturegen(
        "diff", "1.32", "1.36", "--module=scheduler", "--format=json", root=shared / "corpus/beats"
    )
    changes = result.json["changes"]
    kinds = [change["change"] for change in changes]
    assert (result.code, kinds.count("added"), kinds.count("removed")) == (0, 41, 3)
    mapped = [(one["family"][:10], one["old"], one["new"]) for one in changes if one["mapped"]]
    assert mapped == [("workqueue_", "alpha", "beta")] * 5


@pytest.mark.parametrize("name", ["summary.1.16", "summary.1.35"])
def test_real_summaries_give_events_and_no_false_error(shared, name):
    path = shared / "corpus/newrelic" / name
    assert fixturegen("cpu", path, "--format=json").json["findings"] == []
    pods = json.loads(path.read_text())["pods"]
    events = fields_of(fixturegen("events", "kubelet", path).out)
    assert {event["pod"]["name"] for event in events if "pod" in event} == {
        pod["podRef"]["name"] for pod in pods
    }


@pytest.mark.parametrize(
    ("case", "options", "rates", "errors"),
    [
        ("tenth", [], {"node": 0.0104}, 0),
        ("tenth", ["--reference=0.104"], {"node": 0.0104}, 1),
        ("node-below-pods", [], {"node": 0.1, "web": 1, "web/app": 1}, 1),
        ("warming-up", [], {}, 0),
        ("exited", [], {"crashy": 0.1, "crashy/side": 0.1}, 1),
        ("restarted", [], {"web": 0.5, "web/app": 0.5}, 0),
        ("stale", [], {"node": 0.25}, 0),
        ("untidy", [], {"twice": 0.25, "twice/app": 0.25}, 0),
    ],
)
def test_cpu_cases(shared, case, options, rates, errors):
    result = fixturegen("cpu", shared / f"cases/cpu-{case}.json", *options, "--format=json")
    named = {
        "/".join(filter(None, (one["pod"], one["container"]))) or "node": one for one in result.json["rates"]
    }
    assert {name: one["cores"] for name, one in named.items() if not one["reason"]} == rates
    assert (result.code, len(result.json["findings"])) == (errors, errors)


@pytest.mark.parametrize(
    ("window", "count", "cores", "replicas"),
    [("1m", 57, (0.6, 0.9), (8, 12)), ("5m", 41, (0.72, 0.78), (10, 10))],
)
def test_the_spiky_case(shared, window, count, cores, replicas):
    options = [f"--window={window}", "--request=1", "--target=75", "--replicas=10", "--format=json"]
    rates = [
        one
        for one in fixturegen("cpu", shared / "cases/cpu-spiky.json", *options).json["rates"]
        if one["scope"] == "pod"
    ]
    assert len(rates) == count
    for key, ends in (("cores", cores), ("replicas", replicas)):
        assert (min(one[key] for one in rates), max(one[key] for one in rates)) == ends


@pytest.mark.parametrize(
    ("case", "threshold", "rows"),
    [
        (
            "summaries",
            "30ms",
            [("pod_worker", "create", 0.99, 2.5), ("docker_operations", "info", 0.5, 0.03159)],
        ),
        ("summaries", "3s", []),
        (
            "histograms",
            "2s",
            [("runtime_operations", "pull_image", *row) for row in ((0.99, 4.92), (0.9, 4.2))],
        ),
    ],
)
def test_latency_cases(shared, case, threshold, rows):
    result = fixturegen(
        "latency", shared / f"cases/latency-{case}.txt", f"--threshold={threshold}", "--format=json"
    )
    assert [tuple(one.values())[:4] for one in result.json["operations"]] == rows
    assert result.code == bool(rows)


def test_scrape_cases(shared):
    assert len(fixturegen("events", "scheduler", shared / "cases/scrape-awkward.txt").json) == 3
    refused = fixturegen("events", "scheduler", shared / "cases/scrape-forbidden.txt")
    assert (refused.code, refused.out) == (2, "")
    assert "403" in refused.err
