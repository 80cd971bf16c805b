"""Moved to fixturegen.programs.tools."""

from fixturegen.programs.tools import ARCHITECTURE, SYSTEM, cached_server, find_servers, from_channel

__all__ = ["ARCHITECTURE", "SYSTEM", "cached_server", "find_servers", "from_channel"]
