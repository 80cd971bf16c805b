"""Everything that `verify` and pytest run, as tasks that depend on the disk and never on each other."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct

from fixturegen.checks.content import examine, format_problem, is_wrong
from fixturegen.checks.golden import check_golden
from fixturegen.checks.identity import capture_again, check_provenance
from fixturegen.findings import Finding, Problem
from fixturegen.formats.text import FormatError, read_bytes
from fixturegen.golden import store
from fixturegen.golden.expected import golden_text
from fixturegen.golden.root import Fixture, Module, Root

REGENERATE = "fixturegen verify --data (or pytest --data)"


class Outcome(Struct, frozen=True):
    findings: list[Finding]
    updated: list[str] = []


class Task(Struct, frozen=True):
    id: str
    path: Path  # The file under which pytest lists it.
    run: Callable[[bool], Outcome]  # Takes whether to regenerate first.
    is_fixture: bool = False


def tasks(root: Root, module: Module) -> Iterator[Task]:
    for fixture in module.fixtures():
        yield Task(fixture.id, fixture.path, partial(_check_fixture, root, fixture), is_fixture=True)
    for golden in module.goldens():
        if not golden.with_suffix("").is_file():
            yield Task(f"{module.name}/{golden.name}", golden, partial(_check_orphan, root, module, golden))
    definition = module.folder / "module.yml"
    if not module.fixtures():
        yield Task(f"{module.name}/fixtures", definition, partial(_report_no_fixture, root, module))
    if not module.borrowed:
        yield Task(f"{module.name}/docs", definition, partial(check_docs, root, module))


def run_all(root: Root, modules: Iterable[Module], regenerate: bool) -> Outcome:
    outcomes = [task.run(regenerate) for module in modules for task in tasks(root, module)]
    return Outcome(
        [finding for outcome in outcomes for finding in outcome.findings],
        [path for outcome in outcomes for path in outcome.updated],
    )


def _check_fixture(root: Root, fixture: Fixture, regenerate: bool) -> Outcome:
    def at(path: Path, problems: list[Problem]) -> list[Finding]:
        return [problem.at(fixture.module.name, root.relative(path)) for problem in problems]

    if regenerate:
        store.recover(root.path)
    elif store.is_pending(root.path, fixture.path.parent):
        message = "a capture was killed while it stored its files.\nFinish that: fixturegen clean"
        return Outcome(at(fixture.path, [Problem("identity", "error", message)]))
    remedy = capture_again(fixture)
    try:
        data = read_bytes(fixture.path)
    except FormatError as error:
        return Outcome(at(fixture.path, [format_problem(error, remedy)]))
    examined = examine(fixture, data, remedy, every_line=regenerate)
    problems = [*check_provenance(root, fixture, data), *examined.problems]
    findings = at(fixture.path, problems)
    if not examined.events:
        return Outcome(findings)
    wrong = is_wrong(problems)
    remedy = f"Mend {fixture.path.name} first." if wrong else f"If that is intended: {REGENERATE}"
    stale = list(check_golden(fixture, examined.events, remedy))
    if stale and regenerate and not wrong:
        with store.writing(root.path):
            store.commit(root.path, {fixture.golden: golden_text(examined.events).encode()})
        return Outcome(findings, [root.relative(fixture.golden)])
    return Outcome(findings + at(fixture.golden, stale))


def _report_no_fixture(root: Root, module: Module, regenerate: bool) -> Outcome:
    message = f"there is no fixture to check.\nAdd one: fixturegen capture VERSION --module {module.name}"
    return Outcome([Finding("coverage", "warning", message, module.name, root.relative(module.tests))])


def _check_orphan(root: Root, module: Module, golden: Path, regenerate: bool) -> Outcome:
    if regenerate:
        store.require_writable(golden.parent)
        golden.unlink(missing_ok=True)
        return Outcome([], [root.relative(golden)])
    message = f"there is no {golden.stem} beside it.\nRestore that file, or delete this one: {REGENERATE}"
    return Outcome([Finding("orphan", "error", message, module.name, root.relative(golden))])


def check_docs(root: Root, module: Module, regenerate: bool) -> Outcome:
    from fixturegen.render.docs import stale_docs  # Jinja2 is slow to import, and Beats' folder has no docs.

    def finding(path: Path, message: str) -> Finding:
        return Finding("docs", "error", message, module.name, root.relative(path))

    try:
        if regenerate:
            with store.writing(root.path):
                store.commit(root.path, stale := stale_docs(module))
            return Outcome([], [root.relative(path) for path in stale])
        stale = stale_docs(module)
    except FormatError as error:
        return Outcome([finding(module.folder / "README.md", str(error))])
    return Outcome(
        [
            finding(path, f"it is {'stale' if path.exists() else 'missing'}.\nRun {REGENERATE}")
            for path in stale
        ]
    )
