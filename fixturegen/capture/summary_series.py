"""A series of Summaries that spans a restart, held against the spinner's known CPU limit."""

import time
from collections.abc import Callable

from fixturegen.capture.scraper import Scraper
from fixturegen.capture.workload import RESTARTER_LIFE, Workload
from fixturegen.errors import Failure
from fixturegen.findings import Severity
from fixturegen.formats.snapshots import NODE, Snapshot, Subject
from fixturegen.formats.summary import parse_summary
from fixturegen.formats.text import decode, naming
from fixturegen.runs.run import NotYet, Run
from fixturegen.usage.counters import RESTARTED, Counters, Span, Track
from fixturegen.usage.plausibility import TOLERANCE, check_cpu

ATTEMPTS = 3

_SECONDS = 7  # A Summary stamps whole seconds, so a rate over this long is off by a seventh at most.

# Until cAdvisor reads a new container's limits again, the Summary may give it a figure that it later lacks.
_SETTLING = 5

_Tracks = dict[Subject, Track]


def sample_series(
    run: Run, scraper: Scraper, workload: Workload | None, when_idle: Callable[[], object]
) -> bytes:
    """From the restart on, it only waits, and calls `when_idle` after each reply."""
    for attempt in range(1, ATTEMPTS + 1):
        # On a busy machine, a longer window thins out a stall.
        series, snapshots = _sample(run, scraper, workload, attempt * _SECONDS, when_idle)
        counters = Counters(snapshots)
        problem = _cpu_finding(counters, "error")
        if workload and not problem:
            problem = _lacking(workload, _SECONDS, counters.tracks) or _off_limit(workload, counters.tracks)
        if not problem and attempt < ATTEMPTS:  # Once stored, a warning is repeated by every `verify`.
            problem = _cpu_finding(counters, "warning")
        if not problem:
            return series
        if attempt < ATTEMPTS:
            run.progress.note(f"Sampling again, because {problem}.")
            if workload:
                _replace_restarter(run, scraper, workload, _restarter(workload, counters.tracks))
    raise Failure(
        f"After {ATTEMPTS} series of Summaries, {problem}.\n"
        "Either this kubelet's figures are wrong or the machine is too busy. Try again when it is idle."
    )


def _sample(
    run: Run, scraper: Scraper, workload: Workload | None, seconds: float, when_idle: Callable[[], object]
) -> tuple[bytes, list[Snapshot]]:
    """Replies one after another, until nothing is lacking or the time is up."""
    was_told, extra_replies = False, 0
    replies: list[bytes] = []
    snapshots: list[Snapshot] = []
    start = time.monotonic()
    while True:
        replies.append(scraper.reply())
        snapshots += _snapshots(scraper, replies[-1])
        found, elapsed = Counters(snapshots).tracks, time.monotonic() - start
        if workload and _has_restarted(workload, found):
            when_idle()
        elif workload and not was_told and _restarter(workload, found).stretches:
            workload.tell_restarter_to_exit()
            was_told = True
        what = _awaited(workload, seconds, found)
        if what is None and workload and extra_replies < _SETTLING:
            what, extra_replies = _unsettled(snapshots[-1]), extra_replies + 1
        if what is None or elapsed > run.patience.for_series:
            return b"".join(replies), snapshots
        run.progress.detail(f"{what} (reply {len(replies)})")
        run.pause(max(1, elapsed / 10))  # Slowing down keeps the series of a slow kubelet short.


def _snapshots(scraper: Scraper, reply: bytes) -> list[Snapshot]:
    with naming(f"The reply of {scraper.source}"):
        return parse_summary(decode(reply)).snapshots


def _replace_restarter(run: Run, scraper: Scraper, workload: Workload, old: Track) -> None:
    """The old one stays in the Summary for a moment, and its end must not pass for a restart."""

    def probe() -> None:
        usage = _snapshots(scraper, scraper.reply())[-1].get(workload.container_of("restarter"))
        if usage is None or any(usage.started == life.started for life in old.stretches):
            raise NotYet("The kubelet's Summary does not have it.")

    workload.renew_restarter()
    run.wait("a new restarter", probe)


def _awaited(workload: Workload | None, seconds: float, found: _Tracks) -> str | None:
    """What is still worth waiting for. A restart that came before the first sample is not."""
    lives = _restarter(workload, found).stretches if workload else []
    if len(lives) == 1 and (span := lives[0].span()) and span.seconds > 2 * RESTARTER_LIFE:
        return None
    return _lacking(workload, seconds, found)


def _unsettled(newest: Snapshot) -> str | None:
    """The families of a series are those of its last reply, so that one should not depend on chance."""
    for subject, usage in newest.items():
        if subject.container and usage.time and usage.started and usage.time - usage.started < _SETTLING:
            return f"{subject} has only just started"
    return None


def _lacking(workload: Workload | None, seconds: float, found: _Tracks) -> str | None:
    if workload is None:
        return _too_short(found, NODE, seconds)
    spinner, restarter = workload.container_of("spinner"), workload.container_of("restarter")
    if not _has_restarted(workload, found):
        return "the restarter has not been seen to restart"
    return (
        _too_short(found, restarter, 3) or _too_short(found, spinner, seconds) or _too_short(found, NODE, 2)
    )


def _restarter(workload: Workload, found: _Tracks) -> Track:
    return found.get(workload.container_of("restarter"), Track())


def _has_restarted(workload: Workload, found: _Tracks) -> bool:
    return any(life.cause == RESTARTED for life in _restarter(workload, found).stretches)


def _cpu_finding(counters: Counters, severity: Severity) -> str | None:
    """Even a sound kubelet gives a wrong figure now and then, as when one wraps at a restart."""
    causes = (problem.cause.rstrip(".") for problem in check_cpu(counters) if problem.severity == severity)
    verb = "fails" if severity == "error" else "warns"
    return next((f"the cpu check {verb} ({cause})" for cause in causes), None)


def _off_limit(workload: Workload, found: _Tracks) -> str | None:
    span, limit = _span(found, workload.container_of("spinner")), workload.manifests.spinner_cores
    assert span, "a series that lacks nothing has a rate of the spinner"
    if abs((ratio := span.cores / limit) - 1) <= TOLERANCE:
        return None
    return (
        f"the kubelet reports {span.cores:.3g} cores for the spinner, whose limit is {limit:g}: "
        f"a ratio of {ratio:.2f}"
    )


def _span(found: _Tracks, subject: Subject) -> Span | None:
    return found[subject].stretches[-1].span() if subject in found and found[subject].stretches else None


def _too_short(found: _Tracks, subject: Subject, seconds: float) -> str | None:
    span = _span(found, subject)
    return None if span and span.seconds >= seconds else f"{subject} has under {seconds:g} s of samples"
