"""YAML files that people write, read into Structs with every mistake and its line.

Values are converted from their source text by the type that the schema expects, so an unquoted 1.30 is
never a float.
"""

import difflib
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, TypeVar, Union, get_args, get_origin

import msgspec
import yaml

from fixturegen.errors import Failure
from fixturegen.formats.text import MAX_DEPTH, MIB, TOO_DEEP, FormatError, excerpt, naming, read_text
from fixturegen.version import Version, parse_version

MAX_YAML_BYTES = MIB

T = TypeVar("T")
Keys = tuple[str, ...]

Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INVALID: Any = object()
_SLIPS = {
    "```": "Remove the Markdown fences around it.",
    "\xa0": "Replace its no-break spaces with plain ones.",
    "\t": "Indent with spaces, not tabs.",
}


def read_yaml_text(path: Path) -> str:
    """The file's text, once it is known to be YAML within the limits."""
    with naming(path):
        text = read_text(path, MAX_YAML_BYTES)
        depth = 0
        try:
            for event in yaml.parse(text, Loader):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_DEPTH:
                    raise FormatError(TOO_DEEP)
        except yaml.YAMLError as error:
            raise not_yaml(path, text, error) from None
    return text


def read_yaml_documents(path: Path) -> list[Any]:
    """For files whose schema is someone else's. A date stays text, as it does for kubectl."""
    text = read_yaml_text(path)
    try:
        return [document for document in yaml.load_all(text, _JsonLoader) if document is not None]
    except yaml.YAMLError as error:
        raise not_yaml(path, text, error) from None


class _JsonLoader(Loader):  # type: ignore[misc, valid-type]
    """Gives only what JSON can hold."""


for _tag in ("timestamp", "binary", "value"):
    _JsonLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", _JsonLoader.construct_yaml_str)
_JsonLoader.add_constructor("tag:yaml.org,2002:set", _JsonLoader.construct_yaml_map)


def slip_in(text: str) -> str:
    """Return how to mend a common slip that this faulty YAML has, or nothing."""
    return next((hint for mark, hint in _SLIPS.items() if mark in text), "")


def not_yaml(path: Path, text: str, error: yaml.YAMLError) -> Failure:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return Failure(f"{path}: it is not YAML: {str(error).splitlines()[0]}. Save it as UTF-8 text.")
    row = error.problem_mark.line
    lines = text.split("\n")
    hint = slip_in("".join(lines[: row + 1]))
    context = f"{error.context}, " if error.context else ""
    line = excerpt("".join(lines[row : row + 1]))
    return Failure(f"{path}:{row + 1}: {line} is not valid YAML: {context}{error.problem}. {hint}".rstrip())


