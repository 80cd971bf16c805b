"""YAML and JSON of someone else's schema, read so that each text knows its line."""

import json
import json.scanner
import re
from bisect import bisect_left
from typing import Any

import yaml

from fixturegen.formats.document import slip_in
from fixturegen.formats.text import MAX_DEPTH, MIB, TOO_DEEP, FormatError, excerpt, json_spans

MAX_BYTES = 16 * MIB  # Of a file, and again with its YAML aliases written out.

# A parser keeps only the last of a repeated key, as after `cat a.yml b.yml`. With these, queries get lost.
_HOLDS_QUERIES = {"groups", "rules", "expr", "spec", "data", "items", "panels", "targets"}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


class Text(str):
    line: int
    is_block: bool  # Its lines are lines of the file, from the one after `line`.

    def __new__(cls, text: str, line: int, is_block: bool = False) -> "Text":
        self = super().__new__(cls, text.encode(errors="replace").decode())  # JSON allows half a character.
        self.line, self.is_block = line, is_block
        return self


def text_of(value: object) -> str:
    return str(value) if isinstance(value, str) else ""


def mapping_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings_in(value: object) -> list[dict[str, Any]]:
    return [child for child in value if isinstance(child, dict)] if isinstance(value, list) else []


def read_documents(text: str) -> list[Any]:
    return _json_documents(text) if _JSON_START.match(text) else _yaml_documents(text)


def _json_documents(text: str) -> list[Any]:
    ends = [end for _, end in json_spans(text)]  # This refuses what is no JSON, or too deep.
    breaks = [match.start() for match in re.finditer("\n", text)]
    decoder: Any = json.JSONDecoder(object_pairs_hook=_without_repeats)
    plain_string, plain_object = decoder.parse_string, decoder.parse_object

    def located_string(whole: str, start: int, strict: bool) -> tuple[Text, int]:
        value, end = plain_string(whole, start, strict)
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


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Every scalar but null stays text, whatever its tag."""

    def construct_any(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return Text(node.value, node.start_mark.line + 1, node.style == "|")
        if isinstance(node, yaml.SequenceNode):
            return self.construct_sequence(node)
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        _refuse_repeats(keys, f" from line {node.start_mark.line + 1}")
        return self.construct_mapping(node)


_Loader.yaml_constructors = {
    "tag:yaml.org,2002:null": _Loader.construct_yaml_null,
    None: _Loader.construct_any,
}


def _yaml_documents(text: str) -> list[Any]:
    try:
        _require_limits(text)
        return list(yaml.load_all(text, _Loader))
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


def _require_limits(text: str) -> None:
    """An alias counts with the size and the depth of all that it stands for."""
    size = 0
    anchors: dict[str | None, tuple[int, int]] = {}
    parents: list[tuple[str | None, int]] = []  # Each one's anchor, and the size at its start.
    depths = [0]  # For each parent, the depth of its deepest child so far.
    for event in yaml.parse(text, _Loader):
        depth = 0
        if isinstance(event, yaml.CollectionStartEvent):
            parents.append((event.anchor, size))
            depths.append(0)
            anchors[event.anchor] = (0, MAX_DEPTH)  # An alias inside its own anchor has no bottom.
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, start), depth = parents.pop(), depths.pop() + 1
            anchors[anchor] = (size - start, depth)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (len(event.value) + 1, 0)
            size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            more, depth = anchors.get(event.anchor, (0, 0))
            size += more
        depths[-1] = max(depths[-1], depth)
        if len(parents) + depth > MAX_DEPTH:
            raise FormatError(TOO_DEEP)
        if size > MAX_BYTES:
            raise FormatError(f"its YAML aliases make it larger than the limit of {MAX_BYTES // MIB} MiB.")
