"""The root that comes with fixturegen, and which of its versions fit into a user's root."""

from collections.abc import Iterator
from pathlib import Path

from fixturegen.mapping.builtin import BUILTIN
from fixturegen.root.provenance import checksum, provenance_path, records_in
from fixturegen.root.recording import recording_id
from fixturegen.root.root import Root
from fixturegen.root.versions import all_kubernetes_versions
from fixturegen.version import Version


def has_other_cluster(root: Root, version: Version) -> bool:
    """Say whether the root has any raw file of this Kubernetes version that is not the shipped one."""
    shipped = records_in(provenance_path(BUILTIN, version))
    return any(
        name not in shipped or shipped[name].sha256 != digest for name, digest in _stored(root, version)
    )


def _stored(root: Root, version: Version) -> Iterator[tuple[str, str]]:
    """The id and the checksum of each raw file. Only one that has no record is read."""
    records = records_in(provenance_path(root.path, version))
    paths = {recording_id(version): root.path / recording_id(version)}
    for module in root.select():
        fixtures = (module.fixture(source, version) for source in module.definition.sources)
        paths |= {fixture.id: fixture.path for fixture in fixtures}
    for name, path in paths.items():
        if name in records:
            yield name, records[name].sha256
        elif path.is_file():
            yield name, checksum(path.read_bytes())


def adding_command(folder: Path, name: str, version: Version) -> str:
    """Return the command that gives the root's module this version: `init` where that can, or `capture`."""
    root, shipped = Root(folder), Root(BUILTIN).modules.get(name)
    is_shipped = shipped and version in (*shipped.versions(), *all_kubernetes_versions(shipped))
    if is_shipped and root.layout.owns_folders and (version.is_own or not has_other_cluster(root, version)):
        return f"fixturegen init {version} --module {name}"
    if version.is_own:
        return f"fixturegen import {name} FILE --version {version}"
    return f"fixturegen capture {version} --module {name}"
