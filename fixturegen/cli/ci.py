"""`fixturegen ci`: the steps of the GitHub workflows, so that they can be run and tested anywhere."""

from __future__ import annotations

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixturegen.cli import options
from fixturegen.cli.options import FILE, root_option
from fixturegen.errors import Failure, explain

if TYPE_CHECKING:
    from fixturegen.root.root import Root
    from fixturegen.storing.archives import Archive
    from fixturegen.storing.arrivals import Arrival
    from fixturegen.verdicts.model import Judgement
    from fixturegen.version import Version

_FOLDER = click.Path(path_type=Path, file_okay=False, resolve_path=True)
# The user's settings of git must not change the form of the patch.
_PATCH = ("--binary", "--no-relative", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")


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
    from fixturegen.programs.downloads import newest_release
    from fixturegen.root.versions import missing_releases
    from fixturegen.version import parse_release

    words = re.findall(r"""[^\s,\[\]"']+""", versions)
    found = [str(parse_release(word)) for word in words if word != "missing"]
    if "missing" in words:
        found += map(str, missing_releases(options.open_root(folder).select(), newest_release()))
    click.echo(json.dumps(list(dict.fromkeys(found))))


@ci.command()
@click.argument("version")
@click.option("--modules", default="all", show_default=True, help="Their names, with spaces between.")
@click.option("--provider", type=click.Choice(["kind", "local"]), default="kind", show_default=True)
@click.option("--output", type=_FOLDER, required=True, help="The folder for VERSION.zip.")
@root_option
def capture(version: str, modules: str, provider: str, output: Path, folder: Path | None) -> None:
    """Capture one version, and pack the files that this wrote."""
    from fixturegen.capture.arguments import for_provider
    from fixturegen.programs.downloads import newest_release
    from fixturegen.root.store import require_writable
    from fixturegen.storing.archives import pack
    from fixturegen.version import parse_release

    release = for_provider(newest_release(), provider) if version == "latest" else parse_release(version)
    version = str(release) if version == "latest" else version
    require_writable(output)
    path, started = options.root_or_new(folder).path, time.time()
    names = [f"--module={name}" for name in modules.replace(",", " ").split() if name != "all"]
    command = ["fixturegen", f"--root={path}", "capture", f"--provider={provider}", *names, "--", version]
    # Exit code 1 means that the work was done and there are findings, which `gather` reports again.
    if (code := subprocess.run([sys.executable, "-m", *command]).returncode) not in (0, 1):
        raise Failure(f"`fixturegen capture` failed with exit code {code}.")
    pack(options.open_root(path), release.version, started, output / f"{version}.zip")


@ci.command("gather")
@click.argument("paths", metavar="VERSION.zip...", nargs=-1, required=True, type=FILE)
@click.option(
    "--output", type=_FOLDER, required=True, help="The folder for fixtures.patch, changes.md and title.txt."
)
@click.option(
    "--skip-broken", is_flag=True, help="Leave out an archive that is refused, if another is sound."
)
@root_option
def gather_archives(paths: Sequence[Path], output: Path, skip_broken: bool, folder: Path | None) -> None:
    """Put the captures into the root, stage them in git, and write the parts of a pull request.

    A release that breaks something must be proposed too, so findings go into the text and the exit code is 0.
    """
    from fixturegen.checks.suite import run_all
    from fixturegen.formats.writing import write_whole
    from fixturegen.render.proposal import proposal_text
    from fixturegen.root.store import require_writable
    from fixturegen.storing.gather import gather

    root = options.root_or_new(folder)
    root.select()
    require_writable(output)
    _git(next(place for place in (root.path, *root.path.parents) if place.is_dir()), "rev-parse")
    archives, refusals = _read_archives(root, paths, skip_broken)
    gathered = gather(root, archives)
    root, versions = gathered.root, sorted({archive.version for archive in archives})
    _stage(root, gathered.written)
    if not (patch := _git(root.path, "diff", "--cached", *_PATCH, *_PREFIXES, paths=gathered.places)):
        raise Failure("The captures changed no file, so there is nothing to propose.")
    findings = run_all(root, [], regenerate=False).findings
    text = proposal_text(refusals, findings, _judgements(root, gathered.arrivals, versions))
    output.mkdir(parents=True, exist_ok=True)
    write_whole(output / "fixtures.patch", patch)
    write_whole(output / "changes.md", text)
    write_whole(output / "title.txt", f"Add fixtures of Kubernetes {', '.join(map(str, versions))}\n")
    for finding in findings:
        click.echo(finding)
    click.echo(
        f"Staged the fixtures of {', '.join(map(str, versions))}. The pull request's parts are in {output}."
    )


def _read_archives(root: Root, paths: Sequence[Path], skip_broken: bool) -> tuple[list[Archive], list[str]]:
    """The sound ones, and why each other was left out."""
    from fixturegen.storing.archives import read_archive

    archives, refusals = [], []
    for path in dict.fromkeys(paths):
        try:
            archives.append(read_archive(root, path))
        except (Failure, OSError) as error:
            refusals.append(explain(error).removesuffix("\nNothing was stored. "))
    if refusals and not (skip_broken and archives):
        other = ", or leave it out with --skip-broken" if archives else ""
        raise Failure("\n".join([*refusals, f"Nothing was changed. Make it again with `ci capture`{other}."]))
    for refusal in refusals:
        click.echo(f"Left out {refusal}", err=True)
    return archives, refusals


def _judgements(
    root: Root, arrivals: Iterable[Arrival], versions: Iterable[Version]
) -> dict[str, Judgement | str]:
    """Those of `diff previous VERSION`, and that against the files which a patch release has replaced."""
    from fixturegen.catalog.catalog import Catalog
    from fixturegen.consumers import Judge

    judge, modules = Judge(Catalog(root)), root.select()
    questions = {
        f"Kubernetes {version}": partial(judge.between, modules, None, version) for version in versions
    }
    if replaced := {arrival.fixture: arrival.replaced for arrival in arrivals if arrival.replaced}:
        questions["Against the files that are replaced"] = partial(judge.replacing, replaced)
    answers: dict[str, Judgement | str] = {}
    for heading, ask in questions.items():
        try:
            judgement = ask()
            answers[heading] = (
                judgement if judgement.comparisons else "There is no older version to compare with."
            )
        except (Failure, OSError) as error:
            answers[heading] = f"Nothing could be judged: {explain(error)}"
    return answers


def _stage(root: Root, paths: set[Path]) -> None:
    """A rule in .gitignore must not keep a golden out of the pull request."""
    if paths:
        _git(root.path, "update-index", "--add", "--remove", paths=paths)


def _git(folder: Path, *arguments: str, paths: Iterable[Path] = ()) -> bytes:
    names = sorted(str(path.relative_to(folder)) for path in paths)
    command = ["git", "--literal-pathspecs", *arguments, "--", *names]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise Failure(f"`git {arguments[0]}` failed in {folder}: {said}")
    return done.stdout
