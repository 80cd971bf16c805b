"""What changed between two versions of a module, and what that does to its mapping."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from msgspec import Struct

from fixturegen.drift.deprecation import Deprecation
from fixturegen.drift.history import Evidence, History
from fixturegen.drift.shapes import Difference, Kind, Value, differences, lost_and_gained
from fixturegen.formats.families import Shapes
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import FamilySpec
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Search
from fixturegen.root.versions import fixture_for
from fixturegen.version import Version

InHand = Mapping[str, Mapping[str, Search]]  # What a capture found in binaries, by the fixture's id.

_Use = tuple[Metricset, FamilySpec]


class Change(Struct, frozen=True, kw_only=True):
    module: str
    endpoint: str
    family: str
    change: Kind
    old: Value
    new: Value
    mapped: bool
    fields: list[str]
    breaking: bool
    confirmed: bool
    evidence: str
    metricsets: list[str]  # The named ones that map it.
    deprecation: Deprecation | None = None
    label: str | None = None  # The one whose values changed.
    is_there: bool = False  # It is not confirmed, because the evidence shows that both versions have it.


class Ending(Struct, frozen=True):
    """A mapped family that is still served, and is deprecated."""

    module: str
    endpoint: str
    family: str
    fields: list[str]
    deprecation: Deprecation


class Comparison(Struct, frozen=True):
    module: str
    old: Version
    new: Version
    pairs: list[tuple[Fixture, Fixture]]
    changes: list[Change]
    endings: list[Ending]
    one_sided: list[str]  # For each endpoint that only one of the versions has, a sentence that says so.


def previous(module: Module, version: Version) -> Version | None:
    """The nearest older version that the module has, of those of the sources that have this one."""
    older = [
        one
        for prefix in module.definition.sources
        if (fixture := fixture_for(module, prefix, version)) and fixture.version
        for one in module.history(prefix)
        if one < fixture.version
    ]
    return max(older, default=None)


def compare(module: Module, old: Version, new: Version, in_hand: InHand | None = None) -> Comparison:
    pairs, one_sided = [], []
    changes: list[Change] = []
    endings: list[Ending] = []
    shown = old, new
    for prefix in module.definition.sources:
        before, after = fixture_for(module, prefix, old), fixture_for(module, prefix, new)
        if before and after and before.version and after.version:
            history = History(module, prefix, (in_hand or {}).get(after.id, {}))
            pairs.append((before, after))
            changes += changes_between(history, before.version, after.version)
            endings += endings_in(history, after.version)
            if len(module.definition.sources) == 1:
                shown = before.version, after.version
        elif before or after:
            one_sided.append(f"the endpoint {prefix} has no fixture of {new if before else old}")
    changes.sort(key=lambda one: (not one.breaking, not one.mapped))
    return Comparison(module.name, *shown, pairs, changes, endings, one_sided)


def endings_in(history: History, version: Version) -> Iterator[Ending]:
    shapes = history.shapes(version)
    for name, uses in _uses(history).items():
        if name in shapes and (deprecation := history.deprecation(version, shapes[name])):
            yield Ending(history.module.name, history.prefix, name, _fields(uses, []), deprecation)


def changes_between(history: History, old: Version, new: Version) -> Iterator[Change]:
    before, after = history.shapes(old), history.shapes(new)
    uses = _uses(history)
    renames = _renames(history, before, after)
    for difference in differences(before, after, renames):
        name, kind, old_value, new_value = difference
        old_name = renames.get(name, name)
        evidence, deprecation = Evidence(True, "Both fixtures serve it, and show this."), None
        if kind in ("added", "removed"):
            evidence = history.absence(name, *((old, new) if kind == "removed" else (new, old)))
        elif kind == "labels":
            evidence = history.label_change(old, new, before[old_name], after[name])
        elif kind == "deprecated":
            deprecation = history.deprecation(new, after[name])
            ended = history.deprecation(old, before[old_name])
            old_value, new_value = (one.since if one else None for one in (ended, deprecation))
        using = uses.get(name, [])
        lost = lost_and_gained(old_value, new_value)[0] if kind == "labels" else []
        yield Change(
            module=history.module.name,
            endpoint=history.prefix,
            family=name,
            change=kind,
            old=old_value,
            new=new_value,
            mapped=bool(using),
            fields=_fields(using, lost),
            breaking=any(_breaks(use, difference, new, history.module.is_beats) for use in using),
            confirmed=evidence.confirmed,
            evidence=evidence.sentence,
            metricsets=[metricset.name for metricset, _ in using if metricset.named],
            deprecation=deprecation,
            is_there=evidence.is_there,
        )


def _uses(history: History) -> dict[str, list[_Use]]:
    uses: dict[str, list[_Use]] = {}
    for metricset in history.module.definition.metricsets_of(history.prefix):
        for name, spec in metricset.by_wire_name.items():
            uses.setdefault(name, []).append((metricset, spec))
    return uses


def _renames(history: History, old: Shapes, new: Shapes) -> dict[str, str]:
    """From each name that is served now to the one that it replaces, in either direction of time."""
    pairs: list[tuple[str, str]] = []
    for metricset in history.module.definition.metricsets_of(history.prefix):
        for name, spec in metricset.families.items():
            names = [*filter(None, [spec.renamed_from]), *(stage.name or name for stage in spec.stages)]
            pairs += (*pairwise(names), (names[0], names[-1]))
    return {
        after: before
        for pair in pairs
        for before, after in (pair, pair[::-1])
        if before in old and before not in new and after in new
    }


def _breaks(use: _Use, difference: Difference, version: Version, is_beats: bool) -> bool:
    """A change that module.yml expects breaks nothing. Beats' mapping has no way to expect one."""
    metricset, spec = use
    documented = spec.at(version)
    if difference.kind == "removed":
        return not spec.optional and (is_beats or spec.exists_in(version))
    if difference.kind == "type":
        return is_beats or not spec.changes or documented.wire_type != difference.new
    if difference.kind != "labels":
        return False
    lost, _ = lost_and_gained(difference.old, difference.new)
    if not is_beats and any(
        change.labels is not None and version.reaches(start) for start, change in spec.changes.items()
    ):
        lost = [label for label in lost if label in documented.labels]
    filled = {metricset.label_field(label) for label in difference.new or () if label in metricset.labels}
    return any(
        label in spec.labels_read
        or (
            label in metricset.labels
            and metricset.labels[label].exists_in(version)
            and metricset.label_field(label) not in filled
        )
        for label in lost
    )


def _fields(uses: list[_Use], lost_labels: list[str]) -> list[str]:
    fields = []
    for metricset, spec in uses:
        labels = lost_labels if spec.fields else [*spec.labels, *lost_labels]
        fields += [*spec.fields, *(metricset.label_field(one) for one in labels if one in metricset.labels)]
    return list(dict.fromkeys(fields))
