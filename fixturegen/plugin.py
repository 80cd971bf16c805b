"""The pytest front: what `fixturegen verify` runs, as one item per fixture.

A root turns it on with `addopts = -p fixturegen.plugin`. It is no entry point, so having it installed changes
nothing in another project's tests. It has no assert, and starts sooner for this mark: PYTEST_DONT_REWRITE
"""

import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import pytest

from fixturegen.checks.layout import skipped
from fixturegen.checks.suite import Task, collector_tasks, module_tasks, root_task, run_ahead
from fixturegen.errors import Failure, explain
from fixturegen.findings import Outcome, Skipped, annotations, has_error, summary_line
from fixturegen.root.root import Root, find_root

_ROOTS = pytest.StashKey[dict[Path, "_Plan | None"]]()
_THEIR_DATA = pytest.StashKey[bool]()
_PROPERTY = "fixturegen"


class _Result(msgspec.Struct):
    """An item's outcome. It travels in the test report, which is all that pytest-xdist sends back."""

    root: str
    is_fixture: bool
    outcome: Outcome
    skipped: list[Skipped]


class _Plan:
    """The tasks of one root, by the file under which each is listed."""

    def __init__(self, root: Root) -> None:
        self.root = root
        self.tasks: dict[Path, list[Task]] = {}
        tasks = list(collector_tasks(root, ()))
        for module in root.modules.values():
            with suppress(Failure):  # The root's own task fails with the mistakes of every module.yml.
                tasks += module_tasks(module)
        for task in tasks:
            self.tasks.setdefault(task.path, []).append(task)

    def file(self, parent: pytest.Collector, path: Path, tasks: list[Task]) -> "CheckedFile":
        return CheckedFile.from_parent(parent, path=path, tasks=tasks, root=self.root)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("fixturegen").addoption(
        "--fixturegen-data",
        action="store_true",
        help="regenerate expected files and docs, then verify; so does --data, unless a conftest.py has it",
    )


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    """Add `--data` only if it was typed and no conftest.py has it, as a second one would crash pytest."""
    yield
    if "--data" in args:
        is_free = "--data" in parser.parse_known_and_unknown_args(args)[1]
        early_config.stash[_THEIR_DATA] = not is_free
        if is_free:
            parser.getgroup("fixturegen").addoption("--data", action="store_true", dest="fixturegen_data")


def _plan(config: pytest.Config, folder: Path) -> _Plan | None:
    """That of the root which is this folder or lies above it."""
    known = config.stash.setdefault(_ROOTS, {})
    if folder not in known:
        root = find_root(folder, search_above=False)
        if root and root.path == folder:
            known[folder] = _Plan(root)
        else:
            known[folder] = None if folder == folder.parent else _plan(config, folder.parent)
    return known[folder]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name not in ("module.yml", "collector.yml") and "_meta" not in file_path.parts[-4:-1]:
        return None
    if (plan := _plan(parent.config, file_path.parent)) is None:
        return None
    # A module.yml with a mistake has no task, and must still lead to the root's.
    return plan.file(parent, file_path, plan.tasks.get(file_path, []))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    """Add the tasks that pytest did not find under the paths that it was given, and each root's own."""
    here = config.invocation_params.dir
    if config.args_source == pytest.Config.ArgsSource.ARGS:
        starts, whole = [Path(os.path.normpath(here / argument)) for argument in config.args], None
    else:  # This folder is checked whole, whatever `testpaths` and `norecursedirs` leave out.
        starts, whole = [here], _plan(config, here)

    def is_selected(path: Path) -> bool:
        return any(path.is_relative_to(start) for start in starts)

    found = {item.path for item in items}
    for plan in filter(None, dict.fromkeys(config.stash.get(_ROOTS, {}).values())):
        for path, tasks in ((path, tasks) for path, tasks in plan.tasks.items() if path not in found):
            if not is_selected(path):
                tasks = [task for task in tasks if any(map(is_selected, task.also_checks))]
            elif plan is not whole:
                continue  # pytest saw it, and was told to ignore it.
            items += plan.file(session, path, tasks).collect()
        items += plan.file(session, plan.root.path / "_meta", [root_task(plan.root)]).collect()


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    """Check the selected fixtures on every core, unless pytest may run only some of them in this process."""
    option = session.config.option
    may_skip = option.collectonly or option.maxfail or getattr(option, "stepwise", False) or option.setuponly
    if may_skip or session.testsfailed or hasattr(session.config, "workerinput"):
        return
    # A mark may skip an item.
    items = [item for item in session.items if isinstance(item, CheckItem) and not any(item.iter_markers())]
    for item, task in zip(
        items, run_ahead([item.task for item in items], option.fixturegen_data), strict=True
    ):
        item.task = task


class CheckedFile(pytest.File):
    def __init__(self, *, tasks: list[Task], root: Root, **node: Any) -> None:
        super().__init__(**node)
        self.tasks, self.root = tasks, root

    def collect(self) -> Iterator[pytest.Item]:
        for task in self.tasks:
            yield CheckItem.from_parent(self, name=task.id, task=task, root=self.root)


class CheckItem(pytest.Item):
    def __init__(self, *, task: Task, root: Root, **node: Any) -> None:
        super().__init__(**node)
        self.task, self.root = task, root

    def runtest(self) -> None:
        try:
            outcome = self.task.run(self.config.getoption("fixturegen_data"))
            is_of_root = self.task.path == self.root.path
            left = skipped(self.root, self.root.select(), whole_root=True) if is_of_root else []
        except (Failure, OSError) as error:
            raise pytest.fail.Exception(explain(error), pytrace=False) from None
        result = _Result(str(self.root.path), self.task.is_fixture, outcome, left)
        self.user_properties.append((_PROPERTY, msgspec.json.encode(result).decode()))
        if has_error(outcome.findings):
            errors = (str(finding) for finding in outcome.findings if finding.severity == "error")
            pytest.fail("\n".join(errors), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    results = [
        msgspec.json.decode(value, type=_Result)
        for report in sorted(reports, key=lambda report: report.nodeid)
        for name, value in getattr(report, "user_properties", ())
        if name == _PROPERTY
    ]
    if not results:
        return
    findings = [finding for result in results for finding in result.outcome.findings]
    updated = [path for result in results for path in result.outcome.updated]
    left = [unchecked for result in results for unchecked in result.skipped]
    terminalreporter.section("fixturegen")
    if config.stash.get(_THEIR_DATA, False) and not config.getoption("fixturegen_data"):
        terminalreporter.write_line(
            "--data is this project's own option. To regenerate: pytest --fixturegen-data"
        )
    for line in (
        *(f"updated {path}" for path in updated),
        *map(str, left),
        *(str(finding) for finding in findings if finding.severity == "warning"),
        *(line for result in results for line in annotations(result.outcome.findings, Path(result.root))),
        summary_line(sum(result.is_fixture for result in results), findings, len(updated), len(left)),
    ):
        terminalreporter.write_line(line)
