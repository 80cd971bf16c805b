"""What all sources together serve of a need, on one version."""

from collections.abc import Iterator, Mapping

from msgspec import structs

from fixturegen.catalog.catalog import SourceCatalog
from fixturegen.catalog.facts import SourceFacts
from fixturegen.catalog.names import is_common
from fixturegen.errors import Failure, explain
from fixturegen.queries import alternatives
from fixturegen.queries.bounds import BOUND_LABELS, bound_causes
from fixturegen.queries.inquiry import Inquiry
from fixturegen.queries.joins import Joins
from fixturegen.queries.labels import label_causes
from fixturegen.queries.needs import Group, Need, Selector
from fixturegen.queries.results import Cause, Causes, state_of
from fixturegen.queries.selectors import Lookup
from fixturegen.queries.sources import Standing, lacking, standing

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
        self.joins = Joins(self)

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

    def moved_to(self, facts: SourceFacts) -> "Cluster":
        """Return the cluster in which a source has that version. Kubernetes' own programs move together."""
        moved = [source for source in self.standings if not (facts.version.is_own or source.source.version)]
        others = {source: standing(source, facts.version) for source in moved}
        return self._clusters.of({**self.standings, **others, facts.source: Standing(facts)})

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
        best = alternatives.of_best_source(name, found)
        is_unheard_of = is_common(name) and all(cause.code.startswith("unheard_of") for cause in best)
        if state_of(best) != "holds" and self._names.is_another_programs(name, selector.jobs, is_unheard_of):
            reason = f"{name} comes with a library, and seems to be another program's."
            return (Cause("outside", "another_program", name, reason),)
        return best

    def _in_source(self, source: SourceCatalog, selector: Selector) -> Causes:
        name, here = selector.name, self.standings[source]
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
        if group.kind == "any":
            return list(alternatives.of_any(found))
        if group.kind == "union":
            return list(alternatives.of_union(found, self._names))
        causes = [cause for causes in found.values() for cause in causes]
        if group.kind == "exception":
            return alternatives.of_exception(causes)
        if group.join and state_of(causes) not in ("breaks", "unknown"):
            causes += filter(None, [self.joins.cause(group)])
        if group.kind == "unreadable" and not self.inquiry.reads(group):
            causes[0] = structs.replace(causes[0], state="outside")
        return causes
