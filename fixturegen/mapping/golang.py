"""The `MetricsMapping` literal in one of Metricbeat's Go files, read with tree-sitter.

Whatever is not known here is refused with its line. A guess would write goldens that Go does not give.
"""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import tree_sitter_go
from msgspec import Struct
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from fixturegen.mapping.schema import MODULE_MARK, FamilySpec, FieldChoice, LabelSpec

_MODULE_KEY = "_module"  # The value of mb.ModuleDataKey.
_WANTED = """
(composite_literal
  type: (qualified_type name: (type_identifier) @name) (#eq? @name "MetricsMapping")) @mapping
(selector_expression field: (field_identifier) @part (#any-of? @part "Metrics" "Labels" "ExtraFields"))
(const_spec) @constant
(ERROR) @error
(MISSING) @error
"""
# For each call, the keys of module.yml that its first arguments give, and the keys that it always sets.
_METRICS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "Metric": (("field",), {"read": "number"}),
    "BooleanMetric": (("field",), {"read": "boolean"}),
    "LabelMetric": (("field", "label"), {"read": "label"}),
    "KeywordMetric": (("field", "keyword"), {"read": "keyword"}),
    "InfoMetric": ((), {"read": "info"}),
    "ExtendedInfoMetric": ((), {"read": "info"}),
    "ExtendedMetric": (("field",), {"read": "number"}),
}


class Unsupported(Exception):
    def __init__(self, node: Node, what: str = "") -> None:
        self.line = node.start_point.row + 1
        super().__init__(what or f"fixturegen does not know {_source(node).splitlines()[0][:80]}")


class GoMapping(Struct, frozen=True):
    line: int
    labels: dict[str, LabelSpec]
    families: dict[str, FamilySpec]
    constants: dict[str, str]


def read_mapping(source: bytes) -> GoMapping:
    language, query = _grammar()
    tree = Parser(language).parse(source).root_node
    found = {
        name: sorted(nodes, key=lambda node: node.start_byte)
        for name, nodes in QueryCursor(query).captures(tree).items()
    }
    if "error" in found:
        raise Unsupported(found["error"][0], "it is not valid Go")
    if len(literals := found.get("mapping", [])) != 1:
        raise Unsupported(
            literals[1] if literals else tree, f"it has {len(literals)} MetricsMapping literals, not 1"
        )
    if "part" in found:
        raise Unsupported(found["part"][0], "the mapping may be changed here, outside its literal")
    return _Reader(found.get("constant", [])).mapping(literals[0])


@cache
def _grammar() -> tuple[Language, Query]:
    language = Language(tree_sitter_go.language())
    return language, Query(language, _WANTED)


