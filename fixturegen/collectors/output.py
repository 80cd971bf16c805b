"""What a collector prints, as items: JSON values, or lines of text."""

import json
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from fixturegen.formats.text import FormatError, json_spans

_NAME_KEYS = ("name", "metric", "metric_name", "__name__")
_VALUE_KEYS = ("value", "values", "points", "tags", "labels")
_FIRST_WORD = re.compile(r"[^\s{=:,|(]+")
_NUMBER = re.compile(r"[-+]?(Inf|[0-9.]+(e[-+]?[0-9]+)?)")
_KINDS = {bool: "boolean", int: "number", float: "number", str: "text", type(None): "null"}


def parse_output(text: str, port: int, ca_file: str, ignore: Sequence[str]) -> list[Any]:
    """Ignored fields are dropped, and the replay's own address is replaced by its placeholder."""
    try:
        values = [value for value, _ in json_spans(text, constant=str)] if text.lstrip()[:1] in "{[" else None
    except FormatError:
        values = None
    if values is None:
        items: list[Any] = [line.rstrip() for line in text.split("\n") if line.strip()]
    else:
        items = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return [_without_address(item, "", port, ca_file) for item in without_ignored(items, ignore)]


def without_ignored(items: list[Any], ignore: Sequence[str]) -> list[Any]:
    """A pattern matches a whole field, or its last parts."""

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
    return ("[\n\t" + ",\n\t".join(lines) + "\n]\n").encode(errors="backslashreplace")


def item_name(item: Any) -> str | None:
    """The metric that an item is about, if it is a line of text or has the form of one sample."""
    if isinstance(item, str):
        word = _FIRST_WORD.match(item.strip())
        return word[0] if word and word[0] != "#" else None
    if isinstance(item, list):
        return item[0] if item and isinstance(item[0], str) else None
    if isinstance(item, dict) and any(key in item for key in _VALUE_KEYS):
        return next((item[key] for key in _NAME_KEYS if isinstance(item.get(key), str)), None)
    return None


def fields_of(items: list[Any]) -> dict[str, str]:
    """Each field, with the kind of its values. A sample's field is its name, and any other is its path."""
    kinds: dict[str, set[str]] = {}
    for item in items:
        found = _fields(item, "") if isinstance(item, dict) else [(item_name(item), "text")]
        for field, kind in found:
            if field:
                kinds.setdefault(field, set()).add(kind)
    return {field: " or ".join(sorted(found - {"null"} or found)) for field, found in kinds.items()}


def _fields(value: Any, path: str) -> Iterator[tuple[str | None, str]]:
    if isinstance(value, dict) and (name := item_name(value)):
        yield name, str(value.get("type") or _KINDS.get(type(value.get("value", 0)), "list"))
    elif isinstance(value, dict):
        for key, child in value.items():
            # The bounds of buckets are keys, and the labels of a series may be part of one.
            part = "*" if _NUMBER.fullmatch(key) else key.partition("{")[0] or key
            yield from _fields(child, f"{path}.{part}" if path else part)
    elif isinstance(value, list):
        for child in value:
            yield from _fields(child, path)
    else:
        yield path, _KINDS[type(value)]


def _without_address(value: Any, key: str, port: int, ca_file: str) -> Any:
    if isinstance(value, dict):
        return {
            _without_address(name, "", port, ca_file): _without_address(child, name, port, ca_file)
            for name, child in value.items()
        }
    if isinstance(value, list):
        return [_without_address(child, key, port, ca_file) for child in value]
    if key.lower().endswith("port") and str(value) == str(port):
        return "{port}"
    if not isinstance(value, str):
        return value
    if str(port) in value:
        host, end = r"(?:127[._]0[._]0[._]1|localhost)", rf"{port}(?![0-9])"
        value = re.sub(rf"https?://{host}:{end}", "{url}", value)
        value = re.sub(rf"{host}(?::|%3[Aa]|_){end}", "{address}", value)
        value = re.sub(rf"(?i)(port\W{{1,3}}){end}", r"\1{port}", value)
    return value.replace(ca_file, "{ca_file}") if ca_file else value
