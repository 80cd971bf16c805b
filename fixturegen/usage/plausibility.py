"""The `cpu` check: can the kubelet's CPU figures be true?"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from fixturegen.findings import Problem, Severity, plural
from fixturegen.formats.snapshots import NANO, NODE, Subject, Usage
from fixturegen.usage import counters as reasons
from fixturegen.usage.counters import Counters, Track, possible_counter, possible_nanocores, start_fault
from fixturegen.usage.rates import SHORTEST_SECONDS, SLACK_CORES, pod_gaps

TOLERANCE = 0.25  # How far a rate may lie from an independent reference.

_DISTRUST = "Do not scale or alert on it; check the kubelet and its container runtime."
_CLOCK = "Check the node's clock, and that the timestamps are the kubelet's own."
_AROUND_RESTART = "A kubelet can do that around a restart. Sample it again."


def check_cpu(counters: Counters, reference: float | None = None) -> Iterator[Problem]:
    yield from _impossible_values(counters)
    yield from _unstamped(counters)
    node = counters.tracks.get(NODE, Track())
    for subject, track in counters.tracks.items():
        yield from _breaks_and_drops(subject, track)
        if subject.scope != "pod":
            yield from _spike(subject, track, counters) or _against_own_figure(subject, track)
    yield from _pods_against_containers(counters)
    yield from _node_below_pods(
        node, [track for subject, track in counters.tracks.items() if subject.container]
    )
    if reference is not None:
        yield from _against_reference(node, reference)


def _problem(severity: Severity, cause: str, remedy: str = _DISTRUST) -> Problem:
    return Problem("cpu", severity, cause, remedy)


def _impossible_values(counters: Counters) -> Iterator[Problem]:
    first: dict[Subject, str] = {}
    for number, snapshot in enumerate(counters.snapshots, 1):
        for subject, usage in snapshot.items():
            if subject not in first and (what := _impossible(subject, usage)):
                first[subject] = what + (f" (reply {number})" if len(counters.snapshots) > 1 else "")
    return (_problem("error", f"{subject}: {what}.") for subject, what in first.items())


def _impossible(subject: Subject, usage: Usage) -> str | None:
    if usage.nanocores is not None and not possible_nanocores(usage.nanocores):
        return f"a CPU usage of {usage.nanocores / 1e6:.0f}m{_verdict(usage.nanocores)}"
    if usage.counter is not None and not possible_counter(usage.counter):
        return f"a CPU counter of {usage.counter} ns{_verdict(usage.counter)}"
    if usage.counter is not None and usage.time is not None and not reasons.possible_time(usage.time):
        return f"a timestamp of {usage.time:.0f} s since 1970 is impossible, or in the wrong unit"
    return start_fault(subject, usage)


def _verdict(value: float) -> str:
    # A wrapped difference is 2^64 ns, less a little, over the seconds between two samples.
    wrapped = 2**64 / 86_400 < value <= 2**64
    return " is impossible" + (": an unsigned subtraction wrapped" if wrapped else "")


def _breaks_and_drops(subject: Subject, track: Track) -> Iterator[Problem]:
    causes = {stretch.cause for stretch in track.stretches}
    if reasons.JUMPED in causes:
        yield _problem("error", f"{subject} is impossible: {reasons.JUMPED}.")
    if reasons.RECOVERED in causes or (subject == NODE and reasons.RESET in causes):
        yield _problem("warning", f"{subject}: its counter fell, though it did not restart.")
    for cause in (reasons.CLOCK_BACK, reasons.CLOCK_FORWARD):
        if cause in causes:
            yield _problem("warning", f"{subject}: {cause}, so no rate spans that moment.", _CLOCK)
    dropped = Counter(track.dropped.values())
    for why, remedy in ((reasons.AHEAD, _CLOCK), (reasons.REPEATED, _AROUND_RESTART)):
        if dropped[why]:
            yield _problem(
                "warning", f"{subject}: {plural(dropped[why], 'sample')} dropped, as {why}.", remedy
            )


def _unstamped(counters: Counters) -> Iterator[Problem]:
    """One finding for all, as a relay strips every timestamp of a scrape."""
    tracks = counters.tracks.items()
    if subjects := [subject for subject, track in tracks if reasons.NO_TIME in track.dropped.values()]:
        others = f" and {plural(len(subjects) - 1, 'other')}" if subjects[1:] else ""
        yield _problem(
            "warning",
            f"{subjects[0]}{others}: a CPU sample with no timestamp gives no rate.",
            "Save the kubelet's own reply, as a relay may strip timestamps. Or use /stats/summary.",
        )


def _spike(subject: Subject, track: Track, counters: Counters) -> list[Problem]:
    """A usageNanoCores covers a second or more, so the counter must have gained that much."""
    for stretch in track.stretches:
        for before, sample in pairwise(stretch.samples):
            if not possible_nanocores(sample.nanocores):
                continue
            figure, gained = sample.nanocores / NANO, (sample.counter - before.counter) / NANO
            if figure <= 2 * gained + 10 * SLACK_CORES:
                continue
            cause = f"{subject}: a usageNanoCores of {figure:.3g} cores cannot be true beside its counter, "
            cause += f"which gives {gained / (sample.time - before.time):.3g}"
            node = counters.snapshots[sample.reply].get(NODE, Usage()).nanocores
            if subject != NODE and possible_nanocores(node) and 0 < 2 * node < sample.nanocores:
                return [_problem("error", f"{cause}, and its node's {node / NANO:.3g}.")]
            return [_problem("warning", f"{cause}.")]
    return []


def _against_own_figure(subject: Subject, track: Track) -> Iterator[Problem]:
    """Only a warning: the kubelet's figures cover moments, and may all have missed a burst."""
    for stretch in track.stretches[-1:]:
        span = stretch.span()
        figures = (sample.nanocores for sample in stretch.samples)
        own = [figure / NANO for figure in figures if possible_nanocores(figure) and figure]
        if span is None or span.seconds < SHORTEST_SECONDS or len(own) < 2:
            continue
        # However small both are, a factor of a hundred is a wrong unit and no burst.
        pairs = ((min(own), span.cores), (span.cores, max(own)))
        if any(
            high > 4 * low + SLACK_CORES or (high > 100 * low > 0 and high > 0.001) for high, low in pairs
        ):
            cause = f"{subject}: its counter gives {span.cores:.3g} cores, its usageNanoCores {own[-1]:.3g}."
            yield _problem("warning", cause, "Compare both with another source.")


