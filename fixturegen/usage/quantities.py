"""Durations and CPU amounts, as Kubernetes users type them."""

import re

from fixturegen.errors import Failure

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_NUMBER = r"[0-9]{1,12}(?:\.[0-9]{1,12})?|\.[0-9]{1,12}"
_PART = re.compile(rf"({_NUMBER}) ?({'|'.join(_SECONDS)})")


def parse_duration(text: str) -> float:
    """Seconds, from 500ms or 1m30s. A bare number is refused: it could be in any unit."""
    if text.strip() == "0":
        return 0
    if not text.strip() or _PART.sub("", text).strip():
        raise Failure(f"{text!r} is not a duration. Write it with its unit, as in 500ms, 30s or 1m30s.")
    return round(sum(float(number) * _SECONDS[unit] for number, unit in _PART.findall(text)), 9)


def duration_text(seconds: float) -> str:
    if seconds >= 60 and seconds % 60 == 0:
        return f"{seconds / 60:g}m"
    return f"{seconds:.6g}s" if seconds >= 1 else f"{seconds * 1000:.6g}ms"


def parse_cores(text: str) -> float:
    match = re.fullmatch(rf"({_NUMBER})(m?)", text.strip())
    if not match or not float(match[1]):
        raise Failure(f"{text!r} is not an amount of CPU above zero. Write it as 0.25 or 250m.")
    return float(match[1]) / (1000 if match[2] else 1)
