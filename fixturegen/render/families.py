"""Each family of each source, as the report's script takes it. The catalog gives every answer."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from msgspec import structs

from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.catalog.names import Names
from fixturegen.changes.families import changes_between
from fixturegen.changes.model import Change
from fixturegen.changes.wording import describe
from fixturegen.render.as_written import Bounds, quoted
from fixturegen.render.mapped_fields import mappings_of
from fixturegen.render.overview import Overview
from fixturegen.render.pool import Pool, present

MOST_VALUES = 200  # Of one label. The page says how many more there are.
MOST_NAMES = 12  # Of a label whose values are the names of things, which differ in every cluster.

_ASPECTS = {"type": "type", "help": "help", "labels": "label_names", "bounds": "bounds"}


class Sources:
    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self.answers, self.values = Pool(), Pool()
        judged = (found for found in overview.judgements.values() if not isinstance(found, str))
        steps = (step for found in judged for comparison in found.comparisons for step in comparison.steps)
        self._changes = {(step.before, step.after): step.changes for step in steps}

    def data_of(self, source: SourceCatalog) -> dict[str, object]:
        """A fixture that is wrong has no column, so that nothing which it shows is taken for a fact."""
        sound, bounds = [facts for facts in source.sound if facts.scrape.is_parsed], Bounds()
        key, mappings = (source.module.name, source.source.name), mappings_of(source, sound)
        history: dict[str, list[tuple[str, str, str]]] = {}
        for before, after in pairwise(sound):
            for family, what, evidence in self._step(before, after, bounds):
                history.setdefault(family, []).append((str(after.version), what, evidence))
        return {
            "module": source.module.name,
            "name": source.source.name,
            "title": str(source.source),
            "versions": [str(facts.version) for facts in sound],
            "leftOut": [str(version) for version in source.fixtures if source.at(version) not in sound],
            "collectors": self._overview.collectors.get(source.module.name, []),
            "families": [
                self._family(sound, name, bounds)
                | present(
                    changes=history.get(name),
                    mappings=mappings.get(name),
                    queries=self._overview.queries.get((*key, name)),
                )
                for name in sorted({*mappings, *_in_use(sound), *self._own_off(source, sound)})
            ],
        }

    def _own_off(self, source: SourceCatalog, sound: list[SourceFacts]) -> Iterator[str]:
        """Programs link each other's packages, so most families that one leaves off are another's."""
        off = {
            name
            for facts in sound
            for name, entry in (facts.declared or {}).items()
            if not (entry.registered or entry.elsewhere)
        }
        return (name for name in off if name not in self._used and self._names.owners(name) == [source])

    @cached_property
    def _names(self) -> Names:
        return Names(self._overview.catalog)

    @cached_property
    def _used(self) -> set[str]:
        return {name for source in self._names.sources for name in _in_use(source.sound)}

    def _step(
        self, before: SourceFacts, after: SourceFacts, bounds: Bounds
    ) -> Iterator[tuple[str, str, str]]:
        """Yield each family that changed, with what happened and the evidence."""
        changes = self._changes.get((before, after)) or changes_between(before, after)
        for change in changes:
            evidence = "" if change.answer.code == "in_both" else change.answer.evidence
            yield change.family, describe(_as_written(change, before, after, bounds)), evidence
            if change.change == "renamed":
                yield str(change.old), f"renamed to {change.family}", evidence
        for name in before.scrape.types:
            old, new = before.scrape.shape(name), after.scrape.shape(name)
            if old and new and old.help != new.help and old.description != new.description:
                yield name, "its help changed", f"It was: {old.description}"

    def _family(self, sound: list[SourceFacts], name: str, bounds: Bounds) -> dict[str, object]:
        """Its type and its text are those of the newest version that has samples of it, or else lists it."""
        answers = [facts.family(name) for facts in sound]
        serving = [facts for facts in sound if name in facts.scrape.served]
        having = serving or [facts for facts in sound if facts.described(name)]
        shapes = [shape for facts in having if (shape := facts.described(name))]
        entries = [entry for facts in sound if (entry := (facts.declared or {}).get(name))]
        ending = sound[-1].deprecation(name) if sound else None
        lost = (
            after
            for (was, now), after in zip(pairwise(answers), sound[1:], strict=False)
            if was.holds and not now.holds and not answers[-1].holds
        )
        heirs = (facts.successor(name) for facts in (*sound[-1:] * bool(ending), *lost))
        found = {
            "name": name,
            "answers": [self.answers.index([each.presence, each.evidence, each.doubted]) for each in answers],
        } | present(
            stability=(shapes and shapes[-1].stability)
            or (entries and (entries[-1].stability or "").lower()),
            labels=self._labels(sound, name),
            deprecation=ending and str(ending),
            successor=next(filter(None, heirs), None),
        )
        if not shapes:
            return found
        differing = (
            word for word, key in _ASPECTS.items() if len({getattr(each, key) for each in shapes}) > 1
        )
        return found | present(
            type=shapes[-1].type,
            shownIn=str(having[-1].version),
            help=shapes[-1].description,
            bounds=bounds.of(having[-1], name),
            differs=list(differing),
        )

    def _labels(self, sound: list[SourceFacts], family: str) -> list[dict[str, object]]:
        """Return every label that some version gives it. `until` is the last to have one that is gone."""
        known = [
            (facts, labels)
            for facts in sound
            if (labels := facts.label_names(family)) or family in facts.scrape.served
        ]
        last = {label: facts for facts, labels in known for label in labels}
        return [
            present(
                name=label,
                until=facts is not known[-1][0] and str(facts.version),
                values=list(self._values(sound, family, label)),
            )
            for label, facts in sorted(last.items())
        ]

    def _values(self, sound: list[SourceFacts], family: str, label: str) -> Iterator[tuple[str, int, int]]:
        """Yield a version, with the count and the list of the values that no later one has. Newest first."""
        seen: set[str] = set()
        are_names = sound[0].source.label_holds_object_names(family, label)
        for version in reversed(sound):
            if not (facts := version.scrape.facts(family)) or label not in facts.shape.label_names:
                continue
            if values := facts.values_of(label).union([""] * (label in facts.sometimes_empty)) - seen:
                shown = sorted(values)[: MOST_NAMES if are_names else MOST_VALUES]
                yield str(version.version), len(values), self.values.index(list(map(quoted, shown)))
                seen |= values
            if are_names:
                return


def _in_use(versions: list[SourceFacts]) -> set[str]:
    """Return the families that one of these serves or registers."""
    return set().union(*(facts.in_use for facts in versions))


def _as_written(change: Change, before: SourceFacts, after: SourceFacts, bounds: Bounds) -> Change:
    if change.change == "buckets" and change.family in before.in_use:
        return structs.replace(
            change, old=bounds.of(before, change.family), new=bounds.of(after, change.family)
        )
    if change.change == "values":
        old, new = (list(map(quoted, side)) for side in change.lost_and_gained)
        return structs.replace(change, old=old, new=new)
    return change
