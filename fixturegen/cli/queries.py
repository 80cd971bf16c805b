"""`fixturegen queries`."""

import sys
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import click

from fixturegen.cli import options
from fixturegen.errors import Failure

_Command = Callable[..., Any]


def _repeated(*names: str, metavar: str, does: str, **more: Any) -> Callable[[_Command], _Command]:
    return click.option(*names, metavar=metavar, multiple=True, help=f"{does} May be repeated.", **more)


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--from", "old", metavar="VERSION", help="The version you run now. Only what is new then fails."
)
@click.option(
    "--to", "new", metavar="VERSION", help="The version you upgrade to. [default: the newest fixture]"
)
@_repeated("--version", "versions", metavar="VERSION", does="Only this version.")
@_repeated(
    "--with", "add_ons", metavar="NAME=VERSION", does="An add-on's version, or its upgrade as NAME=OLD..NEW."
)
@click.option(
    "--prometheus", type=click.Choice([2, 3]), default=3, show_default=True, help="Its major version."
)
@_repeated("--outside", metavar="PATTERN", does="Names of your own, as in kubelet_custom_*.")
@_repeated("--scraper-label", "scraper_labels", metavar="LABEL", does="A label that your Prometheus adds.")
@_repeated("--exclude", "excluded", metavar="GLOB", does="Files or folders to leave out.")
@_repeated(
    "--rules-from",
    metavar="PATH",
    does="Follow the recording rules of this file or folder, and do not judge it.",
    type=click.Path(path_type=Path),
)
@_repeated(
    "--filters-from",
    metavar="PATH",
    does="Apply the keep and drop rules of this file or folder to every query.",
    type=click.Path(path_type=Path),
)
@click.option("--strict", is_flag=True, help="Also exit with 1 for a note that is to be checked.")
@options.accept_option
@options.accepted_option
@click.option("--all", "unfolded", is_flag=True, help="List every cause, note and place.")
@click.option(
    "--skip-others", is_flag=True, help="Pass over files that name no metric, even if all are such."
)
@options.format_option("markdown", "json", "github", "sarif")
@options.root_option
def queries(
    paths: Sequence[Path],
    excluded: Sequence[str],
    rules_from: Sequence[Path],
    filters_from: Sequence[Path],
    accept: bool,
    accepted_file: Path | None,
    unfolded: bool,
    skip_others: bool,
    form: str,
    folder: Path | None,
    **judging: Any,
) -> None:
    """Say which alerts, dashboards and other readers of metrics a version breaks.

    FILE is any file that names a metric, a folder of them, or - for standard input. Outside a root, the
    fixtures are those that come with fixturegen. Exits with 1 if a query breaks, or if that cannot be told.
    """
    from fixturegen.formats.text import printable
    from fixturegen.queries.finding.files import NO_QUERY, Files, filters_in, records_in
    from fixturegen.queries.finding.mentions import vocabulary_of
    from fixturegen.queries.finding.walk import STANDARD_INPUT
    from fixturegen.queries.judging.options import judge_queries, names_of
    from fixturegen.queries.judging.results import Options
    from fixturegen.queries.sets.accepting import Baseline
    from fixturegen.render import queries as for_people
    from fixturegen.render import query_formats
    from fixturegen.render.capture_advice import capture_advice
    from fixturegen.render.query_summary import summarize
    from fixturegen.verdicts.accept import require_file

    if not paths and sys.stdin.isatty():
        raise click.UsageError("Name a rule file, a dashboard or a folder, or pipe one in.")
    root = options.open_root(folder) if folder else options.optional_root(None)
    if not accept:
        require_file(accepted_file)
    paths, names = paths or [STANDARD_INPUT], names_of(root)
    baseline = Baseline(root, names, accepted_file)
    files = Files(paths, vocabulary=vocabulary_of(names), skip_others=skip_others, excluded=excluded)
    empty = [f"{name}: {NO_QUERY}" for name in files.without_queries]
    if not files.queries:
        if skip_others and not files.errors:
            return
        skipped = f" {len(files.skipped)} of other data sources were skipped." if files.skipped else ""
        nothing = f"{', '.join(map(str, paths))}: no query and no metric's name was found.{skipped}"
        raise Failure("\n".join(map(printable, [*files.errors, *empty] or [nothing])))
    records, unfollowed = records_in(rules_from, files, excluded)
    filters, errors = filters_in(filters_from)
    files.errors += errors
    judged = judge_queries(files.queries, root, Options(**judging), filters, records, baseline.path_of)
    results = baseline.applied_to(judged, files.read)
    warnings = [*empty, *(f"Its recording rules are not followed: {error}" for error in unfollowed)]
    if accept and not results.faults and (said := baseline.accepted.add([results.verdict])):
        warnings.append(said)
        results = baseline.applied_to(judged, files.read)
    warnings += baseline.accepted.unmatched([results.verdict])
    advice = capture_advice(results, root.path if root else None, date.today())
    summary, errors = summarize(results, files, advice, unfolded=unfolded), [*files.errors, *results.faults]
    if form == "json":
        options.echo_json(query_formats.as_json(results, files, summary))
    elif form == "sarif":
        options.echo_json(query_formats.as_sarif(results, summary, errors))
    elif form == "github":
        click.echo("\n".join(query_formats.as_github(summary, errors)))
    else:
        click.echo(
            for_people.as_text(summary) if form == "text" else for_people.as_markdown(summary, errors),
            nl=False,
        )
    for message in (*warnings, *errors):
        click.echo(printable(message), err=True)
    sys.exit(2 if files.errors else results.exit_code)
