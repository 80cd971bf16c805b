"""A histogram's `le` and a summary's `quantile`, which are numbers that a query must spell as text."""

import math
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from fixturegen.queries.matchers import Matcher
from fixturegen.queries.results import Cause
from fixturegen.queries.selectors import Lookup

BOUND_LABELS = ("le", "quantile")
ANY_BUCKET = Matcher("le", "=~", ".+")


def bound_causes(lookup: Lookup, matcher: Matcher, prometheus: int) -> Iterator[Cause]:
    facts, family, label = lookup.facts, lookup.family, matcher.label
    if label != lookup.bound_label:
        # `by (le)` does no harm where there are no buckets.
        if matcher.needs_label and matcher.operator not in ("has", "prints") and lookup.type:
            reason = f"{lookup.name} has no {label}, as {family} is a {lookup.type}."
            yield lookup.cause("breaks", "no_bounds", label, reason)
        return
    bounds = facts.bounds_of(family)
    if matcher == ANY_BUCKET and bounds == (math.inf,):
        had = any(len(other.bounds_of(family)) > 1 for other in lookup.behind)
        reason = f"The only bucket of {family} is +Inf, so a quantile of it is NaN."
        yield lookup.cause("breaks", "no_finite_bound", label, reason, was_served=had)
    if matcher.is_open or matcher == ANY_BUCKET:
        return
    numbers = [number for number in map(_number, matcher.literals) if not math.isnan(number)]

    def fits(bound: float, version: int = prometheus) -> bool:
        return matcher.matches(spellings_of(bound)[version - 2]) != matcher.is_negative

    for bound in (bound for bound in bounds or numbers if fits(bound, 2) != fits(bound, 3)):
        two, three = spellings_of(bound)
        reason = f'{lookup.name}{{{matcher}}}: Prometheus 2 stores "{two}", and Prometheus 3 "{three}".'
        both = str(Matcher(label, "!~" if matcher.is_negative else "=~", rf"{two}(\.0)?"))
        is_sound = fits(bound) or matcher.is_negative
        yield lookup.cause(
            "holds" if is_sound else "breaks", "bound_spelling", matcher, reason, successor=both
        )
        if not is_sound:
            return
    if matcher.is_negative:
        return
    is_met = any(map(fits, bounds))
    if not is_met or (matcher.is_list and "|" in matcher.value):
        older = (other.bounds_of(family) for other in lookup.behind)
        for bound in sorted({bound for had in older for bound in had if fits(bound)}.difference(bounds)):
            if (answer := facts.bound(family, bound, lookup.since)).presence == "absent":
                single = Matcher(label, "=", spellings_of(bound)[prometheus - 2])
                fact, hint = f"{family} has no {single}.", _nearest(bounds, bound)
                yield lookup.lacking(
                    answer, single if is_met else matcher, fact, None, was_served=True, hint=hint
                )
                is_met = True
    if bounds and not is_met:
        hint = _nearest(bounds, _number(matcher.value))
        yield lookup.cause("breaks", "fixed_bounds", matcher, f"{family} has no {matcher}.", hint=hint)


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
