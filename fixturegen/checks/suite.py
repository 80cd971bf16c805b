"""Everything that `verify` and pytest run, as tasks that depend on the disk and never on each other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec import Struct, field, structs

from fixturegen.catalog.facts import SourceCatalog
from fixturegen.catalog.scrape import ScrapeFacts
from fixturegen.checks.declared import check_declared
from fixturegen.checks.definition import check_definition
from fixturegen.checks.fixture import Notes, check_fixture, located
from fixturegen.checks.golden import REGENERATE
from fixturegen.checks.layout import check_accepted, check_strays
from fixturegen.checks.lost_files import check_losses
from fixturegen.checks.manifests import check_manifests
from fixturegen.checks.mixed_clusters import check_clusters
from fixturegen.checks.recording import check_recordings
from fixturegen.collectors.definition import collectors_in
from fixturegen.errors import Failure
from fixturegen.findings import Outcome, Problem, combined
from fixturegen.formats.parallel import size_of, spread
from fixturegen.formats.text import FormatError
from fixturegen.render.digest import Digest
from fixturegen.render.docs import generated_files, stale_docs
from fixturegen.root import store
from fixturegen.root.declared import declared_path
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
    announce: Callable[[], None] = lambda: None  # Says that it will run, so that its work can start early.
    notes: Notes = field(default_factory=Notes)  # Shared in one run. A task that finds none reads the file.


def module_tasks(module: Module, notes: Notes | None = None) -> Iterator[Task]:
    fixtures, notes = module.fixtures(), notes or Notes()
    digests = notes.digests
    sources = {name: SourceCatalog(module, name) for name in module.definition.sources}
    for fixture in fixtures:
        others = [golden.path for golden in fixture.goldens]
        if fixture.version and module.layout.keeps_provenance:
            others += [place(module.root, fixture.version) for place in (provenance_path, declared_path)]
        check = partial(
            check_fixture, fixture, sources[fixture.source.name], notes, is_first=fixture is fixtures[0]
        )
        yield Task(fixture.id, fixture.path, check, is_fixture=True, also_checks=others, notes=notes)
    present = {fixture.path for fixture in fixtures}
    for golden, fixture in module.stored_goldens().items():
        if fixture.path not in present:
            yield Task(f"{module.name}/{golden.name}", golden, partial(_check_orphan, fixture, golden))
    definition = module.folder / "module.yml"
    if not fixtures and not module.definition.optional and module.definition.metricsets:
        yield Task(f"{module.name}/fixtures", definition, partial(_report_no_fixture, module))
    if module.layout.writes_docs:
        docs = generated_files(module)
        yield Task(
            f"{module.name}/docs", definition, partial(check_docs, module, digests=digests), also_checks=docs
        )
        yield Task(f"{module.name}/module.yml", definition, partial(_check_definition, module, digests))


def collector_tasks(root: Root, names: Sequence[str]) -> Iterator[Task]:
    """Those of the collectors of the modules with these names, or of all."""
    for collector in collectors_in(root):
        from fixturegen.checks.collector import (  # Most roots have none.
            Runs,
            check_collector,
            check_collector_files,
        )

        name = f"collectors/{collector.name}"
        try:
            if names and set(names).isdisjoint(collector.spec.module_names):
                continue
            versions = collector.versions()
        except (Failure, OSError):
            versions = []  # The next task loads it again, and so fails with its mistakes.
        yield Task(name, collector.path, partial(check_collector_files, collector))
        runs = Runs(collector)
        for version in versions:
            yield Task(
                f"{name}/{version}",
                collector.path,
                partial(check_collector, runs, version),
                version=version,
                announce=partial(runs.expected.append, version),
            )


def root_task(root: Root, names: Sequence[str] = ()) -> Task:
    """What no file of a module can show: that a file is lost, or lies where nothing checks it."""
    return Task("layout and provenance", root.path, partial(_check_root, root, names))


def run_all(root: Root, names: Sequence[str], regenerate: bool, notes: Notes | None = None) -> Outcome:
    """Check the modules with these names, or all."""
    if regenerate:
        store.recover(root.path)
    of_modules = [task for module in root.select(names) for task in module_tasks(module, notes)]
    tasks = [root_task(root, names), *of_modules, *collector_tasks(root, names)]
    return combined(task.run(regenerate) for task in run_ahead(tasks, regenerate))


def run_ahead(tasks: Sequence[Task], regenerate: bool) -> list[Task]:
    """Do the fixtures' tasks now, on every core. In the returned list, they only give their outcome."""

    def attempt(task: Task) -> tuple[Outcome, Notes] | None:
        with suppress(Exception):  # It is run again in its turn, and raises then.
            return (task.run(regenerate), task.notes.about(task.path)) if task.is_fixture else None
        return None

    def finished(task: Task, outcome: Outcome, notes: Notes) -> Task:
        task.notes.add(notes)
        return structs.replace(task, run=lambda _: outcome)

    for task in tasks:
        task.announce()
    results = spread(attempt, tasks, lambda task: task.is_fixture and size_of(task.path, *task.also_checks))
    return [finished(task, *result) if result else task for task, result in zip(tasks, results, strict=True)]


