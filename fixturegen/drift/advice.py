"""What a maintainer can do about a comparison, beyond accepting its losses."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, structs

from fixturegen.catalog.deprecation import is_deprecated
from fixturegen.drift.acceptance import entry_edit
from fixturegen.drift.changes import Change, Step, endings_in
from fixturegen.drift.history import History
from fixturegen.drift.shapes import RUNTIME_PREFIX, lost_and_gained
from fixturegen.drift.snippets import label_edits, mapping_edits, nearest_metricset, with_labels
from fixturegen.drift.verdict import Edit, some
from fixturegen.mapping.metricset import Metricset
from fixturegen.version import Version, parse_version

Urgency = Literal["mend", "will break", "new"]


class Advice(Struct, frozen=True):
    urgency: Urgency
    module: str
    endpoint: str  # The source's name.
    family: str
    what: str
    edits: list[Edit]  # They belong together.


class Adviser:
    """The advice on one source. What a family needs is worked out once, for all pairs of versions."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._metricsets = history.module.definition.metricsets_of(history.source.name)
        self._mapped = {name for metricset in self._metricsets for name in metricset.by_wire_name}
        self._edits: dict[str, list[Edit]] = {}

    def advise(self, step: Step, breaking: list[Change]) -> Iterator[Advice]:
        if step.before.version >= step.after.version:
            return
        mends = [advice for change in breaking for advice in self._mend(step, change)]
        yield from mends
        wanted = [change.family for change in step.changes if _is_worth_mapping(step, change)]
        for ending in endings_in(self._history, step.after.version):
            edits = list(self._until(ending.family, ending.deprecation.hidden_from, step.after.version))
            what = f"it is {ending.deprecation}, and gives {some(ending.fields)}"
            yield self._advice("will break", ending.family, what, edits)
            wanted += filter(None, [ending.deprecation.replacement])
        told = self._mapped | {advice.family for advice in mends}
        for name in dict.fromkeys(wanted):
            if name not in told and (shape := step.after.shapes.get(name)):
                what = f"{shape.stability or 'new'} {shape.type}: {shape.description}"
                yield self._advice("new", name, what, self._mapping(name))

    def _mend(self, step: Step, change: Change) -> Iterator[Advice]:
        """How to keep what would be lost: map the family or the label that has taken its place."""
        for metricset in self._metricsets:
            if not (spec := metricset.by_wire_name.get(change.family)):
                continue
            if change.change == "removed" and (heir := self._heir(step, change.family)):
                is_alone = not any(
                    self._history.shape(version, heir) and self._history.shape(version, change.family)
                    for version in self._history.fixtures
                )
                edits = mapping_edits(self._history, metricset, heir, spec.field if is_alone else None)
                yield self._advice("mend", heir, f"it takes the place of {change.family}", edits)
            elif change.change == "labels":
                yield from self._new_labels(metricset, change)

    def _new_labels(self, metricset: Metricset, change: Change) -> Iterator[Advice]:
        if gained := set(lost_and_gained(change.old, change.new)[1]) - metricset.labels.keys():
            edits = label_edits(self._history.module, metricset, with_labels(metricset, gained))
            what = f"its series are now told apart by {some(sorted(gained))}"
            yield self._advice("mend", change.family, what, edits)

    def _heir(self, step: Step, family: str) -> str | None:
        """The family that its deprecation names, or a new one with the same type and the same text."""
        old = step.before.shapes[family]
        ending = self._history.deprecation(step.before.version, old)
        twins = (
            name
            for name, shape in step.after.shapes.items()
            if name not in step.before.shapes
            and (shape.type, shape.description) == (old.type, old.description)
        )
        heir = (ending and ending.replacement) or (old.description and next(twins, None))
        return heir if heir and heir in step.after.shapes and heir not in self._mapped else None

    def _until(self, family: str, hidden_from: str | None, serving: Version) -> Iterator[Edit]:
        if not self._history.module.layout.expects_changes:
            return
        having = [version for version in self._history.fixtures if self._history.shape(version, family)]
        last = max([serving, *having])
        if hidden_from:
            last = max(last, Version(1, parse_version(hidden_from).minor - 1))
        for metricset in self._metricsets:
            if (spec := metricset.families.get(family)) and spec.until is None:
                yield entry_edit(self._history.module, metricset, family, structs.replace(spec, until=last))

    def _mapping(self, family: str) -> list[Edit]:
        if family not in self._edits:
            metricset = nearest_metricset(self._history, family)
            self._edits[family] = mapping_edits(self._history, metricset, family) if metricset else []
        return self._edits[family]

    def _advice(self, urgency: Urgency, family: str, what: str, edits: list[Edit]) -> Advice:
        return Advice(urgency, self._history.module.name, self._history.source.name, family, what, edits)


def _is_worth_mapping(step: Step, change: Change) -> bool:
    """A family that surely is new, or one that has just become beta or stable."""
    if change.family.startswith(RUNTIME_PREFIX) or change.change not in ("added", "stability"):
        return False
    shape = step.after.shapes[change.family]
    if shape.type == "untyped" or shape.stability == "internal" or is_deprecated(shape):
        return False
    return change.confirmed and (change.change == "added" or shape.stability in ("beta", "stable"))