class Document(Generic[T]):
    """`value` is built even from a faulty file, so that the caller can look for more mistakes in it."""

    def __init__(self, path: Path, schema: type[T], *, list_key: str = "") -> None:
        """With `list_key`, a file that is only a list, or is empty, is read as that key's value."""
        self._path = path
        self._lines: dict[Keys, int] = {}
        self._mistakes: list[tuple[int, Keys, str]] = []
        text = read_yaml_text(path)
        try:
            node = yaml.compose(text, Loader)
        except yaml.YAMLError as error:
            raise not_yaml(path, text, error) from None
        if list_key and not isinstance(node, yaml.MappingNode):
            node = yaml.MappingNode(
                "", [(yaml.ScalarNode("", list_key, node.start_mark), node)] if node else []
            )
        if not isinstance(node, yaml.MappingNode):
            raise Failure(f"{path}: it is empty, or does not hold keys with values as in `key: value`.")
        self.value: T = self._convert(node, schema, ())

    def mistake(self, keys: Keys, message: str) -> None:
        line = next((self._lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in self._lines), 1)
        self._mistakes.append((line, keys, message))

    def has_mistake(self, keys: Keys) -> bool:
        return any(place[: len(keys)] == keys for _, place, _ in self._mistakes)

    def checked(self) -> T:
        report = [
            f"{self._path}:{line}: {'.'.join(keys)}: {message}"
            for line, keys, message in sorted(set(self._mistakes))
        ]
        if report:
            raise Failure("\n".join(report))
        return self.value

    def _convert(self, node: yaml.Node, kind: Any, keys: Keys) -> Any:
        if get_origin(kind) in (Union, UnionType):
            options = [option for option in get_args(kind) if option is not NoneType]
            is_mapping = isinstance(node, yaml.MappingNode)
            kind = next(
                (option for option in options if is_mapping and get_origin(option) is dict), options[0]
            )
        if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
            return self._struct(node, kind, keys)
        if get_origin(kind) is dict:
            return self._mapping(node, kind, keys)
        if get_origin(kind) is tuple:
            children = node.value if isinstance(node, yaml.SequenceNode) else [node]
            items = [self._convert(child, get_args(kind)[0], keys) for child in children]
            return tuple(item for item in items if item is not _INVALID)
        try:
            return _scalar(node, kind)
        except (Failure, KeyError, msgspec.ValidationError):
            found = repr(node.value) if isinstance(node, yaml.ScalarNode) else f"a {type(node).__name__[:-4]}"
            self.mistake(keys, f"expected {_describe(kind)}, not {found}.")
            return _INVALID

    def _mapping(self, node: yaml.Node, kind: Any, keys: Keys) -> dict[Any, Any]:
        key_kind, value_kind = get_args(kind)
        pairs = [
            (
                self._convert(yaml.ScalarNode("", key), key_kind, (*keys, key)),
                self._convert(child, value_kind, (*keys, key)),
            )
            for key, child in self._entries(node, keys).items()
        ]
        return {key: value for key, value in pairs if key is not _INVALID and value is not _INVALID}

    def _struct(self, node: yaml.Node, kind: type[msgspec.Struct], keys: Keys) -> Any:
        fields = _fields(kind)
        entries = self._entries(node, keys)
        values = {}
        for key, child in entries.items():
            if key not in fields:
                near = difflib.get_close_matches(key, fields, n=1)
                hint = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(fields)}."
                self.mistake((*keys, key), f"unknown key. {hint}")
            elif not _is_null(child):
                values[key] = self._convert(child, fields[key].type, (*keys, key))
        required = [name for name, field in fields.items() if field.required]
        for name in required:
            if name not in values and (isinstance(node, yaml.MappingNode) or _is_null(node)):
                self.mistake((*keys, name), "it is missing.")
        valid = {fields[key].name: value for key, value in values.items() if value is not _INVALID}
        return kind(
            **{name: {} if get_origin(fields[name].type) is dict else "" for name in required} | valid
        )

    def _entries(self, node: yaml.Node, keys: Keys) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            if not _is_null(node):
                self.mistake(keys, "expected keys with values, as in {key: value}.")
            return {}
        entries: dict[str, yaml.Node] = {}
        for key_node, child in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                self.mistake(keys, "a key must be plain text.")
                continue
            place = (*keys, key_node.value)
            first_line, self._lines[place] = self._lines.get(place), key_node.start_mark.line + 1
            if key_node.value in entries:
                self.mistake(place, f"repeated key, first given on line {first_line}.")
            entries[key_node.value] = child
        return entries


@cache
def _fields(kind: Any) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(kind)}


def _is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _scalar(node: yaml.Node, kind: Any) -> Any:
    text = node.value if isinstance(node, yaml.ScalarNode) else None
    if kind is Version:
        return parse_version(text or "")
    if kind is bool:
        return yaml.SafeLoader.bool_values[(text or "").lower()]
    if text and get_origin(kind) is Literal:
        text = text.lower()  # On the wire, stability is in capitals.
    return msgspec.convert(text, kind, strict=False)


def _describe(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(map(str, get_args(kind)))
    if get_origin(kind) is Annotated:
        return str(get_args(kind)[1].description)
    return {Version: "a version such as 1.30", bool: "true or false", str: "text"}[kind]
