"""What one metricset loses between two fixtures. Each lost field is traced to its family."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import structs

from fixturegen.drift.acceptance import Accepted, accepting_line, entry_edit, with_change
from fixturegen.drift.changes import Step
from fixturegen.drift.served import Served
from fixturegen.drift.shapes import ChangeKind
from fixturegen.drift.verdict import Loss, Proof, some
from fixturegen.drift.wording import describe
from fixturegen.formats.families import Series, Shape
from fixturegen.mapping.fields import PARTS, fields_of_entry
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import FamilySpec

_WRITABLE_TYPES = ("counter", "gauge", "histogram", "summary")


def losses_of(metricset: Metricset, step: Step, accepted: Accepted) -> Iterator[Loss]:
    old, new = step.before.version, step.after.version
    allowed = accepted.fields(metricset.name, old, new)
    losses = [loss for name in metricset.families for loss in _FamilyLosses(metricset, name, step).find()]
    for loss in (*losses, *_untraced(metricset, step, losses)):
        still_open = [field for field in loss.fields if field not in allowed]
        if not loss.is_open or not still_open:
            yield structs.replace(loss, proof="accepted" if loss.is_open else loss.proof, accept=None)
        else:
            yield structs.replace(loss, accept=loss.accept or accepting_line(metricset.name, new, still_open))


def _untraced(metricset: Metricset, step: Step, losses: list[Loss]) -> Iterator[Loss]:
    """The fields that the events lack, though a family can still give them."""
    before, after = step.before.fields(metricset), step.after.fields(metricset)
    told = {field for loss in losses for field in loss.fields}
    lost = {field for field in before.of_events - after.of_events if not _lies_in(field, told)}
    for name, fields in after.by_entry.items():
        if found := lost & fields:
            lost -= found
            if metricset.families[name].reading == "info":
                why = f"{name}: no event has its key labels, so its labels join none"
                yield Loss(fields=_outermost(found), why=why, proof="unproven", family=name)
            else:
                why = f"{name}: it is served, and no series is in that state"
                yield Loss(fields=_outermost(found), why=why, proof="not seen", family=name)
    if lost := lost - metricset.constants.keys():  # Those go only with the last event, which is told above.
        yield Loss(fields=_outermost(lost), why="no event has it any more", proof="unproven")


class _FamilyLosses:
    """The losses through one entry of a mapping. They share one edit, as it replaces the whole entry."""

    def __init__(self, metricset: Metricset, name: str, step: Step) -> None:
        self._metricset, self._name, self._step = metricset, name, step
        self._module = step.history.module
        self._expects = self._module.layout.expects_changes
        self._old, self._new = step.before.version, step.after.version
        self._before, self._after = step.before.fields(metricset), step.after.fields(metricset)
        self._entry = metricset.families[name]  # With the edits so far.
        self._old_spec, self._spec = self._entry.at(self._old), self._entry.at(self._new)
        self._given = self._before.by_entry.get(name, set())
        self._untraced = self._given - self._after.by_entry.get(name, set())
        self._losses: list[tuple[Loss, bool]] = []  # With whether the edited entry accepts it.

    def find(self) -> Iterator[Loss]:
        old, new = self._shape(self._step.before), self._shape(self._step.after)
        if old and not new:
            self._absent(old)
        elif old and new:
            self._changed(old, new)
        if new:
            self._collisions(old, new)
        for loss, is_edited in self._losses:
            edit = entry_edit(self._module, self._metricset, self._name, self._entry) if is_edited else None
            yield structs.replace(loss, accept=edit)

    def _shape(self, served: Served) -> Shape | None:
        wire_name = served.fields(self._metricset).wire_names.get(self._name)
        return served.shapes[wire_name] if wire_name else None

    def _absent(self, old: Shape) -> None:
        change = self._step.change(old.name, "removed")
        why = f"{describe(change)}. {change.evidence}" if change else f"{self._spec.name} is not served"
        gone = self._given - self._after.of_events
        is_expected = not self._spec.optional and (self._spec.exists_in(self._new) or not self._expects)
        if not is_expected:
            self._add(old, "removed", gone, why, "accepted")
        elif self._expects or gone or not self._has_heir():
            fields = {*gone, *self._spec.fields} or self._label_fields()
            if change and change.confirmed:
                self._add(old, "removed", fields, why, "confirmed", self._ended(old))
            else:
                self._add(
                    old, "removed", fields, why, "unproven", structs.replace(self._entry, optional=True)
                )

    def _has_heir(self) -> bool:
        """Whether another entry gives its fields now. Go source has no other way to declare a rename."""
        newcomers = (
            fields for name, fields in self._after.by_entry.items() if name not in self._before.by_entry
        )
        return bool(self._given) and any(fields >= self._given for fields in newcomers)

    def _ended(self, old: Shape) -> FamilySpec | None:
        history = self._step.history
        serving = [version for version in history.fixtures if history.shape(version, old.name)]
        if self._old < self._new:
            return structs.replace(self._entry, until=max([self._old, *filter(self._new.__gt__, serving)]))
        if self._new < self._old:
            return structs.replace(self._entry, since=min([self._old, *filter(self._new.__lt__, serving)]))
        return None

    def _changed(self, old: Shape, new: Shape) -> None:
        if old.type != new.type:
            self._type(old, new)
        if new.empty and not old.empty:
            self._emptied(new)
        elif not old.empty:
            if moved := self._untraced.intersection(self._old_spec.fields) - {*self._spec.fields}:
                self._add(new, None, moved, f"the mapping moves it to {some(self._spec.fields)}", "accepted")
            self._labels(old, new)
            self._choices(new)
            self._parts(new)
            fields = self._untraced.intersection(self._spec.fields) | (self._untraced - self._after.of_events)
            self._add(new, None, fields, "no series has a number that is finite", "unproven")

    def _emptied(self, new: Shape) -> None:
        why = "it is declared, and has no sample"
        if not (gone := self._given - self._after.of_events):
            fields = self._given.intersection(self._spec.fields)
            self._add(new, "empty", fields, f"{why}. Other families still give that", "not seen")
        elif self._spec.optional or not self._spec.exists_in(self._new):
            self._add(new, "empty", gone, why, "accepted")
        else:
            self._add(new, "empty", gone, why, "unproven", structs.replace(self._entry, optional=True))

    def _type(self, old: Shape, new: Shape) -> None:
        is_declared = self._expects and bool(self._entry.changes) and self._spec.wire_type == new.type
        entry = None
        if new.type in _WRITABLE_TYPES and old.type == self._old_spec.wire_type:
            entry = self._changing(new, lambda shape: shape.type == new.type, type=new.type)
        fields = {*self._old_spec.fields, *(self._untraced - self._after.of_events)} or self._label_fields()
        why = f"it was a {old.type}, and is now a {new.type}"
        self._add(new, "type", fields, why, "accepted" if is_declared else "confirmed", entry)

    def _labels(self, old: Shape, new: Shape) -> None:
        filled, still_filled = _filled_labels(self._step.before, old), _filled_labels(self._step.after, new)
        change = self._step.change(new.name, "labels")
        for label in sorted((old.label_names - new.label_names) | (filled - still_filled)):
            fields = self._untraced & self._needing(label, old) if self._untraced else set()
            if label in new.label_names:
                self._add(new, None, fields, f"the label {label} is empty on every series", "unproven")
                continue
            mapped = self._metricset.labels.get(label)
            if mapped and self._metricset.label_field(label) not in self._label_fields(new.label_names):
                fields.add(self._metricset.label_field(label))
            elif label in self._spec.labels_read:
                fields = fields or set(self._spec.fields)
            is_declared = self._old_spec.labels != self._spec.labels and label not in self._spec.labels
            entry = None
            if label in self._spec.labels and label not in self._spec.labels_read:
                kept = tuple(name for name in self._spec.labels if name in new.label_names)
                entry = self._changing(new, lambda shape: shape.label_names == new.label_names, labels=kept)
            if (is_declared and self._expects) or (mapped and not mapped.exists_in(self._new)):
                self._add(new, "labels", fields, f"it lost the label {label}", "accepted")
            elif change and change.confirmed:
                self._add(new, "labels", fields, f"it lost the label {label}", "confirmed", entry)
            else:
                why = f"the label {label} is not seen. {change.evidence if change else ''}"
                self._add(new, "labels", fields, why, "unproven", entry)

    def _needing(self, label: str, old: Shape) -> set[str]:
        """The fields that the old family would not give without that label."""
        family = self._step.before.reading.families[old.name]
        series = [
            structs.replace(series, labels={key: text for key, text in series.labels.items() if key != label})
            for series in family.series
        ]
        metricset = self._metricset.at(self._old)
        return self._given - fields_of_entry(metricset, self._name, structs.replace(family, series=series))

    def _choices(self, new: Shape) -> None:
        if not (by := self._spec.by):
            return
        change = self._step.change(new.name, "values", by.label)
        served = self._step.after.values.of(new.name, by.label)
        for value, field in zip(by.fields, self._spec.fields, strict=True):
            if field not in self._untraced or value in served:
                continue
            evidence = self._step.history.value_absence(new.name, by.label, [value], self._old, self._new)
            why = f'{by.label}="{value}" is not seen'
            if evidence.is_there:
                self._add(new, "values", {field}, f"{why}. {evidence.sentence}", "not seen")
            elif change:
                self._add(new, "values", {field}, describe(change), "confirmed")
            else:
                self._add(new, None, {field}, why, "accepted" if self._spec.optional else "unproven")

    def _parts(self, new: Shape) -> None:
        """A part that is still served has no finite number, which `_changed` tells."""
        has_part: dict[str, Callable[[Series], bool]] = {
            "bucket": lambda series: len(series.points or ()) > 1,
            "percentile": lambda series: bool(series.points),
            "sum": lambda series: series.sum is not None,
            "count": lambda series: series.count is not None,
        }
        for part, has in has_part.items():
            if self._untraced and not any(map(has, self._step.after.reading.families[new.name].series)):
                fields = self._untraced.intersection(f"{field}.{part}" for field in self._spec.fields)
                what = {"bucket": "bucket but +Inf", "percentile": "quantile"}.get(part, part)
                kind: ChangeKind | None = "buckets" if what != part else None
                self._add(new, kind, fields, f"it has no {what}", "confirmed")

    def _collisions(self, old: Shape | None, new: Shape) -> None:
        """One that the old version had is no loss, unless a new label makes it worse."""
        had = {collision.field for collision in self._before.collisions}
        for field in self._spec.fields:
            found = [
                collision
                for collision in self._after.collisions
                if collision.field == field and new.name == collision.families[-1]
            ]
            differing = {label for collision in found for label in collision.labels}
            added = differing - _filled_labels(self._step.before, old) if old else set()
            is_whole = all(collision.families == (new.name,) for collision in found)
            proof: Proof = "confirmed" if added and is_whole else "unproven"
            if found and field in self._before.of_events and (proof == "confirmed" or field not in had):
                cause = f"the new label {some(sorted(added))}" if proof == "confirmed" else ""
                cause = cause or (f"the label {some(sorted(differing))}" if is_whole else "another family")
                why = f"{cause} makes two series land on that field, and only the last is kept"
                entry = structs.replace(self._entry, last_wins=True) if is_whole else None
                self._add(new, "labels", {field}, why, "accepted" if self._spec.last_wins else proof, entry)

    def _changing(self, new: Shape, is_so: Callable[[Shape], bool], **keys: object) -> FamilySpec | None:
        """The entry with a change, from the first version that shows it."""
        history = self._step.history
        for version in history.fixtures:
            if (
                self._old < version <= self._new
                and (shape := history.shape(version, new.name))
                and is_so(shape)
            ):
                return with_change(self._entry, version, **keys)
        return None

    def _label_fields(self, labels: Iterable[str] | None = None) -> set[str]:
        named = self._spec.labels if labels is None else labels
        fields = {self._metricset.label_field(label) for label in named if label in self._metricset.labels}
        return fields if labels is not None else fields or {self._spec.other_labels or self._name}

    def _add(
        self,
        family: Shape,
        kind: ChangeKind | None,
        fields: set[str],
        why: str,
        proof: Proof,
        entry: FamilySpec | None = None,
    ) -> None:
        if not fields:
            return
        self._untraced = {field for field in self._untraced if not _lies_in(field, fields)}
        loss = Loss(
            fields=_outermost(fields),
            why=f"{family.name}: {why}",
            proof=proof,
            family=family.name,
            change=kind,
        )
        is_edited = entry is not None and self._expects and loss.is_open
        self._entry = entry if entry and is_edited else self._entry
        self._losses.append((loss, is_edited))


def _filled_labels(served: Served, family: Shape) -> set[str]:
    return set(served.values.by_family.get(family.name, ()))


def _lies_in(field: str, fields: set[str]) -> bool:
    return field in fields or (field.endswith(PARTS) and field.rpartition(".")[0] in fields)


def _outermost(fields: set[str]) -> list[str]:
    """A histogram that is lost whole is named once, and not part by part."""
    return sorted(field for field in fields if not _lies_in(field, fields - {field}))
