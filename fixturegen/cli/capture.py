"""`fixturegen capture`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixturegen.cli import options
from fixturegen.cli.fixtures import echo_outcome
from fixturegen.errors import Failure, explain

if TYPE_CHECKING:
    from fixturegen.capture.steps import Captured, Job
    from fixturegen.golden.root import Root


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
@click.option("--image", metavar="REF", help="kind: the node image, in place of the pinned one.")
@click.option("--context", help="existing: the cluster to capture from.")
@options.kubeconfig_option
@click.option("--node", help="existing: the node to use. [default: the first that is ready]")
@click.option("--workload", is_flag=True, help="existing: run the workload too.")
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
    image: str | None,
    context: str | None,
    kubeconfig: Path | None,
    node: str | None,
    workload: bool,
    timeout: float,
    folder: Path | None,
) -> None:
    """Capture fixtures from a real cluster of each version.

    A VERSION is 1.34, v1.34.3, or `all` for the versions that each module already has.
    """
    from fixturegen.capture import plan
    from fixturegen.capture.layout import STARTER_MODULES
    from fixturegen.capture.manifests import load_manifests
    from fixturegen.capture.steps import Job

    source = plan.Source(provider=provider, image=image, context=context, kubeconfig=kubeconfig, node=node)
    wanted = plan.parse_versions(versions, source)
    options.require_known(folder, names)
    chosen, why = plan.choose_provider(source)
    click.echo(f"Provider: {chosen}, as {why}.", err=True)
    if "all" in versions:
        options.open_root(folder)
    root = options.root_with(folder, names or (() if options.optional_root(folder) else STARTER_MODULES))
    manifests = load_manifests(root)
    queue = [
        Job(
            root=root,
            provider=plan.make_provider(chosen, source, root, manifests),
            manifests=manifests,
            release=release,
            modules=modules,
            named=bool(names),
            workload=workload or chosen != "existing",
            keep=keep,
        )
        for release, modules in plan.assign(root, root.select(names), wanted, every="all" in versions).items()
    ]
    done = _run(queue, jobs, timeout)
    code = max((_echo_captured(root, one) for one in done), default=0)
    if len(done) < len(queue) > 1:
        click.echo(f"Captured {len(done)} of {len(queue)} versions.", err=True)
    sys.exit(code if len(done) == len(queue) else 2)


def _run(queue: list[Job], jobs: int, timeout: float) -> list[Captured]:
    """The captures that succeeded. Each failure is told at once, and costs no other version."""
    from concurrent.futures import ThreadPoolExecutor, wait

    from fixturegen.capture.steps import capture
    from fixturegen.cli.progress import Lane, showing
    from fixturegen.cluster.run import running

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


def _echo_captured(root: Root, captured: Captured) -> int:
    from fixturegen.checks.identity import mislabelled
    from fixturegen.golden.history import compare, pairs, previous
    from fixturegen.render.changes import render_changes

    code = echo_outcome(root, captured.outcome, "stored")
    for module in captured.modules:
        if older := previous(module, captured.version):
            try:
                for finding in mislabelled(
                    root, (pair[0] for pair in pairs(module, older, captured.version))
                ):
                    click.echo(finding, err=True)
                click.echo(
                    render_changes([compare(module, older, captured.version)], "text", brief=True), nl=False
                )
            except Failure as failure:
                click.echo(f"Cannot compare with {older}: {failure}", err=True)
    return code
