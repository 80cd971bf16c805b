"""What all sources together serve of a need, on one version."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import structs

from fixturegen.catalog.catalog import SourceCatalog
from fixturegen.catalog.facts import SourceFacts
from fixturegen.catalog.names import is_added_label, is_common, is_job_of, without_suffix
from fixturegen.errors import Failure, explain
from fixturegen.queries.bounds import BOUND_LABELS, bound_causes
from fixturegen.queries.inquiry import Inquiry
from fixturegen.queries.joins import LabelFlow, Mismatch
from fixturegen.queries.labels import admits, label_causes
from fixturegen.queries.needs import Group, Need, Selector, selectors_of
from fixturegen.queries.results import BEST_FIRST, Cause, State, is_fault, state_of
from fixturegen.queries.selectors import Lookup
from fixturegen.queries.sources import Standing, lacking, standing
from fixturegen.queries.variables import ANY

Causes = tuple[Cause, ...]
_FEW = 10  # With more alternatives, as a pattern of names gives, the first that holds will do.


class Clusters:
    """Each cluster is judged once, however many comparisons it is part of."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        self._made: dict[tuple[Standing, ...], Cluster] = {}

    def of(self, standings: Mapping[SourceCatalog, Standing]) -> "Cluster":
        key = tuple(standings[source] for source in self.inquiry.names.sources)
        if key not in self._made:
            self._made[key] = Cluster(self, standings)
        return self._made[key]


