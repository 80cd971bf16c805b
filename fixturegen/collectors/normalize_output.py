"""Taking out of a collector's output what is different in each run: the replay's addresses, and the time."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from functools import cached_property
from typing import Any

import msgspec

# Seconds since 1970 or thousandths of them down to nanoseconds, or a time of RFC 3339.
_MOMENT = re.compile(
    r"(?=[12])(?:(?<![\w.])(?:[12][0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?|[12]\.[0-9]+e\+09)(?![\w.])"
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[-+][0-9]{2}:?[0-9]{2})?)"
)
_HOST = r"(?:127[._]0[._]0[._]1|localhost)"


class OutputNormalizer:
    def __init__(
        self,
        ports: Mapping[int, str],
        paths: Mapping[str, str],
        period: tuple[float, float],
        replies: Iterable[bytes],
    ) -> None:
        """`ports` leads to what follows `url` in a placeholder, and `paths` to a whole placeholder.

        A time in the `period` is that of the run, unless one of the `replies` has it.
        """
        self._ports, self._paths, self._period, self._replies = ports, paths, period, replies

    def steady(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self.steady(name): self.steady(child, name) for name, child in value.items()}
        if isinstance(value, list):
            return [self.steady(child, key) for child in value]
        for port, suffix in self._ports.items() if key.lower().endswith("port") else ():
            if str(value) == str(port):
                return f"{{port{suffix}}}"
        if not isinstance(value, str):
            return "{time}" if _MOMENT.fullmatch(str(value)) and self._is_now(str(value)) else value
        for port, suffix in self._ports.items():
            if str(port) in value:
                end = rf"{port}(?![0-9])"
                value = re.sub(rf"https?://{_HOST}:{end}", f"{{url{suffix}}}", value)
                value = re.sub(rf"{_HOST}(?::|%3[Aa]|_){end}", f"{{address{suffix}}}", value)
                value = re.sub(rf"(?i)(port\W{{1,3}}){end}", rf"\1{{port{suffix}}}", value)
        for path, placeholder in self._paths.items():
            value = value.replace(path, placeholder)
        return _MOMENT.sub(lambda found: "{time}" if self._is_now(found[0]) else found[0], value)

    def _is_now(self, text: str) -> bool:
        seconds = _seconds(text)
        return self._period[0] <= seconds <= self._period[1] and seconds not in self._recorded

    @cached_property
    def _recorded(self) -> set[float]:
        """A fixture that has just been captured has recent times of its own."""
        texts = {text for reply in self._replies for text in _MOMENT.findall(reply.decode(errors="replace"))}
        return {form for seconds in map(_seconds, texts) for form in (seconds, seconds // 1)}


def _seconds(text: str) -> float:
    if ":" not in text:
        seconds = float(text)
        while seconds > 1e11:
            seconds /= 1000
        return round(seconds, 3)
    try:
        moment = msgspec.convert(text, datetime)
    except msgspec.ValidationError:
        return 0
    return round(moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp(), 3)
