"""The catalog of a root: each source, with its versions. It keeps what it has read."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path

from fixturegen.catalog.facts import SourceFacts
from fixturegen.catalog.prebuilt import write_prebuilt
from fixturegen.catalog.scrape import ParsedScrape, ScrapeFacts
from fixturegen.errors import Failure
from fixturegen.formats.parallel import size_of, spread
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.mapping.definition import builtin_source, load_shared, write_loaded
from fixturegen.mapping.reading import Reading
from fixturegen.root.add_ons import kubeadm_versions, nearest_fixture
from fixturegen.root.declared import Declared
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Search, record_of
from fixturegen.root.root import Root
from fixturegen.root.versions import kubernetes_versions, standing_for
from fixturegen.version import Version


class SourceCatalog:
    def __init__(self, module: Module, source_name: str, unsaved_lists: Mapping[str, Declared] = {}) -> None:
        self.module, self.unsaved_lists = module, unsaved_lists
        self.source = module.definition.sources[source_name]
        self.metricsets = module.definition.metricsets_of(source_name)
        self.mapped = {name for metricset in self.metricsets for name in metricset.by_wire_name}
        self._ran_on = cache(kubernetes_versions)  # With no provenance, that reads the file.
        self.kubeadm_versions = kubeadm_versions(module.name, self.source)
        builtin, shared = builtin_source(module.name, self.source), load_shared(BUILTIN / "modules")
        # Whether a label's values are names, as of pods, which every cluster has its own of.
        self.label_holds_object_names = _label_test(
            shared.name_labels, self.source.name_labels or (builtin.name_labels if builtin else ())
        )
        # Whether HTTP sets a label's values, and not the program.
        self.is_http_label = _label_test(
            shared.http_labels, self.source.http_labels or (builtin.http_labels if builtin else ())
        )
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
        """Return that version. For an add-on, return the one that a cluster of that Kubernetes has.

        That is the nearest to what kubeadm installs, or else the newest that ran on it.
        """
        if self.kubeadm_versions and not version.is_own:
            fixture = nearest_fixture(version, self.kubeadm_versions, self.fixtures, self._ran_on)
        else:
            fixture = standing_for(version, self.fixtures, self._ran_on)
        return self.at(fixture.version) if fixture and fixture.version else None

    @cached_property
    def sound(self) -> list[SourceFacts]:
        """The versions that count as evidence, oldest first."""
        return [facts for facts in map(self.at, self.fixtures) if not facts.faults]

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
    def __init__(self, root: Root, unsaved_lists: Mapping[str, Declared] = {}) -> None:
        """`unsaved_lists` has the lists that a capture has just read, by fixture id. Beats stores none."""
        self.root, self._unsaved_lists = root, unsaved_lists
        self._sources: dict[str, dict[str, SourceCatalog]] = {}

    def sources(self, module: Module) -> list[SourceCatalog]:
        return [self.source(module, name) for name in module.definition.sources]

    def source(self, module: Module, name: str) -> SourceCatalog:
        known = self._sources.setdefault(module.name, {})
        if name not in known:
            known[name] = SourceCatalog(module, name, self._unsaved_lists)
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


def _label_test(shared: Iterable[str], own: Iterable[str]) -> Callable[[str, str], bool]:
    """Return a test of a family and a label against module.yml's patterns. The last that matches counts."""
    last_first = [*shared, *own][::-1]

    @cache
    def matches(family: str, label: str) -> bool:
        for pattern in last_first:
            wanted = pattern.removeprefix("!")
            if fnmatchcase(f"{family}{{{label}}}" if "{" in wanted else label, wanted):
                return wanted == pattern
        return False

    return matches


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
