"""One source of a module: what module.yml says of it, and its scrapes."""

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property

from fixturegen.catalog.scrape import ScrapeFacts
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.mapping.definition import builtin_source, load_shared
from fixturegen.root.add_ons import kubeadm_versions
from fixturegen.root.declared import Declared
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Search, record_of
from fixturegen.root.versions import kubernetes_versions
from fixturegen.version import Version


class SourceScrapes:
    def __init__(self, module: Module, source_name: str, unsaved_lists: Mapping[str, Declared] = {}) -> None:
        self.module, self.unsaved_lists = module, unsaved_lists
        self.source = module.definition.sources[source_name]
        self.metricsets = module.definition.metricsets_of(source_name)
        self.mapped = {name for metricset in self.metricsets for name in metricset.by_wire_name}
        self.ran_on = cache(kubernetes_versions)  # With no provenance, that reads the file.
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

    @cached_property
    def fixtures(self) -> dict[Version, Fixture]:
        """Oldest first."""
        return self.module.history(self.source.name)

    @cached_property
    def scrapes(self) -> dict[Version, ScrapeFacts]:
        return {version: ScrapeFacts(fixture) for version, fixture in self.fixtures.items()}

    @cached_property
    def sound_scrapes(self) -> dict[Version, ScrapeFacts]:
        """Those that count as evidence, oldest first."""
        return {version: scrape for version, scrape in self.scrapes.items() if not scrape.faults}

    def in_binary(self, version: Version, family: str) -> bool | None:
        """Return what a capture found when it searched that version's binary, or None if none did."""
        searches = [search[str(version)] for search in self._searches if str(version) in search]
        if any(family in search.has for search in searches):
            return True
        return False if any(family in search.lacks for search in searches) else None

    @cached_property
    def _searches(self) -> list[Mapping[str, Search]]:
        records = (record_of(scrape.fixture) for scrape in self.sound_scrapes.values())
        return [record.searches for record in records if record]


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
