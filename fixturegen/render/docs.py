"""A module's generated files: the tables of its README, fields.yml and data.json.

None of them changes when a newer version serves the same families, so that captures of different versions
merge without conflict.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from fixturegen.formats.text import FormatError, read_text
from fixturegen.golden.reading import Reading
from fixturegen.golden.root import Fixture, Module
from fixturegen.mapping.events import Event, to_events
from fixturegen.mapping.schema import Definition, FamilySpec
from fixturegen.render.environment import render
from fixturegen.version import Version

BEGIN = "<!-- begin generated: edit module.yml, then run `fixturegen verify --data` -->"
END = "<!-- end generated -->"

_Readings = list[tuple[Fixture, Reading]]


class _Field(NamedTuple):
    name: str
    type: str
    description: str
    metric_type: str | None = None


def stale_docs(module: Module) -> dict[Path, bytes]:
    """The right content of each generated file that has another."""
    readings = list(_readings(module))
    readme = module.folder / "README.md"
    wanted = {
        readme: _readme(module, _current(readme), readings),
        module.folder / "_meta/fields.yml": render(
            "fields.yml", name=module.name, definition=module.definition, fields=_fields(module.definition)
        ),
    }
    if event := _sample_event(readings):
        wanted[module.folder / "_meta/data.json"] = _data_json(module.name, event)
    return {path: text.encode() for path, text in wanted.items() if text != _current(path)}


def _current(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def _readings(module: Module) -> Iterator[tuple[Fixture, Reading]]:
    for fixture in module.fixtures():
        try:
            yield fixture, Reading(fixture.endpoint, read_text(fixture.path))
        except FormatError:
            continue  # The format check reports it.


def _readme(module: Module, current: str, readings: _Readings) -> str:
    seen = {
        (prefix, name): _ranges(
            [
                (fixture.version, endpoint.wire_name(name, reading.families) is not None)
                for fixture, reading in readings
                if fixture.prefix == prefix and fixture.version
            ]
        )
        for prefix, endpoint in module.definition.endpoints.items()
        for name in endpoint.families
    }
    tables = f"{BEGIN}\n{render('module.md', endpoints=module.definition.endpoints, seen=seen)}{END}"
    if BEGIN not in current and END not in current:
        return f"{current.rstrip() or '# ' + module.name}\n\n{tables}\n"
    before, _, rest = current.partition(BEGIN)
    _, found_end, after = rest.partition(END)
    if not found_end or BEGIN in rest:
        raise FormatError(f"the generated tables have lost a marker.\nPut them between {BEGIN} and {END}")
    return before + tables + after


def _ranges(presence: list[tuple[Version, bool]]) -> str:
    ranges = []
    for present, group in groupby(presence, key=lambda one: one[1]):
        first, *rest = (version for version, _ in group)
        last = rest[-1] if rest else first
        if present:
            ranges.append(
                f"{first}+" if last == presence[-1][0] else f"{first} to {last}" if rest else str(first)
            )
    return ", ".join(ranges) or "none"


def _fields(definition: Definition) -> list[_Field]:
    fields: dict[str, _Field] = {}
    for endpoint in definition.endpoints.values():
        for label, spec in endpoint.labels.items():
            kind = "dimension" if spec.key else None
            field = _Field(endpoint.label_field(label), "keyword", f"The {label} label", kind)
            fields.setdefault(field.name, field)
        for family in endpoint.families.values():
            for field in _family_fields(family):
                fields.setdefault(field.name, field)
    return sorted(fields.values())


def _family_fields(spec: FamilySpec) -> Iterator[_Field]:
    if spec.field is None:
        return
    if spec.type in ("histogram", "summary"):
        points, number = ("bucket", "long") if spec.type == "histogram" else ("percentile", "double")
        yield _Field(f"{spec.field}.{points}.*", f"object:{number}", f"{spec.description}, by {points}")
        yield _Field(f"{spec.field}.count", "long", f"{spec.description}, number of observations", "counter")
        yield _Field(f"{spec.field}.sum", "double", f"{spec.description}, summed", "counter")
    elif spec.type == "boolean":
        yield _Field(spec.field, "boolean", spec.description)
    else:
        whole = spec.type == "counter" or spec.field.endswith((".bytes", ".count"))
        yield _Field(spec.field, "long" if whole else "double", spec.description, spec.type)


def _sample_event(readings: _Readings) -> Event | None:
    """An event of the oldest fixture. The families with no key label are tried first, as they are small."""
    for fixture, reading in readings:
        endpoint = fixture.endpoint
        keys = {label for label, spec in endpoint.labels.items() if spec.key}
        plain = {name: spec for name, spec in endpoint.families.items() if keys.isdisjoint(spec.labels)}
        with suppress(FormatError):
            events, _ = to_events(structs.replace(endpoint, families=plain), reading.families)
            if events := events or reading.events:
                return events[0]
    return None


def _data_json(name: str, event: Event) -> str:
    document = {
        "@timestamp": "2020-01-01T00:00:00.000Z",
        "event": {"dataset": f"kubernetes.{name}", "module": "kubernetes"},
        "kubernetes": {name: event},
        "metricset": {"name": name, "period": 10000},
        "service": {"type": "kubernetes"},
    }
    return json.dumps(document, indent=4, sort_keys=True, ensure_ascii=False) + "\n"
