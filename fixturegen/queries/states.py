"""The state of each query on each version."""

from collections.abc import Iterable, Sequence
from functools import cache

from msgspec import Struct

from fixturegen.drift.history import History
from fixturegen.queries.cluster import Cluster
from fixturegen.queries.gaps import BEST_FIRST, Gap, Gaps, State, state_of
from fixturegen.queries.needs import Need
from fixturegen.queries.query import Query
from fixturegen.queries.sources import Source
from fixturegen.queries.tracing import Tracer
from fixturegen.version import Version


class Judged(Struct, frozen=True):
    query: Query
    gaps: dict[Version, Gaps]  # Oldest first.

    def state(self, version: Version) -> State:
        return state_of(self.gaps[version])

    def causes(self, version: Version) -> list[Gap]:
        """What decides the state. For a query that holds, these are its notes."""
        state = self.state(version)
        return [gap for gap in self.gaps[version] if gap.state == state]

    @property
    def deciding(self) -> Version:
        """The newest version. But a break is not mended by a version for which its source has no fixture."""
        newest = max(self.gaps)
        for version in reversed(self.gaps):
            if self.state(version) == "breaks":
                lacking = {gap.need for gap in self.gaps[newest] if gap.lacks_fixture}
                if any(gap.need.partition("{")[0] in lacking for gap in self.causes(version)):
                    return version
            if self.state(version) != "outside":
                break
        return newest

    def as_json(self) -> dict[str, object]:
        query = self.query
        versions = {str(version): self._json_at(version) for version in self.gaps}
        return {
            "file": query.file,
            "line": query.line,
            "kind": query.kind,
            "name": query.name,
            "expr": query.expr,
            "versions": versions,
        }

    def _json_at(self, version: Version) -> dict[str, object]:
        gaps = sorted(self.gaps[version], key=lambda gap: -BEST_FIRST.index(gap.state))
        causes = self.causes(version)
        return {
            "state": self.state(version),
            "missing": list(dict.fromkeys(gap.need for gap in causes if gap.need and gap.state != "holds")),
            "reason": " ".join(dict.fromkeys(map(sentence, causes))),
            "notes": list(dict.fromkeys(sentence(gap) for gap in gaps if gap.state == "holds")),
            "replacements": {gap.need: gap.replacement for gap in causes if gap.replacement},
        }


def sentence(gap: Gap) -> str:
    through = f" It is read through {gap.rule}." if gap.rule and gap.rule != gap.need else ""
    return gap.reason + through + (f" Use {gap.replacement}." if gap.replacement else "")


def sources_of(histories: Iterable[History]) -> list[Source]:
    """Those that Prometheus can scrape."""
    return [Source(history) for history in histories if not history.source.reply_format.is_json]


def needs_of(queries: Sequence[Query], sources: Sequence[Source]) -> list[Need]:
    served = cache(lambda: {name for source in sources for name in source.names})
    return list(map(Tracer(queries, served).of, queries))


def judge_queries(
    queries: Sequence[Query], sources: Sequence[Source], clusters: Sequence[Cluster]
) -> list[Judged]:
    return [
        Judged(query, {cluster.version: cluster.gaps(need) for cluster in clusters})
        for query, need in zip(queries, needs_of(queries, sources), strict=True)
    ]
