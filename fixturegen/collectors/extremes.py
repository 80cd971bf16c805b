"""Values that make a collector show what it reads, even if it only prints a status, a maximum or a rate."""

from typing import Literal
from zlib import crc32

from msgspec import Struct

How = Literal["high", "flipped"]  # To flip a value is to make 0 into 1, and any other into 0.

# Powers of two add up exactly. Most of a histogram lies past its last bound, and its mean is high too.
_HIGH = {"bucket": 2**30, "sum": 2**60}
_HIGH_OTHERWISE = 2**40


class Part(Struct, frozen=True):
    """A family, or those of its series in which a label has one value."""

    family: str
    label: str = ""
    value: str | None = None
    like: str = ""  # The family whose high value it shares, as a successor does.


class Extremes(Struct, frozen=True):
    how: How
    parts: tuple[Part, ...]

    def number(self, part: Part, recorded: float, fetch: int, role: str = "") -> int:
        """High values rise with each fetch. They differ by family, so that a difference is high too."""
        if self.how == "flipped":
            return int(recorded == 0 and not role)
        factor = 1 + crc32((part.like or part.family).encode()) % 16
        return _HIGH.get(role, _HIGH_OTHERWISE) * factor * (fetch + 1)
