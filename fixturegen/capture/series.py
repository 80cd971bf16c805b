"""A series of Summaries that spans a restart, held against the spinner's known CPU limit."""

import time
from collections.abc import Callable
from functools import partial

from fixturegen.analysis.runs import RESTARTED, Span, Track, tracks
from fixturegen.capture.scraper import Scraper
from fixturegen.capture.workload import Workload
from fixturegen.checks.cpu import TOLERANCE
from fixturegen.cluster.run import Run
from fixturegen.errors import Failure
from fixturegen.formats.summary import parse_summary
from fixturegen.formats.text import decode, naming
from fixturegen.formats.usage import NODE, Snapshot, Subject
from fixturegen.mapping.schema import Endpoint

ATTEMPTS = 3

_SECONDS = 7  # A Summary stamps whole seconds, so a rate over this long is off by a seventh at most.

_Tracks = dict[Subject, Track]


def sample_series(run: Run, scraper: Scraper, endpoint: Endpoint, workload: Workload | None) -> bytes:
    if workload is None:
        return _sample(run, scraper, endpoint, lambda found: _too_short(found, NODE, _SECONDS))[0]
    spinner, restarter = workload.container_of("spinner"), workload.container_of("restarter")
    limit = workload.manifests.spinner_cores

    def lacking(found: _Tracks, seconds: float) -> str | None:
        if restarter not in found or not any(one.cause == RESTARTED for one in found[restarter].runs):
            return "the restarter has not been seen to restart"
        return (
            _too_short(found, restarter, 3)
            or _too_short(found, spinner, seconds)
            or _too_short(found, NODE, 2)
        )

    for attempt in range(1, ATTEMPTS + 1):
        # On a busy machine, a longer life is harder to miss, and a longer window thins out a stall.
        workload.renew_restarter(life=3 * attempt**2)
        series, found = _sample(run, scraper, endpoint, partial(lacking, seconds=attempt * _SECONDS))
        problem = lacking(found, _SECONDS)
        if problem is None and (span := _span(found, spinner)):
            if abs((ratio := span.cores / limit) - 1) <= TOLERANCE:
                return series
            problem = (
                f"the kubelet reports {span.cores:.3g} cores for the spinner, whose limit is {limit:g}: "
                f"a ratio of {ratio:.2f}"
            )
        if attempt < ATTEMPTS:
            run.progress.note(f"Sampling again, as {problem}.")
    raise Failure(
        f"After {ATTEMPTS} series of Summaries, {problem}.\n"
        "Either this kubelet's figures are wrong or the machine is too busy. Try again when it is idle."
    )


def _sample(
    run: Run, scraper: Scraper, endpoint: Endpoint, lacking: Callable[[_Tracks], str | None]
) -> tuple[bytes, _Tracks]:
    """Replies one after another, until nothing is lacking or the time is up."""
    replies: list[bytes] = []
    snapshots: list[Snapshot] = []
    start = time.monotonic()
    while True:
        replies.append(scraper.reply(endpoint))
        with naming(f"The reply of {endpoint}"):
            snapshots += parse_summary(decode(replies[-1])).snapshots
        found = tracks(snapshots)
        elapsed = time.monotonic() - start
        if (what := lacking(found)) is None or elapsed > run.timeout / 2:
            return b"".join(replies), found
        run.progress.detail(f"{what} (reply {len(replies)})")
        run.pause(max(1, elapsed / 10))  # Slowing down keeps the series of a slow kubelet short.


def _span(found: _Tracks, subject: Subject) -> Span | None:
    return found[subject].runs[-1].span() if subject in found and found[subject].runs else None


def _too_short(found: _Tracks, subject: Subject, seconds: float) -> str | None:
    span = _span(found, subject)
    return None if span and span.seconds >= seconds else f"{subject} has under {seconds:g} s of samples"
