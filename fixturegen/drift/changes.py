"""What changed between two versions of a module."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from msgspec import Struct

from fixturegen.catalog.deprecation import Deprecation
from fixturegen.drift.history import Evidence, History
from fixturegen.drift.served import Served, all_differences
from fixturegen.drift.shapes import ChangeKind, Difference, Value, lost_and_gained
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
    endpoint: str  # The source's name.
    family: str
    change: ChangeKind
    old: Value
    new: Value
    mapped: bool
    fields: list[str]
    breaking: bool = False  # It keeps a metricset from holding. The verdicts set this.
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


class Step(Struct, frozen=True):
    """From one fixture of a source to another."""

    history: History
    before: Served
    after: Served
    changes: list[Change]

    def change(self, family: str, kind: ChangeKind, label: str | None = None) -> Change | None:
        wanted = family, kind, label
        return next(
            (found for found in self.changes if (found.family, found.change, found.label) == wanted), None
        )


class Comparison(Struct, frozen=True):
    module: str
    old: Version
    new: Version
    pairs: list[tuple[Fixture, Fixture]]
    changes: list[Change]
    endings: list[Ending]
    one_sided: list[str]  # For each source that only one of the versions has, a sentence that says so.
    steps: list[Step] = []


def previous(module: Module, version: Version) -> Version | None:
    """The nearest older version that the module has, of those of the sources that have this one."""
    older = [
        other
        for source_name in module.definition.sources
        if (fixture := fixture_for(module, source_name, version)) and fixture.version
        for other in module.history(source_name)
        if other < fixture.version
    ]
    return max(older, default=None)


def histories_of(module: Module, in_hand: InHand | None = None) -> list[History]:
    """They keep what they have read, so pass the same ones to compare many pairs of versions."""
    return [
        History(module, name, _searches_of(module, name, in_hand or {})) for name in module.definition.sources
    ]


def _searches_of(module: Module, source_name: str, in_hand: InHand) -> dict[str, Search]:
    fixtures = module.history(source_name).values() if in_hand else ()
    return {version: found for fixture in fixtures for version, found in in_hand.get(fixture.id, {}).items()}


def compare(module: Module, old: Version, new: Version, histories: list[History] | None = None) -> Comparison:
    steps, one_sided = [], []
    for history in histories or histories_of(module):
        before, after = history.fixture_for(old), history.fixture_for(new)
        if before and after and before.version and after.version:
            steps.append(step_between(history, history.served(before.version), history.served(after.version)))
        elif before or after:
            one_sided.append(f"the source {history.source.name} has no fixture of {new if before else old}")
    if steps and len(module.definition.sources) == 1:
        old, new = steps[0].before.version, steps[0].after.version
    return comparison_of(module, old, new, steps, one_sided)


def comparison_of(
    module: Module, old: Version, new: Version, steps: list[Step], one_sided: list[str]
) -> Comparison:
    return Comparison(
        module.name,
        old,
        new,
        [(step.before.fixture, step.after.fixture) for step in steps],
        [change for step in steps for change in step.changes],
        [ending for step in steps for ending in endings_in(step.history, step.after.version)],
        one_sided,
        steps,
    )


def endings_in(history: History, version: Version) -> Iterator[Ending]:
    shapes = history.shapes(version)
    for name, uses in _uses(history).items():
        if name in shapes and (deprecation := history.deprecation(version, shapes[name])):
            yield Ending(history.module.name, history.source.name, name, _fields(uses, []), deprecation)


def step_between(history: History, before: Served, after: Served) -> Step:
    step = Step(history, before, after, [])
    uses = _uses(history)
    renames = _renames(history, before, after)
    for difference in all_differences(before, after, renames):
        name, kind, old, new, label = difference
        old_name = renames.get(name, name)
        evidence, deprecation = _evidence(step, difference, old_name), None
        if kind == "deprecated":
            deprecation = history.deprecation(after.version, after.shapes[name])
            ended = history.deprecation(before.version, before.shapes[old_name])
            old, new = (found.since if found else None for found in (ended, deprecation))
        using = uses.get(name, [])
        change = Change(
            module=history.module.name,
            endpoint=history.source.name,
            family=name,
            change=kind,
            old=old,
            new=new,
            mapped=bool(using),
            fields=_fields(using, lost_and_gained(old, new)[0] if kind == "labels" else []),
            confirmed=evidence.confirmed,
            evidence=evidence.sentence,
            metricsets=[metricset.name for metricset, _ in using if metricset.named],
            deprecation=deprecation,
            label=label,
            is_there=evidence.is_there,
        )
        step.changes.append(change)
    return step


def _evidence(step: Step, difference: Difference, old_name: str) -> Evidence:
    history, old, new, name = step.history, step.before.version, step.after.version, difference.family
    match difference.kind:
        case "removed":
            return history.absence(name, old, new)
        case "added":
            return history.absence(name, new, old)
        case "labels":
            return history.label_change(old, new, step.before.shapes[old_name], step.after.shapes[name])
        case "values":
            lost, _ = lost_and_gained(difference.old, difference.new)
            return history.value_absence(name, difference.label or "", lost, old, new)
        case "empty":
            return Evidence(False, "It is still declared, so it may only have had nothing to report.")
    return Evidence(True, "Both fixtures serve it, and show this.")


def _uses(history: History) -> dict[str, list[_Use]]:
    uses: dict[str, list[_Use]] = {}
    for metricset in history.module.definition.metricsets_of(history.source.name):
        for name, spec in metricset.by_wire_name.items():
            uses.setdefault(name, []).append((metricset, spec))
    return uses


def _renames(history: History, before: Served, after: Served) -> dict[str, str]:
    """From each name that is served now to the one that it replaces, in either direction of time."""
    old, new = before.shapes, after.shapes
    pairs: list[tuple[str, str]] = []
    for metricset in history.module.definition.metricsets_of(history.source.name):
        for name, spec in metricset.families.items():
            names = [*filter(None, [spec.renamed_from]), *(stage.name or name for stage in spec.stages)]
            pairs += (*pairwise(names), (names[0], names[-1]))
    return {
        new_name: old_name
        for pair in pairs
        for old_name, new_name in (pair, pair[::-1])
        if old_name in old and old_name not in new and new_name in new
    }


def _fields(uses: list[_Use], lost_labels: list[str]) -> list[str]:
    fields = []
    for metricset, spec in uses:
        labels = lost_labels if spec.fields else [*spec.labels, *lost_labels]
        fields += [*spec.fields, *map(metricset.label_field, filter(metricset.labels.__contains__, labels))]
    return list(dict.fromkeys(fields))