def _pods_against_containers(counters: Counters) -> Iterator[Problem]:
    for pod, gap in pod_gaps(counters).items():
        # A pod can truly use more: a container may have come and gone between two replies.
        is_possible = 0 < gap.containers < gap.own
        yield _problem(
            "warning" if is_possible else "error",
            f"{pod}: its own counter gives {gap.own:.3g} cores over {gap.seconds:g} s, "
            f"but its containers' counters give {gap.containers:.3g}.",
        )


def _node_below_pods(node: Track, containers: list[Track]) -> Iterator[Problem]:
    for stretch in node.stretches:
        if (span := stretch.span()) is None or span.seconds < SHORTEST_SECONDS:
            continue
        pods = sum(track.cores_between(stretch.samples[0].time, span.end) for track in containers)
        if span.cores < pods / 2 and pods - span.cores > SLACK_CORES:
            yield _problem(
                "error",
                f"the node reports {span.cores:.3g} cores over {span.seconds:g} s, but its pods use "
                f"{pods:#.3g}: a ratio of {span.cores / pods:.2f}.",
            )
            return


def _against_reference(node: Track, reference: float) -> Iterator[Problem]:
    span = node.stretches[-1].span() if node.stretches else None
    if span is None:
        cause = "the node has no rate to compare with the reference."
        yield _problem("warning", cause, "Give at least two samples of the node.")
    elif abs((ratio := span.cores / reference) - 1) > TOLERANCE:
        yield _problem(
            "error",
            f"the kubelet reports {span.cores:.3g} cores for the node and the reference {reference:g}: "
            f"a ratio of {ratio:.2f}.",
        )
