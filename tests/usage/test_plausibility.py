import pytest

from fixturegen.formats.summary import parse_summary
from fixturegen.usage.counters import Counters
from fixturegen.usage.plausibility import check_cpu
from tests.support import reply, usage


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
