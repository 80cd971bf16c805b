"""Where each raw file came from. There is one file per version, so that captures merge without conflict."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import naming, read_text
from fixturegen.golden.root import Fixture, Root
from fixturegen.version import Version

FORMAT = 1


class Record(Struct, frozen=True, kw_only=True):
    provider: str
    server_version: str | None
    image: str | None = None
    image_digest: str | None = None
    time: str
    sha256: str = ""


class _File(Struct):
    format: int
    files: dict[str, Record]  # By the fixture's id.


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def provenance_path(root: Root, version: Version) -> Path:
    return root.path / f"_meta/captures/{version}.json"


def record_of(root: Root, fixture: Fixture) -> Record | None:
    return _records(provenance_path(root, fixture.version)).get(fixture.id) if fixture.version else None


def recorded_as(root: Root, data: bytes) -> str | None:
    """The id under which these very bytes were stored, if they were."""
    wanted = checksum(data)
    for path in sorted(root.path.glob("_meta/captures/*.json")):
        for fixture_id, record in _records(path).items():
            if record.sha256 == wanted:
                return fixture_id
    return None


def with_records(path: Path, records: Mapping[str, Record]) -> bytes:
    """The file's content with these records, and all others as they were."""
    files = dict(sorted({**_records(path), **records}.items()))
    return msgspec.json.format(msgspec.json.encode(_File(FORMAT, files)), indent=2) + b"\n"


def _records(path: Path) -> dict[str, Record]:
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
