"""A version is to blame for a join that works on another version, where a family in it has other labels."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from msgspec import Struct
from promql_parser import BinaryExpr

from fixturegen.catalog.facts import SourceFacts
from fixturegen.catalog.names import is_added_label
from fixturegen.errors import Failure
from fixturegen.queries.causes import Cause, State
from fixturegen.queries.judging.inquiry import Inquiry, Reads
from fixturegen.queries.judging.selectors import Lookup
from fixturegen.queries.judging.sources import Sources
from fixturegen.queries.needs.label_flow import LabelFlow, Mismatch
from fixturegen.queries.needs.matchers import Matcher
from fixturegen.queries.needs.model import Selector
from fixturegen.queries.needs.variables import ANY


class OtherLabels(Struct, frozen=True):
    """The labels that a family has in only one of two versions."""

    here: SourceFacts
    there: SourceFacts
    family: str
    labels: set[str]
    is_older: bool


class Joins:
    """What the joins of the queries do with the series of one version."""

    def __init__(self, inquiry: Inquiry, sources: Sources) -> None:
        self._inquiry, self._sources = inquiry, sources
        named = inquiry.options.scraper_labels
        self.flow = LabelFlow(self._series_of, inquiry.recorded, lambda it: it in named or is_added_label(it))
        self.other_labels = cache(lambda reads: list(self._find_other_labels(reads)))
        self._mismatch = cache(self.flow.mismatch)

    def cause(self, join: BinaryExpr, other: "Joins", difference: OtherLabels) -> Cause | None:
        """Return why the join fails here, if it does better on the other version."""
        mismatch, theirs = self._mismatch(join), other._mismatch(join)
        if mismatch and (not theirs or theirs.code == "matches_some" != mismatch.code):
            return _blamed(mismatch, difference)
        return None if theirs else self._respelt(join, other, difference)

    def _respelt(self, join: BinaryExpr, other: "Joins", difference: OtherLabels) -> Cause | None:
        """Find a value that both sides had, and that only one side has respelt."""
        (left, right), family = self.flow.matched_values(join), difference.family
        for label, value in sorted((left ^ right).intersection(*other.flow.matched_values(join))):
            answer = difference.here.value(family, label, value, difference.there)
            if answer.code == "respelt" and value in difference.there.scrape.values_of(family, label):
                reason = f"{family} has no {Matcher(label, '=', value)}, unlike the other side of its join."
                return Cause(
                    "unknown" if label in dict(left & right) else "breaks",
                    "matches_nothing",
                    f"{family}{{{label}}}",
                    f"{reason} {answer.evidence}",
                    family,
                    was_served=difference.is_older,
                )
        return None

    def _find_other_labels(self, reads: Reads) -> Iterator[OtherLabels]:
        for source, family in reads:
            if (here := self._sources[source].facts) and here.family(family).holds:
                before, after = here.neighbours(self._sources[source].since)
                for there in (there for there in (*before, *after) if there.family(family).holds):
                    if labels := here.label_names(family) ^ there.label_names(family):
                        yield OtherLabels(here, there, family, labels, there in before)

    def _series_of(self, selector: Selector) -> Iterator[Mapping[str, str]]:
        """An idle family has one series, and a histogram two bounds: enough to show what can match."""
        for source in self._inquiry.owners(selector):
            if not (facts := self._sources[source].facts) or facts.faults:
                continue
            lookup = Lookup(self._inquiry.names, selector, facts, None)
            family, found = lookup.family, list[Mapping[str, str]]()
            if family in facts.scrape.served:
                with suppress(Failure):  # It repeats a series, which verify reports.
                    found = [series.labels for series in facts.scrape.reading.families[family].series]
            elif facts.family(family).holds:
                found = [dict.fromkeys(facts.label_names(family), ANY)]
            target = dict.fromkeys(("job", "instance"), str(source.source))
            bounds = [{lookup.bound_label: text} for text in "12"] if lookup.bound_label else [{}]
            empty = dict.fromkeys(facts.label_names(family), "")
            yield from ({**empty, **labels, **bound, **target} for labels in found for bound in bounds)


def _blamed(mismatch: Mismatch, difference: OtherLabels) -> Cause:
    here, there, family = difference.here, difference.there, difference.family
    label = min(difference.labels.intersection(mismatch.labels) or difference.labels)
    labels, is_gained = ", ".join(mismatch.labels), label in here.label_names(family)
    answer = there.label(family, label, here) if is_gained else here.label(family, label, there)
    reason = f"{family} {'has' if is_gained else 'lacks'} the label {label}, unlike in {there.version}. "
    if mismatch.code == "matches_many":
        reason += f"Series that differ in {labels} share one match, so Prometheus refuses the join."
        code, hint = "matches_many", "Aggregate them, or match on that too."
    else:
        which = "no series match" if mismatch.code == "matches_nothing" else "some series have no match"
        reason += f"Only one side of the join has {labels or label}, so {which}."
        code, hint = "matches_nothing", f"Aggregate that side without {labels or label}."
    state: State = "breaks" if answer.presence == "absent" and mismatch.code != "matches_some" else "unknown"
    return Cause(
        state, code, f"{family}{{{label}}}", reason, family, hint=hint, was_served=difference.is_older
    )
