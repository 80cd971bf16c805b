"""How two sets of families differ in their shapes."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from fixturegen.catalog.deprecation import is_deprecated
from fixturegen.formats.families import Shape, Shapes
from fixturegen.mapping.values import point_keys

ChangeKind = Literal[
    "added",
    "removed",
    "renamed",
    "type",
    "labels",
    "values",
    "buckets",
    "empty",
    "zero",
    "stability",
    "deprecated",
]
Value = str | list[str] | None

RUNTIME_PREFIX = "go_"  # These families follow the Go compiler, and not the program.


class Difference(NamedTuple):
    family: str
    kind: ChangeKind
    old: Value
    new: Value
    label: str | None = None  # The one whose values changed.


def differences(old: Shapes, new: Shapes, renames: Mapping[str, str] = {}) -> Iterator[Difference]:
    """`renames` leads from a new name to the one that it replaces."""
    for name in sorted((old.keys() - renames.values()) | new.keys()):
        before, after = old.get(renames.get(name, name)), new.get(name)
        if before == after:
            continue
        if before and after:
            yield from (
                Difference(name, *aspect) for aspect in _aspects(before, after) if aspect[1] != aspect[2]
            )
        else:
            yield Difference(
                name,
                "added" if after else "removed",
                before.type if before else None,
                after.type if after else None,
            )


def _aspects(old: Shape, new: Shape) -> Iterator[tuple[ChangeKind, Value, Value]]:
    yield "renamed", old.name, new.name
    yield "type", old.type, new.type
    if not old.empty and not new.empty:
        yield "labels", sorted(old.label_names), sorted(new.label_names)
    if new.empty and not old.empty:
        yield "empty", "has samples", "has none"
    yield "stability", old.stability, new.stability
    yield "deprecated", "yes" if is_deprecated(old) else None, "yes" if is_deprecated(new) else None
    if old.type == new.type and not old.empty and not new.empty:
        yield "buckets", _bounds(old), _bounds(new)


def _bounds(shape: Shape) -> list[str]:
    return list(point_keys(shape.bounds, 1).values())


def lost_and_gained(old: Value, new: Value) -> tuple[list[str], list[str]]:
    before, after = (dict.fromkeys(items if isinstance(items, list) else ()) for items in (old, new))
    return [item for item in before if item not in after], [item for item in after if item not in before]
