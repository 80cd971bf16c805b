"""What all sources together serve of a need, on one version."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property

from msgspec import structs

from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.catalog.names import is_common
from fixturegen.errors import Failure, explain
from fixturegen.queries.causes import Cause, Causes, state_of
from fixturegen.queries.judging import alternatives
from fixturegen.queries.judging.bounds import BOUND_LABELS, bound_causes, spelling_causes
from fixturegen.queries.judging.inquiry import Inquiry
from fixturegen.queries.judging.joins import Joins
from fixturegen.queries.judging.labels import label_causes
from fixturegen.queries.judging.results import Outcome
from fixturegen.queries.judging.selectors import Lookup
from fixturegen.queries.judging.sources import SourceAtVersion, Sources, at_version, lacking
from fixturegen.queries.needs.model import Group, Need, Selector
from fixturegen.queries.query import Query
from fixturegen.version import Version

_FEW = 10  # With more alternatives, as a pattern of names gives, the first that holds will do.


class VersionJudges:
    """Each version is judged once, however many comparisons it is part of."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        self._made: dict[tuple[object, ...], VersionJudge] = {}

    def of(self, sources: Sources, *, checks_setup: bool = True) -> "VersionJudge":
        key = (checks_setup, *(sources[source] for source in self.inquiry.names.sources))
        if key not in self._made:
            self._made[key] = VersionJudge(self, sources, checks_setup=checks_setup)
        return self._made[key]


