"""A query's text to promql-parser's trees, within limits."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache

import promql_parser
from promql_parser import Expr, Function, MatrixSelector, ValueType, VectorSelector

from fixturegen.queries.needs.newer_syntax import parse_newer_syntax
from fixturegen.queries.needs.variables import STRING, filled, readings, variable_query, variables_in
from fixturegen.queries.query import Query

MAX_LENGTH = 65_536
MAX_OPERATORS = 500  # With brackets. The parser recurses, and a few thousand overflow its stack.
MAX_CHOICES = 1000  # Of all the variables of one query.

_TOO_LONG = f"It is longer than the limit of {MAX_LENGTH} characters."
_STRING_OR_COMMENT = re.compile(rf"{STRING}|#[^\n]*", re.DOTALL)
_OPERATOR = re.compile(r"[-+*/%^<>(\[]|[=!]=(?!\s*\")|\b(?:and|or|unless|atan2)\b", re.IGNORECASE)
_QUOTED_NAME = re.compile(r"""(?:__name__\s*=~?|\{)\s*["'`]([\w:|]+)["'`](?!\s*[=!])""")
_NO_NAMES = re.compile(r"\{[^{}]*\}|\b(?:by|without|on|ignoring|group_left|group_right)\s*\([^()]*\)")
_WORD = re.compile(r"(?<![\w$.])(?<!\w:)[a-zA-Z][\w:]*(?![\w:$]|\s*\()", re.ASCII)


class Unreadable(Exception):
    """The message says why a query cannot be judged."""


def parse(query: Query) -> list[Expr]:
    """Return a tree for the saved choices of the query's variables, and one for each other choice."""
    if len(query.expr) > MAX_LENGTH:
        raise Unreadable(_TOO_LONG)
    if query.variables is None:
        return [_parse(query.expr)]
    text = variable_query(query.expr) if query.kind == "variable" else query.expr
    used = {name: query.variables[name] for name in variables_in(text) if name in query.variables}
    if sum(map(len, used.values())) > MAX_CHOICES:
        raise Unreadable(f"Its variables have more than the limit of {MAX_CHOICES} choices.")
    saved = {name: choices[0] for name, choices in used.items()}
    if saved and not _is_promql(text, saved):  # A choice such as `auto` means something only to Grafana.
        saved = {name: choice for name, choice in saved.items() if _is_promql(text, {name: choice})}
    settings = [saved]
    for name, choices in used.items():
        left_open = {other: choice for other, choice in saved.items() if other != name}
        others = (saved | {name: choice} for choice in choices[1:])
        settings += [setting if _is_promql(text, setting) else left_open for setting in others]
    return list(map(_parse_first, dict.fromkeys(_filled(text, setting) for setting in settings)))


def names_in(query: Query) -> list[str]:
    """Return the words of a query that may be names of metrics, whether or not it can be parsed."""
    variables = query.variables or {}
    choices = (choice for name in variables_in(query.expr) for choice in variables.get(name, ()))
    text = "\n".join([query.expr, *choices])
    quoted = (word for match in _QUOTED_NAME.finditer(text) for word in match[1].split("|"))
    bare = _WORD.findall(_NO_NAMES.sub(" ", _STRING_OR_COMMENT.sub('""', text)))
    return [word for word in dict.fromkeys([*bare, *quoted]) if "_" in word or ":" in word]


def is_constant(expr: Expr) -> bool:
    return promql_parser.walk(expr, lambda part: not isinstance(part, (VectorSelector, MatrixSelector)))


def _filled(text: str, setting: Mapping[str, str]) -> str:
    if (result := filled(text, setting, MAX_LENGTH)) is None:
        raise Unreadable(_TOO_LONG)
    return result


def _is_promql(text: str, setting: Mapping[str, str]) -> bool:
    text = _filled(text, setting)
    with suppress(Unreadable):
        return bool(_parse_first(text))
    return False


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


@lru_cache(maxsize=1024)
def _parse(text: str) -> Expr:
    _register_old_functions()
    if len(text) > MAX_LENGTH:
        raise Unreadable(_TOO_LONG)
    if (
        len(text) > MAX_OPERATORS
        and len(_OPERATOR.findall(_STRING_OR_COMMENT.sub('""', text))) > MAX_OPERATORS
    ):
        raise Unreadable(f"It has more than the limit of {MAX_OPERATORS} operators and brackets.")
    if "`" in text or "#" in text:
        text = _STRING_OR_COMMENT.sub(_plain_string, text)
    with suppress(ValueError, OverflowError):
        return promql_parser.parse(text)
    try:
        return parse_newer_syntax(text)
    except (ValueError, OverflowError) as error:
        raise Unreadable(f"It is not PromQL: {str(error).strip().rstrip('.')[:200]}.") from None


def _plain_string(match: re.Match[str]) -> str:
    """The parser takes a backslash between backticks for an escape, and Prometheus does not."""
    if match[0][0] == "`":
        return json.dumps(match[0][1:-1], ensure_ascii=False)
    return "" if match[0][0] == "#" else match[0]


@cache
def _register_old_functions() -> None:
    """Prometheus 2 has this one, and the parser follows Prometheus 3."""
    arguments = [ValueType.Matrix, ValueType.Scalar, ValueType.Scalar]
    promql_parser.register_extra_functions([Function("holt_winters", arguments, ValueType.Vector)])
