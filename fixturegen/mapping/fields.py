"""The fields that a metricset gives from one reply. The mapper is asked, so the two cannot differ."""

import math
from collections.abc import Iterable

from msgspec import Struct, structs

from fixturegen.formats.families import Families, Family, Series
from fixturegen.mapping.events import Collision, Event, to_events
from fixturegen.mapping.metricset import Metricset

PARTS = (".bucket", ".percentile", ".sum", ".count")
_MARK = "\0"  # The field that an info family gets, so that it has events of its own.


class Fields(Struct, frozen=True):
    """A histogram or a summary has its field, and one for each part, as in `wait.ms.bucket`."""

    of_events: set[str]
    wire_names: dict[str, str]  # The name of each served family, by the key of its entry.
    by_entry: dict[str, set[str]]  # What each of those can give.
    collisions: list[Collision]  # Those that `last_wins` allows too.


def fields_given(metricset: Metricset, families: Families) -> Fields:
    strict = {name: structs.replace(spec, last_wins=False) for name, spec in metricset.families.items()}
    events, collisions = to_events(structs.replace(metricset, families=strict), families)
    served = {name: found for name in metricset.families if (found := metricset.wire_name(name, families))}
    by_entry = {name: fields_of_entry(metricset, name, families[found]) for name, found in served.items()}
    return Fields(_fields_in(events), served, by_entry, collisions)


def fields_of_entry(metricset: Metricset, name: str, family: Family) -> set[str]:
    """A state is given only where its gauge is 1. Here every state counts, as that is only a number."""
    spec = structs.replace(metricset.families[name], name=family.name, last_wins=True)
    if spec.reading == "info":
        spec = structs.replace(spec, read="boolean", field=_MARK)
        present = [Series(series.labels, 1) for series in family.series]
        family = structs.replace(family, type="gauge", series=present)
    elif spec.reading in ("label", "keyword"):
        numbered = (series for series in family.series if math.isfinite(series.value or 0))
        states = [Series(series.labels, 1) for series in numbered]
        family = structs.replace(family, series=states)
    alone = structs.replace(metricset, families={name: spec}, constants={})
    return _fields_in(to_events(alone, {family.name: family})[0]) - {_MARK}


def _fields_in(events: Iterable[Event]) -> set[str]:
    found: set[str] = set()
    for event in events:
        for field, value in event.items():
            if value != "":
                found.add(field)
            if isinstance(value, dict):
                # +Inf alone only repeats the count.
                parts = (part for part in value if part != "bucket" or value[part].keys() - {"+Inf"})
                found.update(f"{field}.{part}" for part in parts)
    return found
