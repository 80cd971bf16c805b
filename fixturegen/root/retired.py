"""_meta/retired.yml: what `retire` took from each built-in module, so that `init` leaves it out."""

from collections.abc import Iterable
from pathlib import Path

from fixturegen.formats.document import Document
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.root.root import Root
from fixturegen.version import Version

RETIRED = "_meta/retired.yml"

_HEADING = "# Written by `fixturegen retire`. `fixturegen init` adds these versions only if you name them.\n"


def retired_versions(root: Root) -> dict[str, tuple[Version, ...]]:
    path = root.path / RETIRED
    return Document(path, dict[str, tuple[Version, ...]]).checked() if path.exists() else {}


def with_retired(root: Root, retired: Iterable[tuple[str, Version]]) -> dict[Path, bytes]:
    """Return the file to store once these versions of these modules are retired too, if it changes."""
    if not root.layout.owns_folders:
        return {}
    old = {(name, version) for name, versions in retired_versions(root).items() for version in versions}
    new = old | {(name, version) for name, version in retired if name in builtin_modules()}
    lines = (
        f"{name}: [{', '.join(str(version) for owner, version in sorted(new) if owner == name)}]\n"
        for name in sorted({name for name, _ in new})
    )
    return {root.path / RETIRED: (_HEADING + "".join(lines)).encode()} if new != old else {}
