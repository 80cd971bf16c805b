"""How a golden differs from what it should hold. Order and layout mean nothing."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

import msgspec

from fixturegen.formats.text import FormatError, excerpt, json_values, printable

_ABSENT = "absent"
_CANONICAL = msgspec.json.Encoder(order="sorted")

KeyPath = tuple[str, ...]
_Flat = dict[KeyPath, str]


def stored_entries(text: str) -> list[Any]:
    """Go writes `null` where there is no event."""
    try:
        values = [msgspec.json.decode(text)]
        # A repeated key is dropped, and with it two quotes.
        is_plain = msgspec.json.encode(values).count(b'"') == text.count('"') and "\\u0022" not in text
    except (ValueError, RecursionError):
        is_plain = False
    if not is_plain:
        values = list(json_values(text))
        _require_one_meaning(text if len(values) == 1 else "null")
    match values:
        case [None]:
            return []
        case [list(found)]:
            return found
    raise FormatError("it is not one JSON array of events.")


def _require_one_meaning(text: str) -> None:
    """Refuse the JSON that programs read in different ways."""

    def require_distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, uses in Counter(key for key, _ in pairs).items():
            if uses > 1:
                raise FormatError(
                    f"one of its objects repeats the key {excerpt(key)}. Was it merged by hand?"
                )
        return dict(pairs)

    def require_finite(number: str) -> float:
        if not math.isfinite(float(number)):
            raise FormatError(f"its number {excerpt(number)} is too large for a 64-bit float.")
        return float(number)

    value = json.loads(text, object_pairs_hook=require_distinct, parse_float=require_finite)
    try:
        _CANONICAL.encode(value)
    except UnicodeEncodeError:
        raise FormatError("it has half of a surrogate pair, which is no character.") from None


def differences(
    stored: Iterable[Any],
    fresh: Iterable[Any],
    keys: Mapping[str, KeyPath] | None,
    holder: str = "the golden",
) -> list[str]:
    """Entries are paired by the values at the paths of their keys or, with None, by being most alike."""
    surplus = Counter(map(_CANONICAL.encode, stored))
    surplus.subtract(map(_CANONICAL.encode, fresh))
    old = [_flat(entry) for entry, count in surplus.items() for _ in range(count)]
    new = [_flat(entry) for entry, count in surplus.items() for _ in range(-count)]
    pairs = _pair_by_likeness(old, new) if keys is None else _pair_by_keys(old, new, keys)
    return [
        printable(f"{name}: {line}")
        for name, before, after in pairs
        for line in _compare(before, after, holder)
    ]


def leaves(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(value, dict) and value:
        for key, child in value.items():
            yield from leaves(child, (*path, key))
    else:
        yield path, value


def _flat(entry: bytes) -> _Flat:
    return {path: _spelling(value) for path, value in leaves(next(json_values(entry.decode())))}


def _spelling(value: Any) -> str:
    # Go reads every number as a float, so 2 and 2.0 are the same.
    is_number = type(value) in (int, float) and abs(value) < 1e300
    return repr(float(value)).removesuffix(".0") if is_number else json.dumps(value, ensure_ascii=False)


_Pair = tuple[str, _Flat | None, _Flat | None]


def _pair_by_keys(old: list[_Flat], new: list[_Flat], keys: Mapping[str, KeyPath]) -> Iterator[_Pair]:
    sides: dict[str, tuple[list[_Flat], list[_Flat]]] = {}
    for side, flats in enumerate((old, new)):
        for flat in flats:
            labels = [f"{field}={flat[path]}" for field, path in sorted(keys.items()) if path in flat]
            name = "{" + ", ".join(labels) + "}" if labels else "with no key label"
            sides.setdefault(f"event {name}", ([], []))[side].append(flat)
    for name, (before, after) in sorted(sides.items()):
        yield from ((name, *pair) for pair in zip_longest(before, after))


def _pair_by_likeness(old: list[_Flat], new: list[_Flat]) -> Iterator[_Pair]:
    """Two items are one if at least half of their values agree. Only the first 200 are searched for."""
    unpaired = list(new)
    for number, before in enumerate(old):
        candidates = unpaired if number < 200 else []
        after = max(candidates, key=lambda flat: len(before.items() & flat.items()), default=None)
        if after is not None and 2 * len(before.items() & after.items()) >= max(len(before), len(after)):
            unpaired.remove(after)
            yield _name(dict(before.items() & after.items())), before, after
        else:
            yield _name(before), before, None
    yield from ((_name(after), None, after) for after in unpaired)


def _name(flat: _Flat) -> str:
    text = ", ".join(f"{'.'.join(path)}={value}" if path else value for path, value in sorted(flat.items()))
    return "item {" + (text if len(text) <= 160 else text[:157] + "...") + "}"


def _compare(before: _Flat | None, after: _Flat | None, holder: str) -> Iterator[str]:
    if before is None:
        yield f"missing from {holder}"
    elif after is None:
        yield f"unexpected: {holder} has an event too many"
    else:
        for path in sorted(before.keys() | after.keys()):
            if before.get(path) != after.get(path):
                field = ".".join(path).removeprefix("MetricSetFields.")
                yield f"{field} is {before.get(path, _ABSENT)} in {holder}, now {after.get(path, _ABSENT)}"
