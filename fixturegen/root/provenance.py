"""Where each raw file came from. There is one file per version, so that captures merge without conflict."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import naming, read_text
from fixturegen.mapping.schema import Source
from fixturegen.root.module import Fixture, Module
from fixturegen.root.root import CAPTURES, Root
from fixturegen.version import Version

FORMAT = 1

# The account, the workload, and the work that is only for a cluster of our own.
MANIFESTS = ("kubernetes.yml", "_meta/workload.yml", "_meta/controllers.yml", "_meta/kubelet.yml")


class Search(Struct, frozen=True):
    """The families whose text was looked for in one version's binary."""

    has: list[str] = []
    lacks: list[str] = []


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    provider: str
    server_version: str | None
    image: str | None
    image_digest: str | None
    time: str
    sha256: str
    binaries: str | None = None  # Where the local provider's servers came from.
    # For a source with a version of its own: the Kubernetes version that this reply is from, and those on
    # which earlier captures found the same version of the source.
    kubernetes_version: str | None = None
    also_ran_on: list[str] = []
    manifests: dict[str, str] = {}  # The checksum of each that steered the capture, by its path in a root.
    declared: str | None = None  # The checksum of its list in _meta/declared.
    searches: dict[str, Search] = {}  # By the version of the binary.

    @property
    def is_captured(self) -> bool:
        """Whether a cluster showed its version. Then it is no copy, even if another gave the same bytes."""
        return self.provider in ("local", "kind", "existing")

    @property
    def kubernetes_versions(self) -> list[str]:
        return [*self.also_ran_on, *filter(None, [self.kubernetes_version])]


class _File(Struct):
    format: int
    files: dict[str, Record]  # By the fixture's id.


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def manifest_paths(root: Root, module: Module, source: Source) -> dict[str, Path]:
    """The files that can steer the capture of a source, by their keys in a record."""
    paths = {name: root.manifest(name) for name in MANIFESTS}
    if source.manifests:
        paths[f"modules/{module.name}/{source.manifests}"] = module.definition_path.with_name(
            source.manifests
        )
    return paths


def manifest_checksum(path: Path) -> str:
    """Blank lines, lines that are comments and line ends do not count."""
    lines = (line.rstrip() for line in read_text(path).splitlines())
    return checksum("\n".join(line for line in lines if line and not line.lstrip().startswith("#")).encode())


def provenance_path(root: Path, version: Version | str) -> Path:
    return root / CAPTURES / f"{version}.json"


def provenance_files(root: Path) -> list[Path]:
    return sorted(root.glob(f"{CAPTURES}/*.json"))


def record_of(fixture: Fixture) -> Record | None:
    if fixture.version is None or not fixture.module.layout.keeps_provenance:
        return None
    return records_in(provenance_path(fixture.module.root, fixture.version)).get(fixture.id)


def with_records(path: Path, changes: Mapping[str, Record | None]) -> bytes | None:
    """The file's content with these records set or taken out. None if no record is left."""
    files = {name: record for name, record in sorted({**records_in(path), **changes}.items()) if record}
    return msgspec.json.format(msgspec.json.encode(_File(FORMAT, files)), indent=2) + b"\n" if files else None


def records_in(path: Path) -> dict[str, Record]:
    if not path.exists():
        return {}
    try:
        with naming(path):
            content = msgspec.json.decode(read_text(path), type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Failure(f"{path} is damaged: {error}. Restore it from version control.") from None
    if content.format > FORMAT:
        raise Failure(f"{path} has format {content.format}. Upgrade fixturegen to read it.")
    return content.files
