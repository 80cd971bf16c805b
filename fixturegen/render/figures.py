"""CPU rates and latencies, as tables and as JSON records."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby

from fixturegen.analysis.autoscaler import Autoscaler
from fixturegen.analysis.latency import ErrorCount, Operation
from fixturegen.analysis.rates import Rate
from fixturegen.findings import plural
from fixturegen.formats.quantities import duration_text
from fixturegen.formats.text import printable


def rate_records(rates: Sequence[Rate], autoscaler: Autoscaler | None) -> list[dict[str, object]]:
    return [
        {
            "scope": rate.subject.scope,
            **{part: name or None for part, name in rate.subject._asdict().items()},
            "timestamp": _timestamp(rate.span.end) if rate.span else None,
            "requested_window_seconds": rate.requested_window,
            "window_seconds": rate.span.seconds if rate.span else None,
            "cores": round(rate.span.cores, 9) if rate.span else None,
            "reason": rate.reason,
            "replicas": _replicas(rate, autoscaler),
            "without": rate.without,
        }
        for rate in rates
    ]


def _timestamp(seconds: float) -> str:
    moment = datetime(1970, 1, 1) + timedelta(seconds=min(max(seconds, 0), 253_402_300_799))
    return moment.isoformat(timespec="milliseconds").removesuffix(".000") + "Z"


def _replicas(rate: Rate, autoscaler: Autoscaler | None) -> int | None:
    is_wanted = rate.subject.scope == "pod"
    return autoscaler.desired_replicas(rate.span.cores) if autoscaler and rate.span and is_wanted else None


def rate_table(rates: Sequence[Rate], autoscaler: Autoscaler | None) -> str:
    """A row for each subject and window, with the range of its rates."""
    rows = [["SCOPE", "NAME", "WINDOW", "USED", "RATES", "CORES", "REPLICAS" if autoscaler else "", ""]]
    by_subject = sorted(rates, key=lambda rate: rate.subject)
    for (subject, window), group in groupby(
        by_subject, key=lambda rate: (rate.subject, rate.requested_window)
    ):
        found = list(group)
        spans = [rate.span for rate in found if rate.span]
        replicas = [count for rate in found if (count := _replicas(rate, autoscaler))]
        without = f"without {', '.join(found[-1].without)}" if found[-1].without else ""
        rows.append(
            [
                subject.scope,
                str(subject),
                duration_text(window) if window else "run",
                _range([span.seconds for span in spans], "{:g}s"),
                str(len(spans)),
                _range([span.cores for span in spans], "{:.4g}"),
                _range(replicas, "{}") if autoscaler else "",
                found[-1].reason or without,
            ]
        )
    return _table(rows)


def _range(values: Sequence[float], form: str) -> str:
    ends = dict.fromkeys(form.format(value) for value in (min(values), max(values))) if values else ["-"]
    return " to ".join(ends)


def latency_table(operations: Sequence[Operation], errors: Sequence[ErrorCount], threshold: float) -> str:
    rows = [
        [
            one.method,
            one.operation or "-",
            f"{one.quantile:g}",
            duration_text(one.seconds),
            " ".join(map("=".join, one.labels.items())),
        ]
        for one in operations
    ]
    lines = [_table([["METHOD", "OPERATION", "QUANTILE", "DURATION", ""], *rows])] if rows else []
    lines = lines or [f"No operation takes longer than {duration_text(threshold)}."]
    for error in errors:
        place = f" in {printable(error.operation)}" if error.operation else ""
        lines.append(f"The runtime has had {plural(error.count, 'error')}{place} ({error.family}).")
    return "\n".join(lines)


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            printable(cell).ljust(width) for cell, width in zip(row, widths, strict=True) if width
        ).rstrip()
        for row in rows
    )
