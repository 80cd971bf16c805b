"""Moved to fixturegen.programs.images."""

from fixturegen.programs.images import Archives, Image, Reference, parse_reference

__all__ = ["Archives", "Image", "Reference", "parse_reference"]
