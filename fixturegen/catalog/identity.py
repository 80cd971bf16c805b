"""Is the file from the component and the version that its name claims?"""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress

from fixturegen.errors import Failure
from fixturegen.findings import Problem
from fixturegen.formats.families import Families
from fixturegen.formats.text import MAX_BYTES, printable, read_bytes
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.mapping.definition import load_definition
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import UNVERSIONED, Fixture
from fixturegen.root.provenance import record_of


def capture_again(fixture: Fixture) -> str:
    """Say how to replace the file, in the way that it came."""
    if fixture.version is None:
        return "Save it again, or delete it."
    if not fixture.stands_for_version:  # A capture would write another file.
        return f"Save it again in its place, then import that file: {import_command(fixture)}"
    with suppress(Failure):  # Damaged provenance has a finding of its own.
        if (record := record_of(fixture)) and record.provider == "import":
            return f"Save it again, and import it: {import_command(fixture, 'FILE')}"
    version = "VERSION" if fixture.version.is_own else fixture.version
    return f"Capture it again: fixturegen capture {version} --module {fixture.module.name}"


def import_command(fixture: Fixture, file: str | None = None) -> str:
    file = file or shlex.quote(os.path.relpath(fixture.path))
    return f"fixturegen import {fixture.module.name} {file} --version {fixture.version}"


def check_identity(fixture: Fixture, reading: Reading, remedy: str) -> Iterator[Problem]:
    source, version = fixture.source, fixture.version
    if source.signature and not source.has_signature(reading.families):
        yield Problem("identity", "error", _other_component(fixture, reading.families), remedy)
    reported = reading.reported
    if version is None:
        # Beats' inputs for its docs have no version by design, and lie where no scrape does.
        is_scrape = any(golden.form == "events" for golden in fixture.goldens)
        if reading.version and is_scrape and fixture.path.suffix != f".{UNVERSIONED}":
            place = fixture.module.raw_path(source.name, reading.version)
            beside = place.name.replace(str(reading.version), f"{_own_word(fixture)}.{reading.version}")
            mend = f"rename it to {beside}" if place.exists() else f"import it as {place.name}"
            cause = "its name has no version, so the checks that need one do not run."
            yield Problem("identity", "warning", cause, f"It is from {printable(reported)}: {mend}.")
    elif reported is not None and reading.version != version:
        program = source.component if source.version else "Kubernetes"
        yield Problem(
            "identity",
            "error",
            f"this scrape is from {program} {printable(reported)}, not {version}.",
            remedy,
        )
    elif reported is None and (family := source.version_family):
        cause = f"no {family} names its version, so nothing shows that it is from {version}."
        yield Problem("identity", "warning", cause, remedy)
    elif reading.ran_on == version[:2]:
        cause = f"{version} is the Kubernetes that it ran on, and not a version of {source.component}."
        yield Problem("identity", "error", cause, "Take the version from the tag of its image.")


def _own_word(fixture: Fixture) -> str:
    """The `gated` of metrics.gated, and of Beats' ksm.gated.plain."""
    return fixture.path.name.removesuffix(".plain").partition(".")[2] or "other"


def twins(fixture: Fixture, data: bytes) -> list[Fixture]:
    """The fixtures of other versions that have these bytes."""
    return [
        other
        for other in fixture.module.fixtures()
        if other.source.name == fixture.source.name
        and other.version
        and fixture.version
        and other.version != fixture.version
        if other.path.is_file()
        and abs(other.path.stat().st_size - len(data)) <= 2
        and len(data) < MAX_BYTES - 2
        if read_bytes(other.path).rstrip() == data.rstrip()
    ]


def _other_component(fixture: Fixture, families: Families) -> str:
    wanted = fixture.source
    for definition in (fixture.module.definition, *map(load_definition, builtin_modules().values())):
        for other in definition.sources.values():
            if other.has_signature(families):
                return f"this is a scrape of {other}, not {wanted}."
    return f"this is no scrape of {wanted}: it has no {' or '.join(wanted.signature)}."
