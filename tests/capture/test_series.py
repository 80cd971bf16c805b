"""A real kubelet gives no wrong figure on request, so these replies are made up."""

from itertools import count
from types import SimpleNamespace

import pytest

from fixturegen.capture.series import ATTEMPTS, sample_series
from fixturegen.capture.workload import RESTARTER_LIFE
from fixturegen.errors import Failure
from fixturegen.formats.snapshots import Subject
from tests.support import reply, usage

WRAPPED = 17_994_224_979_770_000_000  # A real 1.34 kubelet gave about this as a container restarted.
SPIKE = 987_654_321  # Ten times what the restarter's counter gains.


def sample(rates, wraps=0, misses=0, spikes=0, idle=None):
    """The spinner is limited to 0.2 cores, and is reported at the next of these rates in each attempt."""
    state, notes, rates = {}, [], iter(rates)

    def answer():
        time = next(state["clock"])
        end = state["end"]
        started = 0 if time < end or len(notes) < misses else end
        state["time"] = time
        nanocores = WRAPPED if time == 3 and len(notes) < wraps else None
        nanocores = SPIKE if time == 5 and len(notes) < spikes else nanocores
        restarter = usage(time, (time - started) / 10, started, nanocores)
        return reply(
            usage(time, time), spinner=usage(time, time * state["rate"]), restarter=restarter
        ).encode()

    progress = SimpleNamespace(note=notes.append, detail=lambda text: None)
    workload = SimpleNamespace(
        manifests=SimpleNamespace(spinner_cores=0.2),
        container_of=lambda name: Subject("demo", "web", name),
        renew_restarter=lambda: state.update(clock=count(), rate=next(rates), end=RESTARTER_LIFE),
        tell_restarter_to_exit=lambda: state.update(end=state["time"] + 2),
    )
    run = SimpleNamespace(timeout=60, progress=progress, pause=lambda seconds: None)
    workload.renew_restarter()
    scraper, idle = SimpleNamespace(reply=answer, source="kubelet"), [] if idle is None else idle
    return sample_series(run, scraper, workload, lambda: idle.append(state["time"])), notes


def test_the_restarter_is_told_to_exit_once_it_has_been_seen_and_other_work_waits_for_that():
    series, notes = sample([0.2], idle=(idle := []))
    assert (series.count(b"\n"), notes, idle[0]) == (8, [], 2)


def test_a_series_that_is_far_off_is_sampled_again_for_longer():
    series, (note,) = sample([0.1, 0.19])
    assert "a ratio of 0.50" in note
    assert series.count(b"\n") == 16


def test_a_kubelet_that_stays_far_off_fails_with_the_ratio():
    with pytest.raises(Failure, match=r"0\.02 cores for the spinner, whose limit is 0\.2: a ratio of 0\.10"):
        sample([0.02] * ATTEMPTS)


def test_a_series_in_which_a_figure_wraps_is_reported_and_sampled_again():
    series, (note,) = sample([0.2, 0.2], wraps=1)
    assert "17994224979770m is impossible" in note
    assert str(WRAPPED).encode() not in series


def test_a_kubelet_that_wraps_every_time_fails():
    with pytest.raises(Failure, match=r"After 3 series.*subtraction wrapped"):
        sample([0.2] * ATTEMPTS, wraps=ATTEMPTS)


def test_a_series_that_would_warn_in_every_verify_is_sampled_again():
    series, (note,) = sample([0.2, 0.2], spikes=1)
    assert "the cpu check warns (demo/web/restarter: a usageNanoCores of 0.988 cores" in note
    assert str(SPIKE).encode() not in series


def test_a_warning_that_comes_every_time_does_not_cost_the_capture():
    series, notes = sample([0.2] * ATTEMPTS, spikes=ATTEMPTS)
    assert (len(notes), str(SPIKE).encode() in series) == (ATTEMPTS - 1, True)


def test_a_restart_that_came_before_the_first_sample_is_not_waited_for():
    series, (note,) = sample([0.2, 0.2], misses=1)
    assert "has not been seen to restart" in note
    assert series.count(b"\n") == 16
