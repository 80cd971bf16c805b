"""Does a family that is served have the labels and the values that a query asks for?"""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from msgspec import structs

from fixturegen.drift.history import Evidence
from fixturegen.drift.values import names_a_thing, renamed_labels
from fixturegen.drift.verdict import some
from fixturegen.formats.families import Shape
from fixturegen.queries.bounds import bound_gaps
from fixturegen.queries.gaps import Gap, gap_of
from fixturegen.queries.matchers import Matcher
from fixturegen.queries.needs import Selector
from fixturegen.queries.sources import Sampled, Scraped, Source

SCRAPER_LABELS = frozenset({"job", "instance", "cluster", "node", "metrics_path"})
# The Prometheus operator adds these too, but some families have them of their own.
OFTEN_ADDED = {"namespace", "pod", "container", "service", "endpoint", "prometheus", "prometheus_replica"}
# No fixture can show all of their values: each is the outcome of an event, or is chosen by a user.
_OUTCOME = re.compile(r"(.+_)?r?code|reason|error(_type)?")
_CHOSEN = re.compile(
    r"name|key|value|role|zone|group|resource|subresource|(.+_)?kind|(.+_)?version|.*_?class|profile|server|to"
    r"|flow_schema|priority_level|username|path|handler|.+_release"
)
_FAILURE = re.compile(r"(?i)error|fail|time_?out|reject|denied|forbid|invalid|cancel|abort|^unschedulable$")


