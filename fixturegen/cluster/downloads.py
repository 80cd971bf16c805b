"""Moved to fixturegen.programs.downloads."""

from fixturegen.programs.downloads import KUBERNETES, NotPublished, Site, newest_release

__all__ = ["KUBERNETES", "NotPublished", "Site", "newest_release"]
