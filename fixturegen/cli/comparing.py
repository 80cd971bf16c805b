"""`fixturegen diff` and `fixturegen report`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixturegen.cli import options
from fixturegen.cli.options import FILE, format_option, module_option, root_option
from fixturegen.errors import Failure

if TYPE_CHECKING:
    from fixturegen.drift.changes import Comparison
    from fixturegen.root.root import Root


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--all", "unfolded", is_flag=True, help="As text, also list the changes that are not confirmed."
)
@module_option
@format_option("markdown", "json")
@root_option
def diff(old: str, new: str, unfolded: bool, names: Sequence[str], form: str, folder: Path | None) -> None:
    """Say what changed between two versions.

    Exits with 1 if a mapped family breaks, a collector loses a field, or one of the fixtures is wrong. OLD
    may be `previous`: the nearest older version that each module has.
    """
    from fixturegen.drift.changes import compare, previous
    from fixturegen.root.versions import meant_version

    root = options.open_root(folder)
    modules = root.select(names)
    after = meant_version(new, modules)
    named = None if old == "previous" else meant_version(old, modules)
    comparisons, lacking = [], []
    for module in modules:
        before = named or previous(module, after)
        comparison = compare(module, before, after) if before else None
        if comparison and comparison.pairs:
            comparisons.append(comparison)
        else:
            lacking.append(f"{module.name} has {', '.join(map(str, module.versions())) or 'no version'}")
    if not comparisons or (names and lacking):
        raise Failure(
            f"Cannot compare {old} and {new}: {'; '.join(lacking)}. Add one with `fixturegen capture`."
        )
    if lacking:
        click.echo(f"Not compared: {'; '.join(lacking)}.", err=True)
    sys.exit(echo_comparisons(root, comparisons, form, lacking=lacking, unfolded=unfolded))


def echo_comparisons(
    root: Root, comparisons: Sequence[Comparison], form: str, *, lacking: Sequence[str] = (), **folding: bool
) -> int:
    """Print them with what they do to the collectors, and return the exit code that they call for."""
    from fixturegen.checks.soundness import identity_errors
    from fixturegen.collectors.changes import compare_collectors
    from fixturegen.render.changes import render_changes

    wrong = []
    for fixture in (one for comparison in comparisons for pair in comparison.pairs for one in pair):
        for finding in identity_errors([fixture]):
            click.echo(finding, err=True)
            wrong.append(fixture)
    collectors = [one for comparison in comparisons for one in compare_collectors(root, comparison)]
    changes = [change for comparison in comparisons for change in comparison.changes]
    of_collectors = [change for collector in collectors for change in collector.changes]
    if form == "json":
        left = [f"{one.module}: {sentence}" for one in comparisons for sentence in one.one_sided]
        left += [f"collector {one.collector}: {one.tally}" for one in collectors if one.lacking]
        for sentence in left:
            click.echo(f"Not compared: {sentence}.", err=True)
        endings = [ending for comparison in comparisons for ending in comparison.endings]
        options.echo_json(
            {
                "changes": changes,
                "deprecations": endings,
                "collectors": of_collectors,
                "not_compared": [*lacking, *left],
            }
        )
    else:
        click.echo(render_changes(comparisons, collectors, wrong, form, **folding), nl=False)
    breaks = any(change.breaking for change in changes) or any(change.breaks for change in of_collectors)
    return int(breaks or bool(wrong))


@click.command()
@click.option("--output", type=FILE, required=True, help="The HTML file to write.")
@module_option
@root_option
def report(output: Path, names: Sequence[str], folder: Path | None) -> None:
    """Write one HTML page: what breaks, what is new, and every family."""
    from fixturegen.checks.layout import skipped
    from fixturegen.checks.suite import run_all
    from fixturegen.render.report import report_page

    root = options.open_root(folder)
    modules = root.select(names)
    findings = run_all(root, names, regenerate=False).findings
    page = report_page(root, modules, findings, skipped(root, modules, whole_root=not names))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(page, encoding="utf-8")
    click.echo(f"wrote {output}")
