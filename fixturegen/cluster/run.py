"""Moved to fixturegen.runs.run."""

from fixturegen.runs.run import Argv, Cancelled, CommandFailed, NotYet, Progress, Run, running

__all__ = ["Argv", "Cancelled", "CommandFailed", "NotYet", "Progress", "Run", "running"]
