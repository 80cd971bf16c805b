"""What Metricbeat makes of one series' value."""

import math
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from fixturegen.formats.families import Series
from fixturegen.mapping.schema import FamilySpec

_LAST_SECOND = 253_402_300_799  # Of the year 9999.


def value_of(spec: FamilySpec, wire_type: str, series: Series, scale: float) -> Any:
    """None if the series gives nothing."""
    reading, value = spec.reading, series.value
    if wire_type in ("histogram", "summary"):
        return (_distribution(wire_type, series, scale) or None) if reading == "number" else None
    if wire_type == "untyped" or value is None or not math.isfinite(value):
        return None
    if reading == "number":
        if wire_type != "counter":
            return _number(value, scale)
        # In floats, 0.29 s is 289999999.99999994 ns, which the cut would make one too few.
        return int(Decimal(repr(value)) * Decimal(repr(scale)))
    if wire_type != "gauge":
        return None
    if reading == "boolean":
        return value == 1
    if reading == "time":
        return _time(value)
    if value != 1:
        return None
    text = spec.keyword if spec.keyword is not None else series.labels.get(spec.label or "", "")
    return text.lower() if spec.lowercase else text


def _time(seconds: float) -> str | None:
    if not -62_135_596_800 <= seconds <= _LAST_SECOND:
        return None
    return (datetime(1970, 1, 1) + timedelta(seconds=int(seconds))).isoformat() + ".000Z"


def _distribution(wire_type: str, series: Series, scale: float) -> dict[str, Any]:
    found = series.points or {}
    if wire_type == "histogram":
        part, keys, point_scale = "bucket", _cached_keys(tuple(found), scale), 1.0
    else:
        part, keys, point_scale = "percentile", _cached_keys(tuple(found), 100), scale
    values = list(found.values())
    if point_scale == 1 and sum(map(abs, values)) < 2**53 and (whole := list(map(int, values))) == values:
        points = dict(zip(keys.values(), whole, strict=True))  # Counts, as nearly all buckets have.
    else:
        points = _present({keys[point]: _number(value, point_scale) for point, value in found.items()})
    return _present({part: points or None, "count": _number(series.count), "sum": _number(series.sum, scale)})


def point_keys(points: Iterable[float], scale: float) -> dict[float, str]:
    """Plain decimals of 12 significant digits, and of more where two points would share a key."""
    keys = {point: _plain(f"{point * scale:.12g}") for point in points}
    uses = Counter(keys.values())
    return {
        point: key if uses[key] == 1 else _plain(Decimal(repr(point)) * Decimal(repr(scale)))
        for point, key in keys.items()
    }


_cached_keys = lru_cache(maxsize=256)(point_keys)  # All series of a family have the same points.


def _plain(number: str | Decimal) -> str:
    if isinstance(number, str) and number.isdigit():
        return number
    exact = Decimal(number)
    return f"{exact.normalize():f}" if exact.is_finite() else "+Inf" if exact > 0 else "-Inf"


def _number(value: float | None, scale: float = 1) -> float | None:
    """A JSON number as Go writes it: finite, and with no .0 where it is whole."""
    if value is None or not math.isfinite(scaled := value * scale):
        return None
    if scaled != int(scaled) or abs(scaled) >= 1e21:
        return scaled
    return int(scaled) if abs(scaled) < 2**53 else int(Decimal(repr(scaled)))


def _present(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
