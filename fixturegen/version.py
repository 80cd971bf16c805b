"""Kubernetes versions. They are pairs of integers, so 1.30 is never 1.3 and comes after 1.9."""

import re
from typing import NamedTuple

from fixturegen.errors import Failure

_NUMBERS = r"v?(1)\.(0|[1-9][0-9]{0,2})(?:\.([0-9]{1,3}))?"


class Version(NamedTuple):
    """A minor version: what a fixture is named after."""

    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class Release(NamedTuple):
    """A minor version, and perhaps one patch release of it."""

    version: Version
    patch: int | None = None

    def __str__(self) -> str:
        return str(self.version) if self.patch is None else f"{self.version}.{self.patch}"

    def admits(self, other: "Release") -> bool:
        return self.version == other.version and self.patch in (None, other.patch)


def parse_release(text: str) -> Release:
    """Read a version as a user types it."""
    match = re.fullmatch(_NUMBERS, text.strip())
    if not match:
        raise Failure(f"{text!r} is not a Kubernetes version. Write it as 1.34 or v1.34.3.")
    return _release(match)


def reported_release(git_version: str) -> Release | None:
    """Read a version as a server reports it, such as v1.33.5-eks-113cf36."""
    match = re.match(_NUMBERS + r"(?![0-9])", git_version)
    return _release(match) if match else None


def _release(match: re.Match[str]) -> Release:
    major, minor, patch = match.groups()
    return Release(Version(int(major), int(minor)), None if patch is None else int(patch))
