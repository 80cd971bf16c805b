"""Moved to fixturegen.runs.cgroups."""

from fixturegen.runs.cgroups import is_v2, plan

__all__ = ["is_v2", "plan"]
