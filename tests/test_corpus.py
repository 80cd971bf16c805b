"""Other projects' real files, and the cases that come with them."""

import itertools
import json
import re
import shutil

import pytest
import yaml

from tests.support import fields_of, files_in, findings, fixturegen, frozen, messages, put, run_pytest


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
        (finding["file"].replace("/_meta/test/metrics.", " "), finding["check"])
        for finding in found
        if finding["severity"] == "error"
    }
    assert errors == {
        ("scheduler 1.30", "coverage"),
        ("scheduler 1.31", "identity"),
        ("proxy 1.32", "identity"),
    }
    warnings = " ".join(finding["message"] for finding in found if finding["module"] == "apiserver")
    assert "apiserver_longrunning_gauge" in warnings
    assert "request_kind" in warnings


KSM = "_meta/test/KSM/ksm.v2.19.1.plain"


def goldens_in(files):
    return {name: as_set(content) for name, content in files.items() if "expected" in name}


def test_regenerating_changes_no_byte_of_beats(corpus):
    before = files_in(corpus)
    assert fixturegen("verify", "--data", root=corpus).code == 1
    assert files_in(corpus) == before


def test_every_golden_that_is_deleted_comes_back_as_beats_has_it(corpus):
    theirs = goldens_in(files_in(corpus))
    for name in theirs:
        (corpus / name).unlink()
    fixturegen("verify", "--data", root=corpus)
    # A fixture that is not what its name says gets no golden. A test above has `events` give those two.
    refused = {"scheduler/_meta/test/metrics.1.31.expected", "proxy/_meta/test/metrics.1.32.expected"}
    assert len(theirs) == 75
    assert goldens_in(files_in(corpus)) == {
        name: events for name, events in theirs.items() if name not in refused
    }


def test_a_scrape_of_kube_state_metrics_is_retired_and_imported_with_its_32_goldens(shared, corpus):
    whole = files_in(corpus)
    assert fixturegen("retire", "v2.19.1", root=corpus).code == 0
    without = files_in(corpus)
    assert len(whole) - len(without) == 33
    assert not any("2.19.1" in name for name in without)
    result = fixturegen(
        "import", "kube-state-metrics", shared / "corpus/beats" / KSM, "--version=v2.19.1", root=corpus
    )
    again = files_in(corpus)
    assert result.code == 0
    assert result.out.count("stored ") == 33
    assert again.keys() == whole.keys()
    assert again[KSM] == whole[KSM]
    assert goldens_in(again) == goldens_in(whole)
    assert without.items() <= again.items()


def test_retiring_a_kubernetes_version_takes_the_scrape_that_ran_on_it_too(corpus):
    result = fixturegen("retire", "1.36", root=corpus)
    assert result.out.count("deleted ") == 33 + 6
    assert f"deleted {KSM}" in result.out


def test_in_an_empty_folder_the_import_lays_the_module_out_and_pytest_passes(shared, tmp_path):
    for version in ("v2.11.0", "v2.19.1"):
        scrape = shared / "corpus/beats" / KSM.replace("v2.19.1", version)
        assert (
            fixturegen("import", "kube-state-metrics", scrape, f"--version={version}", root=tmp_path).code
            == 0
        )
    code, output = run_pytest(tmp_path)
    assert code == 0, output
    assert "2 fixtures checked: 0 errors, 0 warnings.\n" in output
    for theirs in shared.glob("corpus/beats/state_*/_meta/test/*2.19.1*"):
        ours = (
            tmp_path / "modules/kube-state-metrics" / theirs.parts[-4] / "_meta/test/metrics.v2.19.1.expected"
        )
        assert as_set(ours.read_text()) == as_set(theirs.read_text())
    by_own, by_kubernetes = (
        fixturegen("diff", *pair, root=tmp_path) for pair in (("v2.11.0", "v2.19.1"), ("1.29", "1.36"))
    )
    assert by_own.code == 0
    assert "(v2.11.0 to v2.19.1)" in by_own.out.splitlines()[0]
    assert by_own == by_kubernetes
    assert "### `state_pod`" in (tmp_path / "modules/kube-state-metrics/README.md").read_text()


@pytest.mark.parametrize(
    ("version", "cause"),
    [
        ([], "the tag of its image"),
        (["--version=1.36"], "the tag of its image"),
        (["--version=v1.36.1"], "that it ran on"),
    ],
)
def test_kubernetes_version_does_not_pass_for_that_of_kube_state_metrics(shared, tmp_path, version, cause):
    result = fixturegen(
        "import", "kube-state-metrics", shared / "corpus/beats" / KSM, *version, root=tmp_path
    )
    assert result.code == 2, result.err
    assert cause in result.err


def test_events_takes_the_name_of_a_metricset(shared):
    ours = fixturegen("events", "state_container", shared / "corpus/beats" / KSM).out
    assert as_set(ours) == as_set(
        (shared / "corpus/beats/state_container/_meta/test/ksm.v2.19.1.plain.expected").read_text()
    )


