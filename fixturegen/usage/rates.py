"""CPU rates of the node, its pods and their containers."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from fixturegen.formats.snapshots import NANO, NODE, Subject
from fixturegen.usage.counters import NO_TIME, STALE, Counters, Span, Track, possible_nanocores

# A Summary stamps whole seconds and each figure at another moment, so comparisons need length and slack.
SHORTEST_SECONDS = 5
SLACK_CORES = 0.05

# cAdvisor refreshes a running container within this many seconds. An exited one may keep its last sample.
_EXITED_AFTER = 20


class Rate(Struct, frozen=True):
    """It has either a span or the reason why there is none."""

    subject: Subject
    requested_window: float | None
    span: Span | None
    reason: str | None = None
    without: tuple[str, ...] = ()  # A pod's running containers that have no rate to add.
    own_counter: bool = False  # A pod's rate is from its own counter, as its containers' fall short.
    reported: float | None = None  # The kubelet's own usageNanoCores in the newest reply, in cores.
    dropped: int = 0  # Samples that were left out.


class PodGap(Struct, frozen=True):
    """A pod's own counter and the sum of its containers', where one is more than twice the other."""

    own: float
    containers: float
    seconds: float


_Running = list[tuple[int, list[Subject]]]  # Each reply that lists a pod, with its running containers.


def rates(counters: Counters, windows: Sequence[float] = ()) -> list[Rate]:
    """A rate at every sample for each window. With no window, one over the latest unbroken stretch."""
    tracks = counters.tracks
    pods = _running_containers(counters)
    short = {pod: gap for pod, gap in pod_gaps(counters).items() if gap.own > gap.containers}

    def rates_of(subject: Subject, window: float | None) -> list[Rate]:
        if subject in short:
            own = _counter_rates(subject, tracks[subject], window)
            return [structs.replace(rate, own_counter=True) for rate in own]
        if subject in pods:
            return _pod_rates(subject, pods[subject], tracks, window)
        if subject.parent in short and not short[subject.parent].containers:
            return [Rate(subject, window, None, "its counter stands still while its pod's rises")]
        return _counter_rates(subject, tracks[subject], window)

    found: list[Rate] = []
    for window in (*windows,) or (None,):
        for subject in sorted(tracks.keys() | pods.keys()):
            reported, dropped = _reported(counters, subject), len(tracks.get(subject, Track()).dropped)
            for rate in rates_of(subject, window):
                found.append(structs.replace(rate, reported=reported, dropped=dropped))
    return found


def pod_gaps(counters: Counters) -> dict[Subject, PodGap]:
    """Each is over the latest time in which neither the pod nor any of its containers had a break."""
    containers: dict[Subject, list[Track]] = {}
    for subject, track in counters.tracks.items():
        if subject.container and track.stretches:
            containers.setdefault(subject.parent, []).append(track)
    gaps = {}
    for pod, tracks in containers.items():
        if not (own := counters.tracks.get(pod)) or not own.stretches:
            continue
        latest = [track.stretches[-1].samples for track in (own, *tracks)]
        start = max(samples[0].time for samples in latest)
        end = min(latest[0][-1].time, max(samples[-1].time for samples in latest[1:]))
        if end - start >= SHORTEST_SECONDS:
            figures = own.cores_between(start, end), sum(track.cores_between(start, end) for track in tracks)
            if max(figures) > 2 * min(figures) + SLACK_CORES:
                gaps[pod] = PodGap(*figures, end - start)
    return gaps


def _reported(counters: Counters, subject: Subject) -> float | None:
    usage = counters.snapshots[-1].get(subject)
    if usage is None or not possible_nanocores(usage.nanocores) or (subject == NODE and not usage.nanocores):
        return None  # A node says 0 until it has two samples of its own.
    return usage.nanocores / NANO


def _counter_rates(subject: Subject, track: Track, window: float | None) -> list[Rate]:
    if window is None:
        spans = [stretch.span() for stretch in track.stretches[-1:]]
    else:
        spans = [
            stretch.span(last, window) for stretch in track.stretches for last in range(len(stretch.samples))
        ]
    found = [Rate(subject, window, span) for span in spans if span]
    return found or [Rate(subject, window, None, _why_none(track, window))]


def _why_none(track: Track, window: float | None) -> str:
    if not track.stretches:
        if NO_TIME in track.dropped.values():
            return "its samples have no timestamp"
        return "the kubelet gave no usable CPU sample"
    longest = max(stretch.samples[-1].time - stretch.samples[0].time for stretch in track.stretches)
    if window is not None and longest:
        return f"its longest unbroken stretch, {longest:g} s, is shorter than the window"
    if cause := track.stretches[-1].cause:
        return f"{cause}, and there is only one sample since"
    return "there is only one sample, and a rate needs two"


def _running_containers(counters: Counters) -> dict[Subject, _Running]:
    pods: dict[Subject, _Running] = {}
    for reply, snapshot in enumerate(counters.snapshots):
        times = {
            subject: usage.time
            for subject, usage in snapshot.items()
            if usage.time is not None and counters.tracks[subject].dropped.get(reply, STALE) == STALE
        }
        now = max(times.values(), default=0)
        running: dict[Subject, list[Subject]] = {subject.parent: [] for subject in snapshot if subject.pod}
        for subject, usage in snapshot.items():
            if subject.container and now - times.get(subject, now) < _EXITED_AFTER and usage.working_set != 0:
                running[subject.parent].append(subject)
        for pod, containers in running.items():
            pods.setdefault(pod, []).append((reply, containers))
    return pods


def _pod_rates(
    pod: Subject, running: _Running, tracks: dict[Subject, Track], window: float | None
) -> list[Rate]:
    """A pod's own counter also holds its exited containers' usage, so its rate is the sum of the others'."""
    found = {}
    for reply, containers in running[-1:] if window is None else running:
        spans = dict(_container_spans(reply, containers, tracks, window))
        known = [span for span in spans.values() if span]
        if known and len(spans) == len(containers):
            total = Span(
                max(span.end for span in known),
                max(span.seconds for span in known),
                sum(span.cores for span in known),
            )
            without = tuple(sorted(name for name, span in spans.items() if span is None))
            found[total.end] = Rate(pod, window, total, without=without)
    reason = "none of its running containers has a rate" if running[-1][1] else "none of its containers runs"
    return [found[end] for end in sorted(found)] or [Rate(pod, window, None, reason)]


def _container_spans(
    reply: int, containers: list[Subject], tracks: dict[Subject, Track], window: float | None
) -> Iterator[tuple[str, Span | None]]:
    """Each container's rate as of a reply, less those that are still filling the window.

    A sum without those would show as a dip that never happened.
    """
    for container in containers:
        if (latest := tracks[container].as_of(reply)) is None:
            yield container.container, None
        elif (span := latest[0].span(latest[1], window)) or latest[0].span(-1, window) is None:
            yield container.container, span
