"""The value of a `MetricsMapping` literal in Metricbeat's Go source.

Whatever is not known here is refused with its line. A guess would write goldens that Go does not give.
"""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from fixturegen.mapping.gopackage import Package, Unsupported, children, last_name, parent, part, text_of
from fixturegen.mapping.schema import MODULE_MARK, FamilySpec, FieldChoice, LabelSpec

_MODULE_KEY = "_module"  # The value of mb.ModuleDataKey.
_PREFIX_LENGTH = 6  # OpLabelKeyPrefixRemover compares just so many bytes.
_LONGEST_TEXT = 1000
# Metricbeat gives a meaning of its own to some names that start with _ or @.
_FIELD = re.compile(rf"(?:{_MODULE_KEY}\.|(?![_@]))[^.^]+(?:\.[^.^]+)*")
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


class GoMapping(Struct, frozen=True):
    alias: str  # What its file calls Beats' prometheus package.
    labels: dict[str, LabelSpec]
    families: dict[str, FamilySpec]
    constants: dict[str, str]


def read_mapping(package: Package, literal: Node) -> GoMapping:
    return _Reader(package, literal).mapping()


class _Reader:
    def __init__(self, package: Package, literal: Node) -> None:
        self._package, self._literal = package, literal
        self._alias = children(part(literal, "type"))[0]
        self._helper = package.imported(self._alias) or ""
        self._constants: dict[Node, str | Decimal] = {}

    def mapping(self) -> GoMapping:
        if "/" in self._helper and not self._helper.endswith("/metricbeat/helper/prometheus"):
            raise Unsupported(self._literal, f"fixturegen does not know the mappings of {self._helper}")
        mapping = GoMapping(text_of(self._alias), {}, {}, {})
        for key, value in _pairs(self._literal):
            match text_of(key):
                case "Metrics":
                    mapping.families.update((name, self._family(call)) for name, call in self._map(value))
                case "Labels":
                    mapping.labels.update((name, self._label(call)) for name, call in self._map(value))
                case "ExtraFields":
                    mapping.constants.update(self._fields(value))
                case _:
                    raise Unsupported(key)
        return mapping

    def _call(self, node: Node) -> tuple[str, list[Node]]:
        """The name of a function of Beats' prometheus package, and its arguments."""
        function = part(node, "function")
        if (
            function.type != "selector_expression"
            or self._package.imported(children(function)[0]) != self._helper
        ):
            raise Unsupported(node)
        return last_name(function), children(part(node, "arguments"))

    def _label(self, node: Node) -> LabelSpec:
        match self._call(node):
            case ("KeyLabel" | "Label") as name, [field]:
                return LabelSpec(field=self._field(field), key=name == "KeyLabel")
        raise Unsupported(node)

    def _family(self, node: Node) -> FamilySpec:
        name, arguments = self._call(node)
        if name not in _METRICS or len(arguments) < len(_METRICS[name][0]):
            raise Unsupported(node)
        names, keys = _METRICS[name][0], dict(_METRICS[name][1])
        keys.update(zip(names, map(self._text, arguments), strict=False))
        for argument in arguments[len(names) :]:
            if name.startswith("Extended"):
                self._configure(keys, argument)
            else:
                self._apply_option(keys, argument)
        if "field" in keys:
            keys["field"] = _field(node, keys["field"]) if keys["field"] or "by" not in keys else None
        return FamilySpec(**keys)

    def _configure(self, keys: dict[str, Any], literal: Node) -> None:
        stores, place = False, None
        for key, value in _pairs(literal):
            match text_of(key):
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
        match self._call(node):
            case "OpLowercaseValue", []:
                keys["lowercase"] = True
            case "OpUnixTimestampValue", [] if keys["read"] == "number":
                keys["read"] = "time"
            case "OpMultiplyBuckets", [factor]:
                keys["scale"] = keys.get("scale", 1) * float(self._number(factor))
            case "OpFilterMap", [label, choices] if "by" not in keys and keys["read"] != "info":
                fields = {value: self._field(field) for value, field in self._map(choices)}
                if keys["field"] and any(field.startswith(MODULE_MARK) for field in fields.values()):
                    raise Unsupported(node)
                keys["by"] = FieldChoice(self._text(label), fields)
            case "OpLabelKeyPrefixRemover", [prefix] if keys["read"] == "info" and "strip_prefix" not in keys:
                keys["strip_prefix"] = self._text(prefix)
                if len(keys["strip_prefix"]) != _PREFIX_LENGTH:
                    raise Unsupported(node, f"Beats removes only a prefix of {_PREFIX_LENGTH} characters")
            case _:
                raise Unsupported(node)

    def _map(self, literal: Node) -> Iterator[tuple[str, Node]]:
        seen = set()
        for key, value in _pairs(literal):
            if (text := self._text(key)) in seen:
                raise Unsupported(key, f"the key {text!r} is there twice")
            seen.add(text)
            yield text, value

    def _fields(self, literal: Node) -> dict[str, str]:
        return {_field(value, field): self._text(value) for field, value in self._map(literal)}

    def _field(self, node: Node) -> str:
        return _field(node, self._text(node))

    def _text(self, node: Node) -> str:
        if not isinstance(value := self._value(node), str) or len(value) > _LONGEST_TEXT:
            raise Unsupported(node)
        return value

    def _number(self, node: Node) -> Decimal:
        """Go multiplies constants exactly."""
        if isinstance(value := self._value(node), str) or not 1e-18 <= float(value) <= 1e18:
            raise Unsupported(node)
        return value

    def _value(self, node: Node) -> str | Decimal:
        text, parts = text_of(node), children(node)
        operator = node.child_by_field_name("operator")
        try:
            match node.type:
                case "interpreted_string_literal":
                    return str(json.loads(text))
                case "raw_string_literal":
                    return text[1:-1]
                case "int_literal" if not text.startswith("0"):
                    return Decimal(text)
                case "float_literal":
                    return Decimal(text)
                case "selector_expression" if last_name(node) == "ModuleDataKey":
                    if self._package.is_from(node, "metricbeat/mb"):
                        return _MODULE_KEY
                case "identifier":
                    return self._constant(node)
                case "parenthesized_expression":
                    return self._value(parts[0])
                case "binary_expression" if operator and operator.type == "+":
                    return "".join(map(self._text, parts))
                case "binary_expression" if operator and operator.type == "*":
                    return self._number(parts[0]) * self._number(parts[1])
        except (ValueError, ArithmeticError, RecursionError):
            pass
        raise Unsupported(node)

    def _constant(self, name: Node) -> str | Decimal:
        declared = self._package.declaration(name)
        if not declared or (spec := parent(declared.name)).type != "const_spec":
            raise Unsupported(name)
        if declared.name not in self._constants:
            values = dict(zip(children(spec), children(part(spec, "value")), strict=False))
            self._constants[declared.name] = self._value(values.get(declared.name, spec))
        return self._constants[declared.name]


def _field(node: Node, text: str) -> str:
    if not _FIELD.fullmatch(text):
        raise Unsupported(node, f"{text!r} is no field")
    return MODULE_MARK + text[len(_MODULE_KEY) + 1 :] if text.startswith(f"{_MODULE_KEY}.") else text


def _unwrapped(node: Node) -> Node:
    return children(node)[0] if node.type == "literal_element" else node


def _elements(literal: Node) -> list[Node]:
    if literal.type != "composite_literal":
        raise Unsupported(literal)
    return children(part(literal, "body"))


def _pairs(literal: Node) -> Iterator[tuple[Node, Node]]:
    for element in _elements(literal):
        if element.type != "keyed_element":
            raise Unsupported(element)
        key, value = map(_unwrapped, children(element))
        yield key, value
