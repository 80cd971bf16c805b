"""All checks of one raw file and its goldens."""

from pathlib import Path

from msgspec import Struct

from fixturegen.catalog.catalog import parsed_if_readable
from fixturegen.catalog.facts import SourceCatalog
from fixturegen.catalog.identity import capture_again
from fixturegen.catalog.records import check_record
from fixturegen.catalog.scrape import ParsedScrape, ScrapeFacts
from fixturegen.checks.content import Examined, examine, format_problem, is_wrong
from fixturegen.checks.coverage import check_mapping
from fixturegen.checks.declared import check_list
from fixturegen.checks.golden import REGENERATE, check_golden
from fixturegen.checks.layout import misnamed
from fixturegen.errors import explain
from fixturegen.findings import Finding, Outcome, Problem, combined
from fixturegen.formats.text import FormatError, read_bytes
from fixturegen.render.digest import Digest, digest_of
from fixturegen.root import store
from fixturegen.root.module import Fixture, Module


class Notes(Struct, frozen=True):
    """What the checks of raw files keep for later work, by file, so that none is read again."""

    digests: dict[Path, Digest] = {}  # For the checks of a whole module.
    parsed: dict[Path, ParsedScrape] = {}  # For verdicts.
    parses_all: bool = False  # That reads every line, which a check does not.

    def about(self, path: Path) -> "Notes":
        return Notes(
            {path: self.digests[path]} if path in self.digests else {},
            {path: self.parsed[path]} if path in self.parsed else {},
        )

    def add(self, other: "Notes") -> None:
        self.digests.update(other.digests)
        self.parsed.update(other.parsed)


def located(module: Module, path: Path, *problems: Problem) -> list[Finding]:
    return [problem.at(module.name, module.relative(path)) for problem in problems]


def check_fixture(
    fixture: Fixture, source: SourceCatalog, notes: Notes, regenerate: bool, *, is_first: bool
) -> Outcome:
    module, remedy = fixture.module, capture_again(fixture)
    if fixture.misnamed:
        return Outcome(located(module, fixture.path, misnamed(fixture)))
    try:
        data = read_bytes(fixture.path)
    except (FormatError, OSError) as error:
        return Outcome(located(module, fixture.path, Problem("format", "error", explain(error), remedy)))
    examined = examine(fixture, data, remedy, every_line=regenerate)
    problems = [*check_record(fixture, data, examined.reading), *examined.problems]
    if misfit := _identity_error(problems):
        return Outcome(located(module, fixture.path, misfit))
    if examined.reading is None:
        return Outcome(located(module, fixture.path, *problems))
    if module.layout.writes_docs:
        notes.digests[fixture.path] = digest_of(fixture, examined.reading, with_sample=is_first)
    problems += check_mapping(fixture, examined.reading, examined.mapped.values(), source)
    goldens = _check_goldens(fixture, examined, wrong=is_wrong(problems), regenerate=regenerate)
    if notes.parses_all and (parsed := parsed_if_readable(ScrapeFacts(fixture, examined.reading))):
        notes.parsed[fixture.path] = parsed
    of_list = check_list(fixture, examined.reading.families)
    return combined([Outcome([*located(module, fixture.path, *problems), *of_list]), goldens])


def _identity_error(problems: list[Problem]) -> Problem | None:
    """The one finding of a file that is not what its name says. Any other only follows from that."""
    errors = [problem for problem in problems if (problem.check, problem.severity) == ("identity", "error")]
    if not errors:
        return None
    return Problem("identity", "error", "\nAlso, ".join(error.cause for error in errors), errors[0].remedy)


def _check_goldens(fixture: Fixture, examined: Examined, *, wrong: bool, regenerate: bool) -> Outcome:
    module, name = fixture.module, fixture.path.name
    remedy = f"Mend {name} first." if wrong else f"If that is intended: {REGENERATE}"
    stale = [
        (golden, problem)
        for golden in fixture.goldens
        if (problem := check_golden(golden, examined.mapped[golden.metricset.name], name, remedy))
    ]
    if not stale or wrong or not regenerate:
        return Outcome(
            [finding for golden, problem in stale for finding in located(module, golden.path, problem)]
        )
    try:
        files = {golden.path: examined.golden_file(golden) for golden, _ in stale}
    except FormatError as error:
        return Outcome(located(module, fixture.path, format_problem(error, "")))
    with store.writing(module.root):
        store.commit(module.root, files)
    return Outcome([], [module.relative(path) for path in files])
