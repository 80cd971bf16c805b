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
@click.option("--strict", is_flag=True, help="Also exit with 1 for what no version has shown.")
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
    from fixturegen.queries.files import NO_QUERY, STANDARD_INPUT, Files
    from fixturegen.queries.results import Options
    from fixturegen.queries.states import judge_queries, vocabulary
    from fixturegen.render import queries as for_people
    from fixturegen.render import query_formats
    from fixturegen.render.capture_advice import capture_advice
    from fixturegen.render.query_summary import summarize

    if not paths and sys.stdin.isatty():
        raise click.UsageError("Name a rule file, a dashboard or a folder, or pipe one in.")
    root = options.open_root(folder) if folder else options.optional_root(None)
    paths = paths or [STANDARD_INPUT]
    files = Files(paths, vocabulary=vocabulary(root), skip_others=skip_others, excluded=excluded)
    empty = [f"{name}: {NO_QUERY}" for name in files.without_queries]
    if not files.queries:
        if skip_others and not files.errors:
            return
        skipped = f" {len(files.skipped)} of other data sources were skipped." if files.skipped else ""
        nothing = f"{', '.join(map(str, paths))}: no query and no metric's name was found.{skipped}"
        raise Failure("\n".join(map(printable, [*files.errors, *empty] or [nothing])))
    unfollowed = [f"Its recording rules are not followed: {error}" for error in files.follow(rules_from)]
    results = judge_queries(files.queries, root, Options(**judging), files.filters, files.records)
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
    for message in (*empty, *unfollowed, *errors):
        click.echo(printable(message), err=True)
    sys.exit(2 if files.errors else results.exit_code)
