"""One self-contained HTML page about a root: what to do, then the findings, then every family."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from fixturegen.drift.advice import Advice, advise
from fixturegen.drift.changes import Change, changes_between
from fixturegen.drift.history import History
from fixturegen.drift.shapes import RUNTIME_PREFIX
from fixturegen.drift.wording import describe, verb
from fixturegen.errors import Failure
from fixturegen.findings import Finding, Skipped, summary_line
from fixturegen.formats.families import Shape, Shapes
from fixturegen.render.environment import render
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Record, record_of
from fixturegen.root.root import Root
from fixturegen.version import Version

_Steps = dict[tuple[Version, Version], list[Change]]


class _Cell(NamedTuple):
    shape: Shape | None
    changes: list[Change]  # Since the column before.


class _Row(NamedTuple):
    name: str
    mapped: bool
    fields: list[str]
    cells: list[_Cell]


class _Group(NamedTuple):
    """The rows of one metricset, or those that are not mapped."""

    title: str
    rows: list[_Row]
    is_open: bool


class _Grid(NamedTuple):
    history: History
    versions: list[Version]
    groups: list[_Group]
    steps: _Steps


def report_page(
    root: Root, modules: Sequence[Module], findings: Sequence[Finding], skipped: Sequence[Skipped]
) -> str:
    fixtures = [fixture for module in modules for fixture in module.fixtures()]
    grids = [grid for module in modules for grid in _grids(module)]
    advice = [one for grid in grids for one in _advice(grid)]
    return render(
        "report.html",
        title=root.path.name,
        summary=summary_line(len(fixtures), findings, skipped=len(skipped)),
        advice={
            urgency: [one for one in advice if one.urgency == urgency]
            for urgency in ("breaks", "will break", "new")
        },
        collectors=[],
        findings=_grouped(findings),
        skipped=skipped,
        grids=grids,
        origins=[(fixture, _origin(fixture)) for fixture in fixtures],
        describe=describe,
        verb=verb,
    )


def _advice(grid: _Grid) -> Iterator[Advice]:
    """A fixture that is not what its name says is among the findings, and gives no advice."""
    history = grid.history
    if sound := [version for version in grid.versions if history.is_sound(version)]:
        steps = {
            pair: grid.steps.get(pair) or list(changes_between(history, *pair)) for pair in pairwise(sound)
        }
        yield from advise(history, steps, sound[-1])


def _grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Errors first. Findings are alike if their causes differ only in names of families and in numbers."""
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda one: one.severity):
        form = re.sub(r"\S*[_\d.]\S+", "", finding.cause.partition("\n")[0])
        groups.setdefault((finding.severity, finding.check, form), []).append(finding)
    return list(groups.values())


def _origin(fixture: Fixture) -> Record | None:
    try:
        return record_of(fixture)
    except Failure:
        return None  # It is among the findings.


def _grids(module: Module) -> Iterator[_Grid]:
    for prefix in module.definition.sources:
        history = History(module, prefix)
        served: dict[Version, Shapes] = {}
        for version in history.fixtures:
            with suppress(Failure, OSError):  # It is among the findings.
                served[version] = history.shapes(version)
        steps = {(old, new): list(changes_between(history, old, new)) for old, new in pairwise(served)}
        if served:
            yield _Grid(history, list(served), list(_groups(history, served, steps)), steps)


def _groups(history: History, served: dict[Version, Shapes], steps: _Steps) -> Iterator[_Group]:
    changes: dict[tuple[Version, str], list[Change]] = {}
    for (_, new), found in steps.items():
        for change in found:
            changes.setdefault((new, change.family), []).append(change)

    def row(name: str, mapped: bool, fields: list[str]) -> _Row:
        cells = [
            _Cell(shapes.get(name), changes.get((version, name), [])) for version, shapes in served.items()
        ]
        return _Row(name, mapped, fields, cells)

    others = set().union(*served.values())
    for metricset in history.module.definition.metricsets_of(history.source.name):
        others -= metricset.by_wire_name.keys()
        rows = [row(name, True, spec.fields) for name, spec in sorted(metricset.by_wire_name.items())]
        breaks = any(change.breaking for one in rows for cell in one.cells for change in cell.changes)
        yield _Group(metricset.name if metricset.named else "Mapped", rows, breaks or not metricset.named)
    for title, is_runtime in (("Not mapped", False), ("Go runtime", True)):
        if names := sorted(name for name in others if name.startswith(RUNTIME_PREFIX) == is_runtime):
            yield _Group(title, [row(name, False, []) for name in names], False)
