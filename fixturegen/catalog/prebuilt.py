"""The facts of the shipped fixtures, which the wheel's build works out so that no command has to.

A checkout has none, and neither has a user's root. Their raw files are parsed as they are needed.
"""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import xxhash
from msgspec import Raw, Struct

from fixturegen.mapping.builtin import BUILTIN, PREBUILT
from fixturegen.root.declared import Declared, declared_for
from fixturegen.root.module import Fixture


class Prebuilt(Struct, frozen=True):
    """What a sound raw file shows."""

    checksum: int  # Of that file. It guards against accidents, as the package's own code could be edited too.
    types: dict[str, str]
    served: frozenset[str]
    declared: Declared | None
    families: dict[str, Raw]  # The FamilyFacts of each, decoded when they are asked for.


def prebuilt_for(fixture: Fixture) -> Prebuilt | None:
    """Return them if the package has them, and the raw file is as it was then."""
    if fixture.module.root != BUILTIN or not (path := BUILTIN / _place(fixture)).exists():
        return None
    prebuilt = msgspec.msgpack.decode(path.read_bytes(), type=Prebuilt)
    return prebuilt if prebuilt.checksum == _checksum(fixture.path) else None


def write_prebuilt(
    folder: Path,
    fixture: Fixture,
    types: Mapping[str, str],
    served: frozenset[str],
    families: Mapping[str, object],
) -> None:
    """Write them below a folder that stands for the package's root."""
    encode = msgspec.msgpack.Encoder(order="deterministic").encode
    encoded = {name: Raw(encode(facts)) for name, facts in families.items()}
    prebuilt = Prebuilt(_checksum(fixture.path), dict(types), served, declared_for(fixture, types), encoded)
    (path := folder / _place(fixture)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(prebuilt))


def _checksum(path: Path) -> int:
    """Small pieces stay in the processor's cache, and every command that asks for a name reads all files."""
    checksum = xxhash.xxh3_64()
    with path.open("rb", buffering=0) as file:
        while piece := file.read(65_536):
            checksum.update(piece)
    return checksum.intdigest()


def _place(fixture: Fixture) -> str:
    return f"{PREBUILT}/{fixture.module.name}/{fixture.path.name}"
