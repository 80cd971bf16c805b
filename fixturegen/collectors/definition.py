"""collectors/NAME/collector.yml. docs/collectors.md describes each key."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Annotated

from msgspec import Meta, field

from fixturegen.errors import Failure
from fixturegen.formats.document import Document
from fixturegen.mapping.schema import Lifetime, Name
from fixturegen.root.module import EXPECTED, Module
from fixturegen.root.root import Root
from fixturegen.root.versions import all_kubernetes_versions
from fixturegen.serving.clock import Clock
from fixturegen.version import Version

Seconds = Annotated[float, Meta(gt=0, le=3600, description="seconds, from above 0 to 3600")]
Fetches = Annotated[int, Meta(ge=1, le=1000, description="a number of fetches, from 1 to 1000")]
Variable = Annotated[str, Meta(pattern=r"^[^=\s\x00]+\Z", description="a name such as NODE_ADDRESS")]


class CollectorFile(Lifetime, frozen=True, kw_only=True):
    module: Name | None = None
    modules: tuple[Name, ...] = ()
    command: tuple[str, ...]
    env: dict[Variable, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    stop_after: Fetches | None = None
    output: tuple[str, ...] = ()
    clock: Clock = "stored"
    ignore: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()
    metricset: Name | None = None
    timeout: Seconds = 30
    tls: bool = False
    token: str | None = None
    anonymous: int | None = None

    @property
    def module_names(self) -> list[str]:
        return [self.module] if self.module else list(dict.fromkeys(self.modules))

    @property
    def is_service(self) -> bool:
        return self.stop_after is not None


class Collector:
    def __init__(self, root: Root, folder: Path) -> None:
        self.root, self.folder, self.name = root, folder, folder.name
        self.path = folder / "collector.yml"

    @cached_property
    def spec(self) -> CollectorFile:
        if not self.path.exists():
            near = next(iter(_definitions_in(self.folder)), None)
            remedy = f"Rename {near.name} to collector.yml." if near else "Restore it from version control."
            raise Failure(
                f"{self.root.relative(self.folder)} has no collector.yml, so it is not run. {remedy}"
            )
        document = Document(self.path, CollectorFile)
        for key, message in self._mistakes(document.value):
            if not document.has_mistake((key,)) and not (
                key == "module" and document.has_mistake(("modules",))
            ):
                document.mistake((key,), message)
        return document.checked()

    def _mistakes(self, spec: CollectorFile) -> Iterator[tuple[str, str]]:
        if not spec.command or " {" in spec.command[0]:
            yield "command", 'no shell runs it, so give a list, as in [./collect, "{url}/metrics"].'
        if spec.output and " {" in spec.output[0]:
            yield "output", 'no shell runs it, so give a list, as in [cat, "{work}/out.json"].'
        for name in spec.files:
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                yield "files", f"{name} is outside the collector's folder."
            elif not (self.folder / name).is_file():
                yield "files", f"there is no file {name} beside collector.yml."
        if spec.anonymous is not None and (spec.anonymous not in (401, 403) or not spec.token):
            yield "anonymous", "it is 401 or 403, and needs `token`."
        known = self.root.modules
        if spec.module and spec.modules:
            yield "modules", "give either module or modules."
        elif not spec.module_names:
            yield "module", "it is missing."
        elif unknown := [name for name in spec.module_names if name not in known]:
            key = "module" if spec.module else "modules"
            yield key, f"the root has no module {unknown[0]}. It has {', '.join(known)}."
        elif spec.metricset:
            metricsets = [
                metricset for name in spec.module_names for metricset in known[name].definition.metricsets
            ]
            names = dict.fromkeys(
                name for metricset in metricsets for name in (metricset.name, metricset.source)
            )
            if spec.metricset not in names:
                yield "metricset", f"{' with '.join(spec.module_names)} has only {', '.join(names)}."

    @property
    def modules(self) -> list[Module]:
        return [self.root.modules[name] for name in self.spec.module_names]

    def versions(self) -> list[Version]:
        """Those of its one module. With several, the versions of Kubernetes that all of them have."""
        first, *others = self.modules
        found = first.versions()
        if others:
            found = sorted(
                set.intersection(*(set(all_kubernetes_versions(module)) for module in self.modules))
            )
        return [version for version in found if self.spec.exists_in(version)]

    def golden(self, version: Version) -> Path:
        return self.folder / f"{version}{EXPECTED}"


def collectors_in(root: Root) -> list[Collector]:
    """A folder with goldens, or with a name that is nearly collector.yml, counts too, and so is reported."""
    return [
        Collector(root, folder)
        for folder in sorted(root.path.glob("collectors/*/"))
        if any(folder.glob(f"*[0-9]{EXPECTED}")) or any(map(_is_named_collector, _definitions_in(folder)))
    ]


def collectors_of(root: Root, module: Module) -> list[Collector]:
    return [collector for collector in collectors_in(root) if module.name in collector.spec.module_names]


def misplaced_definitions(root: Root) -> list[Path]:
    """The files under collectors/ that look like a collector.yml, and belong to no collector."""
    known = [collector.folder for collector in collectors_in(root)]
    folders = (folder for depth in ("", "*/", "*/*/") for folder in root.path.glob(f"collectors/{depth}"))
    return sorted(
        path
        for folder in folders
        if not any(map(folder.is_relative_to, known))
        for path in _definitions_in(folder)
    )


def _definitions_in(folder: Path) -> list[Path]:
    """Other projects keep YAML files under collectors/ too, so a file counts by its name or by its keys."""
    files = (path for path in sorted(folder.glob("*.[Yy]*[Mm][Ll]")) if path.is_file())
    return [path for path in files if _is_named_collector(path) or _has_our_keys(path)]


def _is_named_collector(path: Path) -> bool:
    return path.stem.lower() in ("collector", "collectors")


def _has_our_keys(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(65_536)
    return b"command:" in start and (b"module:" in start or b"modules:" in start)
