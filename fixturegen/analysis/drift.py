"""What changed between two versions of one endpoint. Values never count."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from fixturegen.formats.families import Families, Family
from fixturegen.mapping.events import point_keys
from fixturegen.mapping.schema import Endpoint, FamilySpec
from fixturegen.version import Version

Kind = Literal["added", "removed", "renamed", "type", "labels", "buckets", "stability", "deprecated"]
Value = str | list[str] | None

_Difference = tuple[Kind, Value, Value]


class Change(Struct, frozen=True):
    module: str
    endpoint: str
    family: str
    change: Kind
    old: Value
    new: Value
    mapped: bool
    fields: list[str]
    breaking: bool


def drift(
    module: str, prefix: str, endpoint: Endpoint, old: Families, new: Families, version: Version
) -> Iterator[Change]:
    """`version` is that of the new families."""
    specs = {spec.renamed_from: spec for spec in endpoint.families.values() if spec.renamed_from}
    specs |= endpoint.families
    renames = _renames(endpoint, old, new)
    for name in sorted((old.keys() - renames.values()) | new.keys()):
        spec = specs.get(name)
        for kind, before, after in _differences(old.get(renames.get(name, name)), new.get(name)):
            lost = [label for label in _lost_labels(kind, before, after) if label in endpoint.labels]
            fields = _fields(endpoint, spec, lost) if spec else []
            breaking = spec is not None and (
                kind == "type"
                or (kind == "removed" and not spec.optional and spec.exists_in(version))
                or any(_still_needed(endpoint, label, after, version) for label in lost)
            )
            yield Change(module, prefix, name, kind, before, after, spec is not None, fields, breaking)


def _renames(endpoint: Endpoint, old: Families, new: Families) -> dict[str, str]:
    """From each name that is served now to the one that it replaces, in either direction of time."""
    pairs = [(spec.renamed_from, name) for name, spec in endpoint.families.items() if spec.renamed_from]
    return {
        after: before
        for pair in pairs
        for before, after in (pair, pair[::-1])
        if before in old and before not in new and after in new
    }


def _differences(old: Family | None, new: Family | None) -> Iterator[_Difference]:
    if old is None or new is None:
        yield "added" if new else "removed", old.type if old else None, new.type if new else None
        return
    aspects: list[_Difference] = [
        ("renamed", old.name, new.name),
        ("type", old.type, new.type),
        ("labels", sorted(old.label_names), sorted(new.label_names)),
        ("stability", old.stability, new.stability),
        ("deprecated", old.deprecated_since, new.deprecated_since),
    ]
    if old.type == new.type:
        aspects.append(("buckets", _bounds(old), _bounds(new)))
    yield from (aspect for aspect in aspects if aspect[1] != aspect[2])


def _bounds(family: Family) -> list[str]:
    return list(point_keys(family.bounds, 1).values())


def _lost_labels(kind: Kind, before: Value, after: Value) -> list[str]:
    return sorted(set(before or ()) - set(after or ())) if kind == "labels" else []


def _still_needed(endpoint: Endpoint, label: str, served: Value, version: Version) -> bool:
    """Whether a label's field goes blank, and module.yml does not expect that."""
    filled = {endpoint.label_field(other) for other in served or () if other in endpoint.labels}
    return endpoint.labels[label].exists_in(version) and endpoint.label_field(label) not in filled


def _fields(endpoint: Endpoint, spec: FamilySpec, lost_labels: list[str]) -> list[str]:
    if spec.field is None:
        return [endpoint.label_field(label) for label in spec.labels if label in endpoint.labels]
    return [spec.field, *map(endpoint.label_field, lost_labels)]
