"""The commands that add fixtures by hand, and remove them."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from fixturegen.cli import options
from fixturegen.cli.comparing import echo_replaced
from fixturegen.cli.options import FILE, module_option, root_option
from fixturegen.errors import Failure

_VERSION_HELP = "The version it is from: Kubernetes', or the program's own. [default: what the scrape names]"


@click.command()
@click.argument("versions", metavar="[VERSION]...", nargs=-1)
@module_option
@click.option("--root", "folder", metavar="DIR", help="The folder to write. [default: the current one]")
@click.pass_obj
def init(
    groups_folder: str | None, versions: Sequence[str], names: Sequence[str], folder: str | None
) -> None:
    """Start or update a root with the shipped fixtures.

    It needs no cluster and no network. In a root that exists, it adds newer versions to the modules that are
    there. Name a VERSION to add only that, even an older or a retired one.
    """
    from fixturegen.storing.copy_shipped import copy_shipped

    for note in copy_shipped(Path(folder or groups_folder or ".").expanduser().resolve(), names, versions):
        click.echo(note)


@click.command("import")
@click.argument("name", metavar="MODULE")
@click.argument("file", metavar="FILE|URL")
@click.option("--version", help=_VERSION_HELP)
@root_option
def import_(name: str, file: str, version: str | None, folder: Path | None) -> None:
    """Check and store a scrape: a file that you saved, or the reply of a URL."""
    from fixturegen.storing.arrivals import store_arrivals
    from fixturegen.storing.import_origin import origin_of
    from fixturegen.storing.import_scrape import admit_scrape
    from fixturegen.storing.new_root import module_to_be

    options.require_known(folder, [name])
    module = module_to_be(options.root_or_new(folder), name)
    arrival = admit_scrape(module, origin_of(file), version)
    root = options.root_with(folder, [name])
    for skipped in module.skipped():
        click.echo(skipped, err=True)
    code = options.echo_outcome(root, store_arrivals(root, [arrival]), "stored")
    options.echo_stale_copies(root, root.select([name]))
    sys.exit(max(code, echo_replaced(root, [arrival])))


@click.command()
@click.argument("name")
@click.option(
    "--from", "file", metavar="FILE|URL", required=True, help="A scrape of the component, or its address."
)
@click.option("--version", help=_VERSION_HELP)
@click.option("--component", help="The program that serves it. [default: NAME]")
@click.option("--port", type=click.IntRange(1, 65535), help="Its port, which `capture` needs.")
@click.option("--path", help="The path of its metrics. [default: /metrics]")
@click.option(
    "--scheme", type=click.Choice(["https", "http"]), help="[default: https, or http with --manifests]"
)
@click.option(
    "--token", is_flag=True, help="Send it the ServiceAccount's token, as Kubernetes' own components need."
)
@click.option("--manifests", type=FILE, help="YAML that deploys it in the cluster. The module gets a copy.")
@click.option(
    "--target", metavar="KIND/NAME", help="The object to scrape. [default: the manifests' Service or pod]"
)
@root_option
def new(
    name: str,
    file: str,
    version: str | None,
    component: str | None,
    port: int | None,
    path: str | None,
    scheme: str | None,
    token: bool,
    manifests: Path | None,
    target: str | None,
    folder: Path | None,
) -> None:
    """Draft a module from a scrape, which becomes its first fixture."""
    from fixturegen.capture.deployment import default_target
    from fixturegen.storing.arrivals import store_arrivals
    from fixturegen.storing.import_origin import origin_of
    from fixturegen.storing.import_scrape import admit_draft

    if target and not manifests:
        raise Failure("--target names an object of the manifests. Add --manifests FILE.")
    keys = {
        "component": component or name,
        "manifests": manifests and "manifests.yml",
        "target": manifests and (target or default_target(manifests)),
        "port": port,
        "path": path,
        "scheme": scheme or ("http" if manifests and not token else "https"),
        "token": token or None,
    }
    arrival = admit_draft(options.root_or_new(folder), name, origin_of(file), version, keys, manifests)
    root = options.root_with(folder, [])
    code = options.echo_outcome(root, store_arrivals(root, [arrival]), "stored")
    click.echo(f"Now edit modules/{name}/module.yml, then run: fixturegen verify --data", err=True)
    sys.exit(code)


@click.command("retire")
@click.argument("versions", metavar="VERSION...", nargs=-1, required=True)
@module_option
@root_option
def retire_versions(versions: Sequence[str], names: Sequence[str], folder: Path | None) -> None:
    """Remove versions: their raw files, goldens and provenance."""
    from fixturegen.storing.retire import retire

    root = options.open_root(folder)
    sys.exit(options.echo_outcome(root, retire(root, versions, names), "updated"))