class Cluster:
    def __init__(self, clusters: Clusters, standings: Mapping[SourceCatalog, Standing]) -> None:
        self._clusters, self.inquiry, self.standings = clusters, clusters.inquiry, standings
        self._names, self._options = self.inquiry.names, self.inquiry.options
        self._causes: dict[Need, Causes] = {}
        self.flow = LabelFlow(self._series_of, self.inquiry.recorded, self._is_added)

    def causes(self, need: Need) -> Causes:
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
            return (Cause("outside", "not_recorded" if ":" in name else "not_ours", name, f"{name} {what}."),)
        found = []
        for source in sources:
            found.append(self._in_source(source, selector))
            if all(cause.code == "deprecated" for cause in found[-1]):
                return found[-1]
        # A source that never showed a value does not make up for one that has lost it.
        lost = [causes for causes in found if any(each.was_served and each.need != name for each in causes)]
        best = min(lost or found, key=lambda causes: _rank(causes, name))
        if state_of(best) != "holds" and self._is_another_programs(selector, sources, best):
            reason = f"{name} comes with a library, and seems to be another program's."
            return (Cause("outside", "another_program", name, reason),)
        return best

    def _is_another_programs(self, selector: Selector, sources: list[SourceCatalog], causes: Causes) -> bool:
        """A job such as kubernetes-nodes is called after no source, and may still scrape one."""
        jobs = selector.jobs
        if not self._names.is_a_librarys(selector.name) or any(
            is_job_of(s, job) for s in sources for job in jobs
        ):
            return False
        if jobs and not any(re.search("kube|k8s", job) for job in jobs):
            return True
        return is_common(selector.name) and all(cause.code.startswith("unheard_of") for cause in causes)

    def _in_source(self, source: SourceCatalog, selector: Selector) -> Causes:
        name, here = selector.name, self.standings[source]
        try:
            if here.facts and (faults := here.facts.faults):
                raise Failure(f"{here.facts.fixture.path}: {faults[0].cause} {faults[0].remedy}".strip())
            found = (
                tuple(self._in_fixture(Lookup(self._names, selector, here.facts, here.since)))
                if here.facts
                else ()
            )
        except (Failure, OSError) as error:
            return (Cause("unknown", "unsound", name, explain(error)),)
        if here.facts and not here.lacking:
            return found
        # What an older version has lost does not come back. Of all else, a forecast knows nothing.
        if lost := tuple(cause for cause in found if cause.state == "breaks" and cause.was_served):
            return lost
        return (lacking(source, here.lacking, name),)

    def _in_fixture(self, lookup: Lookup) -> Iterator[Cause]:
        yield from (causes := list(lookup.family_causes()))
        if state_of(causes) != "holds":
            return
        if dropping := self.inquiry.dropping(lookup.facts.source, lookup.name):
            reason = f"{lookup.name} is not stored: the {dropping.action} rule at {dropping.place} drops it."
            yield lookup.cause("breaks", "dropped", "", reason, was_served=True)
        for matcher in sorted(lookup.selector.matchers):
            if matcher.operator == "fills" or matcher.label in self._options.scraper_labels:
                continue
            if matcher.label in BOUND_LABELS and matcher.label not in lookup.facts.label_names(lookup.family):
                yield from bound_causes(lookup, matcher, self._options.prometheus)
            else:
                yield from label_causes(lookup, matcher, self.inquiry.is_scrapers)

    def _group(self, group: Group) -> list[Cause]:
        found: dict[Need, Causes] = {}
        for part in group.parts:
            found[part] = self.causes(part)
            if group.kind == "any" and len(group.parts) > _FEW and state_of(found[part]) == "holds":
                return list(found[part])
        if group.kind in ("union", "any"):
            return list(self._alternatives(found, each_counts=group.kind == "union"))
        causes = [cause for causes in found.values() for cause in causes]
        if group.kind == "exception":  # It is meant to be rare, so a quiet one is no fault.
            causes = [cause for cause in causes if cause.state != "not_seen" or _may_be_gone(cause)]
        if group.join and state_of(causes) in ("holds", "outside", "not_seen"):
            causes += self._join(group)
        if isinstance(first := next(iter(found), None), Cause) and first.code == "unreadable":
            is_ours = any(
                state_of(found[part]) != "outside" or self.inquiry.reads(part) for part in group.parts[1:]
            )
            causes[0] = first if is_ours else structs.replace(first, state="outside")
        return causes

    def _alternatives(self, found: Mapping[Need, Causes], *, each_counts: bool) -> Iterator[Cause]:
        """A part that once gave series is spared only if another has taken its place."""
        best = min(found.values(), key=_rank)
        yield from best
        working = [part for part, causes in found.items() if causes is best or not any(map(is_fault, causes))]
        selectors: list[Selector] = []
        for causes in dict.fromkeys(causes for causes in found.values() if causes != best):
            lost = [cause for cause in causes if is_fault(cause) and cause.was_served] if each_counts else []
            selectors = selectors or (list(selectors_of(*working)) if lost else [])
            if state_of(best) == "breaks" or (each_counts and state_of(causes) == "unknown"):
                yield from causes
            elif lost and not any(
                self._stands_in(selector, cause) for cause in lost for selector in selectors
            ):
                yield from lost
            else:
                yield from (_spared(cause) for cause in causes if cause.state in ("holds", "breaks"))

    def _stands_in(self, selector: Selector, cause: Cause) -> bool:
        name = cause.need.partition("{")[0]
        if selector.name == name:
            return name != cause.need and all(admits(each, cause.successor) for each in selector.matchers)
        is_successor = without_suffix(selector.name) == without_suffix(cause.successor or "")
        return is_successor or self._names.is_newer(selector.name, name)

    def _join(self, group: Group) -> Iterator[Cause]:
        """A version is to blame if the join works on another, where a family in it has other labels."""
        assert group.join
        changes = list(self._other_labels(group))
        if not changes or not (mismatch := self.flow.mismatch(group.join)):
            return
        reason, hint = _describe(mismatch)
        for here, there, family, labels in changes:
            other = self._with(there)
            is_served = not any(is_fault(cause) for part in group.parts for cause in other.causes(part))
            before = other.flow.mismatch(group.join) if is_served else mismatch
            if not before or before.code == "matches_some" != mismatch.code:
                label = min(labels.intersection(mismatch.labels) or labels)
                is_gained = label in here.label_names(family)
                answer = there.label(family, label, here) if is_gained else here.label(family, label, there)
                state: State = "unknown" if mismatch.code == "matches_some" else "breaks"
                verb = "has" if is_gained else "lacks"
                fact = f"{family} {verb} the label {label}, unlike in {there.version}."
                state = state if answer.presence == "absent" else "not_seen"
                is_older = there in here.sides(self.standings[here.source].since)[0]
                need = f"{family}{{{label}}}"
                yield Cause(
                    state, mismatch.code, need, f"{fact} {reason}", family, hint=hint, was_served=is_older
                )
                return

    def _other_labels(self, group: Group) -> Iterator[tuple[SourceFacts, SourceFacts, str, set[str]]]:
        for source, family in sorted(
            self.inquiry.reads(group), key=lambda read: (read[1], str(read[0].source))
        ):
            if (here := self.standings[source].facts) and not here.faults and here.family(family).holds:
                behind, beyond = here.sides(self.standings[source].since)
                for there in (there for there in (*behind, *beyond) if there.family(family).holds):
                    if labels := here.label_names(family) ^ there.label_names(family):
                        yield here, there, family, labels

    def _with(self, facts: SourceFacts) -> "Cluster":
        """Return the cluster in which a source has that version. Kubernetes' own programs move together."""
        moved = (
            () if facts.version.is_own else (source for source in self.standings if not source.source.version)
        )
        others = {source: standing(source, facts.version) for source in moved}
        return self._clusters.of({**self.standings, **others, facts.source: Standing(facts)})

    def _series_of(self, selector: Selector) -> Iterator[Mapping[str, str]]:
        for source in self.inquiry.owners(selector):
            if (facts := self.standings[source].facts) and not facts.faults:
                lookup = Lookup(self._names, selector, facts, None)
                target = dict.fromkeys(("job", "instance"), source.source.component + source.source.path)
                bounds = [{lookup.bound_label: text} for text in "12"] if lookup.bound_label else [{}]
                with suppress(Failure):
                    if lookup.family in facts.served:
                        found = [series.labels for series in facts.reading.families[lookup.family].series]
                    else:
                        found = [dict.fromkeys(facts.label_names(lookup.family), ANY)] * facts.family(
                            lookup.family
                        ).holds
                    yield from ({**labels, **bound, **target} for labels in found for bound in bounds)

    def _is_added(self, label: str) -> bool:
        return is_added_label(label) or label in self._options.scraper_labels


def _describe(mismatch: Mismatch) -> tuple[str, str]:
    labels = ", ".join(mismatch.labels)
    if mismatch.code == "matches_many":
        return (
            f"Series that differ in {labels} have one match, so Prometheus refuses the join.",
            "Aggregate them, or match on that too.",
        )
    which = "no series match" if mismatch.code == "matches_nothing" else "some series have no match"
    return (
        f"Only one side of the join has {labels or 'its labels'}, so {which}.",
        f"Aggregate that side, or write ignoring({labels}).",
    )


def _rank(causes: Causes, name: str | None = None) -> tuple[int, ...]:
    """Of several ways to meet a need, the lowest rank counts. It is better to have the name, at least."""
    lacks_name, was_served = (
        any(each.need == name for each in causes),
        any(each.was_served for each in causes),
    )
    return BEST_FIRST.index(state_of(causes)), lacks_name, not was_served, len(causes)


def _may_be_gone(cause: Cause) -> bool:
    return cause.was_served and cause.code not in ("no_sample", "registered", "did_not_occur")


def _spared(cause: Cause) -> Cause:
    if cause.state == "holds":
        return cause
    return Cause(
        "holds", "spared", cause.need, f"It does not rest on {cause.need} alone. {cause.reason}", cause.family
    )
