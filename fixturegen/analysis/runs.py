"""Unbroken runs of a CPU counter: the only stretches over which a difference means anything."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple, TypeGuard

from msgspec import Struct

from fixturegen.formats.usage import NANO, Snapshot, Subject, Usage

MAX_CORES = 8192  # The most CPUs that Linux can be built for.
WRAPPED = 2**63

RESTARTED = "it restarted"
RESET = "its counter was reset"
JUMPED = "its counter jumped by more than any machine can use"


class Span(NamedTuple):
    end: float
    seconds: float
    cores: float


class Run(Struct):
    cause: str | None  # What ended the run before this one.
    started: float | None
    times: list[float]
    counters: list[float]
    reported: list[float | None]

    def span(self, last: int = -1, window: float | None = None) -> Span | None:
        """The rate up to a sample: over the shortest stretch that covers the window, or else over all."""
        end = self.times[last]
        first = 0 if window is None else bisect_right(self.times, end - window + 1e-6) - 1
        if first < 0 or (seconds := round(end - self.times[first], 6)) <= 0:
            return None
        return Span(end, seconds, (self.counters[last] - self.counters[first]) / NANO / seconds)

    def counter_at(self, time: float) -> float:
        """The counter between samples by interpolation, and outside the run as at its nearer end."""
        after = bisect_right(self.times, time)
        if after in (0, len(self.times)):
            return self.counters[max(after - 1, 0)]
        share = (time - self.times[after - 1]) / (self.times[after] - self.times[after - 1])
        return self.counters[after - 1] + share * (self.counters[after] - self.counters[after - 1])


class Track(Struct):
    """One counter over all replies."""

    runs: list[Run]
    latest: dict[int, tuple[Run, int]]  # For each reply that has a sample, the newest sample so far.


def possible_counter(counter: float | None) -> TypeGuard[float]:
    return counter is not None and 0 <= counter < WRAPPED


def possible_nanocores(nanocores: float | None) -> TypeGuard[float]:
    return nanocores is not None and 0 <= nanocores <= MAX_CORES * NANO


def tracks(snapshots: Sequence[Snapshot]) -> dict[Subject, Track]:
    """The node's and each container's. A pod's own counter also holds its exited containers' usage."""
    found: dict[Subject, Track] = {}
    for reply, snapshot in enumerate(snapshots):
        for subject, usage in snapshot.items():
            if subject.scope == "pod":
                continue
            track = found.get(subject) or found.setdefault(subject, Track([], {}))
            if usage.time is not None and possible_counter(usage.counter):
                _add(track.runs, usage, usage.time, usage.counter)
                track.latest[reply] = track.runs[-1], len(track.runs[-1].times) - 1
    return found


def _add(runs: list[Run], usage: Usage, time: float, counter: float) -> None:
    cause = None
    if runs:
        run = runs[-1]
        later_start = (usage.started - run.started) if usage.started and run.started else 0
        if later_start > 0:
            cause = RESTARTED
        elif time <= run.times[-1] or (later_start < 0 and run.cause == RESTARTED):
            return  # Stale: a cached sample, or one from before the restart.
        elif later_start < 0:
            cause = RESTARTED
        elif counter < run.counters[-1]:
            cause = RESET
        elif counter - run.counters[-1] > MAX_CORES * NANO * (time - run.times[-1]):
            cause = JUMPED
    if cause or not runs:
        runs.append(Run(cause, usage.started, [], [], []))
    run = runs[-1]
    run.started = run.started or usage.started
    run.times.append(time)
    run.counters.append(counter)
    run.reported.append(usage.nanocores)
