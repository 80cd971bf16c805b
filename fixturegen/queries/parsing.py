"""A query's text to promql-parser's trees, within limits."""

import json
import re
from functools import cache, lru_cache

import promql_parser
from promql_parser import Expr, Function, MatrixSelector, ValueType, VectorSelector

from fixturegen.queries.query import Query
from fixturegen.queries.variables import STRING, readings, variable_query, variables_in, with_choices

MAX_LENGTH = 65_536
MAX_OPERATORS = 500  # With brackets. The parser recurses, and a few thousand overflow its stack.

_STRING_OR_COMMENT = re.compile(rf"{STRING}|#[^\n]*", re.DOTALL)
_OPERATOR = re.compile(r"[-+*/%^<>(\[]|[=!]=(?!\s*\")|\b(?:and|or|unless|atan2)\b", re.IGNORECASE)
_QUOTED_NAME = re.compile(r"""(?:__name__\s*=~?|\{)\s*["'`]([\w:|]+)["'`](?!\s*[=!])""")
_NO_NAMES = re.compile(r"\{[^{}]*\}|\b(?:by|without|on|ignoring|group_left|group_right)\s*\([^()]*\)")
_WORD = re.compile(r"(?<![\w:$.])[a-zA-Z][\w:]*(?![\w:$]|\s*\()", re.ASCII)


class Unreadable(Exception):
    """The message says why a query cannot be judged."""


def parse(query: Query) -> list[Expr]:
    """One tree for each choice of the dashboard's variables."""
    if len(query.expr) > MAX_LENGTH:
        raise Unreadable(f"It is longer than the limit of {MAX_LENGTH} characters.")
    if query.variables is None:
        return [_parse(query.expr)]
    text = variable_query(query.expr) if query.kind == "variable" else query.expr
    try:
        return [
            _parse_first(choice) for choice in dict.fromkeys(with_choices(text, query.variables, MAX_LENGTH))
        ]
    except Unreadable:
        return [_parse_first(text)]  # A choice such as `auto` means something only to Grafana.


def _parse_first(text: str) -> Expr:
    """A reading with a selector comes first, as `$metric * 2` is more likely a metric than a number."""
    errors, constant = [], None
    for reading in readings(text):
        try:
            if not is_constant(tree := _parse(reading)):
                return tree
            constant = constant or tree
        except Unreadable as error:
            errors.append(error)
    if constant is None:
        raise errors[0]
    return constant


def is_constant(expr: Expr) -> bool:
    return promql_parser.walk(expr, lambda part: not isinstance(part, (VectorSelector, MatrixSelector)))


@lru_cache(maxsize=1024)
def _parse(text: str) -> Expr:
    _register_old_functions()
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"It is longer than the limit of {MAX_LENGTH} characters.")
    if len(_OPERATOR.findall(_STRING_OR_COMMENT.sub('""', text))) > MAX_OPERATORS:
        raise Unreadable(f"It has more than the limit of {MAX_OPERATORS} operators and brackets.")
    try:
        return promql_parser.parse(_STRING_OR_COMMENT.sub(_plain_string, text))
    except (ValueError, OverflowError) as error:
        raise Unreadable(f"It is not PromQL: {str(error).strip().rstrip('.')[:200]}.") from None


def _plain_string(match: re.Match[str]) -> str:
    """The parser takes a backslash between backticks for an escape, and Prometheus does not."""
    return json.dumps(match[0][1:-1], ensure_ascii=False) if match[0][0] == "`" else match[0]


@cache
def _register_old_functions() -> None:
    """Prometheus 2 has this one, and the parser follows Prometheus 3."""
    arguments = [ValueType.Matrix, ValueType.Scalar, ValueType.Scalar]
    promql_parser.register_extra_functions([Function("holt_winters", arguments, ValueType.Vector)])


def names_in(query: Query) -> list[str]:
    """Return the words of a query that may be names of metrics, whether or not it can be parsed."""
    choices = (
        choice for name in variables_in(query.expr) for choice in (query.variables or {}).get(name, ())
    )
    text = " ".join([query.expr, *choices])
    quoted = (word for match in _QUOTED_NAME.finditer(text) for word in match[1].split("|"))
    bare = _WORD.findall(_NO_NAMES.sub(" ", _STRING_OR_COMMENT.sub('""', text)))
    return [word for word in dict.fromkeys([*bare, *quoted]) if "_" in word or ":" in word]
