"""The commands that work on a root's files."""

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
    from fixturegen.checks.suite import Outcome
    from fixturegen.golden.root import Root


def echo_outcome(root: Root, outcome: Outcome, verb: str) -> int:
    """Print it, and return the exit code that it calls for."""
    from fixturegen.findings import annotations, has_error

    changes = [f"{verb if (root.path / path).exists() else 'deleted'} {path}" for path in outcome.updated]
    for line in (*changes, *outcome.findings, *annotations(outcome.findings, root.path)):
        click.echo(line)
    return int(has_error(outcome.findings))


@click.command()
@click.option("--data", is_flag=True, help="First regenerate expected files and docs.")
@module_option
@format_option("json")
@root_option
def verify(data: bool, names: Sequence[str], form: str, folder: Path | None) -> None:
    """Run every check on every fixture."""
    from fixturegen.checks.suite import run_all
    from fixturegen.findings import annotations, has_error, summary_line

    root = options.open_root(folder)
    modules = root.select(names)
    outcome = run_all(root, modules, regenerate=data)
    if form == "json":
        options.echo_json({"findings": outcome.findings, "updated": outcome.updated})
        for line in annotations(outcome.findings, root.path):
            click.echo(line, err=True)
    else:
        echo_outcome(root, outcome, "updated")
        count = sum(len(module.fixtures()) for module in modules)
        click.echo(summary_line(count, outcome.findings, len(outcome.updated)))
    sys.exit(int(has_error(outcome.findings)))


@click.command()
@click.argument("name", metavar="MODULE")
@click.argument("file", type=FILE)
@click.option("--metricbeat", is_flag=True, help="Leave out the extensions, as Metricbeat does.")
@root_option
def events(name: str, file: Path, metricbeat: bool, folder: Path | None) -> None:
    """Print the expected JSON of one file."""
    from fixturegen.checks.cpu import check_cpu
    from fixturegen.formats.text import naming, read_text
    from fixturegen.golden.expected import golden_text
    from fixturegen.golden.reading import recognise, require_events
    from fixturegen.golden.root import Module
    from fixturegen.mapping.builtin import builtin_modules

    options.require_known(folder, [name])
    root = options.optional_root(folder)
    found = root.modules[name] if root and name in root.modules else Module(builtin_modules()[name].parent)
    definition = Module(found.folder, borrowed=found.borrowed, metricbeat=metricbeat).definition
    with naming(file):
        _, reading = recognise(definition, read_text(file))
        require_events(reading)
        for problem in check_cpu(reading.snapshots):
            click.echo(f"{file}: {problem}", err=True)
    click.echo(golden_text(reading.events).encode(), nl=False)


@click.command("import")
@click.argument("name", metavar="MODULE")
@click.argument("file", type=FILE)
@click.option("--version", help="The version it is from. [default: the one that the scrape names]")
@root_option
def import_(name: str, file: Path, version: str | None, folder: Path | None) -> None:
    """Check and file a scrape that was saved by hand."""
    from fixturegen.capture.importing import import_scrape
    from fixturegen.formats.text import naming, read_text
    from fixturegen.version import parse_release

    claimed = parse_release(version).version if version else None
    options.require_known(folder, [name])
    with naming(file):
        text = read_text(file)
    root = options.root_with(folder, [name])
    sys.exit(echo_outcome(root, import_scrape(root, root.select([name])[0], file, text, claimed), "stored"))


@click.command()
@click.argument("name")
@click.option("--from", "file", type=FILE, required=True, help="A scrape of the component.")
@click.option("--version", help="The Kubernetes version it is from. [default: the one that the scrape names]")
@click.option("--component", help="The program that serves it. [default: NAME]")
@click.option("--port", type=click.IntRange(1, 65535), help="Its port, which `capture` needs.")
@click.option("--scheme", type=click.Choice(["https", "http"]), default="https", show_default=True)
@root_option
def new(
    name: str,
    file: Path,
    version: str | None,
    component: str | None,
    port: int | None,
    scheme: str,
    folder: Path | None,
) -> None:
    """Draft a module from a scrape, which becomes its first fixture."""
    from fixturegen.capture.importing import add_module, draft_module
    from fixturegen.version import parse_release

    claimed = parse_release(version).version if version else None
    endpoint = {"component": component or name, "port": port, "scheme": scheme}
    drafted = draft_module(options.optional_root(folder), name, file, endpoint)
    root = options.root_with(folder, [])
    code = echo_outcome(root, add_module(root, drafted, claimed), "stored")
    click.echo(f"Now edit modules/{name}/module.yml, then run: fixturegen verify --data", err=True)
    sys.exit(code)


@click.command()
@click.argument("old")
@click.argument("new")
@module_option
@format_option("markdown", "json")
@root_option
def diff(old: str, new: str, names: Sequence[str], form: str, folder: Path | None) -> None:
    """Say what changed between two versions.

    Exits with 1 only if a mapped family breaks. OLD may be `previous`: the nearest older version that each
    module has.
    """
    from fixturegen.checks.identity import mislabelled
    from fixturegen.golden.history import compare, pairs, previous
    from fixturegen.render.changes import render_changes
    from fixturegen.version import parse_release

    after = parse_release(new).version
    named = None if old == "previous" else parse_release(old).version
    root = options.open_root(folder)
    comparisons, lacking = [], []
    for module in root.select(names):
        before = named or previous(module, after)
        fixtures = [fixture for pair in pairs(module, before, after) for fixture in pair] if before else []
        for finding in mislabelled(root, fixtures):
            click.echo(finding, err=True)
        if before and fixtures:
            comparisons.append(compare(module, before, after))
        else:
            lacking.append(f"{module.name} has {', '.join(map(str, module.versions())) or 'no version'}")
    if not comparisons or (names and lacking):
        raise Failure(
            f"Cannot compare {old} and {new}: {'; '.join(lacking)}. Add one with `fixturegen capture`."
        )
    if lacking:
        click.echo(f"Not compared: {'; '.join(lacking)}.", err=True)
    changes = [change for comparison in comparisons for change in comparison.changes]
    if form == "json":
        options.echo_json({"changes": changes})
    else:
        click.echo(render_changes(comparisons, form), nl=False)
    sys.exit(int(any(change.breaking for change in changes)))


@click.command()
@click.option("--output", type=FILE, required=True, help="The HTML file to write.")
@module_option
@root_option
def report(output: Path, names: Sequence[str], folder: Path | None) -> None:
    """Write one HTML page of families, findings and origins."""
    from fixturegen.checks.suite import run_all
    from fixturegen.render.report import report_page

    root = options.open_root(folder)
    modules = root.select(names)
    page = report_page(root, modules, run_all(root, modules, regenerate=False).findings)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(page, encoding="utf-8")
    click.echo(f"wrote {output}")
