"""Is a raw file still the one that its provenance records?"""

from collections.abc import Iterator

from fixturegen.catalog.identity import capture_again, import_command, twins
from fixturegen.errors import Failure
from fixturegen.findings import Problem
from fixturegen.formats.text import printable
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import Record, checksum, provenance_files, record_of, records_in
from fixturegen.version import reported_release, reported_version

ATTRIBUTES = "**/_meta/test/** -text -whitespace linguist-generated"


def check_record(fixture: Fixture, data: bytes, reading: Reading | None) -> Iterator[Problem]:
    try:
        record = record_of(fixture)
        is_as_captured = record and record.is_captured and record.sha256 == checksum(data)
        original = None if is_as_captured else original_of(fixture, data, reading)
    except Failure as failure:
        yield Problem("identity", "error", str(failure), "")
        return
    remedy = capture_again(fixture)
    if original:
        yield Problem("identity", "error", f"it is a copy of {original}.", remedy)
    if record is None:
        if (
            fixture.version
            and fixture.module.layout.keeps_provenance
            and provenance_files(fixture.module.root)
        ):
            again = f"Record it: {import_command(fixture)}"
            yield Problem("provenance", "warning", "nothing records where it came from.", again)
    elif record.sha256 == checksum(data):
        yield from _against_content(fixture, record, reading)
    elif record.sha256 == checksum(data.replace(b"\r\n", b"\n")):
        yield Problem(
            "identity",
            "error",
            f"it has changed since its capture at {record.time}: git or an editor has given it CRLF.",
            f"Put this line in .gitattributes: {ATTRIBUTES}\n"
            "Then delete the file, and have git write it again: git checkout -- FILE",
        )
    else:
        cause = f"it has changed since its capture at {record.time}."
        yield Problem("identity", "error", cause, f"Restore it from version control.\n{remedy}")


def original_of(
    fixture: Fixture, data: bytes, reading: Reading | None, *, is_new: bool = False
) -> str | None:
    """The fixture of another version that this one copies. Only for replies that name no version."""
    if fixture.version is None or reading is None or reading.reported:
        return None
    has_record = not is_new and record_of(fixture) is not None
    for twin in twins(fixture, data):
        # Of two that are alike, the copy is the one with no record, or else the later.
        if is_new or (not record_of(twin), twin.version or ()) < (not has_record, fixture.version):
            return twin.id
    if has_record or not fixture.module.layout.keeps_provenance:
        return None
    # A copy for another module of the same version is a fair way to start that module.
    others = (path for path in provenance_files(fixture.module.root) if path.stem != str(fixture.version))
    alike = (path for path in others if path.stem.startswith("v") == fixture.version.is_own)
    wanted = checksum(data)
    return next(
        (name for path in alike for name, kept in records_in(path).items() if kept.sha256 == wanted), None
    )


def _against_content(fixture: Fixture, record: Record, reading: Reading | None) -> Iterator[Problem]:
    said, version = record.server_version, fixture.version
    if said is None or version is None or said.startswith("v0.0.0"):
        return
    release = reported_release(said)
    recorded = reported_version(said) if version.is_own else release and release.version
    named = reading.reported if reading else None
    # On a managed cluster a kubelet may be some patch releases behind the API server.
    if recorded != version or (record.provider == "import" and named and named != said):
        cause = f"its record says {printable(said)}, but it is from {printable(named or version)}."
        yield Problem("provenance", "error", cause, "Restore the record from version control.")
