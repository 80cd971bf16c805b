"""What the spelling of a label's value, or of a HELP text, shows."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from fixturegen.catalog.answer import Successor
from fixturegen.catalog.scrape import FamilyFacts
from fixturegen.formats.families import Shape

# A version, a date, an address, an id, or a name with the suffix that Kubernetes generates.
_GENERATED = re.compile(
    r"\A(v|go)?[0-9]+(\.[0-9]+)+|\A[0-9]{4}-?[0-9]{2}-?[0-9]{2}|:[0-9]{2,5}\Z"
    r"|[0-9a-f]{12}|-(?=.{0,4}[0-9])[bcdfghjklmnpqrstvwxz24-9]{5}\Z"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_UNIT = re.compile(
    r"(?i)(in |[0-9] )?\b((?:nano|micro|milli)?(?:second|core)s|minutes|hours|days|bits|percent|ratio"
    r"|(?:kilo|kibi|mega|mebi|giga|gibi)?bytes|[nµm]s|[kmg]i?b)(?:age)?\b"
)
_SHORT_UNITS = {
    "ns": "nanoseconds",
    "µs": "microseconds",
    "ms": "milliseconds",
    "kb": "kilobytes",
    "mb": "megabytes",
    "gb": "gigabytes",
    "kib": "kibibytes",
    "mib": "mebibytes",
    "gib": "gibibytes",
}


@lru_cache(maxsize=2**14)  # A report asks about the same values for each pair of versions.
def is_generated(value: str) -> bool:
    """Whether another run of the same program would have another value in its place."""
    return bool(_GENERATED.search(value))


def words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def restructured(value: str, label: str, old: FamilyFacts, new: FamilyFacts) -> Successor | None:
    """Return what takes a value's place, if the label's values now have another form.

    They are split over two labels, or qualified as deployments.apps is, or words have replaced all numbers.
    """
    gained = _gained(label, old, new)
    if other := _split_over(label, old, new, value):
        first, _, rest = value.partition(".")
        return Successor(values=((label, first), (other, rest)))
    if _are_numbers(old.values_of(label)) and not any(map(str.isdigit, new.values_of(label))):
        return _first(label, (text for text in gained if text[0] == value[0]))
    return _first(label, (text for text in gained if text.startswith(f"{value}.")))


def reworded(value: str, label: str, old: FamilyFacts, new: FamilyFacts) -> Successor | None:
    """Return a new value that contains the words of this one."""
    return _first(label, (text for text in _gained(label, old, new) if _contains(text, value)))


def _first(label: str, values: Iterable[str]) -> Successor | None:
    return next((Successor(values=((label, text),)) for text in values), None)


def _gained(label: str, old: FamilyFacts, new: FamilyFacts) -> list[str]:
    return sorted(new.values_of(label) - old.values_of(label), key=lambda text: (len(text), text))


def _split_over(label: str, old: FamilyFacts, new: FamilyFacts, value: str) -> str | None:
    """Return the new label that has what stood after the dot, as `group` has the end of deployments.apps."""
    if "." not in value or any("." in text for text in new.values_of(label)):
        return None
    halves = [text.partition(".")[::2] for text in old.values_of(label)]
    ends = {rest for first, rest in halves if first in new.values_of(label)}
    gained = sorted(new.shape.label_names - old.shape.label_names)
    return next((other for other in gained if ends & new.values_of(other)), None)


def _are_numbers(values: Collection[str]) -> bool:
    return bool(values) and all(map(str.isdigit, values))


def _contains(text: str, part: str) -> bool:
    """By whole words, so that `unsuccessful` does not contain `success`."""
    return not (inner := _spaced(part)).isspace() and inner in _spaced(text)


@lru_cache(maxsize=2**14)
def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def other_unit(old: Shape, new: Shape) -> tuple[str, str] | None:
    """Return the old unit and the new, if the new HELP text names one that the old text and name did not."""
    if old.description == new.description:
        return None
    had = _units(old.description) + _units(" ".join(old.name.removesuffix("_total").split("_")[-1:]))
    gained = [unit for unit in _units(new.description) if unit not in had]
    return (had[0], gained[0]) if had and gained else None


@lru_cache(maxsize=2**12)
def _units(text: str) -> list[str]:
    """One after "in" rules out the others. One after a number is a length of time, and not the family's."""
    found = [(start.lower(), unit.lower()) for start, unit in _UNIT.findall(text)]
    named = [unit for start, unit in found if start == "in "] or [unit for start, unit in found if not start]
    return [_SHORT_UNITS.get(unit, unit) for unit in named]
