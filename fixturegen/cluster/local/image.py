"""Moved to fixturegen.programs.busybox."""

from fixturegen.programs.busybox import image_archive

__all__ = ["image_archive"]
