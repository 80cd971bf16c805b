"""From an expression to what it needs.

The labels that a grouping, a join or a matcher asks for are handed down the tree, and through recording
rules, to the selectors that must supply them.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import promql_parser as promql
from promql_parser import Expr

from fixturegen.queries.matchers import Matcher
from fixturegen.queries.needs import Group, Join, Need, Selector, Side, Unjudged
from fixturegen.queries.parsing import Unreadable, is_constant, parse
from fixturegen.queries.query import Query
from fixturegen.queries.trees import ABSENT, bare, is_absent, is_made_up, matchers_of
from fixturegen.queries.variables import ANY

MAX_DEPTH = 128  # Of an expression, with the recording rules that it reads.
MAX_STEPS = 20_000

Asked = frozenset[Matcher]
_NOTHING: Asked = frozenset()
_READS_BUCKETS = ("histogram_quantile", "histogram_fraction")
_KEEPS_SERIES = ("topk", "bottomk", "limitk", "limit_ratio")


class Tracer:
    def __init__(self, queries: Sequence[Query], served: Callable[[], Iterable[str]]) -> None:
        """`served` gives every name that some fixture has."""
        self._served = served
        self._rules: dict[str, dict[object, Query]] = {}
        for query in queries:
            if query.kind == "record":
                self._rules.setdefault(query.name, {})[(query.expr, *query.labels.items())] = query
        self._followed: dict[tuple[str, Asked], Need] = {}
        self._following: list[str] = []
        self._cycles = self._steps = self._depth = 0

    def of(self, query: Query) -> Need:
        self._steps = self._depth = 0
        self._following = []
        try:
            return _all(*(self._of(tree, _NOTHING) for tree in parse(query)))
        except Unreadable as error:
            return Unjudged("unknown", "", str(error))

    def _of(self, expr: Expr, asked: Asked) -> Need:
        self._steps, self._depth = self._steps + 1, self._depth + 1
        if self._depth > MAX_DEPTH or self._steps > MAX_STEPS:
            limit = f"{MAX_DEPTH} levels" if self._depth > MAX_DEPTH else f"{MAX_STEPS} parts"
            raise Unreadable(f"With the recording rules that it reads, it is past the limit of {limit}.")
        expr, need = bare(expr), _all()
        if isinstance(expr, promql.VectorSelector):
            need = self._selector(expr, asked)
        elif isinstance(expr, promql.AggregateExpr):
            need = self._aggregation(expr, asked)
        elif isinstance(expr, promql.Call):
            need = self._call(expr, asked)
        elif isinstance(expr, promql.BinaryExpr):
            need = self._binary(expr, asked)
        self._depth -= 1
        return need

    def _selector(self, expr: promql.VectorSelector, asked: Asked) -> Need:
        if expr.matchers.or_matchers:
            raise Unreadable("It is not PromQL: `or` cannot stand between matchers.")
        matchers = matchers_of(expr)
        of_name = [matcher for matcher in matchers if matcher.label == "__name__"]
        asked = _without(asked | matchers, ["__name__"])
        for name in sorted(matcher.value for matcher in of_name if ANY in matcher.value):
            start = re.match("[a-zA-Z0-9]+[_:]", name.partition(ANY)[0])
            if start and not any(known.startswith(start[0]) for known in (*self._served(), *self._rules)):
                return Unjudged("outside", "", f"None of the sources has a name that starts with {start[0]}.")
            return Unjudged("unknown", "", "The name of a metric comes from a variable.")
        if not (positive := [matcher for matcher in of_name if not matcher.is_negative]):
            return Unjudged("outside", "", "It names no metric.")
        names = positive[0].literals or sorted({*self._served(), *self._rules})
        names = [name for name in names if name and all(matcher.matches(name) for matcher in of_name)]
        return _any(*(self._name(name, asked) for name in names or [positive[0].value]))

    def _name(self, name: str, asked: Asked) -> Need:
        if name not in self._rules:
            return Selector(name, asked)
        if ":" not in name and name in self._served():  # A rule may keep an old name alive.
            return _any(
                Selector(name, asked), *([] if name in self._following else [self._record(name, asked)])
            )
        return self._record(name, asked)

    def _record(self, name: str, asked: Asked) -> Need:
        if name in self._following:
            self._cycles += 1
            return Unjudged("unknown", name, f"{name} is recorded from itself.")
        if (name, asked) in self._followed:
            return self._followed[name, asked]
        cycles = self._cycles
        self._following.append(name)
        parts: list[Need] = []
        for rule in self._rules[name].values():
            if all(
                matcher.matches(rule.labels[matcher.label])
                for matcher in asked
                if matcher.label in rule.labels
            ):
                try:
                    (tree,) = parse(rule)
                except Unreadable:
                    parts.append(Unjudged("unknown", name, f"The rule at {rule.place} cannot be read."))
                else:
                    parts.append(self._of(tree, _without(asked, rule.labels)))
        self._following.pop()
        need: Need = Unjudged("outside", name, f"No rule that was given records {name} with these labels.")
        if parts:
            need = Group("any", tuple(parts), name)
        if cycles == self._cycles:  # Inside a cycle, the result depends on where it was entered.
            self._followed[name, asked] = need
        return need

    def _aggregation(self, expr: promql.AggregateExpr, asked: Asked) -> Need:
        operator, modifier = str(expr.op), expr.modifier
        if isinstance(expr.param, promql.StringLiteral):  # count_values makes this label.
            asked = _without(asked, [expr.param.val])
        labels = modifier.labels if modifier else []
        is_by = modifier is None or modifier.type == promql.AggModifierType.By
        if operator not in _KEEPS_SERIES:
            asked = _only(asked, labels) if is_by else _without(asked, labels)
        inner = self._of(expr.expr, asked | _having(labels if is_by else []))
        return _all(inner, self._of(expr.param, _NOTHING)) if expr.param else inner

    def _call(self, expr: promql.Call, asked: Asked) -> Need:
        function, arguments = expr.func.name, expr.args
        if function in ("label_replace", "label_join"):
            made, _, *sources = (getattr(bare(argument), "val", "") for argument in arguments[1:])
            asked = _without(asked, [made])
            if function == "label_replace":
                sources, pattern = sources[:1], Matcher(made, "=~", sources[1])
                asked |= _NOTHING if pattern.matches("") else {Matcher(made, "fills")}
            return self._of(arguments[0], asked | _having(filter(None, sources)))
        if function in _READS_BUCKETS:
            *numbers, buckets = arguments
            rest = (self._of(number, _NOTHING) for number in numbers)
            return _all(self._of(buckets, _without(asked, ["le"]) | {Matcher("le", "=~", ".+")}), *rest)
        if function in (*ABSENT, "scalar", "vector", "info"):
            asked = _NOTHING
        return _all(*(self._of(argument, asked) for argument in arguments))

    def _binary(self, expr: promql.BinaryExpr, asked: Asked) -> Need:
        operator, modifier, sides = str(expr.op), expr.modifier, (expr.lhs, expr.rhs)
        matching = modifier.matching if modifier else None
        is_on = matching is not None and matching.type == promql.LabelModifierType.Include
        listed = matching.labels if matching else []
        joined = _having(listed if is_on else [])
        if operator == "or":
            return self._or(expr, asked | joined)
        matched = _only(asked, listed) if is_on else _without(asked, listed)
        if operator == "unless":
            exception = Group("exception", (self._of(expr.rhs, joined),))
            return _all(self._of(expr.lhs, asked | joined), exception)
        many, one = (
            sides[::-1] if modifier and modifier.card == promql.VectorMatchCardinality.OneToMany else sides
        )
        copied = (modifier.group_labels or []) if modifier else []
        parts = (
            self._of(many, _without(asked, copied) | joined),
            self._of(one, matched | _only(asked, copied) | _having(copied) | joined),
        )
        if operator == "and" and is_absent(expr.lhs) and is_absent(expr.rhs):
            return _any(*parts)  # It fires only if both names are gone.
        first, second = (None if is_on else self._side(side, frozenset(listed)) for side in sides)
        return _all(*parts, *([Join(first, second)] if first and second else []))

    def _or(self, expr: promql.BinaryExpr, asked: Asked) -> Need:
        """Any one side will do, of those that measure something."""
        measured: list[Need] = []
        made_up: list[Need] = []
        pending = [expr.rhs, expr.lhs]
        while pending:
            side = bare(pending.pop())
            if isinstance(side, promql.BinaryExpr) and str(side.op) == "or":
                pending += [side.rhs, side.lhs]
            else:
                (made_up if self._is_made_up(side) else measured).append(self._of(side, asked))
        # A rule that falls back on its own last value has no other source.
        measured = [need for need in measured if not self._is_cycle(need)] or measured
        return _all(*made_up, *([_any(*measured)] if measured else []))

    def _is_cycle(self, need: Need) -> bool:
        return isinstance(need, Unjudged) and need.name in self._following

    def _is_made_up(self, expr: Expr) -> bool:
        expr = bare(expr)
        if isinstance(expr, promql.VectorSelector) and expr.name in self._rules:
            with suppress(Unreadable):
                return all(is_made_up(parse(rule)[0]) for rule in self._rules[expr.name].values())
        return is_made_up(expr)

    def _side(self, expr: Expr, dropped: frozenset[str]) -> Side | None:
        """The one selector whose labels the expression has, if it is that simple."""
        while True:
            expr = bare(expr)
            if isinstance(expr, promql.VectorSelector):
                is_plain = expr.name and expr.name not in self._rules
                selector = Selector(expr.name or "", _without(matchers_of(expr), ["__name__"]))
                return Side(selector, dropped) if is_plain else None
            if isinstance(expr, promql.AggregateExpr) and str(expr.op) in _KEEPS_SERIES:
                expr = expr.expr
            elif isinstance(expr, promql.AggregateExpr):
                if not expr.modifier or expr.modifier.type == promql.AggModifierType.By or expr.param:
                    return None
                dropped, expr = dropped.union(expr.modifier.labels), expr.expr
            elif isinstance(expr, promql.Call):
                function = expr.func.name
                inner = [argument for argument in expr.args if not is_constant(argument)]
                if len(inner) != 1 or function.startswith(("label_", "absent", "scalar", "vector", "info")):
                    return None
                expr, dropped = inner[0], dropped.union(["le"] if function in _READS_BUCKETS else [])
            elif isinstance(expr, promql.BinaryExpr) and isinstance(bare(expr.rhs), promql.NumberLiteral):
                expr = expr.lhs
            else:
                return None


def _having(labels: Iterable[str]) -> Asked:
    return frozenset(Matcher(label) for label in labels if ANY not in label)


def _only(asked: Asked, labels: Iterable[str]) -> Asked:
    return frozenset(matcher for matcher in asked if matcher.label in labels)


def _without(asked: Asked, labels: Iterable[str]) -> Asked:
    return frozenset(matcher for matcher in asked if matcher.label not in labels)


def _all(*parts: Need) -> Need:
    return parts[0] if len(parts) == 1 else Group("all", parts)


def _any(*parts: Need) -> Need:
    return parts[0] if len(parts) == 1 else Group("any", parts)
