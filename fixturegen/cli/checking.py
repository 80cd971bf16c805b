"""`fixturegen verify` and `fixturegen events`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from fixturegen.cli import options
from fixturegen.cli.options import FILE, format_option, module_option, root_option
from fixturegen.errors import Failure


@click.command()
@click.option("--data", is_flag=True, help="First regenerate expected files and docs.")
@module_option
@format_option("json")
@root_option
def verify(data: bool, names: Sequence[str], form: str, folder: Path | None) -> None:
    """Run every check on every fixture, and run the collectors."""
    from fixturegen.checks.layout import skipped
    from fixturegen.checks.suite import run_all
    from fixturegen.findings import annotations, has_error, summary_line

    root = options.open_root(folder)
    modules = root.select(names)
    outcome = run_all(root, names, regenerate=data)
    left = skipped(root, modules, whole_root=not names)
    if form == "json":
        findings = [finding.as_json() for finding in outcome.findings]
        options.echo_json({"findings": findings, "updated": outcome.updated, "skipped": left})
        for line in annotations(outcome.findings, root.path):
            click.echo(line, err=True)
    else:
        for unchecked in left:
            click.echo(unchecked)
        options.echo_outcome(root, outcome, "updated")
        count = sum(len(module.fixtures()) for module in modules)
        click.echo(summary_line(count, outcome.findings, len(outcome.updated), len(left)))
    options.echo_stale_copies(root, modules)
    sys.exit(int(has_error(outcome.findings)))


@click.command()
@click.argument("name", metavar="METRICSET")
@click.argument("file", type=FILE)
@click.option("--metricbeat", is_flag=True, help="Leave out the extensions, as Metricbeat does.")
@root_option
def events(name: str, file: Path, metricbeat: bool, folder: Path | None) -> None:
    """Print the expected JSON of one file.

    METRICSET is a module such as scheduler, or one of a module's metricsets such as state_pod.
    """
    from fixturegen.checks.content import map_all
    from fixturegen.formats.text import naming, read_text
    from fixturegen.golden.expected import golden_file
    from fixturegen.mapping.reading import recognise
    from fixturegen.root.lookup import definition_with
    from fixturegen.usage.latency import check_durations
    from fixturegen.usage.plausibility import check_cpu

    definition = definition_with(options.optional_root(folder), name)
    if metricbeat:
        definition = definition.without_extensions()
    with naming(file):
        source_name, reading = recognise(definition, read_text(file))
        if len(metricsets := definition.metricsets_of(source_name)) != 1:
            choices = ", ".join(metricset.name for metricset in metricsets)
            raise Failure(f"{name} has several metricsets. Name one: {choices}.")
        (mapped,) = map_all([metricsets[0].at(reading.version)], reading).values()
        for problem in (*check_cpu(reading.counters), *check_durations(reading.families)):
            click.echo(f"{file}: {problem}", err=True)
        with golden_file(mapped.metricset, mapped.events) as golden:
            click.echo(golden.read(), nl=False)
