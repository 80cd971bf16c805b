"""From an expression to what it needs, with one rule for each kind of node.

The labels that a legend, a grouping, a join or a matcher asks for are handed down the tree, and through
recording rules, to the selectors that must supply them.
"""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache

import promql_parser as promql
from promql_parser import Expr

from fixturegen.formats.text import FormatError
from fixturegen.queries.causes import Cause
from fixturegen.queries.needs import trees
from fixturegen.queries.needs.matchers import ANY_BUCKET, AS_NATIVE_HISTOGRAM, Matcher, Operator, fullmatch
from fixturegen.queries.needs.model import NOTHING, Group, Need, Selector, group
from fixturegen.queries.needs.parsing import Unreadable, names_in, parse
from fixturegen.queries.needs.patterns import spellings
from fixturegen.queries.needs.recorded import Recorded
from fixturegen.queries.needs.trees import Kept, all_but, bare
from fixturegen.queries.needs.variables import ANY
from fixturegen.queries.query import Query

MAX_DEPTH = 128  # Of an expression, with the recording rules that it reads.
MAX_FOLLOWED = 200_000  # How often all queries together are followed into a rule, with other labels.

Asked = frozenset[Matcher]
_NO_LABEL: Asked = frozenset()
# Every label counts, as in the result of a query. This is handed down until a grouping leaves only some.
_EVERY_LABEL = Matcher("*", "prints")
# A limit on the value is handed down under this name, for as long as no node computes with that value.
_VALUE = "(value)"


