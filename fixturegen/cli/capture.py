"""`fixturegen capture`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixturegen.cli import options
from fixturegen.cli.comparing import echo_replaced, echo_since_previous
from fixturegen.errors import Failure, explain

if TYPE_CHECKING:
    from fixturegen.capture.plan import Job
    from fixturegen.capture.steps import Captured
    from fixturegen.root.root import Root


@click.command()
@click.argument("versions", metavar="VERSION...", nargs=-1)
@click.option(
    "--provider", type=click.Choice(["auto", "kind", "local", "existing"]), default="auto", show_default=True
)
@options.module_option
@click.option(
    "--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="Clusters to run side by side."
)
@click.option("--keep", is_flag=True, help="Leave the cluster up, and say how to reach and remove it.")
@click.option("--if-changed", is_flag=True, help="Keep the stored files of a source whose shape is the same.")
@click.option(
    "--binaries",
    type=click.Path(path_type=Path, exists=True, file_okay=False, resolve_path=True),
    metavar="DIR",
    help="local: run the servers in this folder, such as your own build.",
)
@click.option(
    "--image-archive",
    "archives",
    type=options.FILE,
    multiple=True,
    help="Take images from this file of `docker save`, and do not pull them. May be repeated.",
)
@click.option("--image", metavar="REF", help="kind: the node image, in place of the pinned one.")
@click.option("--context", help="existing: the cluster to capture from.")
@options.kubeconfig_option
@click.option("--node", help="existing: the node to use. [default: the first that is ready]")
@click.option("--workload", is_flag=True, help="existing: run the workload and deploy sources too.")
@click.option(
    "--objects/--no-objects",
    default=None,
    help="Record the API objects, for replays. [default: yes, but not with --provider existing]",
)
@click.option(
    "--timeout",
    type=click.FloatRange(1, 86_400),
    default=options.DEFAULT_TIMEOUT,
    metavar="SECONDS",
    envvar="FIXTUREGEN_TIMEOUT",
    show_default=True,
    help="The longest wait for any one thing.",
)
@options.root_option
def capture(
    versions: Sequence[str],
    provider: str,
    names: Sequence[str],
    jobs: int,
    keep: bool,
    if_changed: bool,
    binaries: Path | None,
    archives: Sequence[Path],
    image: str | None,
    context: str | None,
    kubeconfig: Path | None,
    node: str | None,
    workload: bool,
    objects: bool | None,
    timeout: float,
    folder: Path | None,
) -> None:
    """Capture fixtures from a real cluster of each version.

    A VERSION is 1.34, v1.34.3, v1.38.0-rc.1, `latest`, or `all` for those that each module already has.
    """
    from msgspec import structs

    from fixturegen.capture import arguments
    from fixturegen.capture.manifests import load_manifests
    from fixturegen.capture.plan import Job
    from fixturegen.programs.downloads import newest_release
    from fixturegen.programs.images import Archives
    from fixturegen.storing.new_root import STARTER_MODULES

    clusters = arguments.ClusterOptions(
        provider=provider, image=image, binaries=binaries, context=context, kubeconfig=kubeconfig, node=node
    )
    wanted = arguments.parse_versions(versions, clusters)
    options.require_known(folder, names)
    given = Archives(archives)
    chosen, why = arguments.choose_provider(clusters)
    click.echo(f"Using the {chosen} provider, because {why}.", err=True)
    newest = newest_release() if "latest" in versions else None
    if newest and newest.version in (release.version for release in wanted):
        newest = None
    wanted += [arguments.for_provider(newest, chosen)] if newest else []
    if "all" in versions:
        options.open_root(folder)
    root = options.root_with(folder, names or (() if options.optional_root(folder) else STARTER_MODULES))
    options.echo_stale_copies(root, modules := root.select(names))
    manifests = load_manifests(root)
    queue = [
        Job(
            root=root,
            provider=arguments.make_provider(chosen, clusters, root, manifests, given),
            archives=given,
            manifests=manifests,
            release=release,
            modules=assigned,
            named=bool(names),
            workload=workload or chosen != "existing",
            keep=keep,
            if_changed=if_changed,
            objects=objects,
        )
        for release, assigned in arguments.assign(
            root, modules, wanted if versions else [None], every="all" in versions
        ).items()
    ]
    if newest and (provider, chosen, image) == ("auto", "kind", None):
        local = arguments.make_provider("local", clusters, root, manifests, given)
        queue = [
            structs.replace(job, fallback=structs.replace(job, provider=local, release=newest))
            if job.release == wanted[-1]
            else job
            for job in queue
        ]
    done = _run(queue, jobs, timeout)
    code = max((_echo_captured(root, captured, if_changed) for captured in done), default=0)
    if len(done) < len(queue) > 1:
        click.echo(f"Captured {len(done)} of {len(queue)} versions.", err=True)
    sys.exit(code if len(done) == len(queue) else 2)


def _run(queue: list[Job], jobs: int, timeout: float) -> list[Captured]:
    """The captures that succeeded. Each failure is told at once, and costs no other version."""
    from concurrent.futures import ThreadPoolExecutor, wait

    from fixturegen.capture.steps import capture
    from fixturegen.cli.progress import Lane, showing
    from fixturegen.runs.run import running

    def attempt(job: Job) -> Captured | None:
        lane = Lane(display, str(job.release or ""))
        captured = None
        try:
            with running(lane, display.cancelled, timeout) as run:
                run.check()
                captured = capture(run, job)
        except (Failure, OSError) as error:
            lane.note(f"{'was stored, but' if captured else 'failed'}: {explain(error)}")
            return None
        return captured

    with showing() as display, ThreadPoolExecutor(jobs) as pool:
        futures = [pool.submit(attempt, job) for job in queue]
        # Any thread may take a signal, but only this one runs its handler, and only when it wakes.
        while wait(futures, timeout=0.1).not_done:
            pass
        return [captured for future in futures if (captured := future.result())]


def _echo_captured(root: Root, captured: Captured, if_changed: bool) -> int:
    """Print what was stored and the verdicts, and return the exit code that `diff` would agree with."""
    return max(
        options.echo_outcome(root, captured.outcome, "stored"),
        echo_replaced(root, captured.arrivals, if_changed=if_changed),
        echo_since_previous(root, captured.arrivals),
    )
