"""CPU rates and latencies, as tables and as JSON records."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from fixturegen.findings import Problem, plural
from fixturegen.formats.text import printable
from fixturegen.usage.autoscaler import Autoscaler
from fixturegen.usage.latency import Latencies
from fixturegen.usage.quantities import duration_text
from fixturegen.usage.rates import Rate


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
            "own_counter": rate.own_counter,
            "reported_cores": rate.reported,
            "dropped_samples": rate.dropped,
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
        rows.append(
            [
                subject.scope,
                str(subject),
                duration_text(window) if window else "all",
                _range([span.seconds for span in spans], "{:g}s"),
                str(len(spans)),
                _range([span.cores for span in spans], "{:.4g}"),
                _range(replicas, "{}") if autoscaler else "",
                "; ".join(_remarks(found[-1])),
            ]
        )
    return _table(rows)


def _remarks(rate: Rate) -> Iterator[str]:
    if rate.reason:
        yield rate.reason
    if rate.without:
        yield f"without {', '.join(rate.without)}"
    if rate.own_counter:
        yield "from the pod's own counter"
    if rate.dropped:
        yield f"{plural(rate.dropped, 'sample')} dropped"


def one_reply_table(rates: Sequence[Rate]) -> str:
    """One reply gives no rate. A Summary has the kubelet's own figure, which is shown instead."""
    figures = {rate.subject: rate.reported for rate in rates}
    rows = [
        [subject.scope, str(subject), "-" if cores is None else f"{cores:.4g}"]
        for subject, cores in figures.items()
    ]
    lines = [
        "There is no rate: there is only one sample, and a rate needs two. Save several replies some seconds",
        "apart and give them all, or sample a live node: fixturegen cpu --context CONTEXT --node NODE",
    ]
    if any(cores is not None for cores in figures.values()):
        lines[:0] = [
            _table([["SCOPE", "NAME", "CORES (usageNanoCores)"], *rows]),
            "These are the kubelet's own figures, over a window that it does not state.",
        ]
    return "\n".join(lines)


def _range(values: Sequence[float], form: str) -> str:
    ends = dict.fromkeys(form.format(value) for value in (min(values), max(values))) if values else ["-"]
    return " to ".join(ends)


def latency_table(found: Latencies, threshold: float, problems: Sequence[Problem]) -> str:
    rows = [
        [
            slow.method,
            slow.operation or "-",
            f"{slow.quantile:g}",
            f"more than {slow.seconds:g} s" if slow.more_than else duration_text(slow.seconds),
            "-" if slow.mean_seconds is None else f"{slow.mean_seconds:.6g} s",
            " ".join(map("=".join, slow.labels.items())),
        ]
        for slow in found.operations
    ]
    limit = duration_text(threshold)
    header = ["METHOD", "OPERATION", "QUANTILE", "DURATION", "MEAN", ""]
    lines = [*([_table([header, *rows])] if rows else ()), *map(str, problems)]
    lines = lines or [f"No operation has a quantile or a mean above {limit}."]
    for few in found.outliers:
        name = printable(" ".join(filter(None, (few.method, few.operation))))
        lines.append(f"{few.count} of {few.of} calls of {name} took longer than {limit}.")
    for error in found.errors:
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