def test_garbage_and_a_copy_are_found_and_the_copy_for_the_docs_is_no_fault(corpus):
    shutil.copy(corpus / KSM, (corpus / KSM).with_name("docs.plain"))
    assert findings(corpus, "--data", "--module=kube-state-metrics") == []
    assert sorted(path.name for path in corpus.glob("state_pod/_meta/*/docs*")) == [
        "docs.plain-expected.json"
    ]
    shutil.copy(corpus / KSM, (corpus / KSM).with_name("ksm.v2.20.0.plain"))
    (corpus / KSM.replace("19.1", "11.0")).write_text("garbage")
    assert (
        "a copy of kube-state-metrics/ksm.v2.19.1"
        in messages(corpus, "identity", "--module=kube-state-metrics")[0]
    )
    assert "ksm.v2.11.0.plain it is an error reply or other text" in messages(corpus, "format")[0]


def test_beats_scrapes_of_1_36_give_no_warning_in_a_root_of_ones_own(shared, tmp_path):
    for module in ("scheduler", "controllermanager", "apiserver"):
        fixturegen("import", module, shared / f"corpus/beats/{module}/_meta/test/metrics.1.36", root=tmp_path)
    assert fixturegen("verify", root=tmp_path).out == "3 fixtures checked: 0 errors, 0 warnings.\n"


@pytest.mark.parametrize(("module", "options"), [("cadvisor", ["--version=1.35"]), ("etcd", [])])
def test_the_built_in_modules_take_another_clusters_scrapes(shared, tmp_path, module, options):
    assert (
        fixturegen("import", module, shared / f"corpus/newrelic/{module}.1.35", *options, root=tmp_path).code
        == 0
    )
    assert findings(tmp_path) == []


def test_no_confirmed_removal_is_of_a_family_that_a_later_fixture_serves(shared):
    versions = ["1.28", "1.30", "1.31", "1.32", "1.36"]
    confirmed = set()
    for old, new in itertools.combinations(versions, 2):
        result = fixturegen(
            "diff", old, new, "--module=scheduler", "--format=json", root=shared / "corpus/beats"
        )
        confirmed |= {
            change["family"]
            for change in result.json["changes"]
            if change["confirmed"] and change["change"] == "removed"
        }
    newest = (shared / "corpus/beats/scheduler/_meta/test/metrics.1.36").read_text()
    assert confirmed.isdisjoint(re.findall(r"# TYPE (\S+)", newest))


def test_the_schedulers_drift_from_1_32_to_1_36(shared):
    result = fixturegen(
        "diff", "1.32", "1.36", "--module=scheduler", "--format=json", root=shared / "corpus/beats"
    )
    changes = result.json["changes"]
    kinds = [change["change"] for change in changes]
    assert result.code == 0
    assert kinds.count("added") == 41
    assert kinds.count("removed") == 3
    mapped = [(change["family"][:10], change["old"], change["new"]) for change in changes if change["mapped"]]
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
        ("spike", [], {"node": 1.2, "web-0": 1, "web-0/app": 1}, 1),
        ("frozen", [], {"node": 0.8, "web-0": 0.6}, 1),
        ("start-creeps", [], {"node": 0.5, "web-0": 0.2, "web-0/app": 0.2}, 0),
        ("newest-first", [], {"node": 1, "a": 0.3, "a/c": 0.3}, 0),
        ("untidy", [], {"twice": 0.25, "twice/app": 0.25}, 0),
    ],
)
def test_cpu_cases(shared, case, options, rates, errors):
    result = fixturegen("cpu", shared / f"cases/cpu-{case}.json", *options, "--format=json")
    named = {
        "/".join(filter(None, (rate["pod"], rate["container"]))) or "node": rate
        for rate in result.json["rates"]
    }
    assert {name: rate["cores"] for name, rate in named.items() if not rate["reason"]} == rates
    assert result.code == errors
    assert len(result.json["findings"]) == errors


@pytest.mark.parametrize(
    ("window", "count", "cores", "replicas"),
    [("1m", 57, (0.6, 0.9), (8, 12)), ("5m", 41, (0.72, 0.78), (10, 10))],
)
def test_the_spiky_case(shared, window, count, cores, replicas):
    options = [f"--window={window}", "--request=1", "--target=75", "--replicas=10", "--format=json"]
    rates = [
        rate
        for rate in fixturegen("cpu", shared / "cases/cpu-spiky.json", *options).json["rates"]
        if rate["scope"] == "pod"
    ]
    assert len(rates) == count
    for key, ends in (("cores", cores), ("replicas", replicas)):
        assert (min(rate[key] for rate in rates), max(rate[key] for rate in rates)) == ends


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
    assert [tuple(operation.values())[:4] for operation in result.json["operations"]] == rows
    assert result.code == bool(rows)


