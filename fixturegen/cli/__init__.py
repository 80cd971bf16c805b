"""The command line. Each command imports what it needs when it runs, so that all of them start quickly."""

from typing import Any

import click

from fixturegen.cli import capture, fixtures, housekeeping, kubelet
from fixturegen.errors import Failure, explain


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on `| head`.
        except (Failure, OSError) as error:
            click.echo(explain(error), err=True)
        except MemoryError:
            click.echo(
                "There is not enough memory for this input. Allow ten times the file's size.", err=True
            )
        raise SystemExit(2)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="fixturegen")
@click.option("--root", metavar="DIR", help="The folder that holds the modules. Commands take it too.")
@click.pass_context
def main(context: click.Context, root: str | None) -> None:
    """Capture Kubernetes metrics fixtures from real clusters, and keep them right.

    Exit codes: 0 all is well, 1 there are findings, 2 the work could not be done.
    """
    context.obj = root


for command in (
    capture.capture,
    fixtures.verify,
    fixtures.events,
    fixtures.import_,
    fixtures.new,
    fixtures.diff,
    fixtures.report,
    kubelet.cpu,
    kubelet.latency,
    housekeeping.doctor,
    housekeeping.clean,
):
    main.add_command(command)
