"""A histogram's `le` and a summary's `quantile`, which are numbers that a query must spell as text."""

import math
from collections.abc import Iterator
from decimal import Decimal

from fixturegen.drift.verdict import some
from fixturegen.formats.families import Shape
from fixturegen.queries.gaps import Gap
from fixturegen.queries.matchers import Matcher


def bound_gaps(need: str, shape: Shape, matcher: Matcher) -> Iterator[Gap]:
    spellings = [spellings_of(bound) for bound in shape.bounds]
    in_two, in_three = ([matcher.matches(pair[side]) for pair in spellings] for side in (0, 1))
    if not any(in_two) and not any(in_three):
        nearest = sorted(shape.bounds, key=lambda bound: abs(bound - _number(matcher.value)))[:2]
        listed = sorted(nearest) if math.isfinite(_number(matcher.value)) else shape.bounds
        has = some([spellings_of(bound)[0] for bound in listed], 12) or "none"
        which = "The nearest are" if len(listed) < len(shape.bounds) else "It has"
        reason = f"{shape.name} has no {matcher}. {which} {has}."
        yield Gap("breaks", need, reason, shape.name)
    elif in_two != in_three:
        two, three = next(
            pair for pair, *fits in zip(spellings, in_two, in_three, strict=True) if len(set(fits)) > 1
        )
        reason = (
            f'{matcher} fits only one spelling: Prometheus 2 stores "{two}", and Prometheus 3 "{three}". '
            f'Write {matcher.label}{"!~" if matcher.is_negative else "=~"}"{two}(\\\\.0)?".'
        )
        yield Gap("holds", need, reason, shape.name)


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


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