class VersionJudge:
    def __init__(self, judges: VersionJudges, sources: Sources, *, checks_setup: bool) -> None:
        self._judges, self.inquiry, self.sources = judges, judges.inquiry, sources
        self._names, self._options, self._checks_setup = (
            self.inquiry.names,
            self.inquiry.options,
            checks_setup,
        )
        self._causes: dict[Need, Causes] = {}

    @cached_property
    def without_setup(self) -> "VersionJudge":
        """The judge that knows nothing of the user's Prometheus: its filters, its spelling or its labels.

        An upgrade asks this one what is lost, so that no fault of those can hide a loss.
        """
        return self._judges.of(self.sources, checks_setup=False)

    @cached_property
    def joins(self) -> Joins:
        return self.without_setup.joins if self._checks_setup else Joins(self.inquiry, self.sources)

    def causes_of(self, query: Query, need: Need) -> Causes:
        if query.kind != "mention":
            return self._of(need)
        # Code and lists name a histogram without a suffix.
        return tuple(
            self._as_mentioned(query, cause) for cause in self._of(need) if cause.code != "no_suffix"
        )

    def outcome(self, need: Need, causes: Causes) -> Outcome:
        state = state_of(causes)
        add_ons = (source for source, _ in self.inquiry.reads(need) if source.source.version)
        versions = {
            self._names.title(source): facts.version
            for source in add_ons
            if (facts := self.sources[source].facts)
        }
        return Outcome(
            state,
            tuple(cause for cause in causes if cause.state == state != "holds"),
            tuple(cause for cause in causes if cause.state == "holds"),
            dict(sorted(versions.items())),
        )

    def _as_mentioned(self, query: Query, cause: Cause) -> Cause:
        listed, heir = self.inquiry.listed_in(query.file), cause.successor.family if cause.successor else ""
        if query.is_alone and self._names.series.get(heir) in listed:
            return structs.replace(cause, state="holds", code="has_successor", successor=None)
        if cause.state != "breaks":
            return cause
        if not query.is_alone:
            return structs.replace(cause, state="unknown", hint="Check what the text around it does with it.")
        # A family that is merely alike clears nothing, but the file may turn to it.
        for alike in () if heir else get_close_matches(cause.family or "", sorted(listed), 3, 0.85):
            if all(each.state == "holds" or each.code == "no_suffix" for each in self._of(Selector(alike))):
                return structs.replace(cause, state="unknown", hint=f"The file may use {alike} in its place.")
        return cause

    def _of(self, need: Need) -> Causes:
        if need not in self._causes:
            if isinstance(need, Group):
                found = [
                    structs.replace(each, through=need.rule or each.through) for each in self._group(need)
                ]
            else:
                found = list(self._selector(need)) if isinstance(need, Selector) else [need]
            self._causes[need] = tuple(dict.fromkeys(found))
        return self._causes[need]

    def _selector(self, selector: Selector) -> Causes:
        name = selector.name
        if not (sources := self.inquiry.owners(selector)):
            what = "is recorded by no rule that was given" if ":" in name else "is from none of the sources"
            return (Cause("outside", "not_ours", name, f"{name} {what}."),)
        found = []
        for source in sources:
            found.append(self._in_source(source, selector))
            if all(cause.code == "deprecated" for cause in found[-1]):
                return found[-1]
        best = alternatives.of_best_source(name, found)
        is_unheard_of = is_common(name) and all(cause.code == "unknown_label" for cause in best)
        if state_of(best) == "holds" or not self._names.is_another_programs(
            name, selector.jobs, is_unheard_of
        ):
            return best
        reason = f"{name} comes with a library, and seems to be another program's."
        hint = f"{reason} If so, mark it with --outside."
        lost = (cause for cause in best if cause.was_served)
        doubts = [structs.replace(cause, state="outside", hint=hint, fails_if_new=True) for cause in lost]
        return tuple(doubts) or (Cause("outside", "not_ours", name, reason),)

    def _in_source(self, source: SourceCatalog, selector: Selector) -> Causes:
        name, here = selector.name, self.sources[source]
        if not here.facts:
            return (lacking(source, here.lacking, name),)
        try:
            for fault in here.facts.faults:
                raise Failure(f"{here.facts.fixture.path}: {fault.cause} {fault.remedy}".strip())
            found = tuple(self._in_fixture(Lookup(self._names, selector, here.facts, here.since)))
        except (Failure, OSError) as error:
            return (Cause("unknown", "unsound", name, explain(error)),)
        if not here.lacking:
            return found
        # What an older version has lost does not come back. Of all else, a forecast knows nothing.
        lost = (cause for cause in found if cause.state == "breaks" and cause.was_served)
        return (*lost, lacking(source, here.lacking, name))

    def _in_fixture(self, lookup: Lookup) -> Iterator[Cause]:
        yield from (causes := list(lookup.family_causes()))
        # A family that is only in doubt still has its declared labels and bounds, and may lose them.
        if state_of(causes) != "holds" and not lookup.facts.family(lookup.family, lookup.since).doubted:
            return
        if self._checks_setup and (dropping := self.inquiry.dropping(lookup.facts.source, lookup.name)):
            reason = f"{lookup.name} is not stored: the {dropping.action} rule at {dropping.place} drops it."
            yield lookup.cause("breaks", "dropped", "", reason)
        is_scrapers = self.inquiry.is_scrapers if self._checks_setup else None
        for matcher in sorted(lookup.selector.matchers):
            if matcher.operator in ("fills", "parses") or matcher.label in self._options.scraper_labels:
                continue
            if matcher.label in BOUND_LABELS and matcher.label not in lookup.facts.label_names(lookup.family):
                yield from bound_causes(lookup, matcher)
                yield from (
                    spelling_causes(lookup, matcher, self._options.prometheus) if self._checks_setup else ()
                )
            else:
                yield from label_causes(lookup, matcher, is_scrapers)

    def _group(self, group: Group) -> list[Cause]:
        found: dict[Need, Causes] = {}
        for part in group.parts:
            found[part] = self._of(part)
            if group.kind == "any" and len(group.parts) > _FEW and state_of(found[part]) == "holds":
                return list(found[part])
        if group.kind == "any":
            return list(alternatives.of_any(found))
        if group.kind == "union":
            return list(alternatives.of_union(found, self._names))
        causes = [cause for causes in found.values() for cause in causes]
        if group.kind == "exception":
            return alternatives.of_exception(causes)
        if group.join and not any(cause.is_blind for cause in causes):
            told = {cause.family for cause in causes if cause.is_fault and cause.was_served}
            causes += [cause for cause in self._join(group) if cause.family not in told][:1]
        if group.kind == "unreadable" and not self.inquiry.reads(group):
            causes[0] = structs.replace(causes[0], state="outside")
        return causes

    def _join(self, group: Group) -> Iterator[Cause]:
        assert group.join
        for difference in self.joins.other_labels(self.inquiry.reads(group)):
            other = self._moved_to(difference.there)
            if other._faults_in(group) <= self.without_setup._faults_in(group):
                yield from filter(None, [self.joins.cause(group.join, other.joins, difference)])

    def _faults_in(self, group: Group) -> set[str]:
        return {cause.need for part in group.parts for cause in self._of(part) if cause.is_fault}

    def _moved_to(self, facts: SourceFacts) -> "VersionJudge":
        """Return the judge for which a source has that version. Kubernetes' own programs move together."""
        moved = [source for source in self.sources if not (facts.version.is_own or source.source.version)]
        others = {source: at_version(source, facts.version) for source in moved}
        return self._judges.of(
            {**self.sources, **others, facts.source: SourceAtVersion(facts)}, checks_setup=False
        )


class Outcomes(Mapping[Version, Outcome]):
    """A version is judged when it is looked up, as most output needs only the one that decides."""

    def __init__(
        self,
        judges: Mapping[Version, VersionJudge],
        query: Query,
        need: Need,
        known: Mapping[Version, Outcome],
    ) -> None:
        self._judges, self._query, self._need, self._known = judges, query, need, known

    def __getitem__(self, version: Version) -> Outcome:
        if version in self._known:
            return self._known[version]
        judge = self._judges[version]
        return judge.outcome(self._need, judge.causes_of(self._query, self._need))

    def __iter__(self) -> Iterator[Version]:
        return iter({**self._judges, **self._known})

    def __len__(self) -> int:
        return len({**self._judges, **self._known})
