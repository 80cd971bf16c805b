"""`fixturegen ci`: the steps of the GitHub workflows, so that they can be run and tested anywhere."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from fixturegen.cli import options
from fixturegen.cli.options import FILE, root_option
from fixturegen.errors import Failure

_FOLDER = click.Path(path_type=Path, file_okay=False, resolve_path=True)
_LONGEST_TEXT = 60_000  # GitHub takes 65,536 characters as the text of a pull request.


@click.group()
def ci() -> None:
    """The steps of the GitHub workflows: plan, capture, gather."""


@ci.command()
@click.argument("versions")
@root_option
def plan(versions: str, folder: Path | None) -> None:
    """Print the versions as a JSON list, for a matrix.

    VERSIONS has spaces or commas between them. `missing` stands for those that `outdated` lists.
    """
    from fixturegen.cluster.downloads import newest_release
    from fixturegen.root.versions import missing_releases
    from fixturegen.version import parse_release

    words = re.findall(r"""[^\s,\[\]"']+""", versions)
    found = [str(parse_release(word)) for word in words if word != "missing"]
    if "missing" in words:
        found += map(str, missing_releases(options.open_root(folder).select(), newest_release().version))
    click.echo(json.dumps(list(dict.fromkeys(found))))


@ci.command()
@click.argument("version")
@click.option("--modules", default="all", show_default=True, help="Their names, with spaces between.")
@click.option("--provider", type=click.Choice(["kind", "local"]), default="kind", show_default=True)
@click.option("--output", type=_FOLDER, required=True, help="The folder for VERSION.zip.")
@root_option
def capture(version: str, modules: str, provider: str, output: Path, folder: Path | None) -> None:
    """Capture one version, and pack every file of the root that git then sees as new or changed."""
    from zipfile import ZipFile

    root = options.root_or_new(folder).path
    names = [f"--module={name}" for name in modules.replace(",", " ").split() if name != "all"]
    _fixturegen(root, "capture", f"--provider={provider}", *names, "--", version)
    listed = _git(root, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
    output.mkdir(parents=True, exist_ok=True)
    with ZipFile(output / f"{version}.zip", "w") as archive:
        for name in listed.decode().split("\0"):
            if (root / name).is_file():  # git also lists a deleted file as modified.
                archive.write(root / name, name)


@ci.command()
@click.argument("archives", metavar="VERSION.zip...", nargs=-1, required=True, type=FILE)
@click.option(
    "--output", type=_FOLDER, required=True, help="The folder for fixtures.patch, changes.md and title.txt."
)
@root_option
def gather(archives: Sequence[Path], output: Path, folder: Path | None) -> None:
    """Put the captures into the root, stage them in git, and write the parts of a pull request."""
    from zipfile import ZipFile

    from fixturegen.version import parse_release

    root = options.root_or_new(folder).path
    by_version = dict(sorted((parse_release(path.stem).version, path) for path in archives))
    for path in by_version.values():
        with ZipFile(path) as archive:
            archive.extractall(root)
    _fixturegen(root, "verify", "--data")
    _git(root, "add", "--all", ".")
    if not (patch := _git(root, "diff", "--cached", "--binary", "--no-relative", "--", ".")):
        raise Failure("The captures changed no file, so there is nothing to propose.")
    text = "\n".join(_changes(root, str(version)) for version in by_version)
    if len(text) > _LONGEST_TEXT:
        text = re.sub(
            r"(?s)<details><summary>(.*?)</summary>.*?</details>", r"\1 (see `fixturegen diff`).", text
        )
    output.mkdir(parents=True, exist_ok=True)
    (output / "fixtures.patch").write_bytes(patch)
    (output / "changes.md").write_text(text[:_LONGEST_TEXT], encoding="utf-8")
    (output / "title.txt").write_text(f"Add fixtures of Kubernetes {', '.join(map(str, by_version))}\n")


def _changes(root: Path, version: str) -> str:
    from fixturegen.drift.changes import previous
    from fixturegen.version import parse_version

    if not any(previous(module, parse_version(version)) for module in options.open_root(root).select()):
        return f"There is no older version to compare {version} with.\n"
    return _fixturegen(root, "diff", "previous", version, "--format=markdown", capture=True)


def _fixturegen(root: Path, *arguments: str, capture: bool = False) -> str:
    """Exit code 1 means that the work was done and there are findings, which `verify` reports later."""
    command = [sys.executable, "-m", "fixturegen", f"--root={root}", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE if capture else None, encoding="utf-8")
    if done.returncode not in (0, 1):
        raise Failure(f"`fixturegen {arguments[0]}` failed with exit code {done.returncode}.")
    return done.stdout or ""


def _git(root: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True)
    if done.returncode:
        raise Failure(
            f"`git {arguments[0]}` failed in {root}: {done.stderr.decode(errors='replace').strip()}"
        )
    return done.stdout
