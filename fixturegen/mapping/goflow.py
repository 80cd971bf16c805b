"""Proof that a package hands its one mapping literal to Beats' helper, unchanged.

The literal is traced through each variable, field and function that holds it. Any use that is not known to be
harmless is refused, so a way to change a mapping need not be known here to be caught.
"""

from collections.abc import Iterator

from tree_sitter import Node

from fixturegen.mapping.gopackage import (
    Package,
    Unsupported,
    children,
    enclosing,
    last_name,
    parent,
    part,
    text_of,
)

# What takes a mapping and only reads it, with the position of that argument.
_READING_METHODS = {"ProcessMetrics": 1, "GetProcessedMetrics": 0, "ReportProcessedMetrics": 0}
_READING_FUNCTIONS = {
    "Init": ("metricbeat/helper/kubernetes", 1),
    "MetricSetBuilder": ("metricbeat/helper/prometheus", 0),
}
_READING_IN_TESTS = ("/metricbeat/helper/", "/stretchr/testify/")
_REGISTERING = ("AddMetricSet", "MustAddMetricSet")
_EDITING = ("delete", "clear", "Put", "Delete", "ShouldPut", "ShouldDelete")


def only_literal(package: Package) -> Node | None:
    literals = [
        literal
        for literal in package.all("literal")
        if part(literal, "type").type == "qualified_type"
        and last_name(part(literal, "type")) == "MetricsMapping"
        and not package.is_in_test(literal)
    ]
    if len(literals) > 1:
        raise Unsupported(literals[1], f"its package has {len(literals)} MetricsMapping literals, not 1")
    return literals[0] if literals else None


def require_unchanged(package: Package, literal: Node) -> None:
    flow = _Flow(package)
    traced, pending = set(), [literal]
    while pending:
        if (node := pending.pop()) not in traced:
            traced.add(node)
            pending += flow.next_holders(node)
    for node in (*flow.must_be_the_mapping, *_mapping_arguments(package)):
        if node not in traced and not package.is_in_test(node):
            raise Unsupported(node, "this may be another mapping than the package's literal")
    for call in package.all("call"):
        if last_name(part(call, "function")) in _REGISTERING and not package.is_in_test(call):
            for factory in children(part(call, "arguments"))[2:3]:
                if factory.type == "selector_expression":
                    raise Unsupported(factory, f"the metricset is made by {text_of(factory)}")


def edit_of_events(package: Package) -> Node | None:
    """Where a package that handles its own events writes into a map, which may be an event."""
    if not any(last_name(part(call, "function")) in _READING_METHODS for call in package.all("call")):
        return None
    calls = (call for call in package.all("call") if last_name(part(call, "function")) in _EDITING)
    return next((edit for edit in (*package.all("indexing"), *calls) if not package.is_in_test(edit)), None)


def _mapping_arguments(package: Package) -> Iterator[Node]:
    """All that Beats' helper is given as a mapping."""
    own_members = set(map(text_of, package.all("member")))
    for call in package.all("call"):
        function = part(call, "function")
        if function.type != "selector_expression" or (name := last_name(function)) in own_members:
            continue
        if name in _READING_METHODS:
            position = _READING_METHODS[name]
        elif name in _READING_FUNCTIONS and package.is_from(function, _READING_FUNCTIONS[name][0]):
            position = _READING_FUNCTIONS[name][1]
        else:
            continue
        yield from children(part(call, "arguments"))[position : position + 1]


class _Flow:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._read = set(_mapping_arguments(package))
        self.must_be_the_mapping: list[Node] = []  # All that is put in a field which holds it.

    def next_holders(self, node: Node) -> list[Node]:
        """The expressions that are the mapping because this one is."""
        outer = parent(node)
        if node in self._read or self._is_only_read(node):
            return []
        match outer.type, parent(outer).type:
            case "parenthesized_expression", _:
                return [outer]
            case "unary_expression", _ if text_of(part(outer, "operator")) == "&":
                return [outer]
            case "expression_list", "var_spec":
                return self._variable(node, parent(outer).children_by_field_name("name"))
            case "expression_list", "short_var_declaration" if outer == part(parent(outer), "right"):
                return self._variable(node, children(part(parent(outer), "left")))
            case "expression_list", "return_statement" if len(children(outer)) == 1:
                return self._result(parent(outer))
            case "literal_element", "keyed_element" if outer == part(parent(outer), "value"):
                return self._field(parent(outer))
        raise _changed(node)

    def _is_only_read(self, node: Node) -> bool:
        outer = parent(node)
        if outer.type == "literal_element" and parent(outer).child_by_field_name("key") == outer:
            return True  # The name of a struct's field, which is spelt like the variable.
        if outer.type == "selector_expression":
            node, outer = outer, parent(outer)
        if outer.type == "range_clause" and node == part(outer, "right"):
            names = outer.child_by_field_name("left")
            return names is None or len(children(names)) == 1  # Its keys.
        if outer.type != "argument_list":
            return False
        function = part(parent(outer), "function")
        if function.type != "selector_expression":
            return text_of(function) == "len" and not self._package.declaration(function)
        path = self._package.imported(children(function)[0]) or ""
        return self._package.is_in_test(node) and any(known in path for known in _READING_IN_TESTS)

    def _variable(self, value: Node, names: list[Node]) -> list[Node]:
        names = [name for name in names if name.is_named]
        name = names[children(parent(value)).index(value)]
        if text_of(name) == "_":
            return []
        declared = self._package.declaration(name)
        if not declared or declared.name != name:
            raise _changed(name)
        if declared.scope is None:
            _require_private(name)
        return self._package.uses(name)

    def _result(self, statement: Node) -> list[Node]:
        """The calls of a function that does nothing but return the mapping."""
        function = enclosing(statement)
        if not function or function.type != "function_declaration":
            raise _changed(statement)
        statements = [inner for outer in children(part(function, "body")) for inner in children(outer)]
        if any(other != statement and other.type != "const_declaration" for other in statements):
            raise _changed(statement)
        _require_private(name := part(function, "name"))
        uses = self._package.uses(name)
        for use in uses:
            if parent(use).type != "call_expression":
                raise _changed(use)
        return [parent(use) for use in uses]

    def _field(self, element: Node) -> list[Node]:
        """Each `x.field`, of whatever type x is."""
        key, struct = part(element, "key"), parent(parent(element)).child_by_field_name("type")
        structs = {text_of(part(spec, "name")) for spec in self._package.all("struct")}
        if not struct or text_of(struct) not in structs:
            raise _changed(element)
        _require_private(key)
        for literal in self._package.all("literal"):
            for other in children(part(literal, "body")):
                if other.type == "keyed_element" and part(other, "key").text == key.text:
                    self.must_be_the_mapping += children(part(other, "value"))
                elif other.type != "keyed_element" and part(literal, "type").text == struct.text:
                    raise _changed(literal)
        return [selector for selector in self._package.all("selector") if last_name(selector) == text_of(key)]


def _require_private(name: Node) -> None:
    if text_of(name)[0].isupper():
        raise Unsupported(name, f"{text_of(name)} is exported, so another package may change the mapping")


def _changed(node: Node) -> Unsupported:
    return Unsupported(node, "the mapping may be changed here, outside its literal")
