"""Families to events, by Metricbeat's rules."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct

from fixturegen.formats.families import Families, Family, Series
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import FamilySpec
from fixturegen.mapping.values import value_of

Event = dict[str, Any]  # Each value under its whole field, dots and all.
_Key = tuple[tuple[str, str], ...]  # The fields of an event's key labels, with their values.


class Collision(Struct, frozen=True):
    """Series that landed on one field of one event. The later one won."""

    field: str
    families: tuple[str, ...]
    labels: tuple[str, ...]  # Those that tell the series apart.


def to_events(metricset: Metricset, families: Families) -> tuple[list[Event], list[Collision]]:
    """The events in the order of their key labels, and each kind of collision once."""
    events: dict[_Key, Event] = {}
    origins: dict[str, dict[_Key, tuple[str, Series]]] = {}
    collisions: set[Collision] = set()
    infos: list[tuple[_Key, Event]] = []
    labeller = _Labeller(metricset)
    for spec, family in _mapped_families(metricset, families):
        if spec.reading == "info":
            infos += (labeller.fields(spec, series) for series in family.series)
            continue
        scale = 1 if metricset.as_metricbeat and family.type != "histogram" else spec.scale
        choices = dict(zip(spec.by.fields, spec.fields, strict=True)) if spec.by else {}
        for series in family.series:
            field = choices.get(series.labels.get(spec.by.label, "")) if spec.by else spec.field
            if field is None or (value := value_of(spec, family.type, series, scale)) is None:
                continue
            key, fields = labeller.fields(spec, series)
            taken = origins.get(field) or origins.setdefault(field, {})
            if key in taken and not spec.last_wins:
                collisions.add(_collision(field, taken[key], (family.name, series)))
            taken[key] = family.name, series
            fields[field] = value
            if (event := events.setdefault(key, fields)) is not fields:
                event.update(fields)
    if not _in_scrape_order(metricset):
        infos.sort(key=lambda info: sorted(info[1].items()))
    if not events:
        events = {key: {} for key, _ in infos if key}
    if metricset.constants:
        for event in events.values():
            event.update(metricset.constants)
    _join(infos, events)
    return [events[key] for key in sorted(events)], sorted(collisions, key=repr)


def _in_scrape_order(metricset: Metricset) -> bool:
    """Where two series disagree, Metricbeat keeps the later in the scrape. A plain mapping ignores order."""
    return metricset.named or metricset.as_metricbeat


def _mapped_families(metricset: Metricset, families: Families) -> Iterator[tuple[FamilySpec, Family]]:
    found = [
        (wire_name, spec)
        for name, spec in metricset.families.items()
        if (wire_name := metricset.wire_name(name, families))
    ]
    if _in_scrape_order(metricset):
        order = {name: index for index, name in enumerate(families)}
        found.sort(key=lambda pair: order[pair[0]])
    return ((spec, families[wire_name]) for wire_name, spec in found)


class _Labeller:
    """Turns a series' labels into fields."""

    def __init__(self, metricset: Metricset) -> None:
        # Of two labels with one field, the later in the alphabet wins.
        self._fields = {label: metricset.label_field(label) for label in sorted(metricset.labels)}
        self._keys = metricset.key_fields

    def fields(self, spec: FamilySpec, series: Series) -> tuple[_Key, Event]:
        labels = series.labels
        if prefix := spec.strip_prefix:
            stripped = {
                label[len(prefix) :]: text for label, text in labels.items() if label.startswith(prefix)
            }
            labels = {
                label: text for label, text in labels.items() if not label.startswith(prefix)
            } | stripped
        fields: Event = {field: labels[label] for label, field in self._fields.items() if label in labels}
        key = tuple([(field, fields[field]) for field in self._keys if field in fields])
        if spec.other_labels:
            others = (label for label in labels if label not in self._fields)
            fields.update((f"{spec.other_labels}.{label}", labels[label]) for label in others)
        fields.update(spec.constants)
        return key, fields


def _join(infos: list[tuple[_Key, Event]], events: dict[_Key, Event]) -> None:
    """Give each info's fields to the events that have its key labels. An index keeps that linear."""
    indexes: dict[tuple[str, ...], dict[_Key, list[Event]]] = {}
    for info_key, fields in infos:
        names = tuple([name for name, _ in info_key])
        if names not in indexes:
            index = indexes[names] = {}
            for key, event in events.items():
                index.setdefault(tuple([label for label in key if label[0] in names]), []).append(event)
        for event in indexes[names].get(info_key, ()):
            event.update(fields)


def _collision(field: str, *origins: tuple[str, Series]) -> Collision:
    first, second = (series.labels.items() for _, series in origins)
    differing = {label for label, _ in first ^ second}
    return Collision(field, tuple(sorted({name for name, _ in origins})), tuple(sorted(differing)))


@lru_cache(maxsize=2**12)
def _path(field: str) -> tuple[list[str], str]:
    *parents, leaf = field.split(".")
    return parents, leaf


def nested(event: Event) -> dict[str, Any]:
    """A field's dots are nesting. A field that lies inside a histogram's joins its parts."""
    whole: dict[str, Any] = {}
    for field in sorted(event):  # A parent comes before what lies inside it.
        parents, leaf = _path(field)
        place = whole
        for parent in parents:
            if not isinstance(inner := place.get(parent), dict):
                inner = place[parent] = {}
            place = inner
        value = event[field]
        place[leaf] = dict(value) if isinstance(value, dict) else value
    return whole
