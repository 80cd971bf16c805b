"""Gathering what the report shows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import TypeVar

from fixturegen.catalog.catalog import Catalog
from fixturegen.checks.fixture import Notes
from fixturegen.checks.layout import skipped
from fixturegen.checks.suite import run_all
from fixturegen.collectors.definition import collectors_in
from fixturegen.consumers import Judge
from fixturegen.errors import Failure, explain
from fixturegen.queries.judging.verdict import place_of
from fixturegen.queries.sets.readers import readers
from fixturegen.render.overview import KUBERNETES, Overview
from fixturegen.root.module import Module
from fixturegen.root.root import Root
from fixturegen.root.versions import all_kubernetes_versions
from fixturegen.version import Version

Result = TypeVar("Result")


def overview_of(root: Root, names: Sequence[str]) -> Overview:
    modules = root.select(names)
    notes = Notes(parses_all=True)
    findings = run_all(root, names, regenerate=False, notes=notes).findings
    catalog = Catalog(root)
    judge = Judge(catalog)
    sources = [source for module in modules for source in catalog.sources(module)]
    catalog.parse_all((source.at(version) for source in sources for version in source.fixtures), notes.parsed)
    series = _series(modules)
    ends = dict.fromkeys(version for versions in series.values() for version in versions[1:] or versions)
    pairs = dict.fromkeys(pair for versions in series.values() for pair in combinations(versions, 2))
    return Overview(
        catalog=catalog,
        modules=modules,
        sources=sources,
        series=series,
        judgements={pair: _or_why_not(root, partial(judge.between, modules, *pair)) for pair in pairs},
        forecasts={
            end: _or_why_not(root, partial(judge.forecast, dict.fromkeys(modules, end))) for end in ends
        },
        queries={
            family: list(dict.fromkeys(place_of(found.query) for found in reading))
            for family, reading in readers(catalog).items()
        },
        collectors=_collectors(root),
        findings=findings,
        skipped=skipped(root, modules, whole_root=not names),
    )


def _series(modules: Sequence[Module]) -> dict[str, list[Version]]:
    series = {
        KUBERNETES: sorted({version for module in modules for version in all_kubernetes_versions(module)})
    }
    series |= {
        module.name: [version for version in module.versions() if version.is_own] for module in modules
    }
    return {name: versions for name, versions in series.items() if versions}


def _or_why_not(root: Root, work: Callable[[], Result]) -> Result | str:
    try:
        return work()
    except (Failure, OSError) as error:
        return explain(error).replace(f"{root.path}/", "")


def _collectors(root: Root) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for collector in collectors_in(root):
        with suppress(Failure, OSError):  # It is among the findings.
            for name in collector.spec.module_names:
                found.setdefault(name, []).append(collector.name)
    return found
