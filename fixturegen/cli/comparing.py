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
    from fixturegen.drift.changes import InHand
    from fixturegen.drift.judgement import Judgement
    from fixturegen.root.root import Root
    from fixturegen.storing.arrivals import Arrival


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--all",
    "unfolded",
    is_flag=True,
    help="As text, also list what is not confirmed, and how to map what is new.",
)
@module_option
@format_option("markdown", "json")
@root_option
def diff(old: str, new: str, unfolded: bool, names: Sequence[str], form: str, folder: Path | None) -> None:
    """Say what a version breaks, and what changed.

    Each metricset, collector and set of queries holds, breaks or is unknown. Exits with 1 unless all hold.
    This runs the commands of the root's collectors. OLD may be `previous`: the nearest older version that
    each module has.
    """
    from fixturegen.drift.changes import previous
    from fixturegen.root.versions import meant_version
    from fixturegen.verdicts import Judge

    root = options.open_root(folder)
    modules = root.select(names)
    after = meant_version(new, modules)
    before = None if old == "previous" else meant_version(old, modules)
    judgement = Judge(root).between(
        {module: (before or previous(module, after), after) for module in modules}
    )
    if len(judgement.comparisons) < (len(modules) if names else 1):
        lacking = "; ".join(judgement.not_compared)
        raise Failure(f"Cannot compare {old} and {new}: {lacking}. Add one with `fixturegen capture`.")
    sys.exit(_echo_judgement(judgement, form, unfolded=unfolded))


def echo_replaced(root: Root, arrivals: Sequence[Arrival], *, if_changed: bool = False) -> int:
    """Say what is lost where these have replaced stored files, and return the exit code."""
    from fixturegen.drift.wording import describe_recapture
    from fixturegen.render.changes import render_verdicts
    from fixturegen.verdicts import Judge

    replaced = {}
    for arrival in arrivals:
        if arrival.replaced and arrival.drift is not None:
            is_kept = if_changed and arrival.is_like_the_stored
            click.echo(f"{arrival.fixture.id} {describe_recapture(arrival.drift, was_kept=is_kept)}")
            if arrival.fixture.version and not is_kept:
                replaced[arrival.fixture] = arrival.replaced
    if not replaced:
        return 0
    judgement = Judge(root, _in_hand(arrivals)).replacing(replaced)
    click.echo(render_verdicts(judgement, "text", "against the files that were replaced"), nl=False)
    return judgement.exit_code


def echo_since_previous(root: Root, arrivals: Sequence[Arrival]) -> int:
    """Say what these break since the version before, as `diff` would, and return its exit code."""
    from fixturegen.drift.changes import previous
    from fixturegen.verdicts import Judge

    versions = {arrival.fixture.module: arrival.fixture.version for arrival in arrivals}
    pairs = {module: (previous(module, version), version) for module, version in versions.items() if version}
    try:
        judgement = Judge(root, _in_hand(arrivals)).between(pairs)
    except Failure as failure:
        click.echo(f"Cannot compare with the version before: {failure}", err=True)
        return 1
    return _echo_judgement(judgement, "text", brief=True) if judgement.comparisons else 0


def _in_hand(arrivals: Sequence[Arrival]) -> InHand:
    return {arrival.fixture.id: arrival.record.searches for arrival in arrivals}


def _echo_judgement(judgement: Judgement, form: str, **folding: bool) -> int:
    from fixturegen.render.changes import render_judgement

    for finding in judgement.wrong:
        click.echo(finding, err=True)
    if form == "json":
        options.echo_json(judgement.as_json())
    else:
        click.echo(render_judgement(judgement, form, **folding), nl=False)
    return judgement.exit_code


@click.command()
@click.option("--output", type=FILE, required=True, help="The HTML file to write.")
@module_option
@root_option
def report(output: Path, names: Sequence[str], folder: Path | None) -> None:
    """Write one HTML page: the verdicts of any two versions, what will break next, and every family.

    This runs the commands of the root's collectors.
    """
    from fixturegen.cli.overview import overview_of
    from fixturegen.render.report import report_page

    page = report_page(overview_of(options.open_root(folder), names))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(page, encoding="utf-8")
    click.echo(f"wrote {output}")
