import pytest

from fixturegen.formats.summary import parse_summary
from fixturegen.usage.counters import Counters
from fixturegen.usage.plausibility import check_cpu
from tests.support import fixturegen, put, reply, usage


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
        reply(usage(int(key[3:]), 900 + int(key[3:]), -100), app=one) for key, one in samples.items()
    )


def cpu(tmp_path, text, *options):
    result = fixturegen("cpu", put(tmp_path / "series", text), *options, "--format=json").json
    return [one for one in result["rates"] if one["scope"] == "container"], result["findings"]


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
    assert {one["cores"] for one in rates} <= {0.5, None} or any(one["severity"] == "error" for one in found)
    assert any(one["cores"] or one["reason"] for one in rates)


@pytest.mark.parametrize("step", [3600, -25], ids=["forward", "back"])
def test_no_rate_spans_a_step_of_the_nodes_clock(tmp_path, step):
    moments = {time: time + step * (time > 30) for time in range(0, 80, 10)}
    text = "".join(
        reply(usage(at, time, -100), app=usage(at, time / 2, -100)) for time, at in moments.items()
    )
    for options in ([], ["--window=10s"]):
        rates, found = cpu(tmp_path, text, *options)
        assert ({one["cores"] for one in rates}, "its time" in found[0]["message"]) == ({0.5}, True)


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
    assert (result.code, result.json["rates"][0]["cores"], "wrong unit" in result.out) == (1, None, True)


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
    assert [(one["scope"], one["cores"]) for one in result["rates"]] == [
        ("node", 2),
        ("pod", 0.5),
        ("container", 0.5),
    ]
    assert result["findings"] == []
