"""Ask the catalog for the labels and the values that a selector wants of a family, and word the answers."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches

from msgspec import structs

from fixturegen.catalog.answer import Answer, Successor
from fixturegen.catalog.names import TARGET_LABELS, is_added_label
from fixturegen.queries.causes import Cause
from fixturegen.queries.judging.selectors import Lookup
from fixturegen.queries.needs.matchers import Matcher


def label_causes(
    lookup: Lookup, matcher: Matcher, is_scrapers: Callable[[str], bool] | None
) -> Iterator[Cause]:
    """`is_scrapers` is asked of a label that no version of the family has. Without it, that is no fault."""
    facts, family, label = lookup.facts, lookup.family, matcher.label
    if (own := label.removeprefix("exported_")) != label and _ever_has(lookup, own):
        # Prometheus renames a family's label so, where the scraper sets one of the same name.
        label, matcher = own, structs.replace(matcher, label=own)
    elif label in TARGET_LABELS and not (label != "job" and _names_own_value(lookup, matcher)):
        yield from _target_label(lookup, matcher)
        return
    if label not in facts.label_names(family):
        if _ever_has(lookup, label):
            yield from _lost_label(lookup, matcher)
        elif (
            is_scrapers and matcher.needs_label and matcher.operator != "prints" and not is_added_label(label)
        ):
            yield from _unknown_label(lookup, matcher, is_scrapers)
    elif matcher.needs_label and (answer := facts.label(family, label, lookup.since)).doubted:
        yield lookup.missed(answer, label, f"{family} has no value for {label}.")
    elif matcher.needs_label and not matcher.is_open and answer.code == "empty_label":
        reason = f"{label} is empty on every series of {family} in the fixture."
        yield lookup.cause("holds", answer.code, label, reason, hint="Check that your cluster fills it.")
    elif not matcher.is_open and not facts.source.label_holds_object_names(family, label):
        yield from (_excluded_values if matcher.is_negative else _wanted_values)(lookup, matcher)


def admits(matcher: Matcher, successor: Successor | None) -> bool:
    """Whether the matcher lets through what takes a value's place, such as `result="failed_permanently"`."""
    values = dict(successor.values if successor else ())
    return matcher.label not in values or matcher.matches(values[matcher.label])


def _ever_has(lookup: Lookup, label: str) -> bool:
    return any(label in facts.label_names(lookup.family) for facts in (lookup.facts, *lookup.others))


def _target_label(lookup: Lookup, matcher: Matcher) -> Iterator[Cause]:
    """The scraper may set this label, or the query may have had it from a family that has now lost it."""
    family, label = lookup.family, matcher.label
    if label in ("job", "instance") or label in lookup.facts.label_names(family):
        return
    if any(label in other.label_names(family) for other in lookup.before):
        hint = "That does no harm if your scraper sets it. Then name it as a scraper label."
        for cause in (cause for cause in _lost_label(lookup, matcher) if cause.may_fail):
            yield structs.replace(cause, state="holds", hint=hint, fails_if_new=True)


def _names_own_value(lookup: Lookup, matcher: Matcher) -> bool:
    if matcher.is_open or matcher.is_negative:
        return False
    having = (
        facts for facts in (lookup.facts, *lookup.others) if matcher.label in facts.label_names(lookup.family)
    )
    return any(
        facts.scrape.values_of(lookup.family, matcher.label).intersection(matcher.literals)
        for facts in having
    )


def _lost_label(lookup: Lookup, matcher: Matcher) -> Iterator[Cause]:
    facts, family, label = lookup.facts, lookup.family, matcher.label
    if (answer := facts.label(family, label, lookup.since)).holds:
        return
    having = next(other for other in lookup.others if label in other.label_names(family))
    was_served = having in lookup.before
    fact = f"{family} lost the label {label} after {having.version}."
    if not was_served or having.version >= facts.version:
        fact = f"{family} lacks the label {label}, which it has in {having.version}."
    successor = facts.label_successor(family, label, lookup.since)
    # A grouping, a legend or what is left out may name both the old label and the new one.
    beside = {each.label for each in lookup.selector.matchers if each.operator in (matcher.operator, "fills")}
    if successor in beside and (matcher.operator in ("has", "prints") or not matcher.needs_label):
        yield lookup.cause("holds", "has_successor", label, f"{fact} The query has {successor} too.")
    elif matcher.needs_label:
        instead = Successor(label=successor) if successor else None
        yield lookup.lacking(answer, label, fact, successor=instead, was_served=was_served)
    elif answer.presence == "absent" and not all(
        map(matcher.matches, having.scrape.values_of(family, label))
    ):
        reason = f"{fact} So {matcher} leaves nothing out."
        yield lookup.cause("holds", "excludes_nothing", label, reason, fails_if_new=True)


