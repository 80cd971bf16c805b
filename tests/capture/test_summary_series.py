"""A real kubelet gives no wrong figure on request, so these replies are made up."""

from contextlib import suppress
from types import SimpleNamespace

import pytest

from fixturegen.capture.summary_series import ATTEMPTS, sample_series
from fixturegen.capture.workload import RESTARTER_LIFE
from fixturegen.errors import Failure
from fixturegen.formats.snapshots import Subject
from fixturegen.formats.summary import parse_summary
from fixturegen.runs.patience import Patience
from fixturegen.runs.run import NotYet
from fixturegen.usage.counters import Counters
from tests.support import reply, usage

WRAPPED = 17_994_224_979_770_000_000  # A real 1.34 kubelet gave about this as a container restarted.
SPIKE = 987_654_321  # Ten times what the restarter's counter gains.


class Kubelet:
    """Each reply comes a second after the last.

    In each attempt the spinner, whose limit is 0.2 cores, has the next of the rates. The other arguments say
    how many attempts have that fault.
    """

    source = "kubelet"

    def __init__(self, rates, wraps=0, misses=0, spikes=0):
        self.rates, self.wraps, self.misses, self.spikes = rates, wraps, misses, spikes
        self.time, self.spun, self.notes, self.idle = -1, 0, [], []
        self.starts = [0, RESTARTER_LIFE]

    def reply(self):
        self.time += 1
        attempt, started = len(self.notes), max(start for start in self.starts if start <= self.time)
        self.spun += self.rates[attempt]
        age = self.time - started
        is_second_life = started == self.starts[-1]
        nanocores = WRAPPED if is_second_life and age == 1 and attempt < self.wraps else None
        nanocores = SPIKE if is_second_life and age == 2 and attempt < self.spikes else nanocores
        restarter = usage(self.time, age / 10, started, nanocores)
        return reply(
            usage(self.time, self.time), spinner=usage(self.time, self.spun), restarter=restarter
        ).encode()

    def tell_restarter_to_exit(self):
        self.starts[-1] = 10**6 if len(self.notes) < self.misses else self.time + 2

    def renew_restarter(self):
        self.starts = [start for start in self.starts if start <= self.time]
        self.starts += [self.time + 4, self.time + 4 + RESTARTER_LIFE]

    def sample(self):
        workload = SimpleNamespace(
            manifests=SimpleNamespace(spinner_cores=0.2),
            container_of=lambda name: Subject("demo", "web", name),
            renew_restarter=self.renew_restarter,
            tell_restarter_to_exit=self.tell_restarter_to_exit,
        )
        progress = SimpleNamespace(note=self.notes.append, detail=lambda text: None)
        run = SimpleNamespace(
            patience=Patience.of(60), progress=progress, pause=lambda seconds: None, wait=wait
        )
        return sample_series(run, self, workload, lambda: self.idle.append(self.time))


def wait(what, probe):
    for _ in range(100):
        with suppress(NotYet):
            return probe()
    raise AssertionError(what)


def sample(rates, **faults):
    kubelet = Kubelet(rates, **faults)
    return kubelet.sample(), kubelet.notes


def lives(series):
    """When the restarter started, each time."""
    tracks = Counters(parse_summary(series.decode()).snapshots).tracks
    return [life.started for life in tracks[Subject("demo", "web", "restarter")].stretches]


def test_the_restarter_is_told_to_exit_once_it_has_been_seen_and_other_work_waits_for_that():
    kubelet = Kubelet([0.2])
    first, second = lives(kubelet.sample())
    assert second - first == 2
    assert kubelet.time == 7
    assert kubelet.notes == []
    assert kubelet.idle[0] == 2


def test_a_series_does_not_end_on_a_container_that_has_only_just_started():
    kubelet = Kubelet([0.2])
    kubelet.starts[-1], kubelet.tell_restarter_to_exit = 4, lambda: None
    kubelet.sample()
    assert kubelet.time == 4 + 5


def test_a_repeated_series_has_a_restart_of_the_new_restarter_and_nothing_of_the_old():
    series, _ = sample([0.1, 0.2])
    first, second = lives(series)
    assert second - first == 3


def test_a_series_that_is_far_off_is_sampled_again_for_longer():
    series, (note,) = sample([0.1, 0.19])
    assert "a ratio of 0.50" in note
    assert series.count(b"\n") == 15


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
    assert len(notes) == ATTEMPTS - 1
    assert str(SPIKE).encode() in series


def test_a_restart_that_came_before_the_first_sample_is_not_waited_for():
    series, (note,) = sample([0.2, 0.2], misses=1)
    assert "has not been seen to restart" in note
    assert series.count(b"\n") == 15
