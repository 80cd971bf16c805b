"""_meta/objects/VERSION.json: the API objects of the cluster that a version was captured on."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from fixturegen.formats.text import FormatError, printable, read_text
from fixturegen.root.provenance import Record, checksum, provenance_path, records_in
from fixturegen.version import Version, reported_release

OBJECTS = "_meta/objects"
FORMAT = 1

Object = dict[str, Any]


class Recording(Struct, frozen=True, kw_only=True):
    """Replies, each under the path that it was asked for at."""

    format: int
    api: dict[str, Object]  # The version, discovery, and the list of each resource.
    kubelet: dict[str, Object]  # Empty where no kubelet ran.

    @property
    def server_version(self) -> str:
        return str(self.api.get("/version", {}).get("gitVersion", "of no stated version"))


class RecordedObjects(Struct, frozen=True):
    """A file that is yet to be stored, with its record for the provenance of its version."""

    version: Version
    id: str
    path: Path
    data: bytes
    record: Record


def recording_id(version: Version | str) -> str:
    """Its path in the root, which is also the key of its record in that version's provenance."""
    return f"{OBJECTS}/{version}.json"


def recording_checksum(text: str) -> str:
    """Of the decoded text, so that the line ends that git gives the file make no difference."""
    return checksum(text.encode())


def recording_files(root: Path) -> list[Path]:
    return sorted(path for path in root.glob(f"{OBJECTS}/*") if not path.name.startswith("."))


def recording_text(recording: Recording) -> str:
    return json.dumps(msgspec.to_builtins(recording), indent=1) + "\n"


def capture_objects(version: Version | str) -> str:
    return f"fixturegen capture {version} --module kubelet --objects"


def read_recording(root: Path, version: Version) -> Recording:
    """This raises a FormatError unless the file is as it was captured, and is of that version."""
    text = read_text(root / recording_id(version))
    record = records_in(provenance_path(root, version)).get(recording_id(version))
    if record and record.sha256 != recording_checksum(text):
        raise FormatError(f"it has changed since its capture at {printable(record.time)}.")
    try:
        recording = msgspec.json.decode(text, type=Recording)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FormatError(f"it is no whole recording of API objects: {error}.") from None
    if recording.format > FORMAT:
        raise FormatError(f"it has format {recording.format}. Upgrade fixturegen to read it.")
    release = reported_release(recording.server_version)
    if release is None or release.version != version:
        raise FormatError(f"it is from Kubernetes {printable(recording.server_version)}, not {version}.")
    if record is None:  # Only a capture makes sure that the objects lead nowhere but to loopback.
        raise FormatError("nothing records where it came from.")
    return recording
