"""Questions about promql-parser's trees."""

from collections.abc import Iterable
from typing import Any

import promql_parser as promql
from msgspec import Struct
from promql_parser import Expr

from fixturegen.queries.needs.matchers import Matcher, Operator
from fixturegen.queries.needs.parsing import Unreadable, is_constant
from fixturegen.queries.needs.variables import ANY

_OPERATORS: list[tuple[Any, Operator]] = [
    (promql.MatchOp.Equal, "="),
    (promql.MatchOp.NotEqual, "!="),
    (promql.MatchOp.Re, "=~"),
    (promql.MatchOp.NotRe, "!~"),
]
ABSENT = ("absent", "absent_over_time")
READS_BUCKETS = ("histogram_quantile", "histogram_quantiles", "histogram_fraction")
PICKS_SERIES = ("topk", "bottomk", "limitk", "limit_ratio")


class Kept(Struct, frozen=True):
    """The labels that a grouping keeps, or that an operator matches on: only those listed, or all others."""

    listed: frozenset[str] = frozenset()
    only: bool = False

    def __contains__(self, label: str) -> bool:
        return (label in self.listed) == self.only


def all_but(labels: Iterable[str]) -> Kept:
    return Kept(frozenset(labels))


class Matching(Struct, frozen=True):
    """How an operator pairs the series of two vectors."""

    operator: str
    key: Kept
    many: Expr  # The side whose labels the result has.
    one: Expr
    copied: frozenset[str]  # From the other side, by group_left or group_right.
    is_one_to_one: bool

    @property
    def is_set_operator(self) -> bool:
        return self.operator in ("and", "or", "unless")

    @property
    def result(self) -> Kept:
        return self.key if self.is_one_to_one else all_but(self.copied)


def matching_of(expr: promql.BinaryExpr) -> Matching | None:
    """Return None if a side is a number, so that nothing is matched."""
    many, one, operator, modifier = expr.lhs, expr.rhs, str(expr.op), expr.modifier
    if is_scalar(one) or is_scalar(many):
        return None
    key, card = Kept(), modifier.card if modifier else promql.VectorMatchCardinality.OneToOne
    if modifier and (listed := modifier.matching):
        key = Kept(frozenset(listed.labels), listed.type == promql.LabelModifierType.Include)
    if card == promql.VectorMatchCardinality.OneToMany:
        many, one = one, many
    copied = frozenset(modifier.group_labels or () if modifier else ())
    is_one_to_one = card == promql.VectorMatchCardinality.OneToOne and operator not in ("and", "or", "unless")
    return Matching(operator, key, many, one, copied, is_one_to_one)


def grouping_of(expr: promql.AggregateExpr) -> Kept:
    if (modifier := expr.modifier) is None:
        return Kept(only=True)
    return Kept(frozenset(modifier.labels), modifier.type == promql.AggModifierType.By)


def matchers_of(expr: promql.VectorSelector) -> frozenset[Matcher]:
    """Return its matchers, with its name as one on `__name__`."""
    if expr.matchers.or_matchers:
        raise Unreadable("It is not PromQL: `or` cannot stand between matchers.")
    found = {Matcher("__name__", "=", expr.name)} if expr.name else set()
    for matcher in expr.matchers.matchers:
        operator = next(text for known, text in _OPERATORS if known == matcher.op)
        found.add(made := Matcher(matcher.name, operator, matcher.value))
        made.matches("")  # This refuses a regular expression that Prometheus would refuse.
    return frozenset(matcher for matcher in found if ANY not in matcher.label)


def has_hidden_name(expr: Expr) -> bool:
    """Whether a variable or a blank stands in the name of one of its metrics."""

    def is_plain(part: Expr) -> bool:
        selector = bare(part)
        matchers = matchers_of(selector) if isinstance(selector, promql.VectorSelector) else ()
        return not any(matcher.label == "__name__" and matcher.is_open for matcher in matchers)

    return not promql.walk(expr, is_plain)


def strings_of(call: promql.Call) -> list[str]:
    return [part.val for part in map(bare, call.args) if isinstance(part, promql.StringLiteral)]


def bare(expr: Expr) -> Expr:
    """Return it without the wrappers that change neither its needs nor its labels."""
    while isinstance(expr, (promql.ParenExpr, promql.UnaryExpr, promql.SubqueryExpr)):
        expr = expr.expr
    return expr.vector_selector if isinstance(expr, promql.MatrixSelector) else expr


def is_scalar(expr: Expr) -> bool:
    while isinstance(expr := bare(expr), promql.BinaryExpr) and is_scalar(expr.rhs):
        expr = expr.lhs
    if isinstance(expr, promql.Call):
        return bool(expr.func.return_type == promql.ValueType.Scalar)
    return isinstance(expr, (promql.NumberLiteral, promql.StringLiteral))


def limit_of(expr: promql.BinaryExpr) -> tuple[Expr, Operator, float] | None:
    """Return the side that a comparison wants above a number, with `>` or `>=`, and that number."""
    operator, sides = str(expr.op), (expr.lhs, expr.rhs)
    if operator not in (">", ">=", "<", "<="):
        return None
    high, low = sides if operator[0] == ">" else sides[::-1]
    if not isinstance(low, promql.NumberLiteral):
        return None
    return high, ">=" if "=" in operator else ">", low.val


def is_absent(expr: Expr) -> bool:
    expr = bare(expr)
    while isinstance(expr, promql.BinaryExpr) and is_constant(expr.rhs):
        expr = bare(expr.lhs)
    return isinstance(expr, promql.Call) and expr.func.name in ABSENT


def is_made_up(expr: Expr) -> bool:
    """Whether a side of `or` gives a value and measures nothing: `vector(0)`, `0 * up` or `absent(up)`."""
    while not is_constant(expr := bare(expr)):
        if isinstance(expr, promql.AggregateExpr):
            expr = expr.expr
        elif not isinstance(expr, promql.BinaryExpr):
            return is_absent(expr)
        elif str(expr.op) == "*" and 0 in (getattr(bare(side), "val", None) for side in (expr.lhs, expr.rhs)):
            return True
        elif str(expr.op) in ("and", "unless") or is_constant(expr.rhs):
            expr = expr.lhs
        else:
            return False
    return True
