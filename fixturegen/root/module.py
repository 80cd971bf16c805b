"""A module in a root: its fixtures, and where their files lie. `own` and `beats` are the two layouts."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from fixturegen.findings import Skipped
from fixturegen.golden.expected import GoldenForm
from fixturegen.mapping.metricset import Definition, Metricset
from fixturegen.mapping.schema import Source
from fixturegen.root.layout import Layout
from fixturegen.version import Version

EXPECTED = ".expected"
UNVERSIONED = "sample"

_MINOR = r"(?<![0-9])(?<![0-9]\.)1\.([0-9]{1,3})"
_BACKUP = re.compile(r"(~|\.(bak|orig|rej|old|tmp|swp|txt))\Z")


class Golden(Struct, frozen=True):
    metricset: Metricset
    path: Path
    form: GoldenForm = "events"


class SkippedMetricset(Struct, frozen=True):
    """One whose mapping cannot be read, so that nothing is known of its events."""

    name: str
    source: str  # The name of the source that it would read.
    reason: str


class Fixture(Struct, frozen=True):
    """One raw file of one source."""

    module: "Module"
    source_name: str
    path: Path
    version: Version | None
    misnamed: bool = False  # Its name is nearly a fixture's, as with metrics.1.33.bak.

    @property
    def id(self) -> str:
        return f"{self.module.name}/{self.path.name}"

    @property
    def source(self) -> Source:
        return self.module.definition.sources[self.source_name]

    @property
    def goldens(self) -> list[Golden]:
        return [] if self.misnamed else self.module.goldens_of(self)

    @property
    def metricsets(self) -> list[Metricset]:
        """Those that read it, as they are in its version."""
        found = {golden.metricset.name: golden.metricset for golden in self.goldens}
        return [metricset.at(self.version) for metricset in found.values()]

    @property
    def stands_for_version(self) -> bool:
        """metrics.eks.1.34 is checked as a fixture of 1.34, but only metrics.1.34 stands for that version."""
        return self.version is not None and self.path == self.module.raw_path(self.source_name, self.version)


class Module(ABC):
    layout: Layout

    def __init__(self, root: Path, folder: Path, name: str) -> None:
        self.root, self.folder, self.name = root, folder, name

    @cached_property
    def definition(self) -> Definition:
        return self._load()

    @property
    @abstractmethod
    def definition_path(self) -> Path:
        """The module.yml that describes it. Its manifests lie beside that file."""

    @abstractmethod
    def _load(self) -> Definition: ...

    @abstractmethod
    def raw_path(self, source_name: str, version: Version | None) -> Path: ...

    @abstractmethod
    def _find_fixtures(self) -> Iterator[Fixture]: ...

    @abstractmethod
    def goldens_of(self, fixture: Fixture) -> list[Golden]: ...

    @abstractmethod
    def stored_goldens(self) -> dict[Path, Fixture]:
        """Each golden on the disk, with the fixture that it would belong to. That may be gone."""

    @abstractmethod
    def data_folders(self) -> list[Path]:
        """The folders in which every file should be a fixture or a golden."""

    @abstractmethod
    def mapping_file(self, source_name: str, family: str) -> str:
        """Where the family's entry is written, or would be."""

    @property
    def image_pins(self) -> Path | None:
        """A manifest whose images' tags overrule those of module.yml."""
        return None

    @property
    def skipped_metricsets(self) -> list[SkippedMetricset]:
        return []

    def skipped_files(self) -> dict[Path, Fixture]:
        """Each raw file that a skipped metricset would read, and each of its goldens, with the fixture."""
        return {}

    def skipped(self) -> list[Skipped]:
        return [
            Skipped(metricset.name, f"{metricset.reason} None of its files is checked or written.")
            for metricset in self.skipped_metricsets
        ]

    def fixture(self, source_name: str, version: Version | None) -> Fixture:
        return Fixture(self, source_name, self.raw_path(source_name, version), version)

    def fixtures(self) -> list[Fixture]:
        """Those that a metricset reads."""
        order = list(self.definition.sources).index
        return sorted(
            self._find_fixtures(),
            key=lambda found: (order(found.source_name), found.version or (), found.path),
        )

    def history(self, source_name: str) -> dict[Version, Fixture]:
        """The fixture that stands for each version of a source, oldest first, even if its Go was skipped."""
        found = {
            fixture.version: fixture
            for fixture in (*self.fixtures(), *self.skipped_files().values())
            if fixture.source_name == source_name and fixture.version and fixture.stands_for_version
            if os.path.lexists(fixture.path)
        }
        return dict(sorted(found.items()))

    def versions(self) -> list[Version]:
        return sorted({version for name in self.definition.sources for version in self.history(name)})

    def other_files(self) -> list[Path]:
        """What lies among the fixtures and goldens, and is neither."""
        known = {*self.stored_goldens(), *(fixture.path for fixture in self.fixtures())}
        found = (path for folder in self.data_folders() for path in sorted(folder.glob("*")))
        return [path for path in found if path not in known and not path.name.startswith(".")]

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _named(self, source_name: str, path: Path, name: str) -> Fixture:
        """The fixture at that path, whose version stands at the end of `name`."""
        if self.definition.sources[source_name].version:
            match = re.search(r"\.v([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})\Z", name)
            version = Version(*map(int, match.groups())) if match else None
            has_numbers = re.search(r"[0-9]\.[0-9]", name)
        else:
            match = re.search(_MINOR + r"\Z", name)
            version = Version(1, int(match[1])) if match else None
            has_numbers = re.search(_MINOR, name)
        return Fixture(
            self, source_name, path, version, not version and bool(has_numbers or _BACKUP.search(name))
        )


def files_in(folder: Path, pattern: str) -> list[Path]:
    """A link that leads nowhere counts, so that it is reported."""
    try:
        with os.scandir(folder) as listing:  # Every run lists each folder many times, and `glob` is slow.
            names = [
                entry.name for entry in listing if fnmatchcase(entry.name, pattern) and not _is_folder(entry)
            ]
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    return [folder / name for name in sorted(names)]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()
