import json
import re

import pytest

from fixturegen.formats.snapshots import Subject, Usage
from fixturegen.formats.summary import parse_summary
from fixturegen.usage.counters import Counters
from fixturegen.usage.plausibility import check_cpu
from tests.support import fixturegen, frozen, messages, put, reply, usage


def problems(*replies, reference=None):
    return [
        str(problem) for problem in check_cpu(Counters(parse_summary("".join(replies)).snapshots), reference)
    ]


def steady(node, pods, seconds=60, own=None):
    return [
        reply(usage(time, node * time, nanocores=own), app=usage(time, pods * time)) for time in (0, seconds)
    ]


def test_a_wrapped_subtraction_is_named():
    (said,) = problems(reply(app=usage(0, 0, nanocores=1800454008594000000)))
    assert (
        "demo/web/app: a CPU usage of 1800454008594m is impossible: an unsigned subtraction wrapped" in said
    )


@pytest.mark.parametrize(
    "series",
    [
        [reply(usage(0, 0, nanocores=-1))],
        [reply(usage(0, -1))],
        [reply(usage(0, 1.8e10))],
        [reply(usage(0, 0)), reply(usage(1, 10_000))],
    ],
)
def test_other_impossible_values_are_errors(series):
    (said,) = problems(*series)
    assert said.startswith("error")
    assert "impossible" in said


def test_a_node_far_below_its_pods_is_an_error_with_the_ratio():
    (said,) = problems(*steady(0.1, 1))
    assert "a ratio of 0.10" in said


@pytest.mark.parametrize(
    "series",
    [
        steady(1.1, 1),
        steady(0.9, 1),
        steady(0.001, 0.01),
        steady(0.1, 1, seconds=2),
        [reply(usage(3, 4, nanocores=0), app=usage(10, 1, nanocores=200_000_000))],
        [reply(usage(100, 0), app=usage(0, 0)), reply(usage(160, 6), app=usage(60, 60))],
    ],
    ids=["above", "slack", "idle", "short", "warming up", "other windows"],
)
def test_a_node_that_may_be_right_is_left_alone(series):
    assert problems(*series) == []


def test_a_reference_gives_the_ratio_only_when_it_disagrees():
    assert problems(*steady(0.0104, 0, own=8_000_000), reference=0.011) == []
    assert "a ratio of 0.10" in problems(*steady(0.0104, 0), reference=0.104)[0]
    assert "no rate to compare" in problems(reply(usage(0, 0)), reference=1)[0]


def test_a_counter_far_from_the_kubelets_own_figure_is_a_warning():
    assert problems(*steady(0.1, 0, own=10**9))[0].startswith("warning")


def steps(**changed):
    """A node that uses one core, and a container that uses half. `changed` replaces its samples."""
    samples = {f"at_{time}": usage(time, 500 + time / 2, -100) for time in range(0, 70, 10)} | changed
    return "".join(
        reply(usage(int(key[3:]), 900 + int(key[3:]), -100), app=sample) for key, sample in samples.items()
    )


def cpu(tmp_path, text, *options):
    result = fixturegen("cpu", put(tmp_path / "series", text), *options, "--format=json").json
    return [rate for rate in result["rates"] if rate["scope"] == "container"], result["findings"]


