"""The recording rules among the queries, by the name and the labels that they give their series."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from fixturegen.queries.needs.matchers import Matcher
from fixturegen.queries.query import Query


class Recorded:
    def __init__(self, queries: Iterable[Query]) -> None:
        self.by_name: dict[str, list[Query]] = {}
        # By name, then by the labels that a rule sets, then by one of those with its value.
        self._index: dict[str, dict[frozenset[str], dict[tuple[str, str] | None, list[Query]]]] = {}
        rules = (query for query in queries if query.kind == "record")
        for rule in {(rule.name, rule.expr, *rule.labels.items()): rule for rule in rules}.values():
            self.by_name.setdefault(rule.name, []).append(rule)
            alike = self._index.setdefault(rule.name, {}).setdefault(
                frozenset(rule.labels), defaultdict(list)
            )
            for key in (None, *rule.labels.items()):
                alike[key].append(rule)

    def __contains__(self, name: str) -> bool:
        return name in self.by_name

    def matching(self, name: str, matchers: Collection[Matcher]) -> list[Query]:
        """Return the rules of that name whose own labels the matchers admit."""
        equal = [(each.label, each.value) for each in matchers if each.operator == "=" and not each.is_open]
        return [
            rule
            for labels, rules in self._index.get(name, {}).items()
            for rule in min((rules[key] for key in equal if key[0] in labels), key=len, default=rules[None])
            if all(each.matches(rule.labels[each.label]) for each in matchers if each.label in labels)
        ]
