"""Families to events, by Metricbeat's rules."""

import math
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from msgspec import Struct

from fixturegen.formats.families import Families, Series
from fixturegen.mapping.schema import Endpoint, FamilySpec

Event = dict[str, Any]
Key = tuple[tuple[str, str], ...]  # The fields of an event's key labels, with their values.


class Collision(Struct, frozen=True):
    """Series that landed on one field of one event. The later one won."""

    field: str
    families: tuple[str, ...]
    labels: tuple[str, ...]  # Those that tell the series apart.


def to_events(endpoint: Endpoint, families: Families) -> tuple[list[Event], list[Collision]]:
    """The events in the order of their key labels, and each kind of collision once."""
    events: dict[Key, dict[str, Any]] = {}
    sources: dict[tuple[Key, str], tuple[str, Series]] = {}
    collisions: set[Collision] = set()
    infos = []
    for name, spec in endpoint.families.items():
        if (wire_name := endpoint.wire_name(name, families)) is None:
            continue
        family = families[wire_name]
        for series in family.series:
            key, labels = _labels(endpoint, series)
            if spec.field is None:
                infos.append((key, labels))
            elif (value := _value(spec, family.type, series)) is not None:
                if earlier := sources.get((key, spec.field)):
                    collisions.add(_collision(spec.field, earlier, (wire_name, series)))
                sources[key, spec.field] = wire_name, series
                events.setdefault(key, {}).update(labels, **{spec.field: value})
    for info_key, labels in sorted(infos, key=lambda info: sorted(info[1].items())):
        for key, fields in events.items():
            if set(info_key) <= set(key):
                fields.update(labels)
    return [_nested(events[key]) for key in sorted(events)], sorted(collisions, key=repr)


def _labels(endpoint: Endpoint, series: Series) -> tuple[Key, dict[str, str]]:
    named = sorted(label for label in series.labels if label in endpoint.labels)
    fields = {endpoint.label_field(label): series.labels[label] for label in named}
    keys = {endpoint.label_field(label) for label in named if endpoint.labels[label].key}
    return tuple((field, fields[field]) for field in sorted(keys)), fields


def _collision(field: str, *sources: tuple[str, Series]) -> Collision:
    first, second = (series.labels.items() for _, series in sources)
    differing = {label for label, _ in first ^ second}
    return Collision(field, tuple(sorted({name for name, _ in sources})), tuple(sorted(differing)))


def _value(spec: FamilySpec, wire_type: str, series: Series) -> Any:
    if wire_type in ("histogram", "summary"):
        return _distribution(wire_type, series, spec.scale) or None
    if wire_type == "untyped" or series.value is None or not math.isfinite(series.value):
        return None
    if spec.type == "boolean":
        return series.value == 1
    if wire_type == "counter":
        # In floats, 0.29 s is 289999999.99999994 ns, which the cut would make one too few.
        return int(Decimal(repr(series.value)) * Decimal(repr(spec.scale)))
    return _number(series.value, spec.scale)


def _distribution(wire_type: str, series: Series, scale: float) -> dict[str, Any]:
    if wire_type == "histogram":
        part, keys, point_scale = "bucket", point_keys(series.points, scale), 1.0
    else:
        part, keys, point_scale = "percentile", point_keys(series.points, 100), scale
    points = _present({keys[point]: _number(value, point_scale) for point, value in series.points.items()})
    return _present({part: points or None, "count": _number(series.count), "sum": _number(series.sum, scale)})


def point_keys(points: Iterable[float], scale: float) -> dict[float, str]:
    """Plain decimals of 12 significant digits, and of more where two points would share a key."""
    keys = {point: _plain(f"{point * scale:.12g}") for point in points}
    uses = Counter(keys.values())
    return {
        point: key if uses[key] == 1 else _plain(Decimal(repr(point)) * Decimal(repr(scale)))
        for point, key in keys.items()
    }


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


def _nested(fields: dict[str, Any]) -> Event:
    event: Event = {}
    for field, value in fields.items():
        *parents, leaf = field.split(".")
        place = event
        for parent in parents:
            place = place.setdefault(parent, {})
        place[leaf] = value
    return event
