"""`fixturegen outdated`."""

import sys
from pathlib import Path

import click

from fixturegen.cli import options


@click.command()
@options.format_option("json")
@options.root_option
def outdated(form: str, folder: Path | None) -> None:
    """List the releases that are newer than the root's newest.

    Exits with 1 if there are any, and with 2 if the release site is behind the root.
    """
    from fixturegen.programs.downloads import newest_release
    from fixturegen.root.versions import missing_releases

    root = options.open_root(folder)
    newest = newest_release()
    latest, missing = newest.version, list(map(str, missing_releases(root.select(), newest)))
    if form == "json":
        options.echo_json({"latest": str(latest), "missing": missing})
    elif missing:
        click.echo(
            f"The newest release is {latest}. Capture what is missing: fixturegen capture {' '.join(missing)}"
        )
    else:
        click.echo(f"The root is up to date: the newest release is {latest}.")
    sys.exit(int(bool(missing)))
