"""queries/NAME/queries.yml. docs/queries.md describes each key."""

import os
from functools import cached_property
from glob import glob
from pathlib import Path

from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.document import Document
from fixturegen.queries.files import NO_QUERY, Files
from fixturegen.root.root import Root

FOLDER, FILE = "queries", "queries.yml"


class QueriesFile(Struct, frozen=True, kw_only=True):
    files: tuple[str, ...]
    accept: tuple[str, ...] = ()
    scraper_labels: tuple[str, ...] = ()


class QuerySet:
    def __init__(self, root: Root, folder: Path) -> None:
        self.root, self.folder, self.name = root, folder, folder.name
        self.path = folder / FILE

    @cached_property
    def spec(self) -> QueriesFile:
        if not self.path.exists():
            raise Failure(f"{self.path} is missing. Give it a line such as `files: [rules/*.yml]`.")
        document = Document(self.path, QueriesFile)
        if not document.has_mistake(("files",)) and not document.value.files:
            document.mistake(("files",), "name at least one file, folder or glob.")
        for pattern in document.value.files:
            if not self._matching(pattern):
                document.mistake(("files",), f"{pattern} matches no file. Paths start at the root.")
        return document.checked()

    @property
    def paths(self) -> list[Path]:
        return [path for pattern in self.spec.files for path in self._matching(pattern)]

    @cached_property
    def files(self) -> Files:
        """A glob may also match files of other kinds. One that is named must hold queries."""
        files = Files(self.paths, self.root.path)
        named = {os.path.normpath(pattern) for pattern in self.spec.files}
        files.errors += [f"{name}: {NO_QUERY}" for name in files.without_queries if name in named]
        if not files.queries and not files.errors:
            files.errors.append(f"None of the files of {self.name} holds a rule or a Prometheus query.")
        return files

    def _matching(self, pattern: str) -> list[Path]:
        if not pattern or "\0" in pattern:
            return []
        if (plain := self.root.path / pattern).exists():
            return [plain]
        found = glob(pattern, root_dir=self.root.path, recursive=True)  # noqa: PTH207 (It may start with .. or /.)
        return [self.root.path / name for name in sorted(found)]


def query_sets_in(root: Root) -> list[QuerySet]:
    """A queries.yaml counts too, so that its name is reported."""
    folders = {path.parent for path in root.path.glob(f"{FOLDER}/*/quer*.y*ml")}
    return [QuerySet(root, folder) for folder in sorted(folders)]
