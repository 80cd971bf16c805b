"""The checks that say whether a raw file itself is right. Verify, capture and import all go through here."""

from collections.abc import Iterable, Mapping
from typing import IO

from msgspec import Struct

from fixturegen.catalog.identity import check_identity
from fixturegen.findings import Problem, has_error
from fixturegen.formats.text import FormatError, decode, naming, read_text
from fixturegen.golden.expected import JsonObject, golden_file, plain_fields
from fixturegen.mapping.events import Collision, Event, to_events
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture, Golden
from fixturegen.usage.latency import check_durations
from fixturegen.usage.plausibility import check_cpu


class Mapped(Struct, frozen=True):
    metricset: Metricset
    events: list[Event]
    collisions: list[Collision]


class Examined(Struct, frozen=True):
    problems: list[Problem]
    reading: Reading | None = None  # None if the file could not be read to its events.
    mapped: Mapping[str, Mapped] = {}  # By metricset.

    def golden_file(self, golden: Golden) -> IO[bytes]:
        mapped = self.mapped[golden.metricset.name]
        return golden_file(mapped.metricset, mapped.events, golden.form)


def examine(fixture: Fixture, data: bytes, remedy: str, *, every_line: bool) -> Examined:
    problems: list[Problem] = []
    try:
        reading = Reading(fixture.source, decode(data))
        problems += check_identity(fixture, reading, remedy)
        mapped = map_all(fixture.metricsets, reading)
        if every_line:
            _ = reading.shapes
        for repeat in reading.repeats.values():
            problems.append(Problem("format", "warning", str(repeat), "No mapping reads that family."))
        problems += check_cpu(reading.counters)
        problems += check_durations(reading.families)
    except FormatError as error:
        return Examined([*problems, format_problem(error, remedy)])
    return Examined(problems, reading, mapped)


def map_all(metricsets: Iterable[Metricset], reading: Reading) -> dict[str, Mapped]:
    mapped = {
        metricset.name: Mapped(metricset, *to_events(metricset, reading.families)) for metricset in metricsets
    }
    reading.require_whole()
    reading.require_types(name for result in mapped.values() for name in result.metricset.by_wire_name)
    if not any(result.events for result in mapped.values()):
        raise FormatError(f"it gives no event: it has no documented family of {reading.source.component}.")
    return mapped


def plain_events(fixture: Fixture, metricsets: Iterable[Metricset]) -> list[JsonObject]:
    """The fields of each event that these metricsets give, with no envelope."""
    with naming(fixture.path):
        families = Reading(fixture.source, read_text(fixture.path)).families
        return [
            plain_fields(metricset, event)
            for metricset in metricsets
            for event in to_events(metricset, families)[0]
        ]


def format_problem(error: FormatError, remedy: str) -> Problem:
    return Problem("format", "error", str(error), remedy)


def is_wrong(problems: Iterable[Problem]) -> bool:
    """Whether the file itself is at fault, rather than the mapping. Such a file never gets a golden."""
    return has_error(problem for problem in problems if problem.check in ("format", "identity", "cpu"))
