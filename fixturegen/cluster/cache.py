"""Moved to fixturegen.runs.cache."""

from fixturegen.runs.cache import cache_folder

__all__ = ["cache_folder"]
