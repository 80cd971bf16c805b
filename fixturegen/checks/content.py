"""The checks that need nothing but a raw file's content. Verify, capture and import all go through here."""

from collections.abc import Iterable

from msgspec import Struct

from fixturegen.checks.coverage import check_collisions, check_coverage
from fixturegen.checks.cpu import check_cpu
from fixturegen.checks.identity import check_identity
from fixturegen.findings import Problem, has_error
from fixturegen.formats.text import FormatError, decode
from fixturegen.golden.reading import Reading, require_events
from fixturegen.golden.root import Fixture
from fixturegen.mapping.events import Event


class Examined(Struct, frozen=True):
    problems: list[Problem]
    events: list[Event]


def examine(fixture: Fixture, data: bytes, remedy: str, *, every_line: bool) -> Examined:
    problems: list[Problem] = []
    try:
        reading = Reading(fixture.endpoint, decode(data))
        if every_line:
            reading.parse_all()
        problems += check_identity(fixture, reading.families, remedy)
        require_events(reading)
        problems += check_coverage(fixture, reading.families)
        problems += check_collisions(fixture, reading.collisions)
        problems += check_cpu(reading.snapshots)
    except FormatError as error:
        return Examined([*problems, format_problem(error, remedy)], [])
    return Examined(problems, reading.events)


def format_problem(error: FormatError, remedy: str) -> Problem:
    return Problem("format", "error", f"{error}\n{remedy}")


def is_wrong(problems: Iterable[Problem]) -> bool:
    """Whether the file itself is at fault, rather than the mapping. Such a file never gets a golden."""
    return has_error(problem for problem in problems if problem.check in ("format", "identity", "cpu"))
