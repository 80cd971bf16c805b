"""The lines that accept a metricset's loss.

Where module.yml can say what happened to a family, the line is that family's entry, as `verify` needs it too.
Any other loss, and any on Beats, is accepted in _meta/accepted.yml.
"""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from fixturegen.drift.verdict import Edit
from fixturegen.formats.document import Document
from fixturegen.mapping.draft import entry_line
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import FamilyChange, FamilySpec
from fixturegen.root.module import Module
from fixturegen.version import Version

ACCEPTED = "_meta/accepted.yml"


class _Loss(Struct, frozen=True):
    consumer: str
    version: Version  # The first that lacks the fields.
    fields: tuple[str, ...]


class _File(Struct, frozen=True):
    accept: tuple[_Loss, ...] = ()


class Accepted:
    """What a root's accepted.yml says."""

    def __init__(self, root: Path) -> None:
        path = root / ACCEPTED
        self._losses = Document(path, _File).checked().accept if path.exists() else ()

    def fields(self, consumer: str, old: Version, new: Version) -> set[str]:
        return {
            field
            for loss in self._losses
            if loss.consumer == consumer and (loss.version == new or old < loss.version < new)
            for field in loss.fields
        }


def accepting_line(consumer: str, version: Version, fields: list[str]) -> Edit:
    listed = json.dumps(fields, ensure_ascii=False)
    line = f"- {{consumer: {consumer}, version: {version}, fields: {listed}}}"
    return Edit(ACCEPTED, line, "under a first line `accept:`")


def entry_edit(module: Module, metricset: Metricset, name: str, spec: FamilySpec) -> Edit:
    """An entry of shared.yml serves other modules too, so this module gets its own, which overrides it."""
    is_there = name in metricset.families and name not in metricset.shared
    owner = metricset.name if metricset.named else metricset.source
    place = f"in place of the entry `{name}` of {owner}" if is_there else f"under the `families` of {owner}"
    return Edit(module.relative(module.definition_path), entry_line(name, as_written(spec)), place)


def with_change(spec: FamilySpec, version: Version, **keys: Any) -> FamilySpec:
    change = structs.replace(spec.changes.get(version, FamilyChange()), **keys)
    return structs.replace(spec, changes=spec.changes | {version: change})


def as_written(value: Any) -> Any:
    """Without the keys that have their default."""
    if isinstance(value, Struct):
        keys = sorted(structs.fields(value), key=lambda key: key.name in ("since", "until"))
        return {
            key.name: as_written(getattr(value, key.name))
            for key in keys
            if getattr(value, key.name)
            != (key.default if key.default_factory is msgspec.NODEFAULT else key.default_factory())
        }
    if isinstance(value, dict):
        return {as_written(key): as_written(inner) for key, inner in value.items()}
    if isinstance(value, Version):
        return str(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return list(value) if isinstance(value, tuple) else value
