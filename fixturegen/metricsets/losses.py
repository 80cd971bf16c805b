"""What one metricset loses between two fixtures. The mapper says which fields go, and the catalog why."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import structs

from fixturegen.catalog.answer import IN_BOTH, IN_OTHER_FAMILIES, UNEXPLAINED, Answer, Successor, collision
from fixturegen.catalog.facts import SourceFacts
from fixturegen.changes.model import ChangeKind, Step
from fixturegen.findings import some
from fixturegen.formats.families import Series, Shape
from fixturegen.mapping.fields import PARTS, fields_of_entry
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.values import point_keys
from fixturegen.verdicts.model import Loss

_SHOWN = structs.replace(IN_BOTH, evidence="")  # The loss's own words say what both scrapes show.
_HAS_PART: dict[str, Callable[[Series], bool]] = {
    "bucket": lambda series: len(series.points or ()) > 1,
    "percentile": lambda series: bool(series.points),
    "sum": lambda series: series.sum is not None,
    "count": lambda series: series.count is not None,
}


def losses_of(metricset: Metricset, step: Step) -> list[Loss]:
    losses = [loss for name in metricset.families for loss in _EntryLosses(metricset, name, step).find()]
    return [*losses, *_untraced(metricset, step, losses)]


def _untraced(metricset: Metricset, step: Step, losses: list[Loss]) -> Iterator[Loss]:
    """Yield the fields that the events lack, though a family can still give them."""
    before, after = step.before.scrape.fields(metricset), step.after.scrape.fields(metricset)
    told = {field for loss in losses for field in loss.fields}
    lost = {field for field in before.of_events - after.of_events if not _lies_in(field, told)}
    for name, fields in after.by_entry.items():
        if found := lost & fields:
            lost -= found
            is_info = metricset.families[name].reading == "info"
            what = "joins no event, as none has its key labels" if is_info else "has no series that is 1"
            answer = step.after.fields_given(metricset, found, step.before)
            yield _loss(name, " state", found, f"{name} {what}.", answer)
    if lost := lost - metricset.constants.keys():  # Those go only with the last event, which is told above.
        yield _loss(None, " ".join(_outermost(lost)), lost, "No event has it any more.", UNEXPLAINED)


class _EntryLosses:
    """The losses through one entry of a mapping. What the entry itself foresees is accepted."""

    def __init__(self, metricset: Metricset, name: str, step: Step) -> None:
        self._metricset, self._name, self._old, self._new = metricset, name, step.before, step.after
        self._step = step
        self._foresees = step.source.module.layout.expects_changes
        self._before, self._after = step.before.scrape.fields(metricset), step.after.scrape.fields(metricset)
        entry = metricset.families[name]
        self._old_spec, self._spec = entry.at(step.before.version), entry.at(step.after.version)
        self._old_family = self._before.wire_names.get(name, self._old_spec.name or name)
        self._family = self._after.wire_names.get(name, self._spec.name or name)
        self._given = self._before.by_entry.get(name, set())
        self._untraced = self._given - self._after.by_entry.get(name, set())
        self._losses: list[Loss] = []

    def find(self) -> list[Loss]:
        old, new = self._old.scrape.shape(self._old_family), self._new.scrape.shape(self._family)
        was, now = self._old.type_of(self._old_family), self._new.type_of(self._family)
        if was and now and was != now:
            is_declared = self._foresees and bool(self._spec.changes) and self._spec.wire_type == now
            fields = {
                *self._old_spec.fields,
                *(self._untraced - self._after.of_events),
            } or self._label_fields()
            self._add(" type", fields, f"was a {was}, and is now a {now}", _SHOWN, "type", is_declared)
        if not new or new.empty:
            self._unserved(new)
        elif old and not old.empty:
            self._changed(old, new)
        else:
            self._labels()
        if new:
            self._collisions()
        return self._losses

    def _unserved(self, new: Shape | None) -> None:
        was_served = self._old_family in self._old.scrape.served
        if (
            self._old_family not in self._new.scrape.types
            and self._old_family in self._old.scrape.types
            and not new
        ):
            self._family = self._old_family
        answer = self._new.family(self._family, self._old)
        if not was_served and not (answer.presence == "absent" and self._old.family(self._old_family).holds):
            self._labels()
            return
        gone = self._given - self._after.of_events
        if (self._foresees and not self._spec.exists_in(self._new.version)) or (
            self._spec.optional and answer.proof == "unproven"
        ):
            self._add("", gone, "is not served", answer, "empty" if new else "removed", is_foreseen=True)
        elif new and not gone:
            fields = self._given.intersection(self._spec.fields)
            self._add("", fields, "has no sample", IN_OTHER_FAMILIES, "empty")
        elif self._foresees or gone or not self._has_heir():
            what = "is gone" if answer.presence == "absent" else "is not seen"
            what = "will go" if self._family in self._new.hidden else what
            fields = {*gone, *self._spec.fields} or self._label_fields()
            successor = None if answer.holds else self._new.successor(self._family, self._old)
            if answer.holds:
                self._labels()
            self._add("", fields, what, answer, "empty" if new else "removed", successor=successor)

    def _has_heir(self) -> bool:
        """Whether another entry gives its fields now. Go source has no other way to declare a rename."""
        had, wanted = self._before.by_entry, self._given or {*self._spec.fields}
        return bool(wanted) and any(
            fields >= wanted
            for name, fields in self._after.by_entry.items()
            if name not in had or not self._given
        )

    def _changed(self, old: Shape, new: Shape) -> None:
        if moved := self._untraced.intersection(self._old_spec.fields) - {*self._spec.fields}:
            self._add(
                " field", moved, f"is now mapped to {some(self._spec.fields)}", _SHOWN, is_foreseen=True
            )
        changes, fields = self._step.changes_of(new.name), {*self._spec.fields}
        if unit := changes.get("unit"):
            is_rescaled = self._spec.scale != self._old_spec.scale
            self._add(" unit", fields, "may have another unit", unit.answer, "unit", is_rescaled)
        if (rows := changes.get("zero_rows")) and self._spec.reading == "number":
            self._add(" zero rows", fields, "no longer has its rows of 0", rows.answer, "zero_rows")
        self._labels()
        self._choices()
        self._parts(old, new)
        fields = self._untraced.intersection(self._spec.fields) | (self._untraced - self._after.of_events)
        self._add(" numbers", fields, "has no number that is finite", UNEXPLAINED)

    def _labels(self) -> None:
        old_labels, labels = self._old.label_names(self._old_family), self._new.label_names(self._family)
        are_served = self._old_family in self._old.scrape.served and self._family in self._new.scrape.served
        for label in sorted(old_labels):
            was_filled = bool(self._old.scrape.values_of(self._old_family, label))
            if label in labels and (not was_filled or self._new.scrape.values_of(self._family, label)):
                continue
            answer = self._new.label(self._family, label, self._old)
            if not are_served and answer.code not in ("not_a_label", "fixed_labels"):
                continue
            fields = self._untraced & self._needing(label) if self._untraced and are_served else set()
            mapped = self._metricset.labels.get(label)
            if label in labels:
                self._add(f"{{{label}}}", fields, f"has no value of the label {label}", answer)
                continue
            if mapped and self._metricset.label_field(label) not in self._label_fields(labels):
                fields.add(self._metricset.label_field(label))
            elif label in self._spec.labels_read:
                fields = fields or set(self._spec.fields)
            is_declared = self._foresees and label in {*self._old_spec.labels} - {*self._spec.labels}
            is_foreseen = is_declared or bool(mapped and not mapped.exists_in(self._new.version))
            what = f"{'lost' if answer.presence == 'absent' else 'does not show'} the label {label}"
            heir = self._label_heir(label) if fields else None
            self._add(f"{{{label}}}", fields, what, answer, "labels", is_foreseen, heir)

    def _label_heir(self, label: str) -> str | None:
        heir = self._new.label_successor(self._family, label, self._old)
        field = (
            f" (the field {self._metricset.label_field(heir)})"
            if heir and heir in self._metricset.labels
            else ""
        )
        return heir and f"the label {heir}{field}"

    def _needing(self, label: str) -> set[str]:
        """Return the fields that the old family would not give without that label."""
        family = self._old.scrape.families[self._old_family]
        series = [
            structs.replace(series, labels={key: text for key, text in series.labels.items() if key != label})
            for series in family.series
        ]
        metricset = self._metricset.at(self._old.version)
        return self._given - fields_of_entry(metricset, self._name, structs.replace(family, series=series))

    def _choices(self) -> None:
        if not (by := self._spec.by):
            return
        for value, field in zip(by.fields, self._spec.fields, strict=True):
            if field in self._untraced and value not in self._new.scrape.values_of(self._family, by.label):
                answer = self._new.value(self._family, by.label, value, self._old)
                heir = self._new.value_successor(self._family, by.label, value, self._old)
                is_foreseen = self._spec.optional and answer.proof == "unproven"
                matcher = f'{by.label}="{value}"'
                self._add(f"{{{matcher}}}", {field}, f"has no {matcher}", answer, "values", is_foreseen, heir)

    def _parts(self, old: Shape, new: Shape) -> None:
        """A part that is still served has no finite number, which `_changed` tells."""
        for part, has in _HAS_PART.items():
            if self._untraced and not any(map(has, self._new.scrape.families[new.name].series)):
                fields = self._untraced.intersection(f"{field}.{part}" for field in self._spec.fields)
                what = {"bucket": "bucket but +Inf", "percentile": "quantile"}.get(part, part)
                self._add(f" {part}", fields, f"has no {what}", _SHOWN, "buckets" if what != part else None)
        if old.type == new.type == "summary" and new.bounds and self._spec.reading == "number":
            for quantile, key in point_keys(old.bounds, 100).items():
                if not (answer := self._new.bound(new.name, quantile, self._old)).holds:
                    fields = {f"{field}.percentile.{key}" for field in self._spec.fields}
                    matcher = f'quantile="{quantile:g}"'
                    self._add(f"{{{matcher}}}", fields, f"has no {matcher}", answer, "buckets")

    def _collisions(self) -> None:
        """One that the old version had is no loss, unless a new label makes it worse."""
        had = {clash.field for clash in self._before.collisions}
        for field in self._spec.fields:
            found = [
                clash
                for clash in self._after.collisions
                if clash.field == field and self._family == clash.families[-1]
            ]
            differing = sorted({label for clash in found for label in clash.labels})
            is_whole = all(clash.families == (self._family,) for clash in found)
            added = [label for label in differing if is_whole and _lacks(self._old, self._old_family, label)]
            if found and field in self._before.of_events and (added or field not in had):
                cause = f"the {'new ' * bool(added)}label {some(added or differing)}"
                what = (
                    f"has series that differ in {cause}"
                    if is_whole
                    else "shares that field with another family"
                )
                answer = collision(has_new_label=bool(added))
                self._add(" collision", {field}, what, answer, "labels", self._spec.last_wins)

    def _label_fields(self, labels: Iterable[str] | None = None) -> set[str]:
        named = self._spec.labels if labels is None else labels
        fields = {self._metricset.label_field(label) for label in named if label in self._metricset.labels}
        return fields if labels is not None else fields or {self._spec.other_labels or self._name}

    def _add(
        self,
        part: str,
        fields: set[str],
        what: str,
        answer: Answer,
        kind: ChangeKind | None = None,
        is_foreseen: bool = False,
        successor: Successor | str | None = None,
    ) -> None:
        if fields:
            self._untraced = {field for field in self._untraced if not _lies_in(field, fields)}
            loss = _loss(self._family, part, fields, f"{self._family} {what}.", answer)
            proof = "accepted" if is_foreseen else loss.proof
            instead = str(successor) if successor else None
            self._losses.append(structs.replace(loss, change=kind, successor=instead, proof=proof))


def _loss(family: str | None, part: str, fields: set[str], what: str, answer: Answer) -> Loss:
    return Loss(
        fields=_outermost(fields),
        why=f"{what} {answer.evidence}".rstrip(),
        proof=answer.proof,
        code=answer.code,
        causes=[f"{family or ''}{part}"],
        family=family,
    )


def _lacks(version: SourceFacts, family: str, label: str) -> bool:
    return family in version.scrape.served and not version.scrape.values_of(family, label)


def _lies_in(field: str, fields: set[str]) -> bool:
    return field in fields or (field.endswith(PARTS) and field.rpartition(".")[0] in fields)


def _outermost(fields: set[str]) -> list[str]:
    """A histogram that is lost whole is named once, and not part by part."""
    return sorted(field for field in fields if not _lies_in(field, fields - {field}))
