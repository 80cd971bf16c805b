import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixturegen.formats.snapshots import NODE, Subject, Usage
from fixturegen.formats.summary import parse_summary
from fixturegen.usage.autoscaler import Autoscaler
from fixturegen.usage.counters import Counters
from fixturegen.usage.rates import rates
from tests.support import reply, usage

POD, APP = Subject("demo", "web"), Subject("demo", "web", "app")


def rates_of(subject, *replies, window=None):
    found = rates(Counters(parse_summary("".join(replies)).snapshots), [window] if window else [])
    return [
        rate.reason or (round(rate.span.cores, 9), rate.span.seconds)
        for rate in found
        if rate.subject == subject
    ]


def test_a_restart_breaks_a_run_though_the_counter_rose():
    series = (
        reply(app=usage(300, 1)),
        reply(app=usage(310, 3, started=306)),
        reply(app=usage(320, 8, started=306)),
    )
    assert rates_of(APP, *series) == [(0.5, 10)]
    assert rates_of(APP, *series, window=10) == [(0.5, 10)]


def test_a_reset_gives_a_reason_and_the_pod_keeps_the_rest():
    series = reply(app=usage(100, 5), side=usage(100, 10)), reply(app=usage(110, 0), side=usage(110, 11))
    assert "reset" in rates_of(APP, *series)[0]
    assert rates_of(POD, *series) == [(0.1, 10)]


def test_repeated_and_older_samples_are_ignored():
    series = [reply(usage(*sample)) for sample in ((100, 100), (100, 100), (90, 97), (112, 103))]
    assert rates_of(NODE, *series) == [(0.25, 12)]


def test_a_late_sample_from_before_a_restart_is_ignored():
    samples = usage(10, 50), usage(20, 1, started=15), usage(25, 50), usage(30, 3, started=15)
    assert rates_of(APP, *(reply(app=sample) for sample in samples)) == [(0.2, 10)]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_entries_with_one_name_the_later_start_counts(order):
    def twice(sample):
        entries = [("app", sample), ("old", usage(50, 900))][::order]
        return reply(**dict(entries)).replace('"old"', '"app"')

    assert rates_of(APP, twice(usage(100, 4, started=60)), twice(usage(140, 14, started=60))) == [(0.25, 40)]


@pytest.mark.parametrize(
    "afterwards",
    [{}, {"job": usage(10, 10)}, {"job": usage(40, 10, memory={"workingSetBytes": 0})}],
    ids=["gone", "frozen", "emptied"],
)
def test_an_exited_container_counts_for_nothing_in_its_pod(afterwards):
    series = [reply(app=usage(time, time / 10), job=usage(time, time)) for time in (0, 10)]
    assert rates_of(POD, *series) == [(1.1, 10)]
    assert rates_of(POD, *series, reply(app=usage(40, 4), **afterwards)) == [(0.1, 40)]


def test_each_rate_states_the_window_really_used():
    series = [reply(usage(time, time / 2)) for time in (0, 25, 50, 75, 100)]
    assert rates_of(NODE, *series, window=60) == [(0.5, 75), (0.5, 75)]
    assert rates_of(NODE, *series, window=300) == [
        "its longest unbroken stretch, 100 s, is shorter than the window"
    ]


def test_a_pod_shows_no_dip_while_one_container_still_fills_the_window():
    times = (0, 0), (10, 8), (20, 20)
    series = [reply(app=usage(first, first), side=usage(second, second)) for first, second in times]
    assert rates_of(POD, *series, window=10) == [(2, 12)]


SAMPLES = st.builds(
    Usage,
    time=st.none() | st.floats() | (st.floats(0, 900) | st.integers(0, 20)).map(lambda time: 2e9 + time),
    counter=st.none() | st.floats() | st.integers(-10, 2**64) | st.integers(0, 10**10),
    started=st.none() | st.integers(-3, 30).map(lambda time: 2e9 + time),
)
SUBJECTS = st.sampled_from([NODE, POD, APP, Subject("demo", "web", "side")])


@settings(max_examples=300)
@given(st.lists(st.dictionaries(SUBJECTS, SAMPLES), max_size=10), st.lists(st.floats(0.001, 30), max_size=2))
def test_no_series_gives_a_negative_or_non_finite_rate(snapshots, windows):
    for rate in rates(Counters(snapshots), windows):
        assert (rate.span is None) != (rate.reason is None)
        if rate.span:
            assert math.isfinite(rate.span.cores)
            assert rate.span.cores >= 0
            assert rate.span.seconds > 0


@pytest.mark.parametrize(
    ("cores", "replicas"), [(0.6, 8), (0.674, 9), (0.675, 10), (0.825, 10), (0.826, 12), (0.9, 12), (0, 1)]
)
def test_the_autoscaler_follows_the_formula_outside_its_tolerance(cores, replicas):
    assert Autoscaler(request=1, target=75, replicas=10).desired_replicas(cores) == replicas
