"""_meta/declared/VERSION.json: every family that each program declares, whether or not it was used."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import read_text
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import checksum, provenance_path, records_in
from fixturegen.version import Version

DECLARED = "_meta/declared"
FORMAT = 1


class DeclaredFamily(Struct, frozen=True, kw_only=True, omit_defaults=True):
    registered: bool
    labels: tuple[str, ...] | None = None  # None if they are not known.
    stability: str | None = None
    deprecated: str | None = None  # The version that deprecated it, as in 1.33.0.


Declared = Mapping[str, DeclaredFamily]


class _File(Struct, frozen=True):
    format: int
    programs: dict[str, dict[str, DeclaredFamily]]  # By the `component` of a source.


def declared_for(fixture: Fixture, served: Collection[str]) -> Declared | None:
    """Return the list of the fixture's program, if the root has one that has all of these served families."""
    if fixture.version is None or not fixture.module.layout.keeps_provenance:
        return None
    found = _read(fixture.module.root, fixture.version).get(fixture.source.component)
    return found if found and all(name in found for name in served) else None


def declared_in_package(component: str, version: Version) -> Declared | None:
    return _read(BUILTIN, version).get(component)


def _read(root: Path, version: Version) -> dict[str, dict[str, DeclaredFamily]]:
    name = f"{DECLARED}/{version}.json"
    with suppress(Failure, OSError, msgspec.DecodeError):  # verify says what is wrong with the file.
        text = read_text(root / name)
        record = records_in(provenance_path(root, version)).get(name)
        if record and record.sha256 == checksum(text.encode()):
            return msgspec.json.decode(text, type=_File).programs
    return {}
