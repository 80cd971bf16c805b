"""The catalog of a root: each source, with its versions. It keeps what it has read."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.catalog.prebuilt import write_prebuilt
from fixturegen.catalog.scrape import ParsedScrape, ScrapeFacts
from fixturegen.errors import Failure
from fixturegen.formats.parallel import size_of, spread
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.mapping.definition import write_loaded
from fixturegen.root.declared import Declared
from fixturegen.root.module import Module
from fixturegen.root.root import Root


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
        unread = [facts.scrape for facts in dict.fromkeys(versions) if not facts.scrape.is_parsed]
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