def _check_root(root: Root, names: Sequence[str], regenerate: bool) -> Outcome:
    if regenerate:
        store.recover(root.path)
    strays = check_strays(root, root.select(names), whole_root=not names)
    if not names and (root.path / "queries").is_dir():
        from fixturegen.checks.queries import check_query_sets  # Most roots have none.

        strays = chain(strays, check_query_sets(root))
    older = check_manifests(root, root.select(names))
    return Outcome(
        [
            *check_losses(root, names),
            *older,
            *check_recordings(root),
            *check_declared(root, names),
            *check_clusters(root, names),
            *strays,
            *check_accepted(root),
        ]
    )


def _report_no_fixture(module: Module, regenerate: bool) -> Outcome:
    remedy = f"Add one: fixturegen capture VERSION --module {module.name}"
    problem = Problem("coverage", "warning", "there is no fixture to check.", remedy)
    return Outcome(located(module, module.data_folders()[0], problem))


def _check_definition(module: Module, digests: Mapping[Path, Digest], regenerate: bool) -> Outcome:
    return Outcome(located(module, module.definition_path, *check_definition(module, digests)))


def _check_orphan(fixture: Fixture, golden: Path, regenerate: bool) -> Outcome:
    module, cause = fixture.module, f"there is no {fixture.path.name} beside it."
    try:
        is_lost = record_of(fixture) is not None
    except Failure:
        is_lost = True  # A damaged record cannot say that the raw file is meant to be gone.
    if is_lost or not regenerate:
        drop = f"fixturegen retire {fixture.version} --module {module.name}" if is_lost else REGENERATE
        remedy = f"Restore that file, or delete this one: {drop}"
        return Outcome(located(module, golden, Problem("orphan", "error", cause, remedy)))
    with store.writing(module.root):
        store.commit(module.root, {golden: None})
    # Beats keeps no provenance, so this is the only sign there that a raw file was lost.
    told = Problem(
        "orphan", "warning", f"it was deleted, as {cause}", "If that is a loss, restore both files."
    )
    return Outcome(
        [] if module.layout.keeps_provenance else located(module, golden, told), [module.relative(golden)]
    )


def _stale_docs(module: Module, digests: Mapping[Path, Digest]) -> dict[Path, bytes]:
    """None counts while a fixture fails `identity`, as the docs would be made from the wrong file."""
    stale = stale_docs(module, digests)
    faults = (
        fault for fixture in module.fixtures() if fixture.version for fault in ScrapeFacts(fixture).faults
    )
    return {} if stale and any(fault.check == "identity" for fault in faults) else stale


def check_docs(module: Module, regenerate: bool, digests: Mapping[Path, Digest] = {}) -> Outcome:
    try:
        if regenerate:
            with store.writing(module.root):
                store.commit(module.root, stale := _stale_docs(module, digests))
            return Outcome([], [module.relative(path) for path in stale])
        stale = _stale_docs(module, digests)
    except FormatError as error:
        return Outcome(located(module, module.folder / "README.md", Problem("docs", "error", str(error), "")))
    problems = {
        path: Problem(
            "docs", "error", f"it is {'stale' if path.exists() else 'missing'}.", f"Run {REGENERATE}"
        )
        for path in stale
    }
    return Outcome(
        [finding for path, problem in problems.items() for finding in located(module, path, problem)]
    )
