"""Which queries of a root's query sets read which family."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from fixturegen.drift.history import History
from fixturegen.errors import Failure
from fixturegen.queries.cluster import Cluster
from fixturegen.queries.definition import query_sets_in
from fixturegen.queries.needs import selectors_of
from fixturegen.queries.query import Query
from fixturegen.queries.states import needs_of, sources_of
from fixturegen.root.root import Root
from fixturegen.version import Version


class Reader(Struct, frozen=True):
    query_set: str
    query: Query


def readers(root: Root, histories: Iterable[History]) -> dict[tuple[str, str, str], list[Reader]]:
    """By module, source and family, for each that some version serves. Recording rules are followed."""
    found: dict[tuple[str, str, str], list[Reader]] = {}
    query_sets = query_sets_in(root)
    sources = sources_of(histories) if query_sets else []
    cluster = Cluster(Version(), dict.fromkeys(sources))
    for query_set in query_sets:
        with suppress(Failure, OSError):  # Its verdict says what is wrong with it.
            queries = query_set.files.queries
            for query, need in zip(queries, needs_of(queries, sources), strict=True):
                for key in {
                    (source.module, source.history.source.name, source.names[selector.name])
                    for selector in selectors_of(need)
                    for source in cluster.readers(selector)
                    if selector.name in source.names
                }:
                    found.setdefault(key, []).append(Reader(query_set.name, query))
    return found