class Tracer:
    def __init__(self, recorded: Recorded, known: Callable[[], Collection[str]]) -> None:
        """`known` gives the name of every series that some version has."""
        self._recorded, self._known = recorded, known
        self._followed: dict[tuple[str, Asked], tuple[Need, int]] = {}  # Each with its number of levels.
        self._following: list[tuple[str, Asked]] = []
        self._cycle_start = self._count = self._depth = self._deepest = 0
        self._records_made_up = cache(self._are_made_up)

    def of(self, query: Query) -> Need:
        """Return its needs. One that cannot be read needs the names in its text."""
        if query.kind == "mention" and re.fullmatch(r"[\w:]+", query.expr):
            return Selector(query.expr)
        self._following, self._depth = [], 0
        try:
            asked = _having(query.printed, "prints") | {_EVERY_LABEL}
            return group("all", *(self._of(tree, asked) for tree in parse(query)))
        except Unreadable as error:
            self._following, self._depth = [], 0
            unreadable = Cause("unknown", "unreadable", "", str(error))
            try:
                return Group("unreadable", (unreadable, *self._named_in(query)))
            except Unreadable:  # The rules that it reads are past a limit, so its names tell nothing.
                return Cause("unknown", "hidden_names", "", str(error))

    def _named_in(self, query: Query) -> list[Need]:
        return [self._name(name, _NO_LABEL) for name in names_in(query)]

    def _of(self, expr: Expr, asked: Asked) -> Need:
        self._descend()
        if not _keeps_values(expr):
            asked = _kept(asked, all_but([_VALUE]))
        expr = bare(expr)
        need: Need = NOTHING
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

    def _descend(self, levels: int = 1) -> None:
        self._depth += levels
        self._deepest = max(self._deepest, self._depth)
        if self._depth > MAX_DEPTH:
            raise Unreadable(
                f"With the recording rules that it reads, it is past the limit of {MAX_DEPTH} levels."
            )

    def _selector(self, expr: promql.VectorSelector, asked: Asked) -> Need:
        matchers = trees.matchers_of(expr)
        of_name = sorted(matcher for matcher in matchers if matcher.label == "__name__")
        asked = _kept(asked | matchers, all_but(["__name__"]))
        for name in (matcher.value for matcher in of_name if matcher.is_open):
            start = re.match("[a-zA-Z0-9]+[_:]", name.partition(ANY)[0])
            if start and not any(known.startswith(start[0]) for known in self._all_names()):
                return Cause("outside", "not_ours", "", f"No source has a name that starts with {start[0]}.")
            return Cause("unknown", "hidden_names", "", "The name of a metric comes from a variable.")
        if not (first := next((matcher for matcher in of_name if not matcher.is_negative), None)):
            return Cause("outside", "not_ours", "", "It names no metric.")
        candidates = first.literals or self._all_names()
        names = [name for name in candidates if name and all(matcher.matches(name) for matcher in of_name)]
        spelt = set(names)
        with suppress(FormatError):
            spelt = spelt if first.is_list else set(spellings(first.value))
        parts = {name: self._name(name, asked) for name in names or [first.value]}
        by_wildcard = group("any", *(part for name, part in parts.items() if name not in spelt))
        return group("union", *(part for name, part in parts.items() if name in spelt), by_wildcard)

    def _all_names(self) -> list[str]:
        return sorted({*self._known(), *self._recorded.by_name})

    def _name(self, name: str, asked: Asked) -> Need:
        selector = Selector(name, _kept(asked, all_but([_EVERY_LABEL.label, _VALUE])))
        if name not in self._recorded:
            return selector
        if ":" not in name and name in self._known():  # A rule may keep an old name alive.
            return group("any", selector, self._record(name, asked))
        return self._record(name, asked)

    def _record(self, name: str, asked: Asked) -> Need:
        key, place = (name, asked), len(self._following)
        if key in self._followed:
            need, levels = self._followed[key]
            self._descend(levels)
            self._depth -= levels
            return need
        if key in self._following:  # A rule that reads its own last value needs nothing more for that.
            self._cycle_start = min(self._cycle_start, self._following.index(key))
            return NOTHING
        if self._count > MAX_FOLLOWED:
            raise Unreadable(f"The queries read recording rules more than the limit of {MAX_FOLLOWED} times.")
        outer_start, self._cycle_start = self._cycle_start, place + 1
        outer_deepest, self._deepest = self._deepest, self._depth
        self._following.append(key)
        parts = [self._rule(rule, asked) for rule in self._recorded.matching(name, asked)]
        self._following.pop()
        need = group("union", *parts)
        if not parts:
            need = Cause("outside", "not_ours", name, f"No rule records {name} with these labels.")
        elif need is not NOTHING:
            need = Group("all", (need,), name)
        elif self._cycle_start == place:
            need = Cause("outside", "not_ours", name, f"{name} is recorded only from itself.")
        if self._cycle_start >= place:  # Inside a cycle, the result depends on where that was entered.
            self._followed[key] = need, self._deepest - self._depth
        self._deepest = max(outer_deepest, self._deepest)
        self._cycle_start = min(outer_start, self._cycle_start)
        return need

    def _rule(self, rule: Query, asked: Asked) -> Need:
        self._count += 1
        try:
            tree = parse(rule)[0]
        except Unreadable:
            self._descend()
            unreadable = Cause(
                "unknown", "unreadable", rule.name, f"The rule at {rule.place} cannot be read."
            )
            need = Group("unreadable", (unreadable, *self._named_in(rule)))
            self._depth -= 1
            return need
        return self._of(tree, _kept(asked, all_but(rule.labels)))

    def _aggregation(self, expr: promql.AggregateExpr, asked: Asked) -> Need:
        grouping = trees.grouping_of(expr)
        if isinstance(expr.param, promql.StringLiteral):  # count_values makes this label.
            asked = _kept(asked, all_but([expr.param.val]))
        if str(expr.op) not in trees.PICKS_SERIES:
            asked = _kept(asked, grouping) | _limits(asked)
        inner = self._of(expr.expr, asked | _used(grouping))
        return group("all", inner, self._of(expr.param, _NO_LABEL)) if expr.param else inner

    def _call(self, expr: promql.Call, asked: Asked) -> Need:
        function, strings = expr.func.name, trees.strings_of(expr)
        is_read = any(matcher.label in (_EVERY_LABEL.label, *strings[:1]) for matcher in asked)
        if function == "label_replace":
            made, _, source, pattern = strings
            is_always_made = ANY in pattern or fullmatch(pattern, "")
            asked = _kept(asked, all_but([made])) | _having([source] * is_read)
            asked |= _having([] if is_always_made else [made], "fills")
            asked |= (
                {Matcher(source, "parses", pattern)} if is_read and re.search(r"[\w\\]", pattern) else set()
            )
        elif function == "label_join":
            asked = _kept(asked, all_but(strings[:1])) | _having(strings[2:] * is_read)
        elif function in trees.READS_BUCKETS:
            limits = {Matcher("le", limit.operator, limit.value) for limit in _limits(asked)}
            asked = _kept(asked, all_but(["le", _VALUE, *strings])) | {ANY_BUCKET, *limits}
        elif function in (*trees.ABSENT, "scalar", "vector", "info"):
            asked = _NO_LABEL
        asked |= {AS_NATIVE_HISTOGRAM} if function.startswith("histogram_") else set()
        return group("all", *(self._of(argument, asked) for argument in expr.args))

    def _binary(self, expr: promql.BinaryExpr, asked: Asked) -> Need:
        if limit := trees.limit_of(expr):
            side, operator, number = limit
            return self._of(side, asked | {Matcher(_VALUE, operator, repr(number))})
        if (matching := trees.matching_of(expr)) is None:
            return group("all", self._of(expr.lhs, asked), self._of(expr.rhs, asked))
        joined = _used(matching.key)
        if matching.operator == "or":
            return self._or(expr, asked | joined)
        many = self._of(matching.many, _kept(asked, matching.result) | joined)
        if matching.operator == "unless":
            return Group("all", (many, Group("exception", (self._of(matching.one, joined),))), join=expr)
        copied = _kept(asked, Kept(matching.copied, only=True)) | _having(matching.copied)
        one = self._of(matching.one, _kept(asked, matching.key) | copied | joined)
        if matching.operator == "and" and trees.is_absent(matching.many) and trees.is_absent(matching.one):
            return group("any", many, one)  # It fires only if both names are gone.
        return Group("all", (many, one), join=expr)

    def _or(self, expr: promql.BinaryExpr, asked: Asked) -> Need:
        """A side that measures nothing stands in for no other."""
        measured: list[Need] = []
        made_up: list[Need] = []
        pending = [expr.rhs, expr.lhs]
        while pending:
            side = bare(pending.pop())
            if isinstance(side, promql.BinaryExpr) and str(side.op) == "or":
                pending += [side.rhs, side.lhs]
            else:
                is_made_up = trees.is_made_up(side) or self._records_made_up(getattr(side, "name", None))
                (made_up if is_made_up else measured).append(self._of(side, asked))
        return group("all", *made_up, group("union", *measured))

    def _are_made_up(self, name: str | None) -> bool:
        with suppress(Unreadable):
            if name and name in self._recorded:
                return all(trees.is_made_up(parse(rule)[0]) for rule in self._recorded.by_name[name])
        return False


def _keeps_values(expr: Expr) -> bool:
    """Whether no value of it can be larger than all those that it reads, or than a histogram's top bound."""
    while isinstance(expr, promql.ParenExpr):
        expr = expr.expr
    if isinstance(expr, promql.AggregateExpr):
        return str(expr.op) in ("max", "min", "avg", *trees.PICKS_SERIES)
    if isinstance(expr, promql.Call):
        return bool(expr.func.name == "histogram_quantile")
    return isinstance(expr, promql.VectorSelector)


def _limits(asked: Asked) -> Asked:
    return _kept(asked, Kept(frozenset([_VALUE]), only=True))


def _having(labels: Iterable[str], operator: Operator = "has") -> Asked:
    return frozenset(Matcher(label, operator) for label in labels if label and ANY not in label)


def _used(kept: Kept) -> Asked:
    """Return what a grouping or a join asks for by itself."""
    return _having(kept.listed) if kept.only else frozenset([_EVERY_LABEL])


def _kept(asked: Asked, kept: Kept) -> Asked:
    return frozenset(matcher for matcher in asked if matcher.label in kept)
