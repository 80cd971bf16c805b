"""fixturegen's own layout: a folder with a module.yml, and fixtures under its _meta/test."""

from collections.abc import Iterator
from pathlib import Path

from fixturegen.mapping.definition import load_definition
from fixturegen.mapping.metricset import Definition, Metricset
from fixturegen.root.module import EXPECTED, UNVERSIONED, Fixture, Golden, Module, files_in
from fixturegen.version import Version

TESTS = "_meta/test"


class OwnModule(Module):
    def __init__(self, root: Path, folder: Path, definition_path: Path | None = None) -> None:
        """`definition_path` is for a module that has yet to be laid out in the folder."""
        super().__init__(root, folder, folder.name)
        self._definition_path = definition_path or folder / "module.yml"

    @property
    def definition_path(self) -> Path:
        return self._definition_path

    def _load(self) -> Definition:
        return load_definition(self.definition_path, self.folder.parent)

    def raw_path(self, prefix: str, version: Version | None) -> Path:
        return self.folder / TESTS / f"{prefix}.{version or UNVERSIONED}"

    def _find_fixtures(self) -> Iterator[Fixture]:
        for prefix in self.definition.sources:
            for path in files_in(self.folder / TESTS, f"{prefix}.*"):
                if path.suffix != EXPECTED:
                    yield self._named(prefix, path, path.name)

    def goldens_of(self, fixture: Fixture) -> list[Golden]:
        return [
            Golden(metricset, self._golden_folder(metricset) / (fixture.path.name + EXPECTED))
            for metricset in self.definition.metricsets_of(fixture.prefix)
        ]

    def stored_goldens(self) -> dict[Path, Fixture]:
        return {
            path: self._named(metricset.source, self.folder / TESTS / path.stem, path.stem)
            for metricset in self.definition.metricsets
            for path in files_in(self._golden_folder(metricset), f"{metricset.source}.*{EXPECTED}")
        }

    def data_folders(self) -> list[Path]:
        return [self.folder / TESTS, *sorted(self.folder.glob(f"*/{TESTS}"))]

    def _golden_folder(self, metricset: Metricset) -> Path:
        return self.folder / (metricset.name if metricset.named else "") / TESTS
