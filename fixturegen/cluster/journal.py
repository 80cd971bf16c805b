"""Moved to fixturegen.runs.journal."""

from fixturegen.runs.journal import Command, Journal

__all__ = ["Command", "Journal"]
