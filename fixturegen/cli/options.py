"""The options that several commands take."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fixturegen.errors import Failure

if TYPE_CHECKING:
    from fixturegen.findings import Outcome
    from fixturegen.root.module import Module
    from fixturegen.root.root import Root

DEFAULT_TIMEOUT = 180

FILE = click.Path(path_type=Path, dir_okay=False)


def _root_or_the_groups(context: click.Context, _: click.Parameter, value: str | None) -> Path | None:
    return Path(chosen).expanduser().resolve() if (chosen := value or context.obj) else None


root_option = click.option(
    "--root",
    "folder",
    metavar="DIR",
    callback=_root_or_the_groups,
    help="The folder that holds the modules. [default: the current one, or the nearest root above it]",
)
module_option = click.option(
    "--module", "names", metavar="NAME", multiple=True, help="Only this module. May be repeated."
)
accept_option = click.option(
    "--accept",
    is_flag=True,
    help="Accept all that fails now: add a line for each thing to the accepted file.",
)
accepted_option = click.option(
    "--accepted", "accepted_file", type=FILE, help="The accepted file. [default: _meta/accepted.yml]"
)
kubeconfig_option = click.option("--kubeconfig", type=FILE, help="The file that has --context.")


def format_option(*forms: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--format", "form", type=click.Choice(["text", *forms]), default="text", show_default=True
    )


def optional_root(folder: Path | None) -> Root | None:
    from fixturegen.root.root import find_root

    return find_root(folder or _current_folder(), search_above=folder is None)


def _current_folder() -> Path:
    """As the shell names it, so that a root is found from inside a `modules` folder that is a link."""
    named = Path(os.environ.get("PWD", ""))
    return named if named.is_absolute() and named.resolve() == Path.cwd() else Path.cwd()


def open_root(folder: Path | None) -> Root:
    if root := optional_root(folder):
        return root
    raise Failure(
        f"There is no module in {folder or 'this folder or above it'}. "
        "Name a root with --root, or start one: fixturegen init"
    )


def root_or_new(folder: Path | None) -> Root:
    """The root, or else an empty one where it will be laid out."""
    from fixturegen.root.root import Root

    return optional_root(folder) or Root(folder or _current_folder())


def root_with(folder: Path | None, names: Iterable[str]) -> Root:
    """The root, laid out first if there is none, and with those of these modules that are built in."""
    from fixturegen.root.root import Root
    from fixturegen.storing.new_root import lay_out

    root = root_or_new(folder)
    for note in lay_out(root, names):
        click.echo(note, err=True)
    return Root(root.path)


def require_known(folder: Path | None, names: Iterable[str]) -> None:
    """Refuse a mistyped module before anything is laid out for it."""
    from fixturegen.mapping.builtin import builtin_modules

    root = optional_root(folder)
    known = sorted({*builtin_modules(), *(root.modules if root else ())})
    for name in names:
        if name not in known:
            raise Failure(f"There is no module {name!r}. The modules are {', '.join(known)}.")


def echo_json(document: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(document), indent=2))


def echo_outcome(root: Root, outcome: Outcome, verb: str) -> int:
    """Print it, and return the exit code that it calls for."""
    from fixturegen.findings import annotations, has_error

    changes = [f"{verb if (root.path / path).exists() else 'deleted'} {path}" for path in outcome.updated]
    for line in (*changes, *outcome.findings, *annotations(outcome.findings, root.path)):
        click.echo(line)
    return int(has_error(outcome.findings))


def echo_stale_copies(root: Root, modules: Iterable[Module]) -> None:
    from fixturegen.checks.revisions import stale_copies

    if note := stale_copies(root, modules):
        click.echo(note, err=True)
