"""The kubelet's slow operations."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from fixturegen.findings import Problem
from fixturegen.formats.exposition import RepeatedSeries, Scrape
from fixturegen.formats.families import Families, Series
from fixturegen.formats.text import FormatError, printable

QUANTILES = (0.5, 0.9, 0.99)

# The intervals between runs end in _interval_seconds or _interval_microseconds, and so do not match.
_LATENCY = re.compile(r"kubelet_(\w+?)_(?:duration|latency)_(seconds|microseconds)")
# Other times, such as that until a certificate expires, can be below 0.
_DURATION = re.compile(r"(?:duration|latency|latencies)(?:_\w*seconds)?$")
_ERRORS = re.compile(r"kubelet_(?:docker|runtime)\w*_errors(?:_total)?")


class Operation(Struct, frozen=True):
    method: str
    operation: str | None
    quantile: float
    seconds: float
    labels: dict[str, str]  # Any others, such as an old kubelet's pod_name.
    more_than: bool = False  # It lies past the top bucket, whose bound `seconds` is.
    mean_seconds: float | None = None


class Outliers(Struct, frozen=True):
    """Calls that surely took longer than the threshold, though they are too few to move a quantile."""

    method: str
    operation: str | None
    count: int
    of: int


class ErrorCount(Struct, frozen=True):
    family: str
    operation: str | None
    count: int


class Latencies(Struct, frozen=True):
    operations: list[Operation]
    outliers: list[Outliers]
    errors: list[ErrorCount]


class _Timing(Struct, frozen=True):
    """One series, in seconds."""

    method: str
    operation: str | None
    labels: dict[str, str]
    buckets: list[tuple[float, float]]  # Empty for a summary.
    quantiles: dict[float, float]  # Infinite where one lies past the top bucket.
    total: float | None
    mean: float | None


def check_durations(families: Families) -> Iterator[Problem]:
    """Report each histogram or summary of durations whose sum, or one of whose quantiles, is below 0."""
    if not isinstance(families, Scrape):
        return
    for name in filter(_DURATION.search, families.with_minus_signs()):
        with suppress(RepeatedSeries):  # That has a finding of its own.
            for series in families[name].series:
                figures = {"sum": series.sum or 0}
                if families.types[name] == "summary":
                    figures |= {f"quantile {rank:g}": value for rank, value in (series.points or {}).items()}
                if part := next((part for part, value in figures.items() if value < 0), None):
                    what = printable(f"the {part} of {name}{f' {series.labels}' if series.labels else ''}")
                    cause = f"{what} is {figures[part]:g}, but a duration cannot be below 0."
                    remedy = "Its clock moved, or it has a bug. Restart the program, then scrape it again."
                    yield Problem("latency", "error", cause, remedy)
                    break


def latencies(families: Families, threshold: float) -> Latencies:
    """What is slow, slowest first. An empty result rests on observations: with none, this raises."""
    timings = list(_timings(families))
    if not timings and not any(check_durations(families)):
        has_families = any(map(_LATENCY.fullmatch, families))
        raise FormatError(
            "its latencies hold no observation. Scrape a kubelet that has done some work."
            if has_families
            else "it has none of the kubelet's latencies. Give a scrape of its /metrics."
        )
    operations, outliers = [], []
    for timing in timings:
        operations += (slow := _slow(timing, threshold))
        within = min((count for bound, count in timing.buckets[:-1] if bound >= threshold), default=math.inf)
        if not slow and timing.buckets and (calls := timing.buckets[-1][1]) > within:
            outliers.append(Outliers(timing.method, timing.operation, int(calls - within), int(calls)))
    operations.sort(key=lambda slow: (-_rank(slow), slow.method, slow.operation or "", -slow.quantile))
    return Latencies(operations, outliers, _runtime_errors(families))


def _rank(operation: Operation) -> float:
    return max(operation.seconds, operation.mean_seconds or 0) if operation.more_than else operation.seconds


def _timings(families: Families) -> Iterator[_Timing]:
    for name in families:
        if not (match := _LATENCY.fullmatch(name.removesuffix("_bucket"))):
            continue
        family = families[name]
        if family.type not in ("histogram", "summary"):
            if family.label_names & {"le", "quantile"}:
                raise FormatError(
                    f"no # TYPE line says that {match[0]} is a histogram or a summary, as after /federate "
                    "or a relay. Save the kubelet's own scrape, with its comment lines."
                )
            continue
        for series in family.series:
            # A stream lasts as long as its client likes.
            if series.labels.get("long_running") != "true":
                timing = _timing(match[1], family.type, series, 1e6 if match[2] == "microseconds" else 1)
                yield from [timing] if timing.quantiles or timing.mean is not None else []


def _timing(method: str, kind: str, series: Series, per_second: float) -> _Timing:
    labels = dict(series.labels)
    operation = labels.pop("operation_type", None)
    points = sorted((series.points or {}).items())
    total = series.sum / per_second if series.sum is not None and 0 <= series.sum < math.inf else None
    if kind == "summary":
        buckets, calls = [], series.count
        quantiles = {quantile: value / per_second for quantile, value in points if 0 <= value < math.inf}
    else:
        buckets, calls = [(bound / per_second, count) for bound, count in points], points[-1][1]
        quantiles = {rank: _histogram_quantile(rank, buckets) for rank in QUANTILES if 0 < calls < math.inf}
    mean = round(total / calls, 9) if total is not None and calls and calls > 0 else None
    return _Timing(method, operation, labels, buckets, quantiles, total, mean)


def _histogram_quantile(quantile: float, buckets: list[tuple[float, float]]) -> float:
    """Linear inside a bucket, as Prometheus has it."""
    rank = quantile * buckets[-1][1]
    low = below = 0.0
    for high, count in buckets[:-1]:
        if count >= rank:
            return high if high <= 0 and not below else low + (high - low) * (rank - below) / (count - below)
        low, below = high, count
    return math.inf


def _slow(timing: _Timing, threshold: float) -> list[Operation]:
    def row(quantile: float, seconds: float, *, more_than: bool) -> Operation:
        return Operation(
            timing.method,
            timing.operation,
            quantile,
            round(seconds, 9),
            timing.labels,
            more_than,
            timing.mean,
        )

    top = timing.buckets[-2][0] if len(timing.buckets) > 1 else 0
    rows = [
        row(quantile, top if seconds == math.inf else seconds, more_than=seconds == math.inf)
        for quantile, seconds in timing.quantiles.items()
        if (round(seconds, 9) if seconds < math.inf else _longest_possible(timing)) > threshold
    ]
    if not rows and timing.mean is not None and timing.mean > threshold:
        return [row(1, timing.mean, more_than=True)]  # The slowest call took at least the mean.
    return rows


def _longest_possible(timing: _Timing) -> float:
    """What the sum leaves for the slowest call, if each other call took the least that its bucket allows."""
    if timing.total is None:
        return math.inf
    least = low = below = 0.0
    for high, count in timing.buckets:
        least += (count - below) * low
        top, low, below = low, high, count
    if timing.total < least:  # The sum cannot be true, so it proves nothing.
        return math.inf
    return max(timing.total - least + top, math.nextafter(top, math.inf))


def _runtime_errors(families: Families) -> list[ErrorCount]:
    return [
        ErrorCount(name, series.labels.get("operation_type"), int(series.value))
        for name in sorted(filter(_ERRORS.fullmatch, families))
        for series in families[name].series
        if series.value and math.isfinite(series.value)
    ]
