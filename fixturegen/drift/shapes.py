"""How two sets of families differ. Values never count."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from fixturegen.drift.deprecation import is_deprecated
from fixturegen.formats.families import Shape, Shapes
from fixturegen.mapping.values import point_keys

Kind = Literal[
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
    kind: Kind
    old: Value
    new: Value


def differences(old: Shapes, new: Shapes, renames: Mapping[str, str] = {}) -> Iterator[Difference]:
    """`renames` leads from a new name to the one that it replaces."""
    for name in sorted((old.keys() - renames.values()) | new.keys()):
        before, after = old.get(renames.get(name, name)), new.get(name)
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


def _aspects(old: Shape, new: Shape) -> Iterator[tuple[Kind, Value, Value]]:
    yield "renamed", old.name, new.name
    yield "type", old.type, new.type
    if not old.empty and not new.empty:
        yield "labels", sorted(old.label_names), sorted(new.label_names)
    yield "stability", old.stability, new.stability
    yield "deprecated", "yes" if is_deprecated(old) else None, "yes" if is_deprecated(new) else None
    if old.type == new.type and not old.empty and not new.empty:
        yield "buckets", _bounds(old), _bounds(new)


def _bounds(shape: Shape) -> list[str]:
    return list(point_keys(shape.bounds, 1).values())


def lost_and_gained(old: Value, new: Value) -> tuple[list[str], list[str]]:
    before, after = (one if isinstance(one, list) else [] for one in (old, new))
    return [one for one in before if one not in after], [one for one in after if one not in before]
