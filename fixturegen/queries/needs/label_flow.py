"""Can an operator pair the series of its two sides, on one version?

The labels of a fixture's series are carried up the tree, with one rule for each kind of node. No value of a
sample is computed, so a comparison is taken to let every series through.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Literal

import promql_parser as promql
from msgspec import Struct
from promql_parser import Expr

from fixturegen.queries.needs import trees
from fixturegen.queries.needs.matchers import Matcher, fullmatch
from fixturegen.queries.needs.model import Selector
from fixturegen.queries.needs.parsing import Unreadable, parse
from fixturegen.queries.needs.recorded import Recorded
from fixturegen.queries.needs.trees import Kept, Matching, all_but
from fixturegen.queries.needs.variables import ANY

Series = frozenset[tuple[str, str]]  # The labels of one series. Another series may fill one that is empty.
Vector = frozenset[Series]  # It is empty if nothing is known of it.


class Mismatch(Struct, frozen=True):
    code: Literal["matches_nothing", "matches_many", "matches_some"]
    labels: tuple[str, ...]  # Those that are in the way.


class LabelFlow:
    """The labels of each part of an expression, on one version."""

    def __init__(
        self,
        series_of: Callable[[Selector], Iterable[Mapping[str, str]]],
        recorded: Recorded,
        is_scrapers: Callable[[str], bool],
    ) -> None:
        self._series_of, self._recorded, self._is_scrapers = series_of, recorded, is_scrapers
        self._selected: dict[Selector, Vector] = {}
        # Many queries may read one recorded name that has many series.
        self._labels, self._values, self._grouped = cache(_labels), cache(_values), cache(_grouped)
        self._telling_apart = cache(_telling_apart)

    def mismatch(self, expr: promql.BinaryExpr) -> Mismatch | None:
        matching, many, one = self._sides(expr)
        odd: set[str] = set()
        for side, other in ((many, one), (one, many)) if many and one else ():
            filled, possible = self._labels(side)[0], self._labels(other)[1]
            # A scraper may add its labels to either side.
            strays = [
                {it for it in each - possible if it in matching.key and not self._is_scrapers(it)}
                for each in filled
            ]
            odd = odd.union(*strays)
            if all(strays):
                return Mismatch("matches_nothing", tuple(sorted(odd)))
        for side in () if matching.is_set_operator else (one, many) if matching.is_one_to_one else (one,):
            if labels := self._telling_apart(side, matching.key):
                return Mismatch("matches_many", labels)
        return Mismatch("matches_some", tuple(sorted(odd))) if odd else None

    def matched_values(self, expr: promql.BinaryExpr) -> tuple[Series, Series]:
        """Return each side's values of the labels that must match."""
        matching, many, one = self._sides(expr)
        return self._values(many, matching.key), self._values(one, matching.key)

    def _sides(self, expr: promql.BinaryExpr) -> tuple[Matching, Vector, Vector]:
        matching = trees.matching_of(expr)
        assert matching
        return matching, self._of(matching.many), self._of(matching.one)

    def _of(self, expr: Expr) -> Vector:
        expr = trees.bare(expr)
        if isinstance(expr, promql.VectorSelector):
            return self._selector(expr)
        if isinstance(expr, promql.AggregateExpr):
            return self._aggregation(expr)
        if isinstance(expr, promql.Call):
            return self._call(expr)
        if not isinstance(expr, promql.BinaryExpr):
            return frozenset()
        if matching := trees.matching_of(expr):
            return _joined(matching, self._of(matching.many), self._of(matching.one))
        return self._of(expr.lhs if trees.is_scalar(expr.rhs) else expr.rhs)

    def _selector(self, expr: promql.VectorSelector) -> Vector:
        matchers = trees.matchers_of(expr)
        names = (each.value for each in matchers if each.label == "__name__" and each.operator == "=")
        selector = Selector(next(names, ""), matchers)
        if selector not in self._selected:
            self._selected[selector] = frozenset()  # For a rule that reads itself.
            found = {frozenset(labels.items()) for labels in self._series_of(selector)}
            for rule in self._recorded.matching(selector.name, matchers):
                with suppress(Unreadable):
                    found |= {_with(series, rule.labels) for series in self._of(parse(rule)[0])}
            for matcher in sorted(matchers):
                found = _matched(found, matcher)
            self._selected[selector] = frozenset(found)
        return self._selected[selector]

    def _aggregation(self, expr: promql.AggregateExpr) -> Vector:
        grouping, vector = trees.grouping_of(expr), self._of(expr.expr)
        if isinstance(expr.param, promql.StringLiteral):  # count_values makes this label.
            return frozenset(
                _with(series, {expr.param.val: ANY}) for series in self._grouped(vector, grouping)
            )
        if str(expr.op) not in trees.PICKS_SERIES:
            return self._grouped(vector, grouping)
        if getattr(expr.param, "val", None) != 1:
            return vector
        return frozenset({_only(series, grouping): series for series in sorted(vector, key=sorted)}.values())

    def _call(self, expr: promql.Call) -> Vector:
        function, strings = expr.func.name, trees.strings_of(expr)
        inner = next((argument for argument in expr.args if not trees.is_scalar(argument)), None)
        if inner is None:
            return frozenset([frozenset()])
        vector = frozenset() if function in (*trees.ABSENT, "info") else self._of(inner)
        if function == "label_replace":
            return frozenset(_replaced(series, *strings) for series in vector)
        if function == "label_join":
            made, separator, *sources = strings
            texts = {each: separator.join(dict(each).get(label, "") for label in sources) for each in vector}
            return frozenset(_with(series, {made: text}) for series, text in texts.items())
        if function in trees.READS_BUCKETS:
            return frozenset(
                _with(each, dict.fromkeys(strings, ANY)) for each in _grouped(vector, all_but(["le"]))
            )
        return vector


