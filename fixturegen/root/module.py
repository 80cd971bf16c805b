"""A module in a root: its fixtures, and where their files lie. `own` and `beats` are the two layouts."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from fixturegen.findings import Skipped
from fixturegen.golden.expected import Kind
from fixturegen.mapping.metricset import Definition, Metricset
from fixturegen.mapping.schema import Source
from fixturegen.version import Version

EXPECTED = ".expected"
UNVERSIONED = "sample"

_MINOR = r"(?<![0-9])(?<![0-9]\.)1\.([0-9]{1,3})"
_BACKUP = re.compile(r"(~|\.(bak|orig|rej|old|tmp|swp|txt))\Z")


class Golden(Struct, frozen=True):
    metricset: Metricset
    path: Path
    kind: Kind = "events"


class Fixture(Struct, frozen=True):
    """One raw file of one source."""

    module: "Module"
    prefix: str  # The source's key.
    path: Path
    version: Version | None
    misnamed: bool = False  # Its name is nearly a fixture's, as with metrics.1.33.bak.

    @property
    def id(self) -> str:
        return f"{self.module.name}/{self.path.name}"

    @property
    def source(self) -> Source:
        return self.module.definition.sources[self.prefix]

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
        return self.version is not None and self.path == self.module.raw_path(self.prefix, self.version)


class Module(ABC):
    is_beats = False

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
    def raw_path(self, prefix: str, version: Version | None) -> Path: ...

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

    def skipped(self) -> list[Skipped]:
        return []

    def fixture(self, prefix: str, version: Version | None) -> Fixture:
        return Fixture(self, prefix, self.raw_path(prefix, version), version)

    def fixtures(self) -> list[Fixture]:
        prefixes = list(self.definition.sources)
        return sorted(
            self._find_fixtures(), key=lambda one: (prefixes.index(one.prefix), one.version or (), one.path)
        )

    def history(self, prefix: str) -> dict[Version, Fixture]:
        """The fixture that stands for each version of a source, oldest first."""
        found = (one for one in self.fixtures() if one.prefix == prefix and one.stands_for_version)
        return {one.version: one for one in found if one.version}

    def versions(self) -> list[Version]:
        return sorted({version for prefix in self.definition.sources for version in self.history(prefix)})

    def other_files(self) -> list[Path]:
        """What lies among the fixtures and goldens, and is neither."""
        known = {*self.stored_goldens(), *(fixture.path for fixture in self.fixtures())}
        found = (path for folder in self.data_folders() for path in sorted(folder.glob("*")))
        return [path for path in found if path not in known and not path.name.startswith(".")]

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _named(self, prefix: str, path: Path, name: str) -> Fixture:
        """The fixture at that path, whose version stands at the end of `name`."""
        if self.definition.sources[prefix].version:
            match = re.search(r"\.v([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})\Z", name)
            version = Version(*map(int, match.groups())) if match else None
            has_numbers = re.search(r"[0-9]\.[0-9]", name)
        else:
            match = re.search(_MINOR + r"\Z", name)
            version = Version(1, int(match[1])) if match else None
            has_numbers = re.search(_MINOR, name)
        return Fixture(self, prefix, path, version, not version and bool(has_numbers or _BACKUP.search(name)))


def files_in(folder: Path, pattern: str) -> list[Path]:
    """A link that leads nowhere counts, so that it is reported."""
    return sorted(path for path in folder.glob(pattern) if not path.is_dir())
