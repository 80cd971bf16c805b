"""How the families of two versions of one source differ."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fixturegen.catalog.answer import IN_BOTH, NO_ZERO_ROWS, Answer, Successor
from fixturegen.catalog.deprecation import Deprecation
from fixturegen.catalog.facts import SourceFacts
from fixturegen.catalog.scrape import FamilyFacts
from fixturegen.catalog.spelling import is_generated
from fixturegen.catalog.successors import declared_rename
from fixturegen.changes.model import Change, ChangeKind, Value
from fixturegen.formats.families import Shape
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.values import point_keys

_WORST_FIRST = ("confirmed", "unproven", "not seen")


class _Difference(NamedTuple):
    kind: ChangeKind
    old: Value
    new: Value
    answer: Answer = IN_BOTH
    label: str | None = None


def changes_between(before: SourceFacts, after: SourceFacts) -> list[Change]:
    """Return the changes of every family. This reads both in full, and raises if one cannot be read."""
    before.scrape.parse_all()
    after.scrape.parse_all()
    gone = before.scrape.types.keys() - after.scrape.types.keys()
    old_names = {new: old for old in gone if (new := declared_rename(after, old))}
    names = {*before.scrape.types, *after.scrape.types}
    if before.declared and after.declared:
        names |= before.in_use | after.in_use
    return [
        change
        for name in sorted(names.difference(old_names.values()))
        for change in changes_in(before, after, name, old_names.get(name))
    ]


def changes_in(
    before: SourceFacts, after: SourceFacts, name: str, old_name: str | None = None
) -> list[Change]:
    """Return the changes of one family, parsing only that family."""
    differences = _differences(before, after, old_name or name, name)
    return [_change(before, after, name, each) for each in differences if each.old != each.new]


def _differences(before: SourceFacts, after: SourceFacts, old_name: str, name: str) -> Iterator[_Difference]:
    old, new = before.scrape.facts(old_name), after.scrape.facts(name)
    if old and old == new and not old.shape.empty:
        return
    if old and new:
        yield from _of_shape(before, after, old, new) if old.shape != new.shape else ()
        yield from _of_samples(before, after, old, new)
    elif old:
        yield _Difference("removed", old.shape.type, None, after.family(name, before))
    elif new:
        yield _Difference("added", None, new.shape.type, before.family(name, after))
    elif (was := before.family(name, after)).presence != (now := after.family(name, before)).presence:
        is_gone = was.presence == "idle"
        yield _Difference(
            "removed" if is_gone else "added", was.presence, now.presence, now if is_gone else was
        )
    if not (old and new) and old_name in before.in_use and name in after.in_use:
        yield from _of_idle(before, after, old_name, name)
    old_labels, labels = before.label_names(old_name), after.label_names(name)
    if old_labels != labels and _knows_labels(before, old_name) and _knows_labels(after, name):
        answers = [after.label(name, label, before) for label in sorted(old_labels - labels)]
        answers = answers or [before.label(old_name, label, after) for label in sorted(labels - old_labels)]
        yield _Difference("labels", sorted(old_labels), sorted(labels), _worst(answers))


def _of_idle(before: SourceFacts, after: SourceFacts, old_name: str, name: str) -> Iterator[_Difference]:
    """Compare what the lists say of a family that one version or both have only registered."""
    old, new = before.described(old_name), after.described(name)
    if old and new:
        if old.type and new.type:
            yield _Difference("type", old.type, new.type)
        if not (unit := after.unit(name, before)).holds:
            yield _Difference("unit", old.description, new.description, unit)
        if old.bounds and new.bounds and old.type == new.type:
            yield _Difference("buckets", _bounds(old), _bounds(new))


def _knows_labels(version: SourceFacts, name: str) -> bool:
    entry = (version.declared or {}).get(name)
    return name in version.scrape.served or bool(entry and entry.registered and entry.labels is not None)


def _of_shape(
    before: SourceFacts, after: SourceFacts, was: FamilyFacts, now: FamilyFacts
) -> Iterator[_Difference]:
    old, new = was.shape, now.shape
    yield _Difference("renamed", old.name, new.name)
    yield _Difference("type", old.type, new.type)
    if not (unit := after.unit(new.name, before)).holds:
        yield _Difference("unit", old.description, new.description, unit)
    if new.empty and not old.empty:
        yield _Difference("empty", "has samples", "has none", after.family(new.name, before))
    yield _Difference("stability", old.stability, new.stability)
    if old.help != new.help:
        ended, ending = before.deprecation(old.name), after.deprecation(new.name)
        if bool(ended) != bool(ending):
            yield _Difference("deprecated", _since(ended), _since(ending))
    if old.bounds != new.bounds and old.type == new.type and not old.empty and not new.empty:
        yield _Difference("buckets", _bounds(old), _bounds(new))


def _since(deprecation: Deprecation | None) -> str | None:
    return deprecation.since if deprecation else None


def _bounds(shape: Shape) -> list[str]:
    return list(point_keys(shape.bounds, 1).values())


def _of_samples(
    before: SourceFacts, after: SourceFacts, old: FamilyFacts, new: FamilyFacts
) -> Iterator[_Difference]:
    """Values are a change where a label both loses and gains words, or where words replace its numbers."""
    name = new.shape.name
    for label, values in sorted(old.values.items()):
        now = new.values_of(label)
        if values == now or after.source.label_holds_object_names(name, label):
            continue
        lost = _words(values - now) or (values if values.isdisjoint(now) else set())
        if lost and _words(now - values):
            answer = _worst(after.value(name, label, value, before) for value in sorted(lost))
            yield _Difference("values", sorted(values), sorted(now), answer, label)
    if new.all_zero and old.above_zero > 1:
        yield _Difference("zero", f"{old.above_zero} series above 0", "all are 0")
    if (
        new.shape.type == "gauge"
        and not new.zeros
        and new.above_zero
        and old.zeros > max(new.above_zero, old.above_zero)
    ):
        yield _Difference("zero_rows", f"{old.zeros} series that are 0", "none is", NO_ZERO_ROWS)


def _words(values: set[str]) -> set[str]:
    return {value for value in values if not value.lstrip("-").isdigit() and not is_generated(value)}


def _worst(answers: Iterable[Answer]) -> Answer:
    """Nothing is worse than a confirmed loss, so no more is asked after one."""
    asked = []
    for answer in answers:
        if answer.proof == "confirmed":
            return answer
        asked.append(answer)
    return min(asked, key=lambda answer: _WORST_FIRST.index(answer.proof))


def _successor(
    before: SourceFacts, after: SourceFacts, name: str, difference: _Difference
) -> Successor | None:
    if difference.answer.proof != "confirmed":
        return None
    if difference.kind == "removed":
        return Successor(family) if (family := after.successor(name, before)) else None
    lost = (item for item in difference.old or () if item not in (difference.new or ()))
    if difference.label:
        values = (after.value_successor(name, difference.label, value, before) for value in lost)
        return next(filter(None, values), None)
    labels = (after.label_successor(name, label, before) for label in lost if difference.kind == "labels")
    return next((Successor(label=label) for label in labels if label), None)


def _change(before: SourceFacts, after: SourceFacts, name: str, difference: _Difference) -> Change:
    kind, old, new, answer, label = difference
    metricsets = after.source.metricsets if name in after.source.mapped else []
    users = [metricset for metricset in metricsets if name in metricset.by_wire_name]
    lost = [label for label in old or () if label not in (new or ())] if kind == "labels" else []
    return Change(
        module=after.source.module.name,
        endpoint=after.source.source.name,
        family=name,
        change=kind,
        old=old,
        new=new,
        answer=answer,
        mapped=bool(users),
        fields=mapped_fields(users, name, lost),
        metricsets=[metricset.name for metricset in users if metricset.named],
        deprecation=after.deprecation(name) if kind == "deprecated" else None,
        label=label,
        successor=_successor(before, after, name, difference),
    )


def mapped_fields(metricsets: list[Metricset], name: str, lost_labels: list[str]) -> list[str]:
    fields = []
    for metricset in metricsets:
        if spec := metricset.by_wire_name.get(name):
            labels = lost_labels if spec.fields else [*spec.labels, *lost_labels]
            fields += [
                *spec.fields,
                *(metricset.label_field(key) for key in labels if key in metricset.labels),
            ]
    return list(dict.fromkeys(fields))
