"""The catalog of a root: each source, with its versions. It keeps what it has read."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path

from fixturegen.catalog.facts import SourceFacts
from fixturegen.catalog.prebuilt import write_prebuilt
from fixturegen.catalog.scrape import ParsedScrape, ScrapeFacts
from fixturegen.errors import Failure
from fixturegen.formats.parallel import size_of, spread
from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.mapping.definition import load_definition, load_shared, write_loaded
from fixturegen.mapping.reading import Reading
from fixturegen.root.declared import Declared
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Search, record_of
from fixturegen.root.root import Root
from fixturegen.root.versions import kubernetes_versions, standing_for
from fixturegen.version import Version


class SourceCatalog:
    def __init__(self, module: Module, source_name: str, in_hand: Mapping[str, Declared] = {}) -> None:
        self.module, self.in_hand = module, in_hand
        self.source = module.definition.sources[source_name]
        self.metricsets = module.definition.metricsets_of(source_name)
        self.mapped = {name for metricset in self.metricsets for name in metricset.by_wire_name}
        self._ran_on = cache(kubernetes_versions)  # With no provenance, that reads the file.
        self.names_things = cache(self._names_things)
        self._versions: dict[Version, SourceFacts] = {}

    @cached_property
    def fixtures(self) -> dict[Version, Fixture]:
        """Oldest first."""
        return self.module.history(self.source.name)

    def at(self, version: Version) -> SourceFacts:
        if version not in self._versions:
            self._versions[version] = SourceFacts(self, self.fixtures[version])
        return self._versions[version]

    def checked(self, fixture: Fixture, reading: Reading | None = None) -> SourceFacts:
        """Return the facts of a file whose identity the caller has checked. It need not be in the root."""
        facts = SourceFacts(self, fixture, reading)
        facts.faults = []
        return facts

    def standing_for(self, version: Version) -> SourceFacts | None:
        """Return that version. For an add-on, return the newest that ran on that Kubernetes."""
        fixture = standing_for(version, self.fixtures, self._ran_on)
        return self.at(fixture.version) if fixture and fixture.version else None

    @cached_property
    def sound(self) -> list[SourceFacts]:
        """The versions that count as evidence, oldest first."""
        return [facts for facts in map(self.at, self.fixtures) if not facts.faults]

    def _names_things(self, family: str, label: str) -> bool:
        """Whether the label's values are names, as of pods, which every cluster has its own of."""
        for pattern in reversed(self._name_labels):
            wanted = pattern.removeprefix("!")
            if fnmatchcase(f"{family}{{{label}}}" if "{" in wanted else label, wanted):
                return wanted == pattern
        return False

    @cached_property
    def _name_labels(self) -> tuple[str, ...]:
        own = self.source.name_labels
        if not own and (path := builtin_modules().get(self.module.name)) and self.module.root != BUILTIN:
            builtin = load_definition(path).sources.get(self.source.name)
            own = builtin.name_labels if builtin else ()
        return (*load_shared(BUILTIN / "modules").name_labels, *own)

    def in_binary(self, version: Version, family: str) -> bool | None:
        """Return what a capture found when it searched that version's binary, or None if none did."""
        searches = [search[str(version)] for search in self._searches if str(version) in search]
        if any(family in search.has for search in searches):
            return True
        return False if any(family in search.lacks for search in searches) else None

    @cached_property
    def _searches(self) -> list[Mapping[str, Search]]:
        records = (record_of(facts.fixture) for facts in self.sound)
        return [record.searches for record in records if record]


class Catalog:
    def __init__(self, root: Root, in_hand: Mapping[str, Declared] = {}) -> None:
        """`in_hand` has the lists that a capture has just read, by fixture id. Beats stores none."""
        self.root, self._in_hand = root, in_hand
        self._sources: dict[str, dict[str, SourceCatalog]] = {}

    def sources(self, module: Module) -> list[SourceCatalog]:
        return [self.source(module, name) for name in module.definition.sources]

    def source(self, module: Module, name: str) -> SourceCatalog:
        known = self._sources.setdefault(module.name, {})
        if name not in known:
            known[name] = SourceCatalog(module, name, self._in_hand)
        return known[name]

    def parse_all(self, versions: Iterable[SourceFacts], done: Mapping[Path, ParsedScrape] = {}) -> None:
        """Read these in full, on every core. One that cannot be read raises when it is compared."""
        unread = [facts for facts in dict.fromkeys(versions) if not facts.is_parsed]
        rest = [facts for facts in unread if facts.fixture.path not in done]
        results = spread(parsed_if_readable, rest, lambda facts: size_of(facts.fixture.path))
        found = {facts.fixture.path: result for facts, result in zip(rest, results, strict=True)} | dict(done)
        for facts in unread:
            if parsed := found[facts.fixture.path]:
                facts.take(parsed)


def parsed_if_readable(facts: ScrapeFacts) -> ParsedScrape | None:
    with suppress(Failure, OSError):
        return facts.parse_all()
    return None


def prebuild(folder: Path) -> None:
    """Write the package's definitions, and what each of its sound scrapes shows."""
    catalog = Catalog(Root(BUILTIN))
    sources = (source for module in catalog.root.select() for source in catalog.sources(module))
    for source in (source for source in sources if not source.source.reply_format.is_json):
        for facts in (facts for facts in map(ScrapeFacts, source.fixtures.values()) if not facts.faults):
            families = {name: facts.facts(name) for name in facts.types}
            write_prebuilt(folder, facts.fixture, facts.types, facts.served, families)
    write_loaded(folder)
