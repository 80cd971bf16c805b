"""Moving the times that samples carry to the present. Values stay as they are, even those that are times."""

import re
from datetime import datetime, timedelta, timezone
from typing import Literal, get_args

Clock = Literal["stored", "recorded", "live"]  # The first two mean the same.
CLOCKS: tuple[str, ...] = get_args(Clock)

# A label's value may hold anything but a bare quote. Go's zero time is negative, and is no time to move.
_SAMPLE = re.compile(
    rb'^([ \t]*(?:[^\s#{]+[ \t]*(?=\{)|[^\s#{]+|(?=\{))(?:\{(?:[^"}\n]|"(?:[^"\\\n]|\\.)*")*\}[ \t]*|[ \t]+)'
    rb"[^\s{]\S*[ \t]+)([0-9]{1,19}(?:\.[0-9]*)?(?:[eE]\+?[0-9]{1,2})?)(?=[ \t\r]|$)",
    re.MULTILINE,
)
_SUMMARY_TIME = re.compile(rb'("time":\s*")(2[0-9]{3}-[0-9-]{5}T[0-9:]{8})')


class TimedScrape:
    """A scrape that is cut at its timestamps once, so that each reply has only to join it."""

    def __init__(self, body: bytes, *, is_openmetrics: bool) -> None:
        self._is_in_seconds = is_openmetrics
        self._pieces: list[tuple[bytes, float]] = []  # The text before each timestamp, and the timestamp.
        start = 0
        for sample in _SAMPLE.finditer(body):
            self._pieces.append((body[start : sample.start(2)], float(sample[2])))
            start = sample.end(2)
        self._rest = body[start:]
        self._newest = max((stamp for _, stamp in self._pieces), default=0)

    def at(self, now: float) -> bytes:
        """The scrape, with `now` as its newest timestamp."""
        form, newest = (b"%s%.3f", round(now, 3)) if self._is_in_seconds else (b"%s%d", int(now * 1000))
        moved = (form % (text, stamp - self._newest + newest) for text, stamp in self._pieces)
        return b"".join(moved) + self._rest


def summaries_at(replies: list[bytes], now: float) -> list[bytes]:
    """The series, ending at `now`. All replies move together, so the rates between them stay true."""
    times = [_parse(match[2]) for reply in replies for match in _SUMMARY_TIME.finditer(reply)]
    if not times:
        return replies
    shift = timedelta(seconds=int(now - max(times).replace(tzinfo=timezone.utc).timestamp()))

    def move(match: re.Match[bytes]) -> bytes:
        return match[1] + (_parse(match[2]) + shift).isoformat().encode()

    return [_SUMMARY_TIME.sub(move, reply) for reply in replies]


def _parse(text: bytes) -> datetime:
    return datetime.fromisoformat(text.decode())
