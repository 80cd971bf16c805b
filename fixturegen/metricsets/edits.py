"""An entry of a mapping as an edit of module.yml, or of Beats' Go."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct, structs

from fixturegen.catalog.facts import SourceCatalog
from fixturegen.formats.text import read_text
from fixturegen.mapping.checkout import GoPlace, mapping_place
from fixturegen.mapping.draft import entry_line
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import FamilySpec, LabelSpec
from fixturegen.verdicts.edit import Edit, yaml_edit
from fixturegen.version import Version


def entry_edits(source: SourceCatalog, metricset: Metricset, family: str, spec: FamilySpec) -> list[Edit]:
    """An entry of shared.yml serves other modules too, so this module gets its own, which overrides it."""
    module = source.module
    if module.layout.language == "go":
        scale = f", @.OpMultiplyBuckets({spec.scale:.0f})" if spec.scale != 1 else ""
        line = f"{json.dumps(family)}: @.Metric({json.dumps(spec.field)}{scale}),"
        return [
            *_go_labels(source, metricset, spec.adds_labels),
            _go_edit(source, metricset, "Metrics", line),
        ]
    keys = ["endpoints", metricset.source, *(["metricsets", metricset.name] * metricset.named), "families"]
    path, entry = module.definition_path, entry_line(family, _as_written(spec))
    return list(filter(None, [yaml_edit(module.relative(path), read_text(path), keys, entry, family)]))


def label_edits(source: SourceCatalog, metricset: Metricset, family: str, labels: set[str]) -> list[Edit]:
    """Make these labels of a mapped family into keys of the metricset."""
    added = new_labels(metricset, labels)
    if source.module.layout.language == "go":
        return _go_labels(source, metricset, added)
    key, spec = next(
        (key, spec) for key, spec in metricset.families.items() if spec is metricset.by_wire_name[family]
    )
    return entry_edits(source, metricset, key, structs.replace(spec, adds_labels=spec.adds_labels | added))


def new_labels(metricset: Metricset, labels: set[str]) -> dict[str, LabelSpec]:
    fields = [*map(metricset.label_field, metricset.labels)]
    fields += (field for spec in metricset.families.values() for field in spec.fields)
    taken = {field.partition(".")[0] for field in fields}
    added = {}
    for label in sorted(labels):
        field = plain_field(label) + "_label" * (plain_field(label) in taken)
        added[label] = metricset.labels.get(label, LabelSpec(field=None if field == label else field))
    return added


def plain_field(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)


def _go_labels(source: SourceCatalog, metricset: Metricset, labels: Mapping[str, LabelSpec]) -> list[Edit]:
    lines = (
        f"{json.dumps(label)}: @.KeyLabel({json.dumps(spec.field or label)}),"
        for label, spec in labels.items()
    )
    edits = (_go_edit(source, metricset, "Labels", line) for line in lines)
    # Go refuses a repeated key, and two families may need the same label.
    return [structs.replace(edit, place=f"{edit.place}, unless it is there") for edit in edits]


@lru_cache(maxsize=64)  # That parses the whole package.
def _go_place(source: SourceCatalog, metricset: str) -> GoPlace | None:
    return mapping_place(source.module.root / metricset)


def _go_edit(source: SourceCatalog, metricset: Metricset, part: str, line: str) -> Edit:
    """`@` stands for the name under which the file imports Beats' prometheus package."""
    place = _go_place(source, metricset.name) if metricset.go_file else None
    alias = place.alias if place else "p" if metricset.named else "prometheus"
    line = re.sub(r" @\.(?=KeyLabel\(|Metric\(|OpMultiplyBuckets\()", f" {alias}.", line)
    file, words = (
        metricset.go_file or f"{metricset.name}/{metricset.name}.go",
        f"among the `{part}` of its mapping",
    )
    rows = read_text(place.path).split("\n") if place else []
    for number, row in enumerate(rows, 1):
        if place and number >= place.line and (opening := re.fullmatch(rf"(\s*){part}: .*{{\s*", row)):
            return Edit(file, f"{opening[1]}\t{line}", f"below `{part}:` on line {number}", number + 1)
    return Edit(file, line, words)


def _as_written(value: Any) -> Any:
    """Return it without the keys that have their default."""
    if isinstance(value, Struct):
        keys = sorted(structs.fields(value), key=lambda key: key.name in ("since", "until"))
        return {
            key.name: _as_written(getattr(value, key.name))
            for key in keys
            if getattr(value, key.name)
            != (key.default if key.default_factory is msgspec.NODEFAULT else key.default_factory())
        }
    if isinstance(value, dict):
        return {_as_written(key): _as_written(inner) for key, inner in value.items()}
    if isinstance(value, Version):
        return str(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return list(value) if isinstance(value, tuple) else value
