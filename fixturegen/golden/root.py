"""A root, its modules and their fixtures: where each file lies."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from fixturegen.errors import Failure
from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.mapping.definition import load_definition
from fixturegen.mapping.schema import Definition, Endpoint
from fixturegen.version import Version

EXPECTED = ".expected"


class Module:
    def __init__(self, folder: Path, *, borrowed: bool = False, metricbeat: bool = False) -> None:
        self.folder = folder
        self.name = folder.name
        self.tests = folder / "_meta/test"
        self.borrowed = borrowed  # Beats' folder, which has no module.yml.
        self._without_extensions = borrowed or metricbeat

    @cached_property
    def declared(self) -> Definition:
        """All that module.yml says, with the extensions that may not be in force here."""
        return load_definition(builtin_modules()[self.name] if self.borrowed else self.folder / "module.yml")

    @cached_property
    def definition(self) -> Definition:
        if not self._without_extensions:
            return self.declared
        endpoints = {prefix: one.without_extensions() for prefix, one in self.declared.endpoints.items()}
        return structs.replace(self.declared, endpoints=endpoints)

    def fixture(self, prefix: str, version: object) -> "Fixture":
        return Fixture(self, prefix, self.tests / f"{prefix}.{version}")

    def fixtures(self) -> list["Fixture"]:
        found = [Fixture(self, prefix, path) for prefix, path in self._files() if path.suffix != EXPECTED]
        prefixes = list(self.definition.endpoints)
        return sorted(found, key=lambda one: (prefixes.index(one.prefix), one.version or (), one.path))

    def goldens(self) -> list[Path]:
        return sorted(path for _, path in self._files() if path.suffix == EXPECTED)

    def versions(self) -> list[Version]:
        return sorted({fixture.version for fixture in self.fixtures() if fixture.version})

    def _files(self) -> Iterable[tuple[str, Path]]:
        for prefix in self.definition.endpoints:
            yield from ((prefix, path) for path in self.tests.glob(f"{prefix}.*") if path.is_file())


class Fixture(Struct, frozen=True):
    module: Module
    prefix: str
    path: Path

    @property
    def id(self) -> str:
        return f"{self.module.name}/{self.path.name}"

    @property
    def endpoint(self) -> Endpoint:
        return self.module.definition.endpoints[self.prefix]

    @property
    def golden(self) -> Path:
        return self.path.with_name(self.path.name + EXPECTED)

    @property
    def version(self) -> Version | None:
        match = re.search(r"(?<![0-9])(?<![0-9]\.)1\.([0-9]{1,3})\Z", self.path.name)
        return Version(1, int(match[1])) if match else None


class Root:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.modules = {module.name: module for module in _modules_in(path)}
        self.borrowed = any(module.borrowed for module in self.modules.values())

    def select(self, names: Sequence[str] = ()) -> list[Module]:
        """The modules with these names, or all. The mistakes of every module.yml are reported together."""
        if unknown := [name for name in names if name not in self.modules]:
            raise Failure(f"{self.path} has no module {unknown[0]!r}. It has {', '.join(self.modules)}.")
        selected = [module for name, module in self.modules.items() if name in names or not names]
        mistakes = []
        for module in selected:
            try:
                _ = module.definition
            except Failure as failure:
                mistakes.append(str(failure))
        if mistakes:
            raise Failure("\n".join(dict.fromkeys(mistakes)))
        return selected

    def manifest(self, name: str) -> Path:
        """This root's own copy of a built-in file, where it has one.

        Other projects have a kubernetes.yml too, and Beats' opens the cluster to anonymous users.
        """
        own = self.path / name
        is_ours = not self.borrowed and own.is_file()
        if is_ours and own.parent == self.path:
            is_ours = b"fixturegen" in own.read_bytes()
        return own if is_ours else BUILTIN / name

    def relative(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()


def find_root(start: Path, *, search_above: bool) -> Root | None:
    start = start.resolve()
    for folder in (start, *start.parents) if search_above else (start,):
        if any(_modules_in(folder)):
            return Root(folder.parent if folder.name == "modules" else folder)
    return None


def _modules_in(root: Path) -> Iterable[Module]:
    for folder in (*sorted(root.glob("modules/*/")), *sorted(root.glob("*/"))):
        try:
            if _has_our_definition(folder):
                yield Module(folder)
            elif folder.name in builtin_modules() and (folder / "_meta/test").is_dir():
                yield Module(folder, borrowed=True)
        except PermissionError:
            continue  # A search passes other people's folders.


def _has_our_definition(folder: Path) -> bool:
    path = folder / "module.yml"
    if not path.is_file():
        return False
    if folder.parent.name == "modules" or folder.name in builtin_modules():
        return True
    # Beats has files of that name too, which list dashboards.
    with path.open("rb") as file:
        return b"endpoints" in file.read(65_536)
