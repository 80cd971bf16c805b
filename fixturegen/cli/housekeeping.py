"""The commands that look at this machine, and tidy it."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from fixturegen.cli import options
from fixturegen.errors import Failure, explain


@click.command()
def doctor() -> None:
    """Say what can run here, and what is missing."""
    import shutil

    from fixturegen.cluster.engine import engine_obstacle
    from fixturegen.cluster.leftovers import leftovers
    from fixturegen.cluster.local.host import component_obstacle, version_obstacle
    from fixturegen.cluster.local.provider import COMPONENTS
    from fixturegen.runs import cache
    from fixturegen.scratch import abandoned_scratch_folders

    def say(obstacle: str | None, subject: str, fine: str) -> None:
        mark = click.style("✗", fg="red") if obstacle else click.style("✓", fg="green")
        click.echo(f"{mark} {subject}: {obstacle or fine}")

    no_kind = engine_obstacle()
    say(no_kind, "kind provider", "Docker is running")
    obstacles = {component: component_obstacle(component) for component in COMPONENTS}
    say(None, "local provider", "runs " + ", ".join(name for name in COMPONENTS if not obstacles[name]))
    for obstacle in filter(None, [*obstacles.values(), version_obstacle()]):
        say(obstacle, "local provider", "")
    click.echo(f"`--provider auto` picks {'local' if no_kind else 'kind'}.")
    for program in ("kind", "kubectl"):
        path = shutil.which(program)
        click.echo(f"{program}: " + (f"{path}, if its version fits" if path else "fetched when it is needed"))
    cached = ", ".join(sorted(path.name for path in cache.cache_folder().glob("tools/*")))
    click.echo(f"Cached in {cache.cache_folder()}: {cached or 'nothing yet'}")
    for leftover in leftovers():
        click.echo(leftover)
    for scratch in abandoned_scratch_folders():
        click.echo(f"{scratch} is abandoned. Remove it: fixturegen clean")


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@options.root_option
def clean(names: Sequence[str], folder: Path | None) -> None:
    """Remove what killed captures, replays and collectors left.

    A cluster that --keep left is removed only by its NAME. Whatever is running is never touched.
    """
    import shutil
    from functools import partial
    from itertools import chain

    from fixturegen.cluster.leftovers import Leftover, leftovers
    from fixturegen.root import store
    from fixturegen.scratch import abandoned_scratch_folders

    folders = [] if names else abandoned_scratch_folders()
    scratch = (Leftover(str(path), "abandoned", partial(shutil.rmtree, path)) for path in folders)
    unseen, lines, failed = set(names), [], False
    for leftover in chain(leftovers(), scratch):
        unseen.discard(leftover.name)
        try:
            if leftover.remove and (leftover.name in names if names else leftover.state == "abandoned"):
                leftover.remove()
                lines.append(f"removed {leftover.name}")
            else:
                lines.append(str(leftover))
        except (Failure, OSError) as error:
            click.echo(explain(error), err=True)
            failed = True
    if (root := options.optional_root(folder)) and store.recover(root.path):
        lines.append(f"settled an interrupted write in {root.path}")
    click.echo("\n".join(lines) or "Nothing was removed.")
    if unseen:
        raise Failure(f"There is no cluster {min(unseen)!r}. `fixturegen doctor` lists them.")
    sys.exit(2 if failed else 0)
