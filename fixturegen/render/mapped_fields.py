"""The fields that each family of a source gives, under the names that they have in Elasticsearch."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.errors import Failure
from fixturegen.golden.expected import JsonObject, entries
from fixturegen.mapping.metricset import Metricset
from fixturegen.render.pool import present


def mappings_of(source: SourceCatalog, versions: list[SourceFacts]) -> dict[str, list[dict[str, object]]]:
    """Return what each metricset makes of a family. `blank` is mapped, and in the events of no version."""
    found: dict[str, list[dict[str, object]]] = {}
    for metricset in source.metricsets:
        given = _given(metricset, versions)
        label_fields = set(map(metricset.label_field, metricset.labels))
        for family, spec in metricset.by_wire_name.items():
            fields = given.get(family, set())
            others = {field for field in fields if field.startswith(f"{spec.other_labels}.")}
            from_labels = (fields & label_fields | others).difference(spec.fields)
            mapping = present(
                metricset=metricset.name,
                fields=_full_names(metricset, fields - from_labels),
                fromLabels=_full_names(metricset, from_labels),
                blank=_full_names(metricset, set(spec.fields) - fields),
            )
            found.setdefault(family, []).append(mapping)
    return found


def _given(metricset: Metricset, versions: list[SourceFacts]) -> dict[str, set[str]]:
    given: dict[str, set[str]] = {}
    for version in versions:
        with suppress(Failure):  # Its verdicts say why it cannot map this file.
            fields = version.scrape.fields(metricset)
            for entry, family in fields.wire_names.items():
                given.setdefault(family, set()).update(fields.by_entry[entry] & fields.of_events)
    return given


def _full_names(metricset: Metricset, fields: Iterable[str]) -> list[str]:
    return sorted(name for field in fields for name in _names_of(metricset, field))


def _names_of(metricset: Metricset, field: str) -> Iterator[str]:
    """Metricbeat moves or copies some fields of a container to the root of the event."""
    if metricset.root_fields == "container":
        (entry,) = entries(metricset, [{field: "runtime://id"}])
        yield from _paths(entry["RootFields"] or {})
        if not (entry["ModuleFields"] or entry["MetricSetFields"]):
            return
    yield metricset.full_name(field)


def _paths(fields: JsonObject) -> Iterator[str]:
    for key, value in fields.items():
        yield from (f"{key}.{rest}" for rest in _paths(value)) if isinstance(value, dict) else [key]
