"""CPU rates of the node, its pods and their containers."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from fixturegen.analysis.runs import Span, Track, tracks
from fixturegen.formats.usage import Snapshot, Subject, newest_time

# cAdvisor refreshes a running container within this many seconds. An exited one may keep its last sample.
_FROZEN_AFTER = 20


class Rate(Struct, frozen=True):
    """It has either a span or the reason why there is none."""

    subject: Subject
    requested_window: float | None
    span: Span | None
    reason: str | None = None
    without: tuple[str, ...] = ()  # A pod's running containers that have no rate to add.


_Running = list[tuple[int, list[Subject]]]  # Each reply that lists a pod, with its running containers.


def rates(snapshots: Sequence[Snapshot], windows: Sequence[float] = ()) -> list[Rate]:
    """A rate at every sample for each window. With no window, one over the latest unbroken run."""
    counters = tracks(snapshots)
    pods = _running_containers(snapshots)
    found: list[Rate] = []
    for window in (*windows,) or (None,):
        for subject in sorted(counters.keys() | pods.keys()):
            if subject in pods:
                found += _pod_rates(subject, pods[subject], counters, window)
            else:
                found += _counter_rates(subject, counters[subject], window)
    return found


def _counter_rates(subject: Subject, track: Track, window: float | None) -> list[Rate]:
    if window is None:
        spans = [run.span() for run in track.runs[-1:]]
    else:
        spans = [run.span(last, window) for run in track.runs for last in range(len(run.times))]
    found = [Rate(subject, window, span) for span in spans if span]
    return found or [Rate(subject, window, None, _why_none(track, window))]


def _why_none(track: Track, window: float | None) -> str:
    if not track.runs:
        return "the kubelet gave no usable CPU sample"
    longest = max(run.times[-1] - run.times[0] for run in track.runs)
    if window is not None and longest:
        return f"its longest unbroken run, {longest:g} s, is shorter than the window"
    if cause := track.runs[-1].cause:
        return f"{cause}, and there is only one sample since"
    return "there is only one sample, and a rate needs two"


def _running_containers(snapshots: Sequence[Snapshot]) -> dict[Subject, _Running]:
    pods: dict[Subject, _Running] = {}
    for reply, snapshot in enumerate(snapshots):
        now = newest_time(snapshot)
        running: dict[Subject, list[Subject]] = {subject.parent: [] for subject in snapshot if subject.pod}
        for subject, usage in snapshot.items():
            frozen = usage.time is not None and now - usage.time >= _FROZEN_AFTER
            if subject.container and not frozen and usage.working_set != 0:
                running[subject.parent].append(subject)
        for pod, containers in running.items():
            pods.setdefault(pod, []).append((reply, containers))
    return pods


def _pod_rates(
    pod: Subject, running: _Running, counters: dict[Subject, Track], window: float | None
) -> list[Rate]:
    found = {}
    for reply, containers in running[-1:] if window is None else running:
        spans = dict(_container_spans(reply, containers, counters, window))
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
    reply: int, containers: list[Subject], counters: dict[Subject, Track], window: float | None
) -> Iterator[tuple[str, Span | None]]:
    """Each container's rate as of a reply, less those that are still filling the window.

    A sum without those would show as a dip that never happened.
    """
    for container in containers:
        if (latest := counters[container].latest.get(reply)) is None:
            yield container.container, None
        elif (span := latest[0].span(latest[1], window)) or latest[0].span(-1, window) is None:
            yield container.container, span
