"""queries/NAME/queries.yml. docs/queries.md describes each key."""

import os
from collections.abc import Mapping
from functools import cached_property
from glob import glob
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.names import Names
from fixturegen.errors import Failure
from fixturegen.formats.document import Document
from fixturegen.queries.finding.files import NO_QUERY, Files, filters_in
from fixturegen.queries.finding.mentions import vocabulary_of
from fixturegen.queries.judging.inquiry import Inquiry
from fixturegen.queries.judging.results import Options
from fixturegen.queries.judging.sources import chosen_add_ons
from fixturegen.queries.judging.version import VersionJudges
from fixturegen.root.root import Root
from fixturegen.verdicts.accepted_lines import Line
from fixturegen.version import Version

FOLDER, FILE = "queries", "queries.yml"


class QueriesFile(Struct, frozen=True, kw_only=True):
    files: tuple[str, ...]
    filters: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()
    scraper_labels: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()
    add_ons: tuple[str, ...] | dict[str, str] = field(default=(), name="with")
    prometheus: Literal[2, 3] = 3


class QuerySet:
    def __init__(self, root: Root, names: Names, folder: Path) -> None:
        self.root, self.names, self.folder, self.name = root, names, folder, folder.name
        self.path = folder / FILE

    @cached_property
    def spec(self) -> QueriesFile:
        if not self.path.exists():
            raise Failure(f"{self.path} is missing. Give it a line such as `files: [rules/*.yml]`.")
        document = Document(self.path, QueriesFile)
        if not document.has_mistake(("files",)) and not document.value.files:
            document.mistake(("files",), "name at least one file, folder or glob.")
        for key, patterns in (("files", document.value.files), ("filters", document.value.filters)):
            for pattern in (pattern for pattern in patterns if not self._matching(pattern)):
                document.mistake((key,), f"{pattern} matches no file. Paths start at the root.")
        return document.checked()

    @property
    def paths(self) -> list[Path]:
        return [path for pattern in self.spec.files for path in self._matching(pattern)]

    @cached_property
    def files(self) -> Files:
        """A glob may also match files of other kinds. One that is named must hold queries."""
        files = Files(self.paths, self.root.path, vocabulary=vocabulary_of(self.names))
        filter_paths = [path for pattern in self.spec.filters for path in self._matching(pattern)]
        files.filters, errors = filters_in(filter_paths, self.root.path)
        files.errors += errors
        named = {os.path.normpath(pattern) for pattern in self.spec.files}
        files.errors += [f"{name}: {NO_QUERY}" for name in files.without_queries if name in named]
        if not files.queries and not files.errors:
            files.errors.append(f"None of the files of {self.name} holds a rule or a Prometheus query.")
        return files

    @cached_property
    def add_ons(self) -> Mapping[str, tuple[Version, Version]]:
        given = self.spec.add_ons
        texts = [f"{name}={version}" for name, version in given.items()] if isinstance(given, dict) else given
        try:
            return chosen_add_ons(texts, self.names.sources)
        except Failure as failure:
            raise Failure(f"{self.path}: with: {failure}") from None

    @cached_property
    def judges(self) -> VersionJudges:
        spec, files = self.spec, self.files
        options = Options(
            outside=spec.outside, scraper_labels=spec.scraper_labels, prometheus=spec.prometheus
        )
        return VersionJudges(Inquiry(self.names, files.queries, options, files.filters))

    def accepting(self, version: Version) -> Line:
        """Return its key `accept` as a line of the accepted file. It counts for every version."""
        names = self.spec.accept
        return Line(consumer=self.name, kind="queries", version=version, causes=names, fields=names)

    def _matching(self, pattern: str) -> list[Path]:
        if not pattern or "\0" in pattern:
            return []
        if (plain := self.root.path / pattern).exists():
            return [plain]
        found = glob(pattern, root_dir=self.root.path, recursive=True)  # noqa: PTH207 (It may start with .. or /.)
        return [self.root.path / name for name in sorted(found)]


def query_sets_in(catalog: Catalog, names: Names | None = None) -> list[QuerySet]:
    """A queries.yaml counts too, so that its name is reported."""
    folders = {path.parent for path in catalog.root.path.glob(f"{FOLDER}/*/quer*.y*ml")}
    if not folders:
        return []
    names = names or Names(catalog)
    return [QuerySet(catalog.root, names, folder) for folder in sorted(folders)]
