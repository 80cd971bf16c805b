"""Everything that `verify` and pytest run, as tasks that depend on the disk and never on each other."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from fixturegen.checks.content import Examined, examine, format_problem, is_wrong
from fixturegen.checks.coverage import check_mapping
from fixturegen.checks.definition import check_definition
from fixturegen.checks.golden import REGENERATE, check_golden
from fixturegen.checks.identity import capture_again
from fixturegen.checks.layout import check_strays, misnamed
from fixturegen.checks.records import check_losses, check_record
from fixturegen.collectors.definition import collectors_in
from fixturegen.drift.history import History
from fixturegen.errors import Failure, explain
from fixturegen.findings import Finding, Outcome, Problem, combined
from fixturegen.formats.text import FormatError, read_bytes
from fixturegen.mapping.served import served_families
from fixturegen.render.docs import generated_files, stale_docs
from fixturegen.root import store
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import provenance_path, record_of
from fixturegen.root.root import Root
from fixturegen.version import Version


class Task(Struct, frozen=True):
    id: str
    path: Path  # The file under which pytest lists it.
    run: Callable[[bool], Outcome]  # Takes whether to regenerate first.
    is_fixture: bool = False
    version: Version | None = None  # That which a collector runs on.
    also_checks: Sequence[Path] = ()  # Giving pytest one of these files, or its folder, selects the task too.


def module_tasks(module: Module) -> Iterator[Task]:
    fixtures = module.fixtures()
    for fixture in fixtures:
        others = [golden.path for golden in fixture.goldens]
        if fixture.version and not module.is_beats:
            others.append(provenance_path(module.root, fixture.version))
        check = partial(_check_fixture, fixture)
        yield Task(fixture.id, fixture.path, check, is_fixture=True, also_checks=others)
    present = {fixture.path for fixture in fixtures}
    for golden, fixture in module.stored_goldens().items():
        if fixture.path not in present:
            yield Task(f"{module.name}/{golden.name}", golden, partial(_check_orphan, fixture, golden))
    definition = module.folder / "module.yml"
    if not fixtures and not module.definition.optional and module.definition.metricsets:
        yield Task(f"{module.name}/fixtures", definition, partial(_report_no_fixture, module))
    if not module.is_beats:
        docs = generated_files(module)
        yield Task(f"{module.name}/docs", definition, partial(check_docs, module), also_checks=docs)
        yield Task(f"{module.name}/module.yml", definition, partial(_check_definition, module))


def collector_tasks(root: Root, names: Sequence[str]) -> Iterator[Task]:
    """Those of the collectors of the modules with these names, or of all."""
    for collector in collectors_in(root):
        from fixturegen.checks.collector import (  # Most roots have none.
            check_collector,
            check_collector_files,
        )

        name = f"collectors/{collector.name}"
        try:
            if names and collector.spec.module not in names:
                continue
            versions = collector.versions()
        except (Failure, OSError):
            versions = []  # The next task loads it again, and so fails with its mistakes.
        yield Task(name, collector.path, partial(check_collector_files, collector))
        for version in versions:
            yield Task(
                f"{name}/{version}",
                collector.path,
                partial(check_collector, collector, version),
                version=version,
            )


def root_task(root: Root, names: Sequence[str] = ()) -> Task:
    """What no file of a module can show: that a file is lost, or lies where nothing checks it."""
    return Task("layout and provenance", root.path, partial(_check_root, root, names))


def run_all(root: Root, names: Sequence[str], regenerate: bool) -> Outcome:
    """Check the modules with these names, or all."""
    if regenerate:
        store.recover(root.path)
    of_modules = [task for module in root.select(names) for task in module_tasks(module)]
    tasks = [root_task(root, names), *of_modules, *collector_tasks(root, names)]
    return combined(task.run(regenerate) for task in tasks)


def _check_root(root: Root, names: Sequence[str], regenerate: bool) -> Outcome:
    if regenerate:
        store.recover(root.path)
    strays = check_strays(root, root.select(names), whole_root=not names)
    return Outcome([*check_losses(root, names), *strays])


def _located(module: Module, path: Path, *problems: Problem) -> list[Finding]:
    return [problem.at(module.name, module.relative(path)) for problem in problems]


def _check_fixture(fixture: Fixture, regenerate: bool) -> Outcome:
    module, remedy = fixture.module, capture_again(fixture)
    if fixture.misnamed:
        return Outcome(_located(module, fixture.path, misnamed(fixture)))
    try:
        data = read_bytes(fixture.path)
    except (FormatError, OSError) as error:
        return Outcome(_located(module, fixture.path, Problem("format", "error", explain(error), remedy)))
    examined = examine(fixture, data, remedy, every_line=regenerate)
    problems = [*check_record(fixture, data, examined.reading), *examined.problems]
    if examined.reading is None:
        return Outcome(_located(module, fixture.path, *problems))
    if not module.is_beats:
        served_families(fixture.source, data, examined.reading)  # The docs check then need not read it.
    problems += check_mapping(
        fixture, examined.reading.families, examined.mapped.values(), History(module, fixture.prefix)
    )
    goldens = _check_goldens(fixture, examined, wrong=is_wrong(problems), regenerate=regenerate)
    return combined([Outcome(_located(module, fixture.path, *problems)), goldens])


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
            [finding for golden, problem in stale for finding in _located(module, golden.path, problem)]
        )
    try:
        files = {golden.path: examined.golden_file(golden) for golden, _ in stale}
    except FormatError as error:
        return Outcome(_located(module, fixture.path, format_problem(error, "")))
    with store.writing(module.root):
        store.commit(module.root, files)
    return Outcome([], [module.relative(path) for path in files])


def _report_no_fixture(module: Module, regenerate: bool) -> Outcome:
    remedy = f"Add one: fixturegen capture VERSION --module {module.name}"
    problem = Problem("coverage", "warning", "there is no fixture to check.", remedy)
    return Outcome(_located(module, module.data_folders()[0], problem))


def _check_definition(module: Module, regenerate: bool) -> Outcome:
    return Outcome(_located(module, module.definition_path, *check_definition(module)))


def _check_orphan(fixture: Fixture, golden: Path, regenerate: bool) -> Outcome:
    module, cause = fixture.module, f"there is no {fixture.path.name} beside it."
    try:
        is_lost = record_of(fixture) is not None
    except Failure:
        is_lost = True  # A damaged record cannot say that the raw file is meant to be gone.
    if is_lost or not regenerate:
        drop = f"fixturegen retire {fixture.version} --module {module.name}" if is_lost else REGENERATE
        remedy = f"Restore that file, or delete this one: {drop}"
        return Outcome(_located(module, golden, Problem("orphan", "error", cause, remedy)))
    with store.writing(module.root):
        store.commit(module.root, {golden: None})
    # Beats keeps no provenance, so this is the only sign there that a raw file was lost.
    told = Problem(
        "orphan", "warning", f"it was deleted, as {cause}", "If that is a loss, restore both files."
    )
    return Outcome(_located(module, golden, told) if module.is_beats else [], [module.relative(golden)])


def check_docs(module: Module, regenerate: bool) -> Outcome:
    try:
        if regenerate:
            with store.writing(module.root):
                store.commit(module.root, stale := stale_docs(module))
            return Outcome([], [module.relative(path) for path in stale])
        stale = stale_docs(module)
    except FormatError as error:
        return Outcome(
            _located(module, module.folder / "README.md", Problem("docs", "error", str(error), ""))
        )
    problems = {
        path: Problem(
            "docs", "error", f"it is {'stale' if path.exists() else 'missing'}.", f"Run {REGENERATE}"
        )
        for path in stale
    }
    return Outcome(
        [finding for path, problem in problems.items() for finding in _located(module, path, problem)]
    )
