"""`fixturegen queries`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixturegen.cli import options
from fixturegen.cli.options import format_option, root_option
from fixturegen.errors import Failure

if TYPE_CHECKING:
    from fixturegen.queries.sources import Source
    from fixturegen.root.root import Root
    from fixturegen.version import Version


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--version", "wanted", metavar="VERSION", multiple=True, help="Only this version. May be repeated."
)
@click.option("--strict", is_flag=True, help="Also exit with 1 if a query is not seen, or cannot be read.")
@click.option(
    "--all", "unfolded", is_flag=True, help="Also list the queries that are outside, or broke before."
)
@click.option(
    "--scraper-label",
    "scraper_labels",
    metavar="LABEL",
    multiple=True,
    help="A label that your Prometheus adds, such as env. May be repeated.",
)
@click.option("--skip-others", is_flag=True, help="Pass over files that hold no query, as in a folder.")
@format_option("markdown", "json")
@root_option
def queries(
    paths: Sequence[Path],
    wanted: Sequence[str],
    strict: bool,
    unfolded: bool,
    scraper_labels: Sequence[str],
    skip_others: bool,
    form: str,
    folder: Path | None,
) -> None:
    """Say which alerts and dashboards a version breaks.

    FILE is a Prometheus rule file, a manifest, a Grafana dashboard, a folder of them, or - for standard
    input. Outside a root, the fixtures are those that come with fixturegen. Exits with 1 if a query breaks on
    the newest version.
    """
    from fixturegen.drift.changes import histories_of
    from fixturegen.formats.text import printable
    from fixturegen.queries.cluster import Cluster
    from fixturegen.queries.files import NO_QUERY, STANDARD_INPUT, Files
    from fixturegen.queries.states import judge_queries, sources_of
    from fixturegen.render.queries import render_queries

    if not paths and sys.stdin.isatty():
        raise click.UsageError("Name a rule file, a dashboard or a folder, or pipe one in.")
    files = Files(paths or [STANDARD_INPUT], skip_others=skip_others)
    if not files.queries and not files.skipped:
        if skip_others and not files.errors:
            return
        causes = [*files.errors, *(f"{name}: {NO_QUERY}" for name in files.without_queries)]
        raise Failure("\n".join(causes) or f"There is no rule or dashboard in {', '.join(map(str, paths))}.")
    root = _root_with_fixtures(folder)
    sources = sources_of(history for module in root.select() for history in histories_of(module))
    clusters = [Cluster.at(version, sources, scraper_labels) for version in _versions(root, sources, wanted)]
    judged = judge_queries(files.queries, sources, clusters)
    if form == "json":
        options.echo_json(
            {
                "queries": [query.as_json() for query in judged],
                "skipped": files.skipped,
                "errors": files.errors,
            }
        )
    else:
        versions = [cluster.version for cluster in clusters]
        click.echo(render_queries(judged, versions, files, form, unfolded=unfolded), nl=False)
    faults = [
        gap.reason
        for query in judged
        for gap in query.gaps[clusters[-1].version]
        if gap.state == "unknown" and gap.lacks_fixture
    ]
    for message in (*(f"{name}: {NO_QUERY}" for name in files.without_queries), *files.errors):
        click.echo(printable(message), err=True)
    for message in dict.fromkeys(faults):
        click.echo(message, err=True)
    failing = ("breaks", "not_seen", "unknown") if strict else ("breaks",)
    sys.exit(
        2 if files.errors or faults else int(any(query.state(query.deciding) in failing for query in judged))
    )


def _root_with_fixtures(folder: Path | None) -> Root:
    from fixturegen.mapping.builtin import BUILTIN
    from fixturegen.root.root import Root

    return options.open_root(folder) if folder else options.optional_root(None) or Root(BUILTIN)


def _versions(root: Root, sources: Sequence[Source], wanted: Sequence[str]) -> list[Version]:
    """Those of Kubernetes. A root that has none has only its programs' own."""
    from fixturegen.root.versions import meant_version

    own = {version for source in sources for version in source.history.fixtures}
    had = sorted({version for source in sources for version in source.on_kubernetes} or own)
    if not had:
        raise Failure(f"{root.path} has no fixture. Add some with `fixturegen init` or `fixturegen capture`.")
    chosen = {meant_version(text, root.modules.values()) for text in wanted}
    if lacking := sorted(chosen.difference(had, own)):
        raise Failure(f"There is no fixture of {lacking[0]}. The versions are {', '.join(map(str, had))}.")
    return sorted(chosen) or had
