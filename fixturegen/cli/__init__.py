"""The command line. Each command imports what it needs when it runs, so that all of them start quickly."""

import os
import signal
import sys
import traceback
from itertools import chain
from typing import Any

import click

from fixturegen.cli import (
    capture,
    checking,
    ci,
    comparing,
    housekeeping,
    kubelet,
    outdated,
    queries,
    serve,
    storing,
)
from fixturegen.errors import Failure, explain

_SECTIONS: dict[str, list[click.Command]] = {
    "To sign off an upgrade": [queries.queries, comparing.diff, comparing.report],
    "To keep the fixtures of a collector": [
        storing.init,
        capture.capture,
        checking.verify,
        storing.import_,
        storing.new,
        storing.retire_versions,
        outdated.outdated,
        checking.events,
        serve.serve,
        ci.ci,
    ],
    "To check a kubelet's numbers": [kubelet.cpu, kubelet.latency],
    "To look after this machine": [housekeeping.doctor, housekeeping.clean],
}


class _Group(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{command.name:8}", command.get_short_help_str(88)) for command in commands]
                )

    def invoke(self, ctx: click.Context) -> Any:
        """Exit codes 0 and 1 both say that the work was done, so no other end may use them."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python would flush it again.
            sys.exit(128 + signal.SIGPIPE)
        except (Failure, OSError) as error:
            click.echo(explain(error), err=True)
        except MemoryError:
            click.echo(
                "There is not enough memory for this input. Allow thirty times the file's size.", err=True
            )
        except Exception:
            click.echo(f"{traceback.format_exc()}This is a fault in fixturegen. Please report it.", err=True)
        sys.exit(2)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="fixturegen")
@click.option("--root", metavar="DIR", help="The folder that holds the modules. Commands take it too.")
@click.pass_context
def main(context: click.Context, root: str | None) -> None:
    """Say what a Kubernetes version breaks in your monitoring, from real captures of its metrics.

    Exit codes: 0 all is well, 1 there are findings, 2 the work could not be done.
    """
    context.obj = root


for command in chain(*_SECTIONS.values()):
    main.add_command(command)
