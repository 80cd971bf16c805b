"""Searching kubelets for the JSON keys of a Summary, which tells "gone" from "not seen".

No program declares these keys, as it does its Prometheus families. But Go keeps each as a tag of a struct.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import structs

from fixturegen.catalog.facts import SourceCatalog
from fixturegen.errors import Failure
from fixturegen.programs.tools import cached_server
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import Search
from fixturegen.storing.arrivals import Arrival
from fixturegen.version import Version


def with_searches(arrival: Arrival, binary_of: Callable[[str], Path | None]) -> Arrival:
    """Ask this version's binary about every other's families, and each cached binary about this one's."""
    fixture, source = arrival.fixture, arrival.fixture.source
    if source.format != "summary" or source.target or fixture.version is None:
        return arrival
    own, others = set(arrival.reading.families), dict(_other_versions(fixture))
    searches = {}
    for version, served in {**others, fixture.version: own}.items():
        is_new = version == fixture.version
        if asked := set().union(*(others.values() if is_new else [own])) - served:
            binary = binary_of(source.component) if is_new else cached_server(version, source.component)
            if binary and (search := _search(binary.read_bytes(), served, asked)):
                searches[str(version)] = search
    return structs.replace(arrival, record=structs.replace(arrival.record, searches=searches))


def _search(binary: bytes, served: Collection[str], asked: Collection[str]) -> Search | None:
    """None if it lacks what it served: a script in front of a program would seem to lack everything."""

    @cache
    def has_key(key: str) -> bool:
        return f'json:"{key}'.encode() in binary

    def has(family: str) -> bool:
        keys = family.split(".")[1:]
        return keys[0] == "rate" or all(map(has_key, keys))  # A rate is computed here.

    if not all(map(has, served)):
        return None
    return Search(sorted(filter(has, asked)), sorted(name for name in asked if not has(name)))


def _other_versions(fixture: Fixture) -> Iterator[tuple[Version, set[str]]]:
    source = SourceCatalog(fixture.module, fixture.source.name)
    for version in source.fixtures.keys() - {fixture.version}:
        with suppress(Failure, OSError):  # verify says what is wrong with the file.
            if not source.at(version).faults:
                yield version, set(source.at(version).scrape.served)
