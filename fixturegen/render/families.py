"""Each family of a source, as the report's script takes it."""

from collections.abc import Iterator
from itertools import pairwise

from fixturegen.catalog.catalog import SourceCatalog
from fixturegen.catalog.facts import SourceFacts
from fixturegen.changes.families import changes_between
from fixturegen.changes.wording import describe
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import MODULE_MARK, FamilySpec
from fixturegen.render.overview import Overview

MOST_VALUES = 12  # Of one label. The page would pass its size with all of them.


def source_data(source: SourceCatalog, overview: Overview) -> dict[str, object]:
    """A fixture that is wrong has no column, so that nothing which it shows is taken for a fact."""
    sound = [facts for facts in source.sound if facts.is_parsed]
    changes: dict[str, list[tuple[str, str, str]]] = {}
    for before, after in pairwise(sound):
        for change in changes_between(before, after):
            evidence = (
                change.answer.evidence
                if not change.confirmed or change.change in ("added", "removed")
                else ""
            )
            changes.setdefault(change.family, []).append((str(after.version), describe(change), evidence))
    metricsets = source.module.definition.metricsets_of(source.source.name)
    uses: dict[str, list[tuple[str, list[str]]]] = {}
    for metricset in metricsets:
        for name, spec in metricset.by_wire_name.items():
            uses.setdefault(name, []).append((metricset.name, list(_fields(metricset, spec))))
    key = source.module.name, source.source.name
    return {
        "module": source.module.name,
        "name": source.source.name,
        "title": str(source.source),
        "versions": [str(served.version) for served in sound],
        "leftOut": [str(version) for version in source.fixtures if source.at(version) not in sound],
        "collectors": overview.collectors.get(source.module.name, []),
        "families": [
            _family(sound, name)
            | _present(
                changes=changes.get(name), fields=uses.get(name), queries=overview.queries.get((*key, name))
            )
            for name in sorted({*uses, *(name for served in sound for name in served.types)})
        ],
    }


def _family(sound: list[SourceFacts], name: str) -> dict[str, object]:
    """Its type, its text and its labels are those of the newest version that has samples of it."""
    shapes = [served.shape(name) for served in sound]
    seen = "".join("-" if shape is None else "e" if shape.empty else "s" for shape in shapes)
    if (index := seen.rfind("s" if "s" in seen else "e")) < 0:
        return {"name": name, "seen": seen}
    served = sound[index]
    shape = shapes[index]
    assert shape
    values = {label: sorted(served.values_of(name, label)) for label in sorted(shape.label_names)}
    ending = shapes[-1] and sound[-1].deprecation(name)
    return {"name": name, "seen": seen, "type": shape.type, "from": str(served.version)} | _present(
        help=shape.description,
        stability=shape.stability,
        labels=[
            (label, len(found), [text[:60] for text in found[:MOST_VALUES]])
            for label, found in values.items()
        ],
        bounds=[f"{bound:g}".replace("inf", "+Inf") for bound in shape.bounds],
        deprecation=ending and str(ending),
    )


def _fields(metricset: Metricset, spec: FamilySpec) -> Iterator[str]:
    """As they are named in Elasticsearch."""
    labels = [metricset.label_field(label) for label in spec.labels if label in metricset.labels]
    for field in (*spec.fields, *filter(None, [spec.other_labels]), *(() if spec.fields else labels)):
        if field.startswith(MODULE_MARK):
            yield f"kubernetes.{field.removeprefix(MODULE_MARK)}"
        else:
            yield f"{metricset.namespace or f'kubernetes.{metricset.name}'}.{field}"


def _present(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value}
