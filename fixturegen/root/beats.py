"""Beats' layout, in which a folder is a metricset and Go source has its mapping."""

import glob
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from fixturegen.errors import Failure
from fixturegen.formats.document import read_yaml_documents
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.mapping.checkout import UnreadableMapping, go_files, metricset_from_go
from fixturegen.mapping.definition import load_definition
from fixturegen.mapping.metricset import Definition, Metricset
from fixturegen.root.layout import BEATS
from fixturegen.root.module import EXPECTED, UNVERSIONED, Fixture, Golden, Module, SkippedMetricset, files_in
from fixturegen.root.own import TESTS
from fixturegen.version import Version

STATE_MODULE = "kube-state-metrics"
STATE_SCRAPES = "_meta/test/KSM"

_DOCUMENTS = "_meta/testdata"
_DOCUMENTS_END = "-expected.json"
_DOCS_INPUT = "docs.plain"


class _Inputs(Struct, frozen=True):
    """The files of which a metricset keeps documents, as its config.yml says."""

    folder: Path
    suffix: str

    def has(self, path: Path) -> bool:
        return path.parent == self.folder and path.name.endswith(self.suffix)


class BeatsModule(Module):
    """One metricset of the control plane."""

    layout = BEATS

    def __init__(self, root: Path, name: str) -> None:
        super().__init__(root, root / name, name)
        self._skipped: list[SkippedMetricset] = []
        self._inputs: dict[str, _Inputs] = {}

    @property
    def definition_path(self) -> Path:
        return builtin_modules()[self.name]

    @cached_property
    def builtin(self) -> Definition:
        """With the extensions, which are not in force here, and only the first source: Beats has no other."""
        whole = load_definition(self.definition_path)
        first = next(iter(whole.sources))
        return structs.replace(
            whole, sources={first: whole.sources[first]}, metricsets=whole.metricsets_of(first)
        )

    def _load(self) -> Definition:
        metricsets = []
        for name, source, known in self._candidates():
            try:
                if inputs := self._read_config(name):
                    self._inputs[name] = inputs
                metricsets.append(self._metricset(name, source, known))
            except UnreadableMapping as why:
                self._skipped.append(SkippedMetricset(name, source, str(why)))
        return structs.replace(self.builtin, metricsets=metricsets)

    def _candidates(self) -> Iterator[tuple[str, str, Metricset | None]]:
        """Each metricset's folder and source, and what the built-in module knows of it."""
        return ((self.name, known.source, known) for known in self.builtin.metricsets)

    def _metricset(self, name: str, source: str, known: Metricset | None) -> Metricset:
        if go_files(self.root / name):
            return metricset_from_go(self.root / name, source, known)
        if known is None:
            raise UnreadableMapping("It has no Go file, and no built-in metricset has its name.")
        return structs.replace(known.without_extensions(), as_metricbeat=True)

    def _read_config(self, name: str) -> _Inputs | None:
        path = self.root / name / _DOCUMENTS / "config.yml"
        if not path.is_file():
            return None
        match read_yaml_documents(path):
            case [dict(config)] if all(isinstance(config.get(key, ""), str) for key in ("path", "suffix")):
                folder = Path(os.path.normpath(self.root / name / (config.get("path") or _DOCUMENTS)))
                if not folder.is_relative_to(self.root):
                    raise UnreadableMapping(f"{self.relative(path)} names inputs outside the root.")
                return _Inputs(folder, "." + (config.get("suffix") or "json"))
        raise Failure(f"{path}: expected keys with values, of which `path` and `suffix` are text.")

    @property
    def skipped_metricsets(self) -> list[SkippedMetricset]:
        _ = self.definition
        return self._skipped

    def skipped_files(self) -> dict[Path, Fixture]:
        return self._raw_files(self.skipped_metricsets) | self._goldens(self.skipped_metricsets)

    @property
    def image_pins(self) -> Path | None:
        return path if (path := self.root / "kubernetes.yml").is_file() else None

    def mapping_file(self, source_name: str, family: str) -> str:
        for metricset in self.definition.metricsets_of(source_name):
            if family in metricset.by_wire_name:
                return metricset.go_file or f"{metricset.name}/{metricset.name}.go"
        return f"the Go source of {self.name}"

    def raw_path(self, source_name: str, version: Version | None) -> Path:
        return self.folder / TESTS / f"{source_name}.{version or UNVERSIONED}"

    def _is_scrape(self, source_name: str, path: Path) -> bool:
        """Whether the file has the first kind of golden."""
        return path.parent == self.folder / TESTS and path.name.startswith(f"{source_name}.")

    def _fixture_at(self, source_name: str, path: Path) -> Fixture:
        if self._is_scrape(source_name, path):
            return self._named(source_name, path, path.name)
        return Fixture(self, source_name, path, None)

    def _find_fixtures(self) -> Iterator[Fixture]:
        return iter(self._raw_files(self.definition.metricsets).values())

    def _raw_files(self, metricsets: Sequence[Metricset | SkippedMetricset]) -> dict[Path, Fixture]:
        found: dict[Path, str] = {}
        for source_name in dict.fromkeys(metricset.source for metricset in metricsets):
            scrapes = files_in(self.raw_path(source_name, None).parent, "*")
            found |= {
                path: source_name
                for path in scrapes
                if self._is_scrape(source_name, path) and path.suffix != EXPECTED
            }
            readers = (metricset.name for metricset in metricsets if metricset.source == source_name)
            for inputs in dict.fromkeys(filter(None, map(self._inputs.get, readers))):
                paths = files_in(inputs.folder, f"*{glob.escape(inputs.suffix)}")
                found |= {path: source_name for path in paths if not path.name.endswith(_DOCUMENTS_END)}
        return {path: self._fixture_at(source_name, path) for path, source_name in found.items()}

    def goldens_of(self, fixture: Fixture) -> list[Golden]:
        goldens = []
        for metricset in self.definition.metricsets_of(fixture.source_name):
            folder, name = self.root / metricset.name, fixture.path.name
            if self._is_scrape(fixture.source_name, fixture.path):
                goldens.append(Golden(metricset, folder / TESTS / (name + EXPECTED)))
            if (inputs := self._inputs.get(metricset.name)) and inputs.has(fixture.path):
                goldens.append(Golden(metricset, folder / _DOCUMENTS / (name + _DOCUMENTS_END), "documents"))
        return goldens

    def stored_goldens(self) -> dict[Path, Fixture]:
        return self._goldens(self.definition.metricsets)

    def _goldens(self, metricsets: Sequence[Metricset | SkippedMetricset]) -> dict[Path, Fixture]:
        found = {}
        for metricset in metricsets:
            folder, source_name = self.root / metricset.name, metricset.source
            for path in files_in(folder / TESTS, f"*{EXPECTED}"):
                if self._is_scrape(source_name, raw := self.raw_path(source_name, None).with_name(path.stem)):
                    found[path] = self._fixture_at(source_name, raw)
            if inputs := self._inputs.get(metricset.name):
                for path in files_in(folder / _DOCUMENTS, f"*{glob.escape(inputs.suffix)}{_DOCUMENTS_END}"):
                    found[path] = self._fixture_at(
                        source_name, inputs.folder / path.name.removesuffix(_DOCUMENTS_END)
                    )
        return found

    def data_folders(self) -> list[Path]:
        names = dict.fromkeys(metricset.name for metricset in self.definition.metricsets)
        return [self.root / name / folder for name in names for folder in (TESTS, _DOCUMENTS)]

    def other_files(self) -> list[Path]:
        return [path for path in super().other_files() if path.name != "config.yml"]


class BeatsStateModule(BeatsModule):
    """The `state_` metricsets, which all read one scrape of kube-state-metrics."""

    def __init__(self, root: Path) -> None:
        super().__init__(root, STATE_MODULE)
        self.folder = root / STATE_SCRAPES

    def _candidates(self) -> Iterator[tuple[str, str, Metricset | None]]:
        (source,) = self.builtin.sources
        known = {metricset.name: metricset for metricset in self.builtin.metricsets}
        return ((folder.name, source, known.get(folder.name)) for folder in state_folders(self.root))

    def raw_path(self, source_name: str, version: Version | None) -> Path:
        return self.folder / f"ksm.{version or UNVERSIONED}.plain"

    def _is_scrape(self, source_name: str, path: Path) -> bool:
        return path.parent == self.folder and path.suffix == ".plain" and path.name != _DOCS_INPUT

    def _named(self, source_name: str, path: Path, name: str) -> Fixture:
        return super()._named(source_name, path, path.stem)

    def data_folders(self) -> list[Path]:
        return [self.folder, *super().data_folders()]


def state_folders(root: Path) -> list[Path]:
    return sorted(folder for folder in root.glob("state_*") if folder.is_dir())
