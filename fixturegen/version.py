"""Versions. They are tuples of integers, so 1.30 is never 1.3 and comes after 1.9."""

import re
from typing import NamedTuple

from fixturegen.errors import Failure

_NUMBER = r"(0|[1-9][0-9]{0,8})"
_NUMBERS = rf"v?{_NUMBER}\.{_NUMBER}(?:\.{_NUMBER})?"
_KUBERNETES = r"v?1\.(0|[1-9][0-9]{0,2})(?:\.([0-9]{1,3})(-(?:alpha|beta|rc)\.[0-9]{1,3})?)?"
# A vendor adds to the patch release, as in v1.34.1-eks-0a1b2c3, v1.34.1+k3s1 and 1.34.1-gke.1000.
_WITH_VENDOR = re.compile(
    r"(v?[0-9]+\.[0-9]+\.[0-9]+(?:-(?:alpha|beta|rc)\.[0-9]+)?)(?:\+|-(?!alpha|beta|rc))[0-9A-Za-z][\w.+-]*"
)


class Version(tuple[int, ...]):
    """What a fixture is named after: a minor of Kubernetes (1.34), or a program's own release (v2.19.1)."""

    __slots__ = ()

    def __new__(cls, *numbers: int) -> "Version":
        return super().__new__(cls, numbers)

    def __getnewargs__(self) -> tuple[int, ...]:
        return tuple(self)

    def __str__(self) -> str:
        return ("v" if self.is_own else "") + ".".join(map(str, self))

    @property
    def is_own(self) -> bool:
        return len(self) == 3

    @property
    def minor(self) -> int:
        return self[1]

    def reaches(self, other: "Version") -> bool:
        """Whether this is that version or a later one. A patch number counts only if both have one."""
        return self[: len(other)] >= other[: len(self)]


class Release(NamedTuple):
    """A minor version of Kubernetes, and perhaps one patch release or pre-release of it."""

    version: Version
    patch: int | None = None
    stage: str = ""  # As in "-rc.1".

    def __str__(self) -> str:
        return str(self.version) if self.patch is None else f"{self.version}.{self.patch}{self.stage}"

    def admits(self, other: "Release") -> bool:
        return self.version == other.version and (self.patch is None or self == other)


def parse_version(text: str) -> Version:
    """Read a version of Kubernetes or of any other program, as a user types it."""
    if not (match := re.fullmatch(_NUMBERS + r"(?:-(?:alpha|beta|rc)\.[0-9]+)?", _without_vendor(text))):
        raise Failure(
            f"{text!r} is not a Kubernetes version such as 1.34, or a program's own such as v2.19.1."
        )
    return Version(*(int(number) for number in match.groups() if number))


def parse_release(text: str) -> Release:
    """Read a Kubernetes version as a user types it."""
    if not (match := re.fullmatch(_KUBERNETES, _without_vendor(text))):
        raise Failure(f"{text!r} is not a Kubernetes version. Write it as 1.34, v1.34.3 or v1.38.0-rc.1.")
    return _release(match)


def reported_release(git_version: str) -> Release | None:
    """Read a Kubernetes version as a server reports it, such as v1.33.5-eks-113cf36."""
    match = re.match(_KUBERNETES + r"(?![0-9])", git_version)
    return _release(match) if match else None


def reported_version(text: str) -> Version | None:
    """Read a program's own version from a label or an image's tag, such as 1.5.0+ds or 3.6.4-0."""
    match = re.match(_NUMBERS + r"(?![0-9])", text)
    numbers = [int(number or 0) for number in match.groups()] if match else []
    return Version(*numbers) if any(numbers) else None  # A build with no stamp says v0.0.0.


def _without_vendor(text: str) -> str:
    match = _WITH_VENDOR.fullmatch(text.strip())
    return match[1] if match else text.strip()


def _release(match: re.Match[str]) -> Release:
    minor, patch, stage = match.groups()
    return Release(Version(1, int(minor)), None if patch is None else int(patch), stage or "")