class _Reader:
    def __init__(self, constants: list[Node]) -> None:
        self._constants = {
            _source(name): value
            for spec in constants
            if (values := spec.child_by_field_name("value"))
            for name, value in zip(spec.children_by_field_name("name"), _children(values), strict=False)
        }

    def mapping(self, literal: Node) -> GoMapping:
        mapping = GoMapping(literal.start_point.row + 1, {}, {}, {})
        for key, value in _pairs(literal):
            match _source(key):
                case "Metrics":
                    mapping.families.update(
                        (self._text(name), self._family(call)) for name, call in _pairs(value)
                    )
                case "Labels":
                    mapping.labels.update(
                        (self._text(name), self._label(call)) for name, call in _pairs(value)
                    )
                case "ExtraFields":
                    mapping.constants.update(self._fields(value))
                case _:
                    raise Unsupported(key)
        return mapping

    def _label(self, node: Node) -> LabelSpec:
        match _call(node):
            case ("KeyLabel" | "Label") as name, [field]:
                return LabelSpec(field=self._field(field), key=name == "KeyLabel")
        raise Unsupported(node)

    def _family(self, node: Node) -> FamilySpec:
        name, arguments = _call(node)
        if name not in _METRICS or len(arguments) < len(_METRICS[name][0]):
            raise Unsupported(node)
        names, keys = _METRICS[name][0], dict(_METRICS[name][1])
        for key, argument in zip(names, arguments, strict=False):
            keys[key] = (self._field(argument) or None) if key == "field" else self._text(argument)
        for argument in arguments[len(names) :]:
            if name.startswith("Extended"):
                self._configure(keys, argument)
            else:
                self._apply_option(keys, argument)
        return FamilySpec(**keys)

    def _configure(self, keys: dict[str, Any], literal: Node) -> None:
        stores, place = False, None
        for key, value in _pairs(literal):
            match _source(key):
                case "StoreNonMappedLabels" if value.type in ("true", "false"):
                    stores = value.type == "true"
                case "NonMappedLabelsPlacement":
                    place = self._field(value)
                case "ExtraFields":
                    keys["constants"] = self._fields(value)
                case "MetricProcessingOptions":
                    for option in _elements(value):
                        self._apply_option(keys, _unwrapped(option))
                case _:
                    raise Unsupported(key)
        if stores and not place:
            raise Unsupported(literal, "StoreNonMappedLabels has no NonMappedLabelsPlacement")
        keys["other_labels"] = place if stores else None

    def _apply_option(self, keys: dict[str, Any], node: Node) -> None:
        match _call(node):
            case "OpLowercaseValue", []:
                keys["lowercase"] = True
            case "OpUnixTimestampValue", [] if keys["read"] == "number":
                keys["read"] = "time"
            case "OpMultiplyBuckets", [factor]:
                keys["scale"] = keys.get("scale", 1) * self._number(factor)
            case "OpFilterMap", [label, choices] if "by" not in keys and keys["read"] != "info":
                fields = {self._text(value): self._field(field) for value, field in _pairs(choices)}
                keys["by"] = FieldChoice(self._text(label), fields)
            case "OpLabelKeyPrefixRemover", [prefix] if keys["read"] == "info" and "strip_prefix" not in keys:
                keys["strip_prefix"] = self._text(prefix)
            case _:
                raise Unsupported(node)

    def _fields(self, literal: Node) -> dict[str, str]:
        return {self._field(field): self._text(value) for field, value in _pairs(literal)}

    def _field(self, node: Node) -> str:
        text = self._text(node)
        return MODULE_MARK + text[len(_MODULE_KEY) + 1 :] if text.startswith(f"{_MODULE_KEY}.") else text

    def _text(self, node: Node) -> str:
        if not isinstance(value := self._value(node), str):
            raise Unsupported(node)
        return value

    def _number(self, node: Node) -> float:
        if isinstance(value := self._value(node), str) or not 0 < value <= 1e18:
            raise Unsupported(node)
        return value

    def _value(self, node: Node) -> str | float:
        text, parts = _source(node), _children(node)
        operator = node.child_by_field_name("operator")
        try:
            match node.type:
                case "interpreted_string_literal":
                    return str(json.loads(text))
                case "raw_string_literal":
                    return text[1:-1]
                case "int_literal" if not text.startswith("0"):
                    return float(text)
                case "float_literal":
                    return float(text)
                case "selector_expression" if _source(parts[-1]) == "ModuleDataKey":
                    return _MODULE_KEY
                case "identifier" if text in self._constants:
                    return self._value(self._constants[text])
                case "parenthesized_expression":
                    return self._value(parts[0])
                case "binary_expression" if operator and operator.type == "+":
                    return "".join(map(self._text, parts))
                case "binary_expression" if operator and operator.type == "*":
                    return self._number(parts[0]) * self._number(parts[1])
        except (ValueError, RecursionError):
            pass
        raise Unsupported(node)


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _unwrapped(node: Node) -> Node:
    return _children(node)[0] if node.type == "literal_element" else node


def _call(node: Node) -> tuple[str, list[Node]]:
    """The name of a package's function, and its arguments."""
    function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if (
        node.type != "call_expression"
        or not function
        or not arguments
        or function.type != "selector_expression"
    ):
        raise Unsupported(node)
    return _source(_children(function)[-1]), _children(arguments)


def _elements(literal: Node) -> list[Node]:
    if literal.type != "composite_literal" or (body := literal.child_by_field_name("body")) is None:
        raise Unsupported(literal)
    return _children(body)


def _pairs(literal: Node) -> Iterator[tuple[Node, Node]]:
    for element in _elements(literal):
        if element.type != "keyed_element":
            raise Unsupported(element)
        key, value = map(_unwrapped, _children(element))
        yield key, value
