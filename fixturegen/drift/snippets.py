"""The lines that make a metricset map one more family or label, in module.yml or in Beats' Go."""

import json
import re
from itertools import takewhile

from msgspec import convert, structs

from fixturegen.drift.acceptance import as_written, entry_edit
from fixturegen.drift.history import History
from fixturegen.drift.values import names_a_thing
from fixturegen.drift.verdict import Edit
from fixturegen.formats.families import Shape
from fixturegen.mapping.checkout import mapping_place
from fixturegen.mapping.definition import clashes
from fixturegen.mapping.draft import entry_line, family_entry, own_prefix
from fixturegen.mapping.events import to_events
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import FamilySpec, LabelSpec
from fixturegen.root.module import Module
from fixturegen.version import Version


def nearest_metricset(history: History, family: str) -> Metricset | None:
    """The one that maps a family whose name starts most like this one's."""

    def likeness(metricset: Metricset) -> int:
        words = (zip(family.split("_"), name.split("_"), strict=False) for name in metricset.families)
        return max(len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) for pairs in words)

    return max(history.module.definition.metricsets_of(history.source.name), key=likeness, default=None)


def mapping_edits(
    history: History, metricset: Metricset, family: str, field: str | None = None
) -> list[Edit]:
    """None at all if no entry would suit every fixture that serves the family. Each is tried first."""
    shapes = {version: shape for version in history.fixtures if (shape := history.shape(version, family))}
    if len({shape.type for shape in shapes.values()} - {"untyped"}) != 1:
        return []
    spec = _spec(history, shapes)
    labels = set[str]().union(*(shape.label_names for shape in shapes.values())) - metricset.labels.keys()
    # A new label also becomes a field of the events that other families give, so some are best left out.
    mapped = (history.shape(max(shapes), name) for name in metricset.families)
    elsewhere = set[str]().union(*(shape.label_names for shape in mapped if shape))
    own = {label for label in labels if label not in elsewhere or not names_a_thing(family, label)}
    for added in (own - elsewhere, own, labels):
        for name in filter(None, (field, spec.field, f"{spec.field}_value", _plain(family))):
            known = added | metricset.labels.keys()
            entry = structs.replace(spec, field=name, labels=tuple(filter(known.__contains__, spec.labels)))
            wider = with_labels(
                structs.replace(metricset, families=metricset.families | {family: entry}), added
            )
            is_free = name == field or all(name not in other.fields for other in metricset.families.values())
            if is_free and not any(clashes(wider)) and not _collides(history, wider, family, max(shapes)):
                return [
                    *label_edits(history.module, metricset, wider),
                    _entry(history.module, metricset, family, entry),
                ]
    return []


def _spec(history: History, shapes: dict[Version, Shape]) -> FamilySpec:
    first, last = min(shapes), max(shapes)
    drafted = family_entry(shapes[last], own_prefix(history.shapes(last)))
    spec = convert({key: value for key, value in drafted.items() if key != "name"}, FamilySpec)
    sound = [version for version in history.fixtures if history.is_sound(version)]
    unlike = [version for version, shape in shapes.items() if shape.stability != spec.stability]
    with_samples = [shape for shape in shapes.values() if not shape.empty]
    return structs.replace(
        spec,
        since=first if first != sound[0] else None,
        optional=any(version > first and version not in shapes for version in sound),
        promoted=min(filter(max(unlike).__lt__, shapes)) if unlike else None,
        labels=tuple(
            label for label in spec.labels if all(label in shape.label_names for shape in with_samples)
        ),
    )


def _collides(history: History, metricset: Metricset, family: str, version: Version) -> bool:
    alone = structs.replace(metricset, families={family: metricset.families[family]})
    return bool(to_events(alone, history.reading(version).families)[1])


def with_labels(metricset: Metricset, labels: set[str]) -> Metricset:
    fields = [*map(metricset.label_field, metricset.labels)]
    fields += (field for spec in metricset.families.values() for field in spec.fields)
    taken = {field.partition(".")[0] for field in fields}
    added = {}
    for label in sorted(labels):
        field = _plain(label) + "_label" * (_plain(label) in taken)
        added[label] = LabelSpec(field=None if field == label else field)
    return structs.replace(metricset, labels=metricset.labels | added)


def label_edits(module: Module, metricset: Metricset, wider: Metricset) -> list[Edit]:
    if not (added := [label for label in wider.labels if label not in metricset.labels]):
        return []
    if module.layout.language == "go":
        pairs = ((json.dumps(label), json.dumps(wider.label_field(label))) for label in added)
        return [
            _go_edit(module, metricset, "Labels", [f"{key}: @.KeyLabel({field})," for key, field in pairs])
        ]
    owner = metricset.name if metricset.named else metricset.source
    place = (
        f"in place of the entry `labels` of {owner}"
        if metricset.labels
        else f"beside the `families` of {owner}"
    )
    return [
        Edit(module.relative(module.definition_path), entry_line("labels", as_written(wider.labels)), place)
    ]


def _entry(module: Module, metricset: Metricset, family: str, spec: FamilySpec) -> Edit:
    if module.layout.language == "yaml":
        return entry_edit(module, metricset, family, spec)
    scale = f", @.OpMultiplyBuckets({spec.scale:.0f})" if spec.scale != 1 else ""
    line = f"{json.dumps(family)}: @.Metric({json.dumps(spec.field)}{scale}),"
    return _go_edit(module, metricset, "Metrics", [line])


def _go_edit(module: Module, metricset: Metricset, part: str, lines: list[str]) -> Edit:
    """`@` stands for the name under which the file imports Beats' prometheus package."""
    place = mapping_place(module.root / metricset.name) if metricset.go_file else None
    alias = place.alias if place else "p" if metricset.named else "prometheus"
    text = re.sub(r" @\.(?=KeyLabel\(|Metric\(|OpMultiplyBuckets\()", f" {alias}.", "\n".join(lines))
    file = metricset.go_file or f"{metricset.name}/{metricset.name}.go"
    return Edit(file, text, f"among the `{part}` of its mapping")


def _plain(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)