def test_scrape_cases(shared):
    assert len(fixturegen("events", "scheduler", shared / "cases/scrape-awkward.txt").json) == 3
    refused = fixturegen("events", "scheduler", shared / "cases/scrape-forbidden.txt")
    assert refused.code == 2
    assert refused.out == ""
    assert "403" in refused.err


def test_a_negative_start_time_is_no_restart_and_gets_no_golden(shared, tmp_path):
    files = sorted(shared.glob("cases/cpu-negative-start.*"))
    result = fixturegen("cpu", *files, "--format=json").json
    assert result["rates"][-1]["cores"] == 0.5
    assert result["rates"][-1]["window_seconds"] == 20
    assert [
        ("start time" in finding["message"], "reply 2" in finding["message"])
        for finding in result["findings"]
    ] == [(True, True)]
    codes = [fixturegen("import", "kubelet", file, "--version=1.34", root=tmp_path).code for file in files]
    assert codes == [0, 2, 0]


def test_no_replica_count_rests_on_a_counter_that_stands_still(shared):
    options = ["--request=1", "--target=60", "--replicas=3", "--window=20s", "--format=json"]
    rates = fixturegen("cpu", shared / "cases/cpu-frozen.json", *options).json["rates"]
    assert {rate["replicas"] for rate in rates if rate["scope"] == "pod"} == {3}


def test_latency_past_the_top_bucket_is_never_an_all_clear(shared):
    result = fixturegen("latency", shared / "cases/latency-beyond-top.txt", "--threshold=30s")
    assert result.code == 1
    assert result.out.count("more than 10 s  600 s") == 3


def test_one_real_summary_shows_the_kubelets_own_figures(shared):
    text = fixturegen("cpu", shared / "corpus/newrelic/summary.1.35").out
    assert "usageNanoCores" in text
    assert text.count("a rate needs two") == 1


def test_a_scrape_that_is_cut_short_replaces_no_stored_file(shared, root):
    before = files_in(root)
    result = fixturegen(
        "import", "scheduler", shared / "cases/scrape-cut-short.txt", "--version=1.34", root=root
    )
    assert result.code == 2
    assert "no +Inf bucket and no count" in result.err
    assert files_in(root) == before


@pytest.mark.parametrize(
    ("case", "families", "warning"),
    [
        (
            "info-stateset",
            [
                "kube_customresource_widget_info",
                "kube_customresource_widget_phase",
                "kube_pod_restarts_total",
            ],
            None,
        ),
        ("quoted-name", ["shop.queue.depth", "shop_orders_total"], None),
        (
            "unstamped",
            ["cloudprovider_api_requests_total", "kubernetes_build_info"],
            "nothing shows that it is from 1.33",
        ),
        ("series-twice", ["kube_pod_restarts_total"], "the server wrote that series twice"),
    ],
)
def test_a_module_is_drafted_from_each_odd_scrape(shared, tmp_path, case, families, warning):
    result = fixturegen(
        "new", "x", f"--from={shared}/cases/scrape-{case}.txt", "--version=1.33", root=tmp_path
    )
    drafted = yaml.safe_load((tmp_path / "modules/x/module.yml").read_text())["endpoints"]["metrics"][
        "families"
    ]
    assert result.code == 0, result
    assert list(drafted) == families
    assert (tmp_path / "modules/x/_meta/test/metrics.1.33.expected").exists()
    assert [warning in finding["message"] for finding in findings(tmp_path, "--data")] == [True] * bool(
        warning
    )


def test_a_label_inside_a_histograms_field_joins_its_parts(shared, tmp_path):
    put(tmp_path / "modules/shop/module.yml", (shared / "cases/scrape-label-inside.module.yml").read_text())
    events = fields_of(
        fixturegen("events", "shop", shared / "cases/scrape-label-inside.txt", root=tmp_path).out
    )
    assert events == [{"wait": {"rank": "gold", "bucket": {"1": 1, "+Inf": 3}, "count": 3, "sum": 7}}]


def test_a_diff_of_beats_is_short_and_loses_no_break(corpus):
    """The corpus has no 1.33, so captures of ours stand in for it."""
    for name in ("apiserver", "controllermanager", "scheduler"):
        shutil.copy(frozen(name, "metrics.1.33", "26b7be3"), corpus / name / "_meta/test")
    text = fixturegen("diff", "1.33", "1.36", root=corpus).out
    verdicts = fixturegen("diff", "1.33", "1.36", "--format=json", root=corpus).json["verdicts"]
    losses = [loss for verdict in verdicts for loss in verdict["losses"] if loss["accept"]]
    assert "watch.events.kind" in [field for loss in losses for field in loss["fields"]]
    assert all(loss["why"] in text and loss["accept"]["lines"] in text for loss in losses)
    assert len(text.splitlines()) <= 40
