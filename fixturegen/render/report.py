"""One self-contained HTML page about a root."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from fixturegen.analysis.drift import Change, drift
from fixturegen.errors import Failure
from fixturegen.findings import Finding, summary_line
from fixturegen.formats.families import Families, Family
from fixturegen.golden.history import all_families
from fixturegen.golden.provenance import Record, record_of
from fixturegen.golden.root import Fixture, Module, Root
from fixturegen.mapping.schema import Endpoint
from fixturegen.render.changes import describe
from fixturegen.render.environment import render


class _Cell(NamedTuple):
    family: Family | None
    changes: list[Change]  # Since the column before.


class _Row(NamedTuple):
    name: str
    mapped: bool
    field: str | None
    cells: list[_Cell]


class _Grid(NamedTuple):
    module: str
    endpoint: Endpoint
    columns: list[Fixture]
    rows: list[_Row]


def report_page(root: Root, modules: Sequence[Module], findings: Sequence[Finding]) -> str:
    fixtures = [fixture for module in modules for fixture in module.fixtures()]
    return render(
        "report.html",
        title=root.path.name,
        summary=summary_line(len(fixtures), findings, 0),
        findings=findings,
        grids=[grid for module in modules for grid in _grids(module)],
        origins=[(fixture, _origin(root, fixture)) for fixture in fixtures],
        describe=describe,
    )


def _origin(root: Root, fixture: Fixture) -> Record | None:
    try:
        return record_of(root, fixture)
    except Failure:
        return None  # It is among the findings.


def _grids(module: Module) -> Iterator[_Grid]:
    for prefix, endpoint in module.definition.endpoints.items():
        served: dict[Fixture, Families] = {}
        for fixture in module.fixtures():
            if fixture.prefix == prefix:
                with suppress(Failure):  # It is among the findings.
                    served[fixture] = all_families(fixture)
        changes: dict[tuple[Fixture, str], list[Change]] = {}
        for old, new in pairwise(served):
            if old.version and new.version:
                for change in drift(module.name, prefix, endpoint, served[old], served[new], new.version):
                    changes.setdefault((new, change.family), []).append(change)
        rows = [
            _Row(
                name,
                name in endpoint.families,
                endpoint.families[name].field if name in endpoint.families else None,
                [_Cell(families.get(name), changes.get((one, name), [])) for one, families in served.items()],
            )
            for name in set(endpoint.families).union(*served.values())
        ]
        if served:
            yield _Grid(
                module.name, endpoint, list(served), sorted(rows, key=lambda row: (not row.mapped, row.name))
            )
