"""Which queries of a root's query sets read which family."""

from contextlib import suppress

from msgspec import Struct

from fixturegen.catalog.catalog import Catalog
from fixturegen.errors import Failure
from fixturegen.queries.query import Query
from fixturegen.queries.sets.judge import sets_of


class Reader(Struct, frozen=True):
    query_set: str
    query: Query


def readers(catalog: Catalog) -> dict[tuple[str, str, str], list[Reader]]:
    """By module, source and family, for each that some version has. Recording rules are followed."""
    found: dict[tuple[str, str, str], list[Reader]] = {}
    for query_set in sets_of(catalog):
        with suppress(Failure, OSError):  # Its verdict says what is wrong with it.
            inquiry = query_set.judges.inquiry
            for query, need in zip(inquiry.queries, inquiry.needs, strict=True):
                for source, family in inquiry.reads(need):
                    if inquiry.names.is_known(family):
                        key = source.module.name, source.source.name, family
                        found.setdefault(key, []).append(Reader(query_set.name, query))
    return found