class Labels:
    def __init__(self, source: Source, scraped: Scraped, selector: Selector) -> None:
        self._source, self._scraped, self._name = source, scraped, selector.name
        self._matchers = sorted(selector.matchers)
        self._family = scraped.names[selector.name]
        self._here = scraped.sampled(self._family)

    def gaps(self, scraper_labels: Collection[str]) -> Iterator[Gap]:
        for matcher in self._matchers:
            is_added = matcher.label in scraper_labels or matcher.label.startswith("exported_")
            if not is_added and matcher.operator != "fills":
                yield from self._gaps(matcher)

    def _gaps(self, matcher: Matcher) -> Iterator[Gap]:
        label, shape = matcher.label, self._here.shape
        if label == bound_label(self._name, self._here):
            yield from bound_gaps(self._need(matcher), shape, matcher)
        elif label not in shape.label_names:
            yield from self._lacking(matcher)
        elif self._here.values:  # A family that repeats a series has none to look at.
            yield from self._values(matcher)

    def _need(self, matcher: Matcher) -> str:
        return f"{self._name}{{{matcher}}}"

    def _others(self) -> Iterator[tuple[Scraped, Sampled]]:
        for other in self._source.nearest(self._scraped):
            if self._family in other.types and not (sampled := other.sampled(self._family)).shape.empty:
                yield other, sampled

    def _lacking(self, matcher: Matcher) -> Iterator[Gap]:
        label, family, shape = matcher.label, self._family, self._here.shape
        need = self._need(Matcher(label))
        for other, sampled in self._others():
            if label in sampled.shape.label_names:
                evidence = self._source.history.label_change(
                    other.version, self._scraped.version, _only(sampled, label, self._here), shape
                )
                fact = f"{family} has no label {label}, as it has in {other.version}."
                gained = shape.label_names - sampled.shape.label_names
                kept = {other.label for other in self._matchers if other.operator in ("has", "fills")}
                if matcher.operator == "has" and evidence.confirmed and gained & kept:
                    yield Gap("holds", need, f"{fact} The query has {min(gained & kept)} too.", family)
                elif matcher.needs_label:
                    lost = sampled.shape.label_names - shape.label_names
                    replacement = f"the label {min(gained)}" if len(gained) == len(lost) == 1 else None
                    yield gap_of(evidence, need, fact, family, replacement)
                elif evidence.confirmed and not all(map(matcher.matches, sampled.values_of(label))):
                    yield Gap("holds", need, f"{fact} So {matcher} leaves nothing out.", family)
                return
        # `by (le)` does no harm where there are no buckets.
        if not matcher.needs_label or label in OFTEN_ADDED or matcher == Matcher("le"):
            return
        if label == "le" or (label == "quantile" and shape.bounds):
            yield Gap("breaks", need, f"{self._name} has no {label}, as {family} is a {shape.type}.", family)
        elif not re.match(
            "(container_)?(label|annotation)_", label
        ):  # These are copied from a user's objects.
            near = get_close_matches(label, shape.label_names, n=1)
            hint = f"It has {near[0]}." if near else "If your scraper adds it, name it as a scraper label."
            reason = f"{family} has no label {label} in any fixture. {hint}"
            yield Gap("not_seen", need, reason, family, is_unheard_of=True)

    def _values(self, matcher: Matcher) -> Iterator[Gap]:
        label, family = matcher.label, self._family
        values = self._here.values_of(label)
        if values == {""} and matcher.needs_label:
            for other, sampled in self._others():
                if other.version <= self._scraped.version and sampled.values_of(label) != {""}:
                    reason = (
                        f"The label {label} of {family} is empty on every series, unlike in {other.version}."
                    )
                    yield Gap("not_seen", self._need(Matcher(label)), reason, family)
                    return
        # A program with a version of its own, as kube-state-metrics is, only passes on an object's reason.
        is_passed_on = label == "reason" and self._source.history.source.version
        if matcher.is_open or names_a_thing(family, label) or is_passed_on:
            return
        if matcher.is_negative or any(map(matcher.matches, values)):
            yield from self._partly_renamed(matcher)
        elif renamed := self._renamed(matcher):
            other, evidence, gained = renamed
            fact = f"{family} has no {matcher}, as it has in {other.version}."
            replacement = _likeliest(matcher, gained)
            yield gap_of(
                evidence, self._need(matcher), f"{fact} New are {some(gained)}.", family, replacement
            )
        elif not self._may_not_have_happened(matcher):
            listed = some(sorted(values - {""}), 8) or "none"
            elsewhere = (
                other
                for other, sampled in self._others()
                if any(map(matcher.matches, sampled.values_of(label)))
            )
            if not any(elsewhere):  # A loss alone is no change.
                reason = f"{family} has no {matcher} in any fixture. Its values here are {listed}."
                yield Gap("not_seen", self._need(matcher), reason, family, is_unheard_of=True)

    def _may_not_have_happened(self, matcher: Matcher) -> bool:
        label = matcher.label
        is_open_set = _OUTCOME.fullmatch(label) or _CHOSEN.fullmatch(label)
        return bool(is_open_set or matcher.matches("") or _FAILURE.search(matcher.value))

    def _renamed(self, matcher: Matcher) -> tuple[Scraped, Evidence, list[str]] | None:
        """The nearest fixture that has such a value, if the next one has gained others in its place."""
        label, family = matcher.label, self._family
        values = {other: sampled.values_of(label) - {""} for other, sampled in self._others()}
        having = [other for other in values if any(map(matcher.matches, values[other]))]
        if not having:
            return None
        values[self._scraped] = self._here.values_of(label) - {""}
        in_order = sorted(values, key=lambda other: (other.version, other is self._scraped))
        if having[0].version > self._scraped.version:
            in_order.reverse()
        places = [place for place in range(in_order.index(self._scraped)) if in_order[place] in having]
        if places[-1] - places[0] >= len(places):
            return None  # It has come and gone before, as what is only sampled does.
        last, lacking = in_order[places[-1]], in_order[places[-1] + 1]
        gained = sorted(values[lacking] - values[last])
        if not gained or label not in renamed_labels(
            last.served.values, lacking.served.values, family, family
        ):
            return None
        wanted = set(filter(matcher.matches, values[last]))
        evidence = self._source.history.value_absence(
            family, label, wanted, last.version, self._scraped.version
        )
        is_outcome = _OUTCOME.fullmatch(label) or all(map(_FAILURE.search, wanted))
        # Where every value is new, more than chance is at work.
        if evidence.confirmed and is_outcome and len(gained) < len(values[lacking]):
            evidence = Evidence(False, "It may only not have happened.")
        return None if evidence.is_there else (last, evidence, gained)

    def _partly_renamed(self, matcher: Matcher) -> Iterator[Gap]:
        """A list of values holds while one is left, as it may have both the old name and the new."""
        values = self._here.values_of(matcher.label)
        for value in (value for value in matcher.literals if value and value not in values):
            renamed = self._renamed(single := Matcher(matcher.label, "=", value))
            if not renamed:
                continue
            other, evidence, gained = renamed
            is_gone = evidence.confirmed and other.version <= self._scraped.version
            if is_gone and not any(matcher.matches(new) != matcher.is_negative for new in gained):
                fact = f"{self._family} no longer has {single}, which {matcher} names."
                yield Gap("holds", self._need(single), f"{fact} New are {some(gained)}.", self._family)


def bound_label(name: str, sampled: Sampled) -> str | None:
    """The label that tells apart the series of that name, beside those of its family."""
    shape = sampled.shape
    return {("histogram", "_bucket"): "le", ("summary", ""): "quantile"}.get(
        (shape.type, name[len(shape.name) :])
    )


def _only(sampled: Sampled, label: str, here: Sampled) -> Shape:
    """A shape that differs from the one here in this label alone, so that no other label decides."""
    return structs.replace(sampled.shape, label_names=here.shape.label_names | {label})


def _likeliest(matcher: Matcher, gained: list[str]) -> str | None:
    """A new value that has the old one in it, or lies in it, if there is only one."""
    old = [value.lower() for value in matcher.literals if value]
    found = [new for new in gained if any(value in new.lower() or new.lower() in value for value in old)]
    return str(Matcher(matcher.label, "=", found[0])) if len(found) == 1 else None
