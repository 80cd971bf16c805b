"""What a family's HELP text says about its end."""

import re

from msgspec import Struct

from fixturegen.formats.families import Shape
from fixturegen.version import Version, reported_version

# The word must be about the family itself, unlike in "Gauge of deprecated APIs that have been requested".
_SAYS_SO = re.compile(
    r"\bDEPRECATED\b"
    r"|(?i:(?:^|[\[(.:;,-] ?)deprecated"
    r"(?:$| ?[-.:,;!)\]]| (?:since|in|as of|from|use|please|and|by|metric)\b))"
    r"|(?i:\b(?:metric|this|it) (?:is|was|has been|will be) (?:now |being )?(?:deprecated|removed in)\b)"
)
_SINCE = re.compile(
    r"(?i)deprecated (?:since|in|as of|from) (?:kubernetes |version |release )?(v?\d+\.\d+(?:\.\d+)?)"
)
_REPLACEMENT = re.compile(
    r"(?i)\b(?:use|using|prefer|replaced (?:by|with)|in favou?r of|superseded by|renamed to|migrate to)"
    r" (?:the )?(?:new )?(?:metric )?[`'\"]?([a-z][a-z0-9]*(?:_[a-z0-9]+)+)"
)
# From this release on, component-base serves a deprecated family for so many releases, by its stability.
# Every release before it hides a family of any stability one release after its deprecation.
_BY_STABILITY_FROM = Version(1, 35)
_RELEASES_SERVED = {"stable": 3, "beta": 1, "alpha": 0, "internal": 0}


class Deprecation(Struct, frozen=True):
    since: str | None  # As the text has it.
    hidden_from: str | None = None  # By Kubernetes' policy, which covers only its own families.
    replacement: str | None = None
    is_dated: bool = True  # If the text names no version, `since` is only the oldest fixture that says so.

    def __str__(self) -> str:
        since = self.since.removesuffix(".0") if self.since and self.hidden_from else self.since
        parts = [f"deprecated {'in' if self.is_dated else 'by'} {since}" if since else "deprecated"]
        parts += [f"hidden from {self.hidden_from}"] if self.hidden_from else []
        parts += [f"replaced by {self.replacement}"] if self.replacement else []
        return ", ".join(parts)


def is_deprecated(shape: Shape) -> bool:
    if "deprecated" not in (text := shape.help.lower()) and "removed in" not in text:
        return False  # The patterns are slow, and few texts come near them.
    return bool(
        _SINCE.search(shape.help) or _SAYS_SO.search(shape.description) or "(Deprecated since" in shape.help
    )


def names_a_version(shape: Shape) -> bool:
    return bool(_SINCE.search(shape.help))


def deprecation_of(shape: Shape, first_seen: Version | None, *, in_kubernetes: bool) -> Deprecation | None:
    """Where the text names no version, the deprecation dates from the first fixture that has it."""
    if not is_deprecated(shape):
        return None
    since = match[1] if (match := _SINCE.search(shape.help)) else str(first_seen) if first_seen else None
    hidden = None
    if in_kubernetes and shape.stability and (start := reported_version(since or "")):
        hidden = str(_first_to_hide(start, shape.stability))
    names = (match[1] for match in _REPLACEMENT.finditer(shape.help) if match[1] != shape.name)
    return Deprecation(since, hidden, next(names, None), is_dated=names_a_version(shape))


def _first_to_hide(deprecated: Version, stability: str) -> Version:
    """The rule is that of the release that runs, and not of the one that deprecated the family."""
    if (following := Version(1, deprecated.minor + 1)) < _BY_STABILITY_FROM:
        return following
    return max(_BY_STABILITY_FROM, Version(1, deprecated.minor + _RELEASES_SERVED.get(stability, 0)))
