"""CPU counters over a series of replies, cut into the stretches over which a difference means anything."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple, TypeGuard

from msgspec import Struct

from fixturegen.formats.snapshots import NANO, NODE, Snapshot, Subject, Usage

MAX_CORES = 8192  # The most CPUs that Linux can be built for.
WRAPPED = 2**63

# Why a stretch ended.
RESTARTED = "it restarted"
RESET = "its counter was reset"
RECOVERED = "its counter fell and then came back"
JUMPED = "its counter jumped by more than any machine can use"
CLOCK_BACK = "its time went back while its counter rose"
CLOCK_FORWARD = "its time leapt ahead while its counter did not"

# Why a sample was dropped.
STALE = "stale"
NO_TIME = "it has no timestamp"
REPEATED = "one reply has it twice, with different values"
IMPOSSIBLE_TIME = "its time is impossible"
AHEAD = "its time is more than two minutes ahead of the node's"

# From the year 2000 to 2200. A time in the wrong unit is a thousand times off, and so lies outside.
_POSSIBLE_TIMES = (946_684_800, 7_258_118_400)
_AHEAD_SECONDS = 120
_START_SLACK = 2  # A Summary cuts times to whole seconds, and samples a container just after it has exited.


class Span(NamedTuple):
    end: float
    seconds: float
    cores: float


class Sample(NamedTuple):
    time: float
    counter: float
    nanocores: float | None
    reply: int


class Stretch(Struct):
    """Samples in a row between which the counter and the clock both ran on."""

    cause: str | None  # What ended the stretch before this one.
    started: float | None
    samples: list[Sample]

    def span(self, last: int = -1, window: float | None = None) -> Span | None:
        """The rate up to a sample: over the shortest time that covers the window, or else over all."""
        end = self.samples[last]
        first = 0 if window is None else self._index_after(end.time - window + 1e-6) - 1
        if first < 0 or (seconds := round(end.time - self.samples[first].time, 6)) <= 0:
            return None
        return Span(end.time, seconds, (end.counter - self.samples[first].counter) / NANO / seconds)

    def counter_at(self, time: float) -> float:
        """The counter between samples by interpolation, and outside the stretch as at its nearer end."""
        index = self._index_after(time)
        if index in (0, len(self.samples)):
            return self.samples[max(index - 1, 0)].counter
        before, after = self.samples[index - 1 : index + 1]
        share = (time - before.time) / (after.time - before.time)
        return before.counter + share * (after.counter - before.counter)

    def _index_after(self, time: float) -> int:
        return bisect_right(self.samples, time, key=lambda sample: sample.time)


class Track(Struct):
    """One counter over all replies."""

    stretches: list[Stretch] = []
    dropped: dict[int, str] = {}  # Why, by the number of the reply.
    false_starts: set[float | None] = set()

    def as_of(self, reply: int) -> tuple[Stretch, int] | None:
        """The newest sample that had come by that reply, as its stretch and its place there."""
        for stretch in reversed(self.stretches):
            if index := bisect_right(stretch.samples, reply, key=lambda sample: sample.reply):
                return stretch, index - 1
        return None

    def cores_between(self, start: float, end: float) -> float:
        used = sum(stretch.counter_at(end) - stretch.counter_at(start) for stretch in self.stretches)
        return used / NANO / (end - start)


class Counters:
    """The track of the node, and of each pod and container."""

    def __init__(self, snapshots: Sequence[Snapshot]) -> None:
        self.snapshots = snapshots
        self.tracks: dict[Subject, Track] = {}
        for reply, snapshot in enumerate(snapshots):
            node_time = snapshot[NODE].time if NODE in snapshot else None
            for subject, usage in snapshot.items():
                track = self.tracks.get(subject) or self.tracks.setdefault(subject, Track())
                if start_fault(subject, usage):
                    track.false_starts.add(usage.started)
                if possible_counter(usage.counter) and (
                    why := _add(track, usage, usage.counter, reply, node_time)
                ):
                    track.dropped[reply] = why
        for track in self.tracks.values():
            track.stretches = [part for stretch in track.stretches for part in _split_at_leaps(stretch)]


def possible_counter(counter: float | None) -> TypeGuard[float]:
    return counter is not None and 0 <= counter < WRAPPED


def possible_nanocores(nanocores: float | None) -> TypeGuard[float]:
    return nanocores is not None and 0 <= nanocores <= MAX_CORES * NANO


def possible_time(time: float | None) -> TypeGuard[float]:
    return time is not None and _POSSIBLE_TIMES[0] <= time <= _POSSIBLE_TIMES[1]


def start_fault(subject: Subject, usage: Usage) -> str | None:
    """What is wrong with its start, if anything. A start of 0 is one that was left out."""
    if not usage.started:
        return None
    if not possible_time(usage.started):
        return f"a start time of {usage.started:.0f} s since 1970 is impossible"
    # A pod's start is when its status was first written, and its cgroup can be sampled before that.
    slack = _AHEAD_SECONDS if subject.scope == "pod" else _START_SLACK
    if possible_time(usage.time) and usage.started > usage.time + slack:
        return f"a start time {usage.started - usage.time:.0f} s later than its own sample is impossible"
    return None


def _add(track: Track, usage: Usage, counter: float, reply: int, node_time: float | None) -> str | None:
    """Add the sample, or say why it is dropped."""
    if usage.is_repeated:
        return REPEATED
    if usage.time is None:
        return NO_TIME
    if not possible_time(usage.time):
        return IMPOSSIBLE_TIME
    if possible_time(node_time) and usage.time > node_time + _AHEAD_SECONDS:
        return AHEAD
    sample = Sample(usage.time, counter, usage.nanocores, reply)
    has_start = usage.started and usage.started <= usage.time and usage.started not in track.false_starts
    started = usage.started if has_start else None
    stretches = track.stretches
    cause = _break_before(sample, started, stretches) if stretches else None
    if cause == STALE:
        return STALE
    if cause == CLOCK_BACK:  # Either time may be the wrong one, so no rate rests on the samples in doubt.
        doubted = stretches[-1].samples
        first = bisect_left(doubted, sample.time, key=lambda older: older.time)
        track.dropped.update((older.reply, CLOCK_BACK) for older in doubted[first:])
        del doubted[first:]
        if not doubted:
            stretches.pop()
    if cause or not stretches:
        stretches.append(Stretch(cause, started, []))
    stretches[-1].started = started or stretches[-1].started
    stretches[-1].samples.append(sample)
    return None


def _break_before(sample: Sample, started: float | None, stretches: list[Stretch]) -> str | None:
    stretch, last = stretches[-1], stretches[-1].samples[-1]
    earlier = stretches[-2] if len(stretches) > 1 else None
    fell = sample.counter < last.counter
    if started and stretch.started and started > stretch.started:
        # Some kubelets let a start time creep. A real restart comes after the sample before it.
        if fell or started >= last.time - _START_SLACK:
            return RESTARTED
    elif started and earlier and started == earlier.started != stretch.started:
        old = earlier.samples[-1].counter
        is_late = sample.counter <= old or stretch.samples[0].counter < old
        return STALE if is_late else RESTARTED
    if sample.time <= last.time:
        return CLOCK_BACK if sample.time < last.time - 1 and sample.counter > last.counter else STALE
    if fell:
        return RESET
    if sample.counter - last.counter > MAX_CORES * NANO * (sample.time - last.time):
        return JUMPED
    if earlier and stretch.cause == RESET and sample.counter >= earlier.samples[-1].counter:
        is_sudden = len(stretch.samples) == 1 or last.counter < earlier.samples[-1].counter / 2
        return RECOVERED if is_sudden else None
    return None


def _split_at_leaps(stretch: Stretch) -> list[Stretch]:
    """Break it where far more time than usual passed, with no more work than a usual step has."""
    steps = [
        (after.time - before.time, after.counter - before.counter)
        for before, after in pairwise(stretch.samples)
    ]
    if len(steps) < 2:
        return [stretch]
    longest_usual = max(60, 5 * median(sorted(seconds for seconds, _ in steps)[:-1]))
    most_usual = max((work for seconds, work in steps if seconds <= longest_usual), default=0)
    parts = [Stretch(stretch.cause, stretch.started, stretch.samples[:1])]
    for (seconds, work), sample in zip(steps, stretch.samples[1:], strict=True):
        if seconds > longest_usual and 0 < work <= 2 * most_usual:
            parts.append(Stretch(CLOCK_FORWARD, stretch.started, []))
        parts[-1].samples.append(sample)
    return parts
