"""One selector on one version of one source: ask the catalog for its family, and word the answer."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from fixturegen.catalog.answer import Answer, Successor
from fixturegen.catalog.facts import SourceFacts
from fixturegen.catalog.names import SUFFIXES, Names
from fixturegen.queries.causes import Cause, State
from fixturegen.queries.needs.matchers import AS_NATIVE_HISTOGRAM
from fixturegen.queries.needs.model import Selector


class Lookup:
    def __init__(
        self, names: Names, selector: Selector, facts: SourceFacts, since: SourceFacts | None
    ) -> None:
        self._names, self.selector, self.facts, self.since = names, selector, facts, since
        self.name, self.family = selector.name, names.family(selector.name, facts)

    @cached_property
    def others(self) -> list[SourceFacts]:
        """The source's other versions: those before this one and then those after it, nearest first."""
        before, after = self.facts.neighbours(self.since)
        return [*before, *after]

    @cached_property
    def before(self) -> list[SourceFacts]:
        return self.facts.neighbours(self.since)[0]

    @property
    def bound_label(self) -> str | None:
        """The label that tells apart the series of this name, beside those of its family."""
        if self.name == f"{self.family}_bucket":
            return "le"
        return "quantile" if self.name == self.family and self.type == "summary" else None

    @cached_property
    def type(self) -> str | None:
        """Where this version does not prove it, another version or source may."""
        return self.facts.type_of(self.family) or self._names.type_of(self.family)

    def cause(self, state: State, code: str, part: object, reason: str, **more: Any) -> Cause:
        """`part` is the label or the matcher that it is about, if any."""
        need = f"{self.name}{{{part}}}" if part else self.name
        return Cause(state, code, need, reason, self.family, **more)

    def lacking(self, answer: Answer, part: object, fact: str, **more: Any) -> Cause:
        """Return the cause for something that the catalog does not confirm to be there."""
        state: State = "breaks" if answer.proof == "confirmed" else "unknown"
        return self.cause(state, answer.code, part, f"{fact} {answer.evidence}", **more)

    def missed(self, answer: Answer, part: object, fact: str) -> Cause:
        """Return the note on something that an older capture showed, and that this one may lack by chance."""
        reason = f"{fact} {answer.evidence}"
        return self.cause("holds", answer.code, part, reason, was_served=True, fails_if_new=True)

    def family_causes(self) -> Iterator[Cause]:
        facts, name, family = self.facts, self.name, self.family
        answer, kind = facts.family(family, self.since), self.type
        if not answer.holds:
            yield self._unserved(answer) if self._names.is_known(family) else self._unknown_name()
        elif kind == "histogram" and name == family:
            reason = f"{name} is a histogram, and the fixture shows only its _bucket, _sum and _count."
            state: State = "unknown" if AS_NATIVE_HISTOGRAM in self.selector.matchers else "breaks"
            yield self.cause(state, "no_suffix", "", reason, was_served=self._had_other_type())
        elif not kind and name != family:
            reason = f"Nothing shows the type of {family}, so it may have no {name[len(family) :]}."
            yield self.cause("holds", "no_evidence", "", reason, hint="Check that in a scrape of your own.")
        elif kind and name[len(family) :] not in SUFFIXES.get(kind, ("",)):
            reason = f"{name} is not served, as {family} is a {kind}."
            yield self.cause("breaks", "other_type", "", reason, was_served=self._had_other_type())
        elif ending := facts.deprecation(family):
            yield self.cause("holds", "deprecated", "", f"{family} is {ending}.")
        elif answer.code == "depends_on_host":
            yield self.cause("holds", answer.code, "", f"{name} is not in the fixture. {answer.evidence}")
        elif answer.presence == "off":
            yield self.cause("holds", answer.code, "", f"{name} is off by default. {answer.evidence}")

    def _had_other_type(self) -> bool:
        return any(other.type_of(self.family) not in (None, self.type) for other in self.before)

    def _unknown_name(self) -> Cause:
        near = self._names.nearest(self.name, self.facts)
        hint = f"Did you mean {near}?" if near else "If it is another program's, mark it with --outside."
        return self.cause("unknown", "unknown_name", "", f"No captured version has {self.name}.", hint=hint)

    def _unserved(self, answer: Answer) -> Cause:
        name, family = self.name, self.family
        was_served = bool(answer.last_seen) or any(other.family(family).holds for other in self.before)
        successor = None
        if heir := self.facts.successor(family, self.since):
            suffixed = heir + name[len(family) :]
            successor = Successor(suffixed if self._names.is_known(suffixed) else heir)
        if answer.presence == "absent":
            is_later = not was_served and any(family in other.scrape.served for other in self.others)
            fact, hint = f"{name} is not served{' yet' * is_later}.", ""
        else:
            fact = f"{name} is not in the fixture."
            hint = "" if self.facts.declared else "A capture by fixturegen lists what the program declares."
        return self.lacking(answer, "", fact, successor=successor, hint=hint, was_served=was_served)
