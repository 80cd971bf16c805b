"""The kubelet's slow operations."""

import math
import re
from collections.abc import Iterator

from msgspec import Struct

from fixturegen.formats.families import Families, Series

QUANTILES = (0.5, 0.9, 0.99)

# The intervals between runs end in _interval_seconds or _interval_microseconds, and so do not match.
_LATENCY = re.compile(r"kubelet_(\w+?)_(?:duration|latency)_(seconds|microseconds)")
_ERRORS = re.compile(r"kubelet_(?:docker|runtime)\w*_errors(?:_total)?")


class Operation(Struct, frozen=True):
    method: str
    operation: str | None
    quantile: float
    seconds: float
    labels: dict[str, str]  # Any others, such as an old kubelet's pod_name.


class ErrorCount(Struct, frozen=True):
    family: str
    operation: str | None
    count: int


def has_latencies(families: Families) -> bool:
    return any(map(_LATENCY.fullmatch, families))


def slow_operations(families: Families, threshold: float) -> list[Operation]:
    slow = (operation for operation in _operations(families) if operation.seconds > threshold)
    return sorted(slow, key=lambda one: (-one.seconds, one.method, one.operation or "", -one.quantile))


def runtime_errors(families: Families) -> list[ErrorCount]:
    return [
        ErrorCount(name, series.labels.get("operation_type"), int(series.value))
        for name in sorted(filter(_ERRORS.fullmatch, families))
        for series in families[name].series
        if series.value and math.isfinite(series.value)
    ]


def _operations(families: Families) -> Iterator[Operation]:
    for match in filter(None, map(_LATENCY.fullmatch, families)):
        family = families[match[0]]
        per_second = 1e6 if match[2] == "microseconds" else 1
        for series in family.series:
            labels = dict(series.labels)
            operation = labels.pop("operation_type", None)
            if labels.get("long_running") == "true":  # A stream lasts as long as its client likes.
                continue
            points = series.points
            if family.type == "histogram":
                points = {quantile: histogram_quantile(quantile, series) for quantile in QUANTILES}
            for quantile, value in points.items():
                if math.isfinite(value):
                    yield Operation(match[1], operation, quantile, round(value / per_second, 9), labels)


def histogram_quantile(quantile: float, series: Series) -> float:
    """As Prometheus has it: linear inside a bucket, and never past the highest finite bound."""
    total = series.points.get(math.inf)
    if not total or len(series.points) < 2:
        return math.nan
    rank = quantile * total
    low = below = 0.0
    for high, count in sorted(series.points.items())[:-1]:
        if count >= rank:
            return high if high <= 0 and not below else low + (high - low) * (rank - below) / (count - below)
        low, below = high, count
    return low
