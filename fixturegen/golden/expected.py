"""Expected files, in the form that Beats' Go tests read."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from fixturegen.formats.text import FormatError, json_values, printable
from fixturegen.mapping.events import Event

_FIELDS = "MetricSetFields"
_ENVELOPE: dict[str, Any] = {
    "RootFields": {},
    "ModuleFields": None,
    _FIELDS: None,
    "Index": "",
    "ID": "",
    "Namespace": "",
    "Timestamp": "0001-01-01T00:00:00Z",
    "Error": None,
    "Host": "",
    "Service": "",
    "Took": 0,
    "Period": 0,
    "DisableTimeSeries": False,
}
_ABSENT = "absent"

_Flat = dict[tuple[str, ...], str]


def golden_text(events: Sequence[Event]) -> str:
    entries = [_ENVELOPE | {_FIELDS: _sorted(event)} for event in events]
    return json.dumps(entries, indent="\t", ensure_ascii=False, allow_nan=False) + "\n"


def _sorted(value: Any) -> Any:
    return {key: _sorted(value[key]) for key in sorted(value)} if isinstance(value, dict) else value


def differences(text: str, events: Sequence[Event], key_fields: Sequence[str]) -> list[str]:
    """How an expected file differs from the events. Order and layout mean nothing."""
    stored = _by_content(_entries(text))
    fresh = _by_content([_ENVELOPE | {_FIELDS: event} for event in events])
    old: dict[str, list[_Flat]] = {}
    new: dict[str, list[_Flat]] = {}
    for unmatched, own, other in ((old, stored, fresh), (new, fresh, stored)):
        for content, entries in own.items():
            for entry in entries[len(other.get(content, ())) :]:
                flat = dict(_flatten(entry, ()))
                unmatched.setdefault(_identify(flat, key_fields), []).append(flat)
    return [
        printable(f"event {name}: {difference}")
        for name in sorted(old.keys() | new.keys())
        for difference in _compare(old.get(name, []), new.get(name, []))
    ]


def _entries(text: str) -> list[Any]:
    match list(json_values(text)):
        case [list(entries)] if all(isinstance(entry, dict) for entry in entries):
            return entries
    raise FormatError("it is not one JSON array of events.")


def _by_content(entries: list[Any]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for entry in entries:
        found.setdefault(json.dumps(entry, sort_keys=True), []).append(entry)
    return found


def _flatten(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict) and value:
        for key, child in value.items():
            yield from _flatten(child, (*path, key))
    else:
        # Go reads every number as a float, so 2 and 2.0 are the same.
        is_number = type(value) in (int, float) and abs(value) < 1e300
        yield (
            path,
            repr(float(value)).removesuffix(".0") if is_number else json.dumps(value, ensure_ascii=False),
        )


def _identify(flat: _Flat, key_fields: Sequence[str]) -> str:
    labels = [
        f"{field}={flat[path]}" for field in key_fields if (path := (_FIELDS, *field.split("."))) in flat
    ]
    return "{" + ", ".join(labels) + "}" if labels else "with no key label"


def _compare(old: list[_Flat], new: list[_Flat]) -> Iterator[str]:
    if not old:
        yield "missing from the golden"
    if len(old) > len(new):
        yield "unexpected: the golden has an event too many"
    for before, after in zip(old, new, strict=False):
        for path in sorted(before.keys() | after.keys()):
            if before.get(path) != after.get(path):
                field = ".".join(path).removeprefix(f"{_FIELDS}.")
                yield f"{field} is {before.get(path, _ABSENT)} in the golden, now {after.get(path, _ABSENT)}"
