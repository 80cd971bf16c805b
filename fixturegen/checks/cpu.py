"""Can the kubelet's CPU figures be true?"""

from collections.abc import Iterator, Sequence

from fixturegen.analysis.runs import JUMPED, Track, possible_counter, possible_nanocores, tracks
from fixturegen.findings import Problem
from fixturegen.formats.usage import NANO, NODE, Snapshot, Subject

TOLERANCE = 0.25  # How far a rate may lie from an independent reference.

# A Summary stamps whole seconds and each figure at another moment, so comparisons need length and slack.
_SHORTEST_SECONDS = 5
_SLACK_CORES = 0.05
_DISTRUST = "Do not scale or alert on it; check the kubelet and its container runtime."


def check_cpu(snapshots: Sequence[Snapshot], reference: float | None = None) -> Iterator[Problem]:
    counters = tracks(snapshots)
    yield from _impossible_values(snapshots)
    for subject, track in counters.items():
        if any(run.cause == JUMPED for run in track.runs):
            yield Problem("cpu", "error", f"{subject} is impossible: {JUMPED}.\n{_DISTRUST}")
        yield from _against_own_figure(subject, track)
    node = counters.pop(NODE, Track([], {}))
    yield from _node_below_pods(node, list(counters.values()))
    if reference is not None:
        yield from _against_reference(node, reference)


def _impossible_values(snapshots: Sequence[Snapshot]) -> Iterator[Problem]:
    first: dict[Subject, str] = {}
    for snapshot in snapshots:
        for subject, usage in snapshot.items():
            if usage.nanocores is not None and not possible_nanocores(usage.nanocores):
                first.setdefault(subject, f"usage of {usage.nanocores / 1e6:.0f}m{_verdict(usage.nanocores)}")
            if usage.counter is not None and not possible_counter(usage.counter):
                first.setdefault(subject, f"counter of {usage.counter} ns{_verdict(usage.counter)}")
    for subject, what in first.items():
        yield Problem("cpu", "error", f"{subject}: a CPU {what}.\n{_DISTRUST}")


def _verdict(value: float) -> str:
    # A wrapped difference is 2^64 ns, less a little, over the seconds between two samples.
    wrapped = 2**64 / 86_400 < value <= 2**64
    return " is impossible" + (": an unsigned subtraction wrapped" if wrapped else "")


def _against_own_figure(subject: Subject, track: Track) -> Iterator[Problem]:
    """Only a warning: the kubelet's figures cover moments, and may all have missed a burst."""
    for run in track.runs[-1:]:
        span = run.span()
        own = [figure / NANO for figure in run.reported if possible_nanocores(figure) and figure]
        if span is None or span.seconds < _SHORTEST_SECONDS or len(own) < 2:
            continue
        if min(own) > 4 * span.cores + _SLACK_CORES or span.cores > 4 * max(own) + _SLACK_CORES:
            message = (
                f"{subject}: its counter gives {span.cores:.3g} cores, its usageNanoCores {own[-1]:.3g}."
            )
            yield Problem("cpu", "warning", f"{message}\nCompare both with another source.")


def _node_below_pods(node: Track, containers: list[Track]) -> Iterator[Problem]:
    for run in node.runs:
        if (span := run.span()) is None or span.seconds < _SHORTEST_SECONDS:
            continue
        used = sum(
            other.counter_at(span.end) - other.counter_at(run.times[0])
            for track in containers
            for other in track.runs
        )
        pods = used / NANO / span.seconds
        if span.cores < pods / 2 and pods - span.cores > _SLACK_CORES:
            yield Problem(
                "cpu",
                "error",
                f"the node reports {span.cores:.3g} cores over {span.seconds:g} s, but its pods use "
                f"{pods:#.3g}: a ratio of {span.cores / pods:.2f}.\n{_DISTRUST}",
            )
            return


def _against_reference(node: Track, reference: float) -> Iterator[Problem]:
    span = node.runs[-1].span() if node.runs else None
    if span is None:
        message = (
            "the node has no rate to compare with the reference.\nGive at least two samples of the node."
        )
        yield Problem("cpu", "warning", message)
    elif abs((ratio := span.cores / reference) - 1) > TOLERANCE:
        yield Problem(
            "cpu",
            "error",
            f"the kubelet reports {span.cores:.3g} cores for the node and the reference {reference:g}: "
            f"a ratio of {ratio:.2f}.\n{_DISTRUST}",
        )
