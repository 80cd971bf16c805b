"""collectors/NAME/collector.yml. docs/collectors.md describes each key."""

from functools import cached_property
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from fixturegen.formats.document import Document
from fixturegen.mapping.schema import Lifetime, Name
from fixturegen.root.module import EXPECTED, Module
from fixturegen.root.root import Root
from fixturegen.version import Version

Seconds = Annotated[float, Meta(gt=0, le=3600, description="seconds, from above 0 to 3600")]


class CollectorFile(Lifetime, frozen=True, kw_only=True):
    module: Name
    command: tuple[str, ...]
    ignore: tuple[str, ...] = ()
    metricset: Name | None = None
    timeout: Seconds = 30
    tls: bool = False
    token: str | None = None


class Collector:
    def __init__(self, root: Root, folder: Path) -> None:
        self.root, self.folder, self.name = root, folder, folder.name
        self.path = folder / "collector.yml"

    @cached_property
    def spec(self) -> CollectorFile:
        document = Document(self.path, CollectorFile)
        spec, modules = document.value, self.root.modules
        if not document.has_mistake(("command",)) and (not spec.command or " {url}" in spec.command[0]):
            document.mistake(
                ("command",), 'no shell runs it, so give a list, as in [./collect, "{url}/metrics"].'
            )
        if spec.module not in modules:
            if not document.has_mistake(("module",)):
                document.mistake(
                    ("module",), f"the root has no module {spec.module}. It has {', '.join(modules)}."
                )
        elif spec.metricset:
            metricsets = modules[spec.module].definition.metricsets
            names = dict.fromkeys(name for one in metricsets for name in (one.name, one.source))
            if spec.metricset not in names:
                document.mistake(("metricset",), f"{spec.module} has only {', '.join(names)}.")
        return document.checked()

    @property
    def module(self) -> Module:
        return self.root.modules[self.spec.module]

    def versions(self) -> list[Version]:
        return [version for version in self.module.versions() if self.spec.exists_in(version)]

    def golden(self, version: Version) -> Path:
        return self.folder / f"{version}{EXPECTED}"


def collectors_in(root: Root) -> list[Collector]:
    """A folder with goldens counts too, so that a lost collector.yml is reported."""
    found = {
        path.parent
        for pattern in ("collector.y*ml", f"*[0-9]{EXPECTED}")
        for path in root.path.glob(f"collectors/*/{pattern}")
    }
    return [Collector(root, folder) for folder in sorted(found)]


def collectors_of(root: Root, module: Module) -> list[Collector]:
    return [collector for collector in collectors_in(root) if collector.spec.module == module.name]