TIMES = {"a day ahead": 86_400, "an hour behind": -3600, "in 1970": -1_893_455_000, "in 9000": 2.2e11}
SLIPS = {
    f"time {name}": lambda time, off=off: usage(time + off, 500 + time / 2, -100)
    for name, off in TIMES.items()
}
SLIPS |= {
    f"start {name}": lambda time, off=off: usage(time, 500 + time / 2, off) for name, off in TIMES.items()
}
SLIPS |= {
    "start now": lambda time: usage(time, 500 + time / 2, time),
    "no time": lambda time: {"cpu": {"usageCoreNanoSeconds": (500 + time // 2) * 10**9}},
    "counter at zero": lambda time: usage(time, 0, -100),
    "counter in microseconds": lambda time: usage(time, (500 + time / 2) / 1000, -100),
    "counter a thousand times over": lambda time: usage(time, (500 + time / 2) * 1000, -100),
}


@pytest.mark.parametrize("window", [[], ["--window=10s"]], ids=["whole", "window"])
@pytest.mark.parametrize("time", [0, 30, 60])
@pytest.mark.parametrize("slip", SLIPS)
def test_one_wrong_sample_gives_the_right_rate_or_a_finding_and_never_a_wrong_number(
    tmp_path, slip, time, window
):
    rates, found = cpu(tmp_path, steps(**{f"at_{time}": SLIPS[slip](time)}), *window)
    assert {rate["cores"] for rate in rates} <= {0.5, None} or any(
        finding["severity"] == "error" for finding in found
    )
    assert any(rate["cores"] or rate["reason"] for rate in rates)


@pytest.mark.parametrize("step", [3600, -25], ids=["forward", "back"])
def test_no_rate_spans_a_step_of_the_nodes_clock(tmp_path, step):
    moments = {time: time + step * (time > 30) for time in range(0, 80, 10)}
    text = "".join(
        reply(usage(at, time, -100), app=usage(at, time / 2, -100)) for time, at in moments.items()
    )
    for options in ([], ["--window=10s"]):
        rates, found = cpu(tmp_path, text, *options)
        assert {rate["cores"] for rate in rates} == {0.5}
        assert "its time" in found[0]["message"]


def test_a_dropped_sample_is_reported(tmp_path):
    text = steps() + reply(app=usage(5, 502.5, -100))
    assert cpu(tmp_path, text)[0][0]["dropped_samples"] == 1
    assert "1 sample dropped" in fixturegen("cpu", tmp_path / "series").out


@pytest.mark.parametrize("per_second", [1, 10**6], ids=["seconds", "microseconds"])
def test_timestamps_in_the_wrong_unit_give_no_rate(tmp_path, per_second):
    for time in (0, 10):
        put(
            tmp_path / str(time),
            f"node_cpu_usage_seconds_total {time} {(1_893_456_000 + time) * per_second}\n",
        )
    result = fixturegen("cpu", tmp_path / "0", tmp_path / "10", "--format=json")
    assert result.code == 1
    assert result.json["rates"][0]["cores"] is None
    assert "wrong unit" in result.out


def test_cadvisors_counters_give_the_rates_of_the_node_its_pods_and_their_containers(tmp_path):
    pod = 'namespace="demo",pod="web"'
    cgroups = {
        'id="/"': 2,
        'id="/system.slice"': 9,
        f'id="/pod",{pod}': 0.51,
        f'id="/pod/pause",name="pause",{pod}': 0.01,
        f'id="/pod/app",container="app",cpu="cpu00",{pod}': 0.2,
        f'id="/pod/app",container="app",cpu="cpu01",{pod}': 0.3,
    }
    for time in (0, 10):
        stamp = (1_893_456_000 + time) * 1000
        lines = (
            f"container_cpu_usage_seconds_total{{{labels}}} {cores * time} {stamp}"
            for labels, cores in cgroups.items()
        )
        put(tmp_path / str(time), "\n".join(lines))
    result = fixturegen("cpu", tmp_path / "0", tmp_path / "10", "--format=json").json
    assert [(rate["scope"], rate["cores"]) for rate in result["rates"]] == [
        ("node", 2),
        ("pod", 0.5),
        ("container", 0.5),
    ]
    assert result["findings"] == []


@pytest.mark.parametrize("ahead", [3, 25, 100, 4000])
def test_a_start_later_than_its_own_sample_is_an_error_and_no_restart(tmp_path, ahead):
    changed = {f"at_{time}": usage(time, 500 + time / 2, 30 + ahead) for time in (30, 40, 50, 60)}
    (rate,), (finding,) = cpu(tmp_path, steps(**changed))
    assert rate["cores"] == 0.5
    assert rate["window_seconds"] == 60
    assert finding["severity"] == "error"
    assert f"a start time {ahead} s later than its own sample" in finding["message"]


def test_a_start_one_second_after_its_sample_is_no_error_and_the_next_sample_shows_the_restart(tmp_path):
    changed = {f"at_{time}": usage(time, 500 + time / 2, 31) for time in (30, 40, 50, 60)}
    (rate,), found = cpu(tmp_path, steps(**changed))
    assert rate["window_seconds"] == 20
    assert found == []


def test_a_pod_may_be_sampled_some_seconds_before_its_start():
    counters = Counters([{Subject("demo", "web"): Usage(time=2e9, counter=1, started=2e9 + 6)}])
    assert list(check_cpu(counters)) == []


def resource_reply(path, time, *more):
    """A node that uses two cores, and two containers that use half a core each."""
    stamp = (1_893_456_000 + time) * 1000
    containers = [("app", time / 2), ("side", time / 2), *more]
    lines = [f"node_cpu_usage_seconds_total {2 * time} {stamp}"] + [
        f'container_cpu_usage_seconds_total{{namespace="demo",pod="web",container="{name}"}} {used} {stamp}'
        for name, used in containers
    ]
    return put(path / str(time), "\n".join(lines) + "\n")


def test_a_container_that_one_reply_serves_twice_costs_only_its_own_sample(tmp_path):
    files = resource_reply(tmp_path, 0), resource_reply(tmp_path, 10, ("app", 0.1))
    result = fixturegen("cpu", *files, "--format=json")
    cores = {rate["container"] or rate["scope"]: rate["cores"] for rate in result.json["rates"]}
    assert cores == {"node": 2, "pod": 0.5, "app": None, "side": 0.5}
    (finding,) = result.json["findings"]
    assert "demo/web/app: 1 sample dropped, as one reply has it twice" in finding["message"]
    assert result.code == 0


def test_a_line_that_is_only_repeated_counts_once(tmp_path):
    files = resource_reply(tmp_path, 0), resource_reply(tmp_path, 10, ("app", 5.0))
    result = fixturegen("cpu", *files, "--format=json").json
    assert [rate["cores"] for rate in result["rates"]] == [2, 1, 0.5, 0.5]
    assert result["findings"] == []


def test_a_cadvisor_scrape_with_no_timestamps_gives_no_rate_for_that_reason(tmp_path):
    text = re.sub(r"(?m) \d{13}$", "", frozen("cadvisor", "metrics.1.34", "8947a73").read_text())
    result = fixturegen("cpu", put(tmp_path / "1", text), put(tmp_path / "2", text), "--format=json")
    assert result.json["rates"][0]["reason"] == "its samples have no timestamp"
    (finding,) = result.json["findings"]
    assert "a CPU sample with no timestamp gives no rate" in finding["message"]
    assert "clock" not in result.out


def test_one_imported_summary_has_no_rate_for_that_reason(tmp_path):
    text = frozen("kubelet", "summary.1.34", "8947a73").read_text()
    first = put(tmp_path / "reply", text[: json.JSONDecoder().raw_decode(text)[1]])
    (root := tmp_path / "root").mkdir()
    imported = fixturegen("import", "kubelet", first, "--version=1.34", root=root)
    assert "Kubernetes dropped" not in imported.out
    (message,) = messages(root, "coverage")
    assert "it holds only one reply, and a rate needs two" in message
