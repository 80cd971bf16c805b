"""fixturegen's own layout: a folder with a module.yml, and fixtures under its _meta/test."""

from collections.abc import Iterator
from pathlib import Path

from fixturegen.mapping.definition import load_definition
from fixturegen.mapping.metricset import Definition, Metricset
from fixturegen.root.layout import OWN
from fixturegen.root.module import EXPECTED, UNVERSIONED, Fixture, Golden, Module, files_in
from fixturegen.version import Version

TESTS = "_meta/test"


class OwnModule(Module):
    layout = OWN

    def __init__(self, root: Path, folder: Path, definition_path: Path | None = None) -> None:
        """`definition_path` is for a module that has yet to be laid out in the folder."""
        super().__init__(root, folder, folder.name)
        self._definition_path = definition_path or folder / "module.yml"

    @property
    def definition_path(self) -> Path:
        return self._definition_path

    def _load(self) -> Definition:
        return load_definition(self.definition_path, self.folder.parent)

    def raw_path(self, source_name: str, version: Version | None) -> Path:
        return self.folder / TESTS / f"{source_name}.{version or UNVERSIONED}"

    def _find_fixtures(self) -> Iterator[Fixture]:
        for source_name in self.definition.sources:
            for path in files_in(self.folder / TESTS, f"{source_name}.*"):
                if path.suffix != EXPECTED:
                    yield self._named(source_name, path, path.name)

    def goldens_of(self, fixture: Fixture) -> list[Golden]:
        return [
            Golden(metricset, self._golden_folder(metricset) / (fixture.path.name + EXPECTED))
            for metricset in self.definition.metricsets_of(fixture.source_name)
        ]

    def stored_goldens(self) -> dict[Path, Fixture]:
        return {
            path: self._named(metricset.source, self.folder / TESTS / path.stem, path.stem)
            for metricset in self.definition.metricsets
            for path in files_in(self._golden_folder(metricset), f"{metricset.source}.*{EXPECTED}")
        }

    def data_folders(self) -> list[Path]:
        return [self.folder / TESTS, *sorted(self.folder.glob(f"*/{TESTS}"))]

    def mapping_file(self, source_name: str, family: str) -> str:
        is_shared = any(
            family in metricset.shared for metricset in self.definition.metricsets_of(source_name)
        )
        return self.relative(self.folder.parent / "shared.yml" if is_shared else self.folder / "module.yml")

    def _golden_folder(self, metricset: Metricset) -> Path:
        return self.folder / (metricset.name if metricset.named else "") / TESTS
