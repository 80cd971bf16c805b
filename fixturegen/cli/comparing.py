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
    from fixturegen.consumers import Judge
    from fixturegen.root.root import Root
    from fixturegen.storing.arrivals import Arrival
    from fixturegen.verdicts.model import Judgement


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--all", "show_all", is_flag=True, help="Also list what holds, every change, and how to map what is new."
)
@options.accept_option
@options.accepted_option
@module_option
@format_option("markdown", "json")
@root_option
def diff(
    old: str,
    new: str,
    show_all: bool,
    accept: bool,
    accepted_file: Path | None,
    names: Sequence[str],
    form: str,
    folder: Path | None,
) -> None:
    """Say what a version breaks, and what changed.

    Each metricset, collector and set of queries holds, breaks or is unknown. Exits with 1 unless all hold.
    This runs the commands of the root's collectors. OLD may be `previous`: the nearest older version that
    each module has.
    """
    from fixturegen.root.versions import meant_version, patch_notes
    from fixturegen.verdicts.accept import Accepted, require_file

    root = options.open_root(folder)
    if not accept:
        require_file(accepted_file)
    modules = root.select(names)
    before = None if old == "previous" else meant_version(old, modules)
    judge, after = _judge(root, accepted_file=accepted_file), meant_version(new, modules)
    judgement = judge.between(modules, before, after)
    if not judgement.comparisons or (names and judgement.lacking):
        why = "; ".join(judgement.not_compared) or "no module has them"
        raise Failure("\n".join([f"Cannot compare {old} and {new}: {why}.", *judgement.lacking]))
    # One loss of a collector can hide another, which shows only once the first is accepted.
    accepted = Accepted(root.path, accepted_file)
    while accept and not judgement.wrong and (said := accepted.add(judgement.verdicts)):
        click.echo(said, err=True)
        judgement = judge.between(modules, before, after)
    for warning in () if names else judgement.unmatched:
        click.echo(warning, err=True)
    for note in patch_notes([old, new] if before else [new], modules):
        click.echo(note + "\n" * (form == "markdown"), err=form == "json")
    sys.exit(_echo_judgement(judgement, form, show_all=show_all))


def echo_replaced(root: Root, arrivals: Sequence[Arrival], *, if_changed: bool = False) -> int:
    """Say what is lost where these have replaced stored files, and return the exit code."""
    from fixturegen.changes.wording import describe_recapture
    from fixturegen.render.changes import render_judgement

    replaced = {}
    for arrival in arrivals:
        if arrival.replaced and arrival.drift is not None:
            is_kept = if_changed and arrival.is_like_the_stored
            click.echo(f"{arrival.fixture.id} {describe_recapture(arrival.drift, was_kept=is_kept)}")
            if arrival.fixture.version and not is_kept:
                replaced[arrival.fixture] = arrival.replaced
    if not replaced:
        return 0
    judgement = _judge(root, arrivals).replacing(replaced)
    click.echo("Against the files that were replaced:")
    click.echo(render_judgement(judgement, "text", "verdicts"), nl=False)
    return judgement.exit_code


def echo_since_previous(root: Root, arrivals: Sequence[Arrival]) -> int:
    """Say what these break since the version before, as `diff` would, and return its exit code."""
    from fixturegen.version import parse_version

    # An add-on's version that the root already had is new only if the Kubernetes before had another.
    versions = {
        arrival.fixture.module: parse_version(ran_on)
        if arrival.replaced and (ran_on := arrival.record.kubernetes_version)
        else arrival.fixture.version
        for arrival in arrivals
    }
    try:
        judgement = _judge(root, arrivals).since_previous({key: new for key, new in versions.items() if new})
    except Failure as failure:
        click.echo(f"Cannot compare with the version before: {failure}", err=True)
        return 1
    return _echo_judgement(judgement, "text") if judgement.comparisons else 0


def _judge(root: Root, arrivals: Sequence[Arrival] = (), accepted_file: Path | None = None) -> Judge:
    from fixturegen.catalog.catalog import Catalog
    from fixturegen.consumers import Judge

    unsaved_lists = {arrival.fixture.id: found for arrival in arrivals if (found := arrival.declared)}
    return Judge(Catalog(root, unsaved_lists), accepted_file)


def _echo_judgement(judgement: Judgement, form: str, *, show_all: bool = False) -> int:
    from fixturegen.render.changes import render_judgement

    for finding in judgement.wrong:
        click.echo(finding, err=True)
    if form == "json":
        options.echo_json(judgement.as_json())
    else:
        click.echo(render_judgement(judgement, form, "all" if show_all else "usual"), nl=False)
    return judgement.exit_code


@click.command()
@click.option("--output", type=FILE, required=True, help="The HTML file to write.")
@module_option
@root_option
def report(output: Path, names: Sequence[str], folder: Path | None) -> None:
    """Write one HTML page with the verdicts of any two versions.

    It also has what will break next, and every family. This runs the commands of the root's collectors.
    """
    from fixturegen.cli.overview import overview_of
    from fixturegen.formats.writing import write_whole
    from fixturegen.render.report import report_page

    page = report_page(overview_of(options.open_root(folder), names))
    output.parent.mkdir(parents=True, exist_ok=True)
    write_whole(output, page)
    click.echo(f"wrote {output}")