def _unknown_label(lookup: Lookup, matcher: Matcher, is_scrapers: Callable[[str], bool]) -> Iterator[Cause]:
    facts, family, label = lookup.facts, lookup.family, matcher.label
    if family not in facts.scrape.served and facts.label(family, label, lookup.since).presence != "absent":
        return  # Nothing says which labels it has.
    near = facts.label_successor(family, label, lookup.since)
    if near or not is_scrapers(label):
        hint = f"It has {near}." if near else "If your scraper adds it, name it as a scraper label."
        reason = f"{family} has no label {label} in any version."
        yield lookup.cause("unknown", "unknown_label", label, reason, hint=hint)


def _unserved_values(lookup: Lookup, matcher: Matcher) -> dict[str, Answer]:
    """Answer for each value that the matcher names, or fits in another version, and that this one lacks."""
    facts, family, label = lookup.facts, lookup.family, matcher.label
    named = set(matcher.literals) or {
        value
        for other in lookup.others
        for value in other.scrape.values_of(family, label)
        if matcher.matches(value) != matcher.is_negative
    }
    if not named and not any(map(matcher.matches, facts.scrape.values_of(family, label))):
        named = {matcher.example or ""}  # A user's own resources are respelt like any other.
    lacked = sorted(named - facts.scrape.values_of(family, label) - {""})
    if matcher.is_negative:  # To leave out what only a later version has does no harm.
        later = (other for other in lookup.others if other not in lookup.before)
        had = set().union(*(other.scrape.values_of(family, label) for other in lookup.before))
        coming = set().union(*(other.scrape.values_of(family, label) for other in later)) - had
        lacked = [value for value in lacked if value not in coming]
    return {value: facts.value(family, label, value, lookup.since) for value in lacked}


def _wanted_values(lookup: Lookup, matcher: Matcher) -> Iterator[Cause]:
    """A list or a pattern that loses one of its values has lost something, unless it fits the successor."""
    facts, family, label = lookup.facts, lookup.family, matcher.label
    values, answers = facts.scrape.values_of(family, label), _unserved_values(lookup, matcher)
    is_met = matcher.matches("") or any(map(matcher.matches, values))
    may_be_met = is_met or any(answer.presence != "absent" for answer in answers.values())
    if not is_met and not matcher.literals:
        yield lookup.cause("holds", "value_not_shown", matcher, f"{family} has no {matcher} in the fixture.")
    for value, answer in answers.items():
        single = Matcher(label, "=", value)
        fact, was_served = f"{family} has no {single}.", bool(answer.last_seen)
        if answer.presence == "absent":
            successor = facts.value_successor(family, label, value, lookup.since)
            is_later = not was_served and any(
                value in other.scrape.values_of(family, label) for other in lookup.others
            )
            if not (successor and admits(matcher, successor)) and not (is_later and may_be_met):
                yield lookup.lacking(answer, single, fact, successor=successor, was_served=not is_later)
        elif not matcher.literals and (is_met or not _was_always_met(lookup, matcher)):
            continue  # A pattern, such as `5..`, asks for none of its values in particular.
        elif was_served and not answer.holds:
            yield lookup.missed(answer, single, fact)
        elif not (is_met or answer.holds) and (near := _nearest_value(value, values)):
            hint = f"Did you mean {Matcher(label, '=', near)}?"
            yield lookup.cause(
                "holds", "value_not_shown", single, f"No fixture has {single} in {family}.", hint=hint
            )
        else:
            yield lookup.cause("holds", "value_not_shown", single, f"{fact} {answer.evidence}")


def _was_always_met(lookup: Lookup, matcher: Matcher) -> bool:
    serving = (other for other in lookup.before if lookup.family in other.scrape.served)
    return all(
        any(map(matcher.matches, other.scrape.values_of(lookup.family, matcher.label))) for other in serving
    )


def _excluded_values(lookup: Lookup, matcher: Matcher) -> Iterator[Cause]:
    for value, answer in _unserved_values(lookup, matcher).items():
        if answer.presence == "absent":
            successor = lookup.facts.value_successor(lookup.family, matcher.label, value, lookup.since)
            if admits(matcher, successor):
                single = Matcher(matcher.label, "=", value)
                reason = f"{lookup.family} has no {single}, which {matcher} leaves out. {answer.evidence}"
                yield lookup.cause("holds", "excludes_nothing", single, reason, fails_if_new=True)


def _nearest_value(value: str, values: set[str]) -> str | None:
    by_lower = {other.lower(): other for other in sorted(values)}
    return next((by_lower[near] for near in get_close_matches(value.lower(), by_lower, 1, 0.85)), None)
