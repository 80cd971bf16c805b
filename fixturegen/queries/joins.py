"""A version is to blame for a join that works on another version, where a family in it has other labels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct
from promql_parser import BinaryExpr

from fixturegen.catalog.facts import SourceFacts
from fixturegen.catalog.names import is_added_label
from fixturegen.errors import Failure
from fixturegen.queries.inquiry import Reads
from fixturegen.queries.label_flow import LabelFlow, Mismatch
from fixturegen.queries.matchers import Matcher
from fixturegen.queries.needs import Group, Selector
from fixturegen.queries.results import Cause, State, is_fault
from fixturegen.queries.selectors import Lookup
from fixturegen.queries.variables import ANY

if TYPE_CHECKING:
    from fixturegen.queries.cluster import Cluster


class _Difference(Struct, frozen=True):
    """The labels that a family has in only one of two versions."""

    here: SourceFacts
    there: SourceFacts
    family: str
    labels: set[str]
    is_older: bool


class Joins:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._inquiry = cluster, cluster.inquiry
        named = self._inquiry.options.scraper_labels
        self._flow = LabelFlow(
            self._series_of, self._inquiry.recorded, lambda it: it in named or is_added_label(it)
        )
        self._differences = cache(lambda reads: list(self._find_differences(reads)))

    def cause(self, group: Group) -> Cause | None:
        assert group.join
        differences = self._differences(self._inquiry.reads(group))
        mismatch = self._flow.mismatch(group.join) if differences else None
        for difference in differences:
            other = self._cluster.moved_to(difference.there)
            if any(is_fault(cause) for part in group.parts for cause in other.causes(part)):
                continue
            theirs = other.joins._flow.mismatch(group.join)
            if mismatch and (not theirs or theirs.code == "matches_some" != mismatch.code):
                return _blamed(mismatch, difference)
            if not theirs and (cause := self._respelt(group.join, other.joins, difference)):
                return cause
        return None

    def _respelt(self, join: BinaryExpr, other: Joins, difference: _Difference) -> Cause | None:
        """Find a value that both sides had, and that only one side has respelt."""
        (left, right), family = self._flow.matched_values(join), difference.family
        for label, value in sorted((left ^ right).intersection(*other._flow.matched_values(join))):
            answer = difference.here.value(family, label, value, difference.there)
            if answer.code == "respelt" and value in difference.there.values_of(family, label):
                is_partial = label in dict(left & right)
                reason = f"{family} has no {Matcher(label, '=', value)}, unlike the other side of its join."
                return Cause(
                    "unknown" if is_partial else "breaks",
                    "matches_some" if is_partial else "matches_nothing",
                    f"{family}{{{label}}}",
                    f"{reason} {answer.evidence}",
                    family,
                    was_served=difference.is_older,
                )
        return None

    def _find_differences(self, reads: Reads) -> Iterator[_Difference]:
        for source, family in reads:
            standing = self._cluster.standings[source]
            if (here := standing.facts) and here.family(family).holds:
                behind, beyond = here.sides(standing.since)
                for there in (there for there in (*behind, *beyond) if there.family(family).holds):
                    if labels := here.label_names(family) ^ there.label_names(family):
                        yield _Difference(here, there, family, labels, there in behind)

    def _series_of(self, selector: Selector) -> Iterator[Mapping[str, str]]:
        """An idle family has one series, and a histogram two bounds: enough to show what can match."""
        for source in self._inquiry.owners(selector):
            if not (facts := self._cluster.standings[source].facts) or facts.faults:
                continue
            lookup = Lookup(self._inquiry.names, selector, facts, None)
            family, found = lookup.family, list[Mapping[str, str]]()
            if family in facts.served:
                with suppress(Failure):  # It repeats a series, which verify reports.
                    found = [series.labels for series in facts.reading.families[family].series]
            elif facts.family(family).holds:
                found = [dict.fromkeys(facts.label_names(family), ANY)]
            target = dict.fromkeys(("job", "instance"), str(source.source))
            bounds = [{lookup.bound_label: text} for text in "12"] if lookup.bound_label else [{}]
            empty = dict.fromkeys(facts.label_names(family), "")
            yield from ({**empty, **labels, **bound, **target} for labels in found for bound in bounds)


def _blamed(mismatch: Mismatch, difference: _Difference) -> Cause:
    here, there, family = difference.here, difference.there, difference.family
    label, labels = (
        min(difference.labels.intersection(mismatch.labels) or difference.labels),
        ", ".join(mismatch.labels),
    )
    is_gained = label in here.label_names(family)
    answer = there.label(family, label, here) if is_gained else here.label(family, label, there)
    state: State = "unknown" if mismatch.code == "matches_some" else "breaks"
    reason = f"{family} {'has' if is_gained else 'lacks'} the label {label}, unlike in {there.version}. "
    if mismatch.code == "matches_many":
        reason += f"Series that differ in {labels} share one match, so Prometheus refuses the join."
        hint = "Aggregate them, or match on that too."
    else:
        which = "no series match" if mismatch.code == "matches_nothing" else "some series have no match"
        reason += f"Only one side of the join has {labels or label}, so {which}."
        hint = f"Aggregate that side without {labels or label}."
    state = state if answer.presence == "absent" else "not_seen"
    return Cause(
        state, mismatch.code, f"{family}{{{label}}}", reason, family, None, hint, "", difference.is_older
    )
