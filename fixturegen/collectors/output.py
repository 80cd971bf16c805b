"""What a collector prints, as items: JSON values, or lines of text."""

import json
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from fixturegen.formats.text import FormatError, json_spans

_NAME_KEYS = ("name", "metric", "metric_name", "__name__")
_VALUE_KEYS = ("value", "values", "points", "tags", "labels")
_FIRST_WORD = re.compile(r"[^\s{=:,|(]+")
_NAME_LABEL = re.compile(r'\{(?:.*, ?)?__name__="([^"]+)"')  # As promtool prints a series.


def parse_output(text: str) -> list[Any]:
    try:
        values = [value for value, _ in json_spans(text, constant=str)] if text.lstrip()[:1] in "{[" else None
    except FormatError:
        values = None
    if values is None:
        return [line.rstrip() for line in text.split("\n") if line.strip()]
    try:
        json.dumps(values, ensure_ascii=False, allow_nan=False).encode()
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])[1:-1]
        raise FormatError(f"it has {half}, which is half of a surrogate pair and no character.") from None
    except ValueError:
        raise FormatError("it has a number that is too large for a float, such as 1e999.") from None
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def without_ignored(items: list[Any], ignore: Sequence[str]) -> list[Any]:
    """A pattern matches a whole field, or its last parts."""

    @cache
    def is_ignored(field: str | None) -> bool:
        return bool(field) and any(fnmatchcase(f".{field}", f"*.{pattern}") for pattern in ignore)

    def pruned(value: Any, path: str) -> Any:
        if isinstance(value, list):
            return [pruned(child, path) for child in value]
        if not isinstance(value, dict) or not value:
            return value
        kept = {
            key: pruned(child, f"{path}.{key}")
            for key, child in value.items()
            if not is_ignored(f"{path}.{key}")
        }
        return {key: child for key, child in kept.items() if child != {} or value[key] == {}}

    kept = (pruned(item, "") for item in items if not is_ignored(item_name(item)))
    return [item for item in kept if item not in ({}, [])]


def golden_bytes(items: list[Any]) -> bytes:
    """One item on each line, in an order that does not depend on the collector."""
    lines = sorted(json.dumps(item, sort_keys=True, ensure_ascii=False) for item in items)
    return ("[\n\t" + ",\n\t".join(lines) + "\n]\n").encode()


def item_name(item: Any) -> str | None:
    """The metric that an item is about, if it is a line of text or has the form of one sample."""
    if isinstance(item, str):
        if labelled := _NAME_LABEL.match(item):
            return labelled[1]
        word = _FIRST_WORD.match(item.strip())
        return word[0] if word and word[0] != "#" else None
    if isinstance(item, list):
        return item[0] if item and isinstance(item[0], str) else None
    if isinstance(item, dict) and any(key in item for key in _VALUE_KEYS):
        item = item["metric"] if isinstance(item.get("metric"), dict) else item  # As Prometheus' API has it.
        return next((item[key] for key in _NAME_KEYS if isinstance(item.get(key), str)), None)
    return None
