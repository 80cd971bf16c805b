"""YAML and JSON of someone else's schema, read so that each text knows its line."""

import json
import json.scanner
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

import yaml

from fixturegen.formats.document import Loader, slip_in
from fixturegen.formats.text import MAX_DEPTH, MIB, TOO_DEEP, FormatError, excerpt, json_spans

MAX_BYTES = 16 * MIB  # Of a file, and again with its YAML aliases written out.
BLANK = "$blank"  # It stands for an action of a template. Braces would end a value inside YAML's own.

# A parser keeps only the last of a repeated key, as after `cat a.yml b.yml`. With these, queries get lost.
_HOLDS_QUERIES = {"groups", "rules", "expr", "spec", "data", "items", "panels", "targets"}
_NULLS = ("", "~", "null", "Null", "NULL")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


class Text(str):
    __slots__ = ("is_block", "line")  # A large file has millions.
    line: int
    is_block: bool  # Its lines are lines of the file, from the one after `line`.

    def __new__(cls, text: str, line: int, is_block: bool = False) -> "Text":
        self = super().__new__(cls, text)
        self.line, self.is_block = line, is_block
        return self


def text_of(value: object) -> str:
    return str(value) if isinstance(value, str) else ""


def mapping_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings_in(value: object) -> list[dict[str, Any]]:
    return [child for child in value if isinstance(child, dict)] if isinstance(value, list) else []


def read_documents(text: str) -> list[Any]:
    """JSON in which a blank stands for a number is no JSON, but is still YAML."""
    return _json_documents(text) if _JSON_START.match(text) and BLANK not in text else _yaml_documents(text)


def _json_documents(text: str) -> list[Any]:
    ends = [end for _, end in json_spans(text)]  # This refuses what is no JSON, or too deep.
    breaks = array("L", (match.start() for match in re.finditer("\n", text)))
    decoder: Any = json.JSONDecoder(object_pairs_hook=_without_repeats)
    plain_string, plain_object = decoder.parse_string, decoder.parse_object

    def located_string(whole: str, start: int, strict: bool) -> tuple[Text, int]:
        value, end = plain_string(whole, start, strict)
        value = value.encode(errors="replace").decode()  # JSON allows half a character.
        return Text(value, bisect_left(breaks, start) + 1), end

    def located_object(place: tuple[str, int], *arguments: Any) -> tuple[dict[str, Any], int]:
        value, end = plain_object(place, *arguments)
        located, start = {}, place[1]
        for key, child in value.items():  # The parser has no hook for keys, and one may be a metric's name.
            if "_" in key and key.isidentifier():
                start = max(start, text.find(f'"{key}"', start, end))
                key = Text(key, bisect_left(breaks, start) + 1)
            located[key] = child
        return located, end

    decoder.parse_string, decoder.parse_object = located_string, located_object
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    blank = re.compile(r"\S")
    starts = (blank.search(text, end) for end in (0, *ends))
    return [decoder.raw_decode(text, start.start())[0] for start in starts if start]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _refuse_repeats([key for key, _ in pairs])
    return dict(pairs)


def _refuse_repeats(keys: list[str], place: str = "") -> None:
    for key in _HOLDS_QUERIES.intersection(keys):
        if keys.count(key) > 1:
            raise FormatError(
                f"the key `{key}` is given twice{place}, so one would be lost. "
                "Put a line of --- between files that are joined."
            )


def _yaml_documents(text: str) -> list[Any]:
    try:
        return _built(yaml.parse(text, Loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        if mark is None:
            raise FormatError(f"it is not valid YAML: {problem}.") from None
        lines = text.split("\n")[: mark.line + 1]
        line, hint = excerpt("".join(lines[mark.line :])), slip_in("".join(lines))
        raise FormatError(
            f"line {mark.line + 1} is not valid YAML: {problem}: {line}. {hint}".rstrip()
        ) from None


def _built(events: Iterable[Any]) -> list[Any]:
    """Return the documents, in which every scalar but null stays text.

    An alias counts towards the limits with the size and the depth of all that it stands for.
    """
    anchors: dict[str | None, tuple[Any, int, int]] = {}  # Each one's value, size and depth.
    parents: list[tuple[Any, int]] = []  # Each one's first event, and the size at that point.
    members: list[list[Any]] = [[]]  # Of the stream, and of each parent.
    size, depths = 0, [0]  # For each of those, the depth of its deepest member so far.
    for event in events:
        value: Any
        mark: Any = event.start_mark
        if isinstance(event, yaml.ScalarEvent):
            text, size, depth = event.value, size + len(event.value) + 1, 0
            is_null = text in _NULLS and event.implicit[0]
            value = None if is_null else Text(text, mark.line + 1, event.style == "|")
            anchors[event.anchor] = (value, len(text) + 1, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(parents) >= MAX_DEPTH:
                raise FormatError(TOO_DEEP)
            anchors[event.anchor] = (None, 0, MAX_DEPTH)  # An alias inside its own anchor has no bottom.
            parents.append((event, size))
            members.append([])
            depths.append(0)
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            (first, start), value, size, depth = parents.pop(), members.pop(), size + 1, depths.pop() + 1
            value = _mapping(value, first.start_mark) if isinstance(event, yaml.MappingEndEvent) else value
            anchors[first.anchor] = (value, size - start, depth)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise yaml.MarkedYAMLError(problem="found undefined alias", problem_mark=mark)
            value, more, depth = anchors[event.anchor]
            size += more
            if len(parents) + depth > MAX_DEPTH:
                raise FormatError(TOO_DEEP)
            if size > MAX_BYTES:
                raise FormatError(
                    f"its YAML aliases make it larger than the limit of {MAX_BYTES // MIB} MiB."
                )
        else:
            continue
        members[-1].append(value)
        depths[-1] = max(depths[-1], depth)
    return members[0]


def _mapping(members: list[Any], mark: Any) -> dict[Any, Any]:
    """Return keys and values that stand in turn as a mapping, with those that `<<` merges into it."""
    keys = members[::2]
    try:
        own = dict(zip(keys, members[1::2], strict=True))
    except TypeError:
        raise yaml.MarkedYAMLError(problem="a key is not plain text", problem_mark=mark) from None
    if len(own) < len(keys):
        _refuse_repeats(keys, f" from line {mark.line + 1}")
    if "<<" not in own:
        return own
    del own["<<"]
    merged = (value for key, value in zip(keys, members[1::2], strict=True) if key == "<<")
    others = [
        other for value in merged for other in mappings_in(value if isinstance(value, list) else [value])
    ]
    return {key: value for other in reversed(others) for key, value in other.items()} | own