def _matched(vector: set[Series], matcher: Matcher) -> set[Series]:
    """A value that no series has, or that is a variable, is taken for one value that all of them have."""
    label = matcher.label
    found = {series for series in vector if matcher.matches(dict(series).get(label, ""))}
    if matcher.is_negative or (found and not matcher.is_open):
        return found or vector
    return {_with(series, {label: matcher.value}) if label in dict(series) else series for series in vector}


def _joined(matching: Matching, many: Vector, one: Vector) -> Vector:
    key = matching.key
    if matching.operator == "or":
        taken = {_key(series, key) for series in many}
        return many | {series for series in one if _key(series, key) not in taken}
    partners = {_key(series, key): series for series in sorted(one, key=sorted)}
    is_wanted, copied = matching.operator != "unless", Kept(matching.copied, only=True)
    unknown = frozenset((label, ANY) for label in matching.copied)
    # Where none is left, the two sides may only have been captured with other things in the cluster.
    left = {series for series in many if (_key(series, key) in partners) == is_wanted} or many
    return frozenset(
        _only(series, matching.result) | _only(partners.get(_key(series, key), unknown), copied)
        for series in left
    )


def _replaced(series: Series, made: str, replacement: str, source: str, pattern: str) -> Series:
    if ANY in pattern:
        return _with(series, {made: ANY})
    if not (match := fullmatch(pattern, dict(series).get(source, ""))):
        return _with(series, {made: dict(series).get(made, "")})
    if not replacement:
        return _only(series, all_but([made]))
    groups = {
        str(number): text for number, text in enumerate((match[0], *match.groups()))
    } | match.groupdict()
    text = re.sub(r"\$(?:(\w+)|\{(\w+)\})", lambda name: groups.get(name[1] or name[2]) or "", replacement)
    return _with(series, {made: text})


def _labels(vector: Vector) -> tuple[set[frozenset[str]], set[str]]:
    """Return each set of labels that some series fills, and all that any may have."""
    filled = {frozenset(label for label, value in series if value) for series in vector}
    return filled, {label for series in vector for label, _ in series}


def _values(vector: Vector, key: Kept) -> Series:
    return frozenset(pair for series in vector for pair in _key(series, key))


def _grouped(vector: Vector, kept: Kept) -> Vector:
    return frozenset(_only(series, kept) for series in vector)


def _telling_apart(vector: Vector, key: Kept) -> tuple[str, ...]:
    """Return the labels in which series differ that have the same key."""
    distinct = {_key(series, Kept()) for series in vector}
    counts = Counter(_only(series, key) for series in distinct)
    pairs = Counter((_only(series, key), pair) for series in distinct for pair in series)
    return tuple(sorted({pair[0] for (same, pair), count in pairs.items() if count < counts[same]}))


def _key(series: Series, kept: Kept) -> Series:
    return frozenset(pair for pair in series if pair[1] and pair[0] in kept)


def _only(series: Series, kept: Kept) -> Series:
    return frozenset(pair for pair in series if pair[0] in kept)


def _with(series: Series, labels: Mapping[str, str]) -> Series:
    return _only(series, all_but(labels)).union(labels.items()) if labels else series
