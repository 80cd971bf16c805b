"""A histogram's `le` and a summary's `quantile`, which are numbers that a query must spell as text."""

import math
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from fixturegen.catalog.answer import Successor
from fixturegen.queries.causes import Cause
from fixturegen.queries.judging.selectors import Lookup
from fixturegen.queries.needs.matchers import ANY_BUCKET, Matcher

BOUND_LABELS = ("le", "quantile")


def bound_causes(lookup: Lookup, matcher: Matcher) -> Iterator[Cause]:
    """Yield what is wrong with the bounds that it asks for, however Prometheus spells them."""
    family, label = lookup.family, matcher.label
    if label != lookup.bound_label:
        # `by (le)` does no harm where there are no buckets.
        if matcher.needs_label and matcher.operator in ("=", "=~", "!=", "!~") and lookup.type:
            reason = f"{lookup.name} has no {label}, as {family} is a {lookup.type}."
            yield lookup.cause("breaks", "other_type", label, reason)
    elif matcher == ANY_BUCKET:
        if lookup.facts.bounds_of(family) == (math.inf,):
            had = any(len(other.bounds_of(family)) > 1 for other in lookup.before)
            reason = f"The only bucket of {family} is +Inf, so a quantile of it is NaN."
            yield lookup.cause("breaks", "no_finite_bound", label, reason, was_served=had)
    elif matcher.operator in (">", ">="):
        yield from _past_top_bound(lookup, matcher)
    elif not (matcher.is_open or matcher.is_negative):
        yield from _wanted_bounds(lookup, matcher)


def spelling_causes(lookup: Lookup, matcher: Matcher, prometheus: int) -> Iterator[Cause]:
    """Yield each bound that the matcher fits on only one of Prometheus 2 and 3."""
    if matcher.is_open or matcher.label != lookup.bound_label:
        return
    numbers = [number for number in map(_number, matcher.literals) if not math.isnan(number)]
    for two, three in map(spellings_of, lookup.facts.bounds_of(lookup.family) or numbers):
        if matcher.matches(two) != matcher.matches(three):
            reason = f'{lookup.name}{{{matcher}}}: Prometheus 2 stores "{two}", and Prometheus 3 "{three}".'
            operator = "!~" if matcher.is_negative else "=~"
            both = Successor(values=((matcher.label, rf"{two}(\.0)?"),), operator=operator)
            is_sound = matcher.is_negative or matcher.matches(two if prometheus == 2 else three)
            yield lookup.cause(
                "holds" if is_sound else "breaks", "bound_spelling", matcher, reason, successor=both
            )
            if not is_sound:
                return


def _wanted_bounds(lookup: Lookup, matcher: Matcher) -> Iterator[Cause]:
    facts, family, bounds = lookup.facts, lookup.family, lookup.facts.bounds_of(lookup.family)

    def as_asked(bound: float) -> str | None:
        return next(filter(matcher.matches, spellings_of(bound)), None)

    is_met = any(map(as_asked, bounds))
    if not is_met or (matcher.is_list and "|" in matcher.value):
        older = {bound for other in lookup.before for bound in other.bounds_of(family)}
        for bound in sorted(filter(as_asked, older.difference(bounds))):
            single = Matcher(matcher.label, "=", as_asked(bound) or "")
            answer, fact = facts.bound(family, bound, lookup.since), f"{family} has no {single}."
            if answer.presence == "absent":
                part, hint = single if is_met else matcher, _nearest(bounds, bound)
                yield lookup.lacking(answer, part, fact, was_served=True, hint=hint)
                is_met = True
            elif not answer.holds:
                yield lookup.missed(answer, single, fact)
    if bounds and not is_met:
        hint = _nearest(bounds, _number(matcher.value))
        yield lookup.cause("breaks", "fixed_bounds", matcher, f"{family} has no {matcher}.", hint=hint)


def _past_top_bound(lookup: Lookup, matcher: Matcher) -> Iterator[Cause]:
    limit = float(matcher.value)

    def can_pass(bounds: tuple[float, ...]) -> bool:
        return any(bound > limit or (matcher.operator == ">=" and bound == limit) for bound in bounds[:-1])

    if len(bounds := lookup.facts.bounds_of(lookup.family)) > 1 and not can_pass(bounds):
        wanted, top = f"{matcher.operator} {limit:g}", spellings_of(bounds[-2])[0]
        reason = f"The top bound of {lookup.family} is {top}, so a quantile of it is never {wanted}."
        had = any(can_pass(other.bounds_of(lookup.family)) for other in lookup.before)
        yield lookup.cause("breaks", "past_top_bound", f"le {wanted}", reason, was_served=had)


@cache
def spellings_of(bound: float) -> tuple[str, str]:
    """As a Go program writes it, which Prometheus 2 keeps, and as Prometheus 3 stores it."""
    if math.isinf(bound):
        return ("+Inf", "+Inf") if bound > 0 else ("-Inf", "-Inf")
    number = Decimal(repr(bound)).normalize()
    if -4 <= (exponent := number.adjusted()) < 6:
        text = f"{number:f}"
        return text, text if "." in text else f"{text}.0"
    text = f"{number.scaleb(-exponent):f}e{exponent:+03}"
    return text, text


def _nearest(bounds: tuple[float, ...], wanted: float) -> str:
    listed = (
        sorted(sorted(bounds, key=lambda bound: abs(bound - wanted))[:2]) if math.isfinite(wanted) else bounds
    )
    texts = ", ".join(spellings_of(bound)[0] for bound in listed) or "none"
    return f"{'The nearest are' if len(listed) < len(bounds) else 'It has'} {texts}."


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
