"""Each family of a source, as the report's script takes it."""

from collections.abc import Iterator
from itertools import pairwise

from fixturegen.drift.changes import step_between
from fixturegen.drift.history import History
from fixturegen.drift.overview import Overview
from fixturegen.drift.served import Served
from fixturegen.drift.wording import describe
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import MODULE_MARK, FamilySpec

MOST_VALUES = 12  # Of one label. The page would pass its size with all of them.


def source_data(history: History, overview: Overview) -> dict[str, object]:
    """A fixture that is wrong has no column, so that nothing which it shows is taken for a fact."""
    wrong = {
        finding.file
        for finding in overview.findings
        if (finding.check, finding.severity) == ("identity", "error")
    }
    sound = [
        served
        for version, fixture in history.fixtures.items()
        if (served := history.served(version)).known and served.is_sound
        if history.module.relative(fixture.path) not in wrong
    ]
    changes: dict[str, list[tuple[str, str, str]]] = {}
    for before, after in pairwise(sound):
        for change in step_between(history, before, after).changes:
            evidence = (
                change.evidence if not change.confirmed or change.change in ("added", "removed") else ""
            )
            changes.setdefault(change.family, []).append((str(after.version), describe(change), evidence))
    metricsets = history.module.definition.metricsets_of(history.source.name)
    uses: dict[str, list[tuple[str, list[str]]]] = {}
    for metricset in metricsets:
        for name, spec in metricset.by_wire_name.items():
            uses.setdefault(name, []).append((metricset.name, list(_fields(metricset, spec))))
    key = history.module.name, history.source.name
    return {
        "module": history.module.name,
        "name": history.source.name,
        "title": str(history.source),
        "versions": [str(served.version) for served in sound],
        "leftOut": [str(version) for version in history.fixtures if history.served(version) not in sound],
        "collectors": overview.collectors.get(history.module.name, []),
        "families": [
            _family(history, sound, name)
            | _present(
                changes=changes.get(name), fields=uses.get(name), queries=overview.queries.get((*key, name))
            )
            for name in sorted({*uses, *(name for served in sound for name in served.shapes)})
        ],
    }


def _family(history: History, sound: list[Served], name: str) -> dict[str, object]:
    """Its type, its text and its labels are those of the newest version that has samples of it."""
    shapes = [served.shapes.get(name) for served in sound]
    seen = "".join("-" if shape is None else "e" if shape.empty else "s" for shape in shapes)
    if (index := seen.rfind("s" if "s" in seen else "e")) < 0:
        return {"name": name, "seen": seen}
    served = sound[index]
    shape = served.shapes[name]
    values = {label: sorted(served.values.of(name, label)) for label in sorted(shape.label_names)}
    ending = (last := shapes[-1]) and history.deprecation(sound[-1].version, last)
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
