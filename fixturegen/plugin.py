"""The pytest front: what `fixturegen verify` runs, as one item per fixture.

A root turns it on with `addopts = -p fixturegen.plugin`. It is no entry point, as it would then clash with
every project that has a --data of its own.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pytest

from fixturegen.checks.suite import Outcome, Task, run_all, tasks
from fixturegen.errors import Failure, explain
from fixturegen.findings import annotations, has_error, summary_line
from fixturegen.golden.root import find_root

_TASKS = pytest.StashKey[dict[Path, tuple[Path, list[Task]]]]()
_PROPERTY = "fixturegen"


class _Result(msgspec.Struct):
    """An item's outcome. It travels in the test report, which is all that pytest-xdist sends back."""

    root: str
    is_fixture: bool
    outcome: Outcome


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("fixturegen").addoption(
        "--data", action="store_true", help="regenerate expected files and docs, then verify"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name == "module.yml":
        folder = file_path.parent
    elif file_path.parts[-3:-1] == ("_meta", "test"):
        folder = file_path.parents[2]
    else:
        return None
    known = parent.config.stash.setdefault(_TASKS, {})
    if folder not in known:
        known[folder] = _module_tasks(folder, file_path)
    root, listed = known[folder]
    here = [task for task in listed if task.path.name == file_path.name]
    return CheckedFile.from_parent(parent, path=file_path, tasks=here, root=root) if here else None


def _module_tasks(folder: Path, first_file: Path) -> tuple[Path, list[Task]]:
    root = find_root(folder.parent, search_above=False)
    if root is None or (module := root.modules.get(folder.name)) is None:
        return folder, []
    try:
        return root.path, list(tasks(root, module))
    except Failure:
        # One item loads the definition again, and so fails with all its mistakes.
        return root.path, [Task(f"{module.name}/module.yml", first_file, partial(run_all, root, [module]))]


class CheckedFile(pytest.File):
    def __init__(self, *, tasks: list[Task], root: Path, **node: Any) -> None:
        super().__init__(**node)
        self.tasks, self.root = tasks, root

    def collect(self) -> Iterator[pytest.Item]:
        for task in self.tasks:
            yield CheckItem.from_parent(self, name=task.id, task=task, root=self.root)


class CheckItem(pytest.Item):
    def __init__(self, *, task: Task, root: Path, **node: Any) -> None:
        super().__init__(**node)
        self.task, self.root = task, root

    def runtest(self) -> None:
        try:
            outcome = self.task.run(self.config.getoption("data"))
        except (Failure, OSError) as error:
            raise pytest.fail.Exception(explain(error), pytrace=False) from None
        result = _Result(str(self.root), self.task.is_fixture, outcome)
        self.user_properties.append((_PROPERTY, msgspec.json.encode(result).decode()))
        if has_error(outcome.findings):
            errors = (str(finding) for finding in outcome.findings if finding.severity == "error")
            pytest.fail("\n".join(errors), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    results = [
        msgspec.json.decode(value, type=_Result)
        for report in sorted(reports, key=lambda one: one.nodeid)
        for name, value in getattr(report, "user_properties", ())
        if name == _PROPERTY
    ]
    if not results:
        return
    findings = [finding for result in results for finding in result.outcome.findings]
    updated = [path for result in results for path in result.outcome.updated]
    terminalreporter.section("fixturegen")
    for line in (
        *(f"updated {path}" for path in updated),
        *(str(finding) for finding in findings if finding.severity == "warning"),
        *(line for result in results for line in annotations(result.outcome.findings, Path(result.root))),
        summary_line(sum(result.is_fixture for result in results), findings, len(updated)),
    ):
        terminalreporter.write_line(line)
