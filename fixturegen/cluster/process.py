"""Moved to fixturegen.runs.process."""

from fixturegen.runs.process import Process, tail

__all__ = ["Process", "tail"]
