"""`fixturegen serve`."""

import json
import signal
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from fixturegen.cli import options
from fixturegen.errors import Failure
from fixturegen.serving.clock import CLOCKS


@click.command()
@click.argument("version")
@options.module_option
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The first port. [default: free ones]")
@click.option("--tls", is_flag=True, help="Serve HTTPS, and print the file of the certificate's authority.")
@click.option("--token", help="Answer 401 to a request that lacks this bearer token.")
@click.option(
    "--anonymous",
    type=click.Choice([401, 403]),
    default=401,
    show_default=True,
    help="What the control plane answers to a request with no token. The real one says 403.",
)
@click.option(
    "--clock",
    type=click.Choice(CLOCKS),
    default="stored",
    show_default=True,
    help="With live, the timestamps of samples are moved to the present. recorded is the same as stored.",
)
@click.option("--fault", type=click.Choice(["401", "500", "slow", "cut-short"]), help="Spoil the replies.")
@click.option(
    "--fault-times", type=click.IntRange(min=1), metavar="N", help="Spoil only each listener's first N."
)
@click.option(
    "--fault-seconds",
    type=click.FloatRange(0, 3600),
    default=5,
    show_default=True,
    help="How long a slow reply takes.",
)
@options.format_option("json")
@options.root_option
def serve(
    version: str,
    names: Sequence[str],
    port: int,
    tls: bool,
    token: str | None,
    anonymous: int,
    clock: str,
    fault: Any,
    fault_times: int | None,
    fault_seconds: float,
    form: str,
    folder: Path | None,
) -> None:
    """Serve a version's fixtures on loopback, until Ctrl-C.

    Each component has a port of its own, and answers at its real paths. A kubeconfig leads to a
    read-only API server.
    """
    from fixturegen.checks.soundness import sound_fixtures
    from fixturegen.root.versions import fixtures_for, meant_version, patch_notes
    from fixturegen.serving.component import Fault
    from fixturegen.serving.server import serving

    if token == "":
        raise Failure("--token is empty. Give the token that clients must send.")
    if anonymous == 403 and token is None:
        raise Failure("--anonymous 403 needs --token, as without one no request is refused.")
    modules = options.open_root(folder).select(names)
    wanted = meant_version(version, modules)
    fixtures, refusals = [], []
    for module in [module for module in modules if names or fixtures_for(module, wanted)] or modules:
        try:
            fixtures += sound_fixtures(module, wanted)
        except Failure as failure:
            refusals.append(str(failure))
    if not fixtures or (names and refusals):
        raise Failure("\n".join(refusals) or "There is no module to serve.")
    for note in (*refusals, *patch_notes([version], modules)):
        click.echo(note, err=True)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    live_clock = clock == "live"
    with serving(
        fixtures, port=port, tls=tls, token=token, anonymous=anonymous, live_clock=live_clock, version=wanted
    ) as served:
        for listener in served.listeners.values() if fault else ():
            listener.component.fault = Fault(fault, fault_times, fault_seconds)
        if served.lacks_objects:
            click.echo(f"The API server answers only 503. {served.lacks_objects}", err=True)
        if form == "json":
            urls = {name: listener.url for name, listener in served.listeners.items()}
            files = {"kubeconfig": served.kubeconfig, **({"ca_file": served.ca_file} if tls else {})}
            click.echo(json.dumps({"urls": urls, **files}, default=str))
        else:
            for fixture, listener in served.places.items():
                click.echo(f"{listener.url}{fixture.source.path}  {fixture.id}")
            if tls:
                click.echo(f"CA file: {served.ca_file}")
            click.echo(f"Kubeconfig: {served.kubeconfig}")
            click.echo(f"Serving {wanted}. Stop with Ctrl-C.")
        while not stop.wait(0.2):  # A signal that another thread takes is handled only when this one wakes.
            pass
