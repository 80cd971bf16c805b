"""What Prometheus 3 reads and promql-parser does not, respelt so that it needs the same series."""

import re
from collections.abc import Iterator

import promql_parser
from promql_parser import Expr, MatchOp, VectorSelector

from fixturegen.queries.needs.variables import STRING

_NEWER_SYNTAX = re.compile(
    rf"""(?<=[=!]~)\s*(?P<pattern>{STRING})|{STRING}
    |(?<=\[)(?P<range>[^\[\]]*)(?=\])
    |(?<![\w:.])(?P<number>\d[\w.]*)
    |(?<=\boffset)(?P<offset>\s*-?\s*\w*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))
    |(?<=[\]}}\w])(?P<modifier>\s*\b(?:anchored|smoothed)\b)
    |(?P<trim>[<>]/)""",
    re.VERBOSE | re.DOTALL,
)


def parse_newer_syntax(text: str) -> Expr:
    """Parse a text that has no comment. It raises what the parser raises."""
    return _with_patterns(promql_parser.parse(_NEWER_SYNTAX.sub(_older_syntax, text)))


def _older_syntax(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "pattern":  # The parser tries it with Rust's rules, which are not Go's. So it is hidden.
            return f'"{getattr(promql_parser.parse(match["pattern"]), "val", "").encode().hex()}"'
        case "number":
            return _plain_numbers(match[0])
        case "range":
            return ":".join(map(_plain_duration, match[0].split(":")))
        case "offset":
            return " " + _plain_duration(match[0])
        case "modifier":
            return ""
        case "trim":
            return match[0][0]
    return match[0]


def _plain_numbers(text: str) -> str:
    return re.sub(r"(?<=[0-9a-fA-FxX])_(?=[0-9a-fA-F])", "", text)


def _plain_duration(text: str) -> str:
    """Return one duration in place of arithmetic on durations."""
    if not re.search(r"[-+*/%^(]", text := _plain_numbers(text)):
        return text
    arithmetic = promql_parser.parse(re.sub(r"\b(min|max)\s*\(", r"\1_of(", text))
    return text if any(_selectors(arithmetic)) else "5m"


def _with_patterns(tree: Expr) -> Expr:
    """Put back the patterns that were hidden from the parser."""
    for selector in _selectors(tree):
        matchers = selector.matchers.matchers
        for matcher in matchers:
            if matcher.op in (MatchOp.Re, MatchOp.NotRe):
                matcher.value = bytes.fromhex(matcher.value).decode()
        selector.matchers = promql_parser.Matchers(matchers).with_or_matchers(selector.matchers.or_matchers)
    return tree


def _selectors(tree: Expr) -> Iterator[VectorSelector]:
    """The parser's own walk gives copies, which cannot be changed in place."""
    pending: list[object] = [tree]
    while pending:
        if isinstance(node := pending.pop(), VectorSelector):
            yield node
        elif node is not None:
            pending += [
                getattr(node, key, None) for key in ("expr", "param", "lhs", "rhs", "vector_selector")
            ]
            pending += getattr(node, "args", [])
