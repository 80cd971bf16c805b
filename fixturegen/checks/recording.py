"""Are the recorded API objects as they were captured, and is any of their files lost?"""

import re
from collections.abc import Iterator
from contextlib import suppress

from fixturegen.errors import Failure, explain
from fixturegen.findings import Finding, Problem
from fixturegen.root.provenance import provenance_files, records_in
from fixturegen.root.recording import capture_objects, read_recording, recording_files, recording_id
from fixturegen.root.root import Root
from fixturegen.version import Version


def check_recordings(root: Root) -> Iterator[Finding]:
    if not root.layout.keeps_provenance:
        return
    for path in recording_files(root.path):
        if match := re.fullmatch(r"1\.(0|[1-9][0-9]{0,2})\.json", path.name):
            problem = _fault(root, Version(1, int(match[1])))
        else:
            cause = "its name is not that of a version's API objects (1.34.json), so it is not checked."
            problem = Problem("layout", "error", cause, "Rename it, or move it out of this folder.")
        if problem:
            yield problem.at("", root.relative(path))
    for path in provenance_files(root.path):
        name = recording_id(path.stem)
        with suppress(Failure):  # Damaged provenance has a finding of its own.
            if name in records_in(path) and not (root.path / name).exists():
                cause = f"it records {name}, which is gone."
                yield Finding("provenance", "error", cause, _remedy(path.stem), "", root.relative(path))


def _fault(root: Root, version: Version) -> Problem | None:
    try:
        read_recording(root.path, version)
    except (Failure, OSError) as error:
        return Problem("identity", "error", explain(error), _remedy(version))
    return None


def _remedy(version: Version | str) -> str:
    return f"Restore it from version control, or record it again: {capture_objects(version)}"
