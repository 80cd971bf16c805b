"""The Go files of one folder, parsed with tree-sitter, and what each name in them refers to."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import tree_sitter_go
from msgspec import Struct
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from fixturegen.formats.text import MIB, FormatError, read_text

_QUERY = """
(identifier) @identifier
(composite_literal) @literal
(selector_expression) @selector
(call_expression) @call
(assignment_statement left: (expression_list (index_expression) @indexing))
(import_spec) @import
(type_spec type: (struct_type)) @struct
[(method_declaration name: (_) @member) (field_declaration (field_identifier) @member)]
[(const_spec (identifier) @declared) (var_spec (identifier) @declared)
 (parameter_declaration (identifier) @declared) (variadic_parameter_declaration (identifier) @declared)
 (function_declaration name: (_) @declared)
 (short_var_declaration left: (expression_list (identifier) @declared))
 (range_clause left: (expression_list (identifier) @declared) ":=")
 (receive_statement left: (expression_list (identifier) @declared) ":=")
 (type_switch_statement alias: (expression_list (identifier) @declared))]
[(ERROR) (MISSING)] @error
"""
_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_SCOPES = (
    *_FUNCTIONS,
    *("function_type", "method_elem", "block", "if_statement", "for_statement"),
    *("expression_switch_statement", "type_switch_statement"),
    *("expression_case", "type_case", "default_case", "communication_case"),
)
_NEVER_BUILT = re.compile(r"(?:\s*//.*\n)*?\s*//(?:go:build| \+build) ignore *\n")


class Unsupported(Exception):
    """Something that cannot be followed. The place is a node, or a file as a whole."""

    def __init__(self, place: Node | Path, what: str = "") -> None:
        self.place = place
        shown = text_of(place).partition("\n")[0][:80] if isinstance(place, Node) else place.name
        super().__init__(what or f"fixturegen does not know {shown}")


class Declaration(Struct, frozen=True):
    name: Node
    scope: Node | None  # None is the whole package.
    start: int  # The byte from which a local name is in force.


class Package:
    """Every file counts, whatever its build tags, so what is read here is true of each build."""

    def __init__(self) -> None:
        self._paths: dict[Node, Path] = {}
        self._found: dict[str, list[Node]] = defaultdict(list)
        self._declarations: dict[str, list[Declaration]] = defaultdict(list)
        self._imports: dict[tuple[Path, str], str] = {}

    def add(self, path: Path) -> None:
        try:
            source = read_text(path, MIB) + "\n"
        except FormatError as error:
            raise Unsupported(path, str(error).rstrip(".")) from None
        if _NEVER_BUILT.match(source):
            return
        language, query = _grammar()
        tree = Parser(language).parse(source.encode()).root_node
        self._paths[tree] = path
        found = QueryCursor(query).captures(tree)
        for kind, nodes in found.items():
            self._found[kind] += sorted(nodes, key=lambda node: node.start_byte)
        if tree.has_error:
            raise Unsupported(next(iter(self._found["error"]), tree), "it is not valid Go")
        for name in sorted(found.get("declared", []), key=lambda node: node.start_byte):
            self._declarations[text_of(name)].append(_declaration(name))
        for spec in found.get("import", []):
            imported = text_of(part(spec, "path"))[1:-1]
            alias = spec.child_by_field_name("name")
            self._imports[path, text_of(alias) if alias else imported.rpartition("/")[2]] = imported

    def all(self, kind: str) -> list[Node]:
        """The nodes that _QUERY captures under that name."""
        return self._found[kind]

    def path_of(self, node: Node) -> Path:
        while node.parent:
            node = node.parent
        return self._paths[node]

    def is_in_test(self, node: Node) -> bool:
        return self.path_of(node).name.endswith("_test.go")

    def declaration(self, name: Node) -> Declaration | None:
        """The one that an identifier declares or refers to. A second `:=` in one scope only assigns."""
        candidates = self._declarations.get(text_of(name), [])
        own = next((declared for declared in candidates if declared.name == name), None)
        scope = own.scope if own else enclosing(name, _SCOPES)
        while scope:
            for declared in candidates:
                if declared.scope == scope and (declared is own or declared.start <= name.start_byte):
                    return declared
            scope = enclosing(scope, _SCOPES)
        shared = [
            declared
            for declared in candidates
            if declared.scope is None and (self.is_in_test(name) or not self.is_in_test(declared.name))
        ]
        if len(shared) > 1:
            other = self.path_of(shared[0].name).name
            raise Unsupported(shared[1].name, f"{text_of(name)} is also declared in {other}")
        return shared[0] if shared else None

    def uses(self, name: Node) -> list[Node]:
        """The other identifiers that refer to what this one declares."""
        declared, word = self.declaration(name), name.text
        alike = (other for other in self.all("identifier") if other.text == word and other != name)
        return [other for other in alike if self.declaration(other) is declared]

    def imported(self, qualifier: Node) -> str | None:
        """The path of the package that the left side of `a.B` names. With no import, that is `a` itself."""
        if qualifier.type not in ("identifier", "package_identifier") or self.declaration(qualifier):
            return None
        return self._imports.get((self.path_of(qualifier), text_of(qualifier)), text_of(qualifier))

    def is_from(self, selector: Node, ending: str) -> bool:
        """Whether `a.B` belongs to the package whose path ends that way."""
        path = self.imported(children(selector)[0])
        return path is not None and (path.endswith(f"/{ending}") or path == ending.rpartition("/")[2])


@cache
def _grammar() -> tuple[Language, Query]:
    language = Language(tree_sitter_go.language())
    return language, Query(language, _QUERY)


def _declaration(name: Node) -> Declaration:
    statement = parent(parent(name)) if parent(name).type == "expression_list" else parent(name)
    if statement.type == "function_declaration":
        return Declaration(name, None, 0)
    head = part(statement, "value") if statement.type == "type_switch_statement" else statement
    return Declaration(name, enclosing(name, _SCOPES), head.end_byte)


def enclosing(node: Node, types: tuple[str, ...] = _FUNCTIONS) -> Node | None:
    outer = node.parent
    while outer and outer.type not in types:
        outer = outer.parent
    return outer


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def parent(node: Node) -> Node:
    return node.parent or node


def part(node: Node, field: str) -> Node:
    if (child := node.child_by_field_name(field)) is None:
        raise Unsupported(node)
    return child


def last_name(node: Node) -> str:
    """`B` of `a.B`, and of `B`."""
    return text_of(children(node)[-1] if node.type in ("selector_expression", "qualified_type") else node)
