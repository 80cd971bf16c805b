"""Questions about promql-parser's trees."""

from typing import Any

import promql_parser as promql
from promql_parser import Expr

from fixturegen.queries.matchers import Matcher, Operator
from fixturegen.queries.parsing import is_constant
from fixturegen.queries.variables import ANY

_OPERATORS: list[tuple[Any, Operator]] = [
    (promql.MatchOp.Equal, "="),
    (promql.MatchOp.NotEqual, "!="),
    (promql.MatchOp.Re, "=~"),
    (promql.MatchOp.NotRe, "!~"),
]
ABSENT = ("absent", "absent_over_time")


def matchers_of(expr: promql.VectorSelector) -> frozenset[Matcher]:
    found = {Matcher("__name__", "=", expr.name)} if expr.name else set()
    for matcher in expr.matchers.matchers:
        operator = next(text for known, text in _OPERATORS if known == matcher.op)
        found.add(made := Matcher(matcher.name, operator, matcher.value))
        made.matches("")  # This refuses a regular expression that Prometheus would refuse.
    return frozenset(matcher for matcher in found if ANY not in matcher.label)


def bare(expr: Expr) -> Expr:
    """Without the wrappers that change neither its needs nor its labels."""
    while isinstance(expr, (promql.ParenExpr, promql.UnaryExpr, promql.SubqueryExpr)):
        expr = expr.expr
    return expr.vector_selector if isinstance(expr, promql.MatrixSelector) else expr


def is_absent(expr: Expr) -> bool:
    expr = bare(expr)
    while isinstance(expr, promql.BinaryExpr) and is_constant(expr.rhs):
        expr = bare(expr.lhs)
    return isinstance(expr, promql.Call) and expr.func.name in ABSENT


def is_made_up(expr: Expr) -> bool:
    """A side of `or` that gives a value and measures nothing: `vector(0)`, `0 * up` or `absent(up)`."""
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
