"""The commands that judge a kubelet's figures, from files or from a live cluster."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fixturegen.cli import options
from fixturegen.cli.options import FILE, format_option
from fixturegen.errors import Failure

if TYPE_CHECKING:
    from fixturegen.formats.snapshots import Snapshot


def _live_options(command: Callable[..., Any]) -> Callable[..., Any]:
    context = click.option(
        "--context", help="Read from this cluster, in place of files. Nothing in it changes."
    )
    return context(click.option("--node", help="The node to read from.")(options.kubeconfig_option(command)))


def _require_one_source(has_files: bool, context: str | None, node: str | None) -> None:
    if has_files == bool(context or node) or bool(context) != bool(node):
        raise Failure("Give either files, or both --context and --node.")


def _live_replies(kubeconfig: Path | None, context: str, node: str, path: str, duration: float) -> list[str]:
    from fixturegen.cli.progress import Lane, showing
    from fixturegen.cluster.live import sample_node
    from fixturegen.runs.run import running

    with showing() as display, running(Lane(display, ""), display.cancelled, options.DEFAULT_TIMEOUT) as run:
        return sample_node(run, kubeconfig, context, node, path, duration)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, type=FILE)
@click.option(
    "--window", "windows", multiple=True, metavar="1m", help="Take rates over this. May be repeated."
)
@click.option("--reference", metavar="CORES", help="Another source's figure for the node.")
@click.option("--request", metavar="CORES", help="Autoscaler: each pod's CPU request.")
@click.option(
    "--target", type=click.IntRange(min=1), metavar="PERCENT", help="Autoscaler: target utilization."
)
@click.option("--replicas", type=click.IntRange(min=1), metavar="N", help="Autoscaler: the replicas now.")
@click.option("--plot", type=FILE, help="Draw the rates into this .png, .svg or .pdf. Needs matplotlib.")
@_live_options
@click.option("--duration", default="30s", show_default=True, help="How long to sample a live cluster.")
@format_option("json")
def cpu(
    files: Sequence[Path],
    windows: Sequence[str],
    reference: str | None,
    request: str | None,
    target: int | None,
    replicas: int | None,
    plot: Path | None,
    context: str | None,
    node: str | None,
    kubeconfig: Path | None,
    duration: str,
    form: str,
) -> None:
    """Compute CPU rates from the kubelet's counters, and check them.

    A FILE holds /stats/summary replies, or one reply of /metrics/resource or /metrics/cadvisor.
    """
    from fixturegen.findings import has_error
    from fixturegen.usage.autoscaler import Autoscaler
    from fixturegen.usage.counters import Counters
    from fixturegen.usage.plausibility import check_cpu
    from fixturegen.usage.quantities import parse_cores, parse_duration
    from fixturegen.usage.rates import rates
    from fixturegen.usage.tables import one_reply_table, rate_records, rate_table

    if plot and not find_spec("matplotlib"):
        install = shlex.join([sys.executable, "-m", "pip", "install", "matplotlib"])
        raise Failure(f"--plot needs matplotlib, which comes with the extra `plot`. Add it: {install}")
    seconds = sorted({parse_duration(window) for window in windows})
    if seconds and seconds[0] < 0.001:
        raise Failure("A --window must be at least 1ms.")
    autoscaler = (
        Autoscaler(parse_cores(request), target, replicas) if request and target and replicas else None
    )
    if not autoscaler and (request or target or replicas):
        raise Failure("The autoscaler's formula needs all of --request, --target and --replicas.")
    cores = parse_cores(reference) if reference else None
    snapshots = _snapshots(files, kubeconfig, context, node, parse_duration(duration))
    counters = Counters(snapshots)
    found, problems = rates(counters, seconds), list(check_cpu(counters, cores))
    if form == "json":
        findings = [problem.as_json() for problem in problems]
        options.echo_json({"rates": rate_records(found, autoscaler), "findings": findings})
    else:
        table = one_reply_table(found) if len(snapshots) == 1 else rate_table(found, autoscaler)
        click.echo("\n".join([table, *map(str, problems)]))
    if plot:
        from fixturegen.usage.plot import plot_rates

        plot_rates(found, autoscaler, plot)
    sys.exit(int(has_error(problems)))


def _snapshots(
    files: Sequence[Path], kubeconfig: Path | None, context: str | None, node: str | None, duration: float
) -> list[Snapshot]:
    from fixturegen.formats.text import naming, read_text
    from fixturegen.usage.samples import read_samples

    _require_one_source(bool(files), context, node)
    if not files:
        path = "/stats/summary?only_cpu_and_memory=true"
        replies = _live_replies(kubeconfig, context or "", node or "", path, duration)
        return read_samples([(f"The reply of {node}", "\n".join(replies))])

    def text(file: Path) -> str:
        with naming(file):
            return read_text(file)

    return read_samples((str(file), text(file)) for file in files)


@click.command()
@click.argument("file", type=FILE, required=False)
@click.option("--threshold", default="500ms", show_default=True, help="List what takes longer than this.")
@_live_options
@format_option("json")
def latency(
    file: Path | None,
    threshold: str,
    context: str | None,
    node: str | None,
    kubeconfig: Path | None,
    form: str,
) -> None:
    """List the kubelet's slow operations, slowest first.

    FILE is a scrape of the kubelet's /metrics. Exits with 1 if an operation is slow, or a duration is
    below 0.
    """
    from msgspec.structs import asdict

    from fixturegen.formats.exposition import Scrape
    from fixturegen.formats.text import naming, read_text
    from fixturegen.usage.latency import check_durations, latencies
    from fixturegen.usage.quantities import parse_duration
    from fixturegen.usage.tables import latency_table

    seconds = parse_duration(threshold)
    _require_one_source(bool(file), context, node)
    with naming(file or f"The reply of {node}"):
        text = (
            read_text(file)
            if file
            else _live_replies(kubeconfig, context or "", node or "", "/metrics", 0)[0]
        )
        scrape = Scrape(text)
        scrape.require_whole()
        found, problems = latencies(scrape, seconds), list(check_durations(scrape))
    if form == "json":
        options.echo_json(asdict(found) | {"findings": [problem.as_json() for problem in problems]})
    else:
        click.echo(latency_table(found, seconds, problems))
    sys.exit(int(bool(found.operations or problems)))
