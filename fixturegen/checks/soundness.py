"""Whether fixtures are what their names say, for the commands that compare or replay them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from fixturegen.catalog.identity import capture_again, check_identity
from fixturegen.catalog.records import check_record
from fixturegen.drift.served import Profile, Served
from fixturegen.errors import Failure
from fixturegen.findings import Finding
from fixturegen.formats.text import decode, naming, read_bytes
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture, Module
from fixturegen.root.versions import fixtures_for
from fixturegen.version import Version


class Study(Struct, frozen=True):
    """All that a verdict needs of one fixture."""

    profile: Profile
    identity_errors: list[Finding]


def study(fixture: Fixture, data: bytes, reading: Reading) -> Study | None:
    """None if a line cannot be read. That is raised later, if the fixture is compared."""
    with suppress(Failure, OSError):
        return Study(Served(fixture, reading).profile, _identity_errors_in(fixture, data, reading))
    return None


def identity_errors(fixtures: Iterable[Fixture]) -> Iterator[Finding]:
    """For the commands that take fixtures at their word, the ones that they should not."""
    for fixture in fixtures:
        with naming(fixture.path):
            data = read_bytes(fixture.path)
            yield from _identity_errors_in(fixture, data, Reading(fixture.source, decode(data)))


def _identity_errors_in(fixture: Fixture, data: bytes, reading: Reading) -> list[Finding]:
    problems = [
        *check_identity(fixture, reading, capture_again(fixture)),
        *check_record(fixture, data, reading),
    ]
    place = fixture.module.name, fixture.module.relative(fixture.path)
    return [problem.at(*place) for problem in problems if problem.severity == "error"]


def sound_fixtures(module: Module, version: Version) -> list[Fixture]:
    """The module's fixtures of that version. This raises if there is none, or if one is wrong."""
    if not (fixtures := fixtures_for(module, version)):
        known = ", ".join(map(str, module.versions())) or "no version"
        raise Failure(f"{module.name} has no fixture of {version}. It has {known}.")
    if errors := list(identity_errors(fixtures)):
        raise Failure(
            "\n".join([f"{module.name} {version} is not replayed, as a fixture is wrong:", *map(str, errors)])
        )
    return fixtures
