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


@click.command()
@click.argument("version")
@options.module_option
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The first port. [default: free ones]")
@click.option("--tls", is_flag=True, help="Serve HTTPS, and print the file of the certificate's authority.")
@click.option("--token", help="Answer 401 to a request that lacks this bearer token.")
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
    fault: Any,
    fault_times: int | None,
    fault_seconds: float,
    form: str,
    folder: Path | None,
) -> None:
    """Serve a version's fixtures on loopback, until Ctrl-C.

    Each component has a port of its own, and answers at its real paths.
    """
    from fixturegen.checks.soundness import sound_fixtures
    from fixturegen.root.versions import fixtures_for, meant_version
    from fixturegen.serving.component import Fault
    from fixturegen.serving.server import serving

    if token == "":
        raise Failure("--token is empty. Give the token that clients must send.")
    modules = options.open_root(folder).select(names)
    wanted = meant_version(version, modules)
    fixtures, refusals = [], []
    for module in [one for one in modules if names or fixtures_for(one, wanted)] or modules:
        try:
            fixtures += sound_fixtures(module, wanted)
        except Failure as failure:
            refusals.append(str(failure))
    if not fixtures or (names and refusals):
        raise Failure("\n".join(refusals) or "There is no module to serve.")
    for refusal in refusals:
        click.echo(refusal, err=True)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with serving(fixtures, port=port, tls=tls, token=token) as served:
        urls = {name: listener.url for name, listener in served.listeners.items()}
        for listener in served.listeners.values() if fault else ():
            listener.component.fault = Fault(fault, fault_times, fault_seconds)
        if form == "json":
            click.echo(json.dumps({"urls": urls} | ({"ca_file": str(served.ca_file)} if tls else {})))
        else:
            for fixture in fixtures:
                url = urls.get(f"{fixture.module.name}/{fixture.prefix}") or urls[fixture.module.name]
                click.echo(f"{url}{fixture.source.path}  {fixture.id}")
            if tls:
                click.echo(f"CA file: {served.ca_file}")
            click.echo(f"Serving {wanted}. Stop with Ctrl-C.")
        while not stop.wait(0.2):  # A signal that another thread takes is handled only when this one wakes.
            pass
