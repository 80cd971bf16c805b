"""The string literals of code in any language, which Pygments finds. Comments are left out."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath
from typing import Any, Literal

from msgspec import Struct

from fixturegen.formats.text import MIB

MAX_LEXED = MIB  # Pygments is too slow for more.

_BLANK = "${blank}"
_QUOTED = re.compile(
    r'''[\s+]*(?:([rR@]?)("""|\'\'\'|["'])((?:\\.|[^\\])*?)\2|`([^`]*)`|\|\|\|-?(.*?)\|\|\|)''', re.DOTALL
)
_ESCAPES = {"n": "\n", "t": "\t", "\n": "", '"': '"', "'": "'", "\\": "\\"}
_FOR_FORMAT = re.compile(r"\{\{\s*\w+\s*[=!]|(?<![{$])\{\w+\}|\W\{\}")  # Signs of Python's str.format.


class Piece(Struct, frozen=True):
    kind: Literal["string", "docstring", "other"]
    line: int
    parts: list[str]  # Several strings that stand side by side, or that `+` joins, are one piece.
    last_line: int = 0  # Of a string. It has more lines than its source if it has an escape for a line break.


def is_code(name: str) -> bool:
    return _lexer(_ending(name)) is not None


def pieces_of(name: str, text: str) -> Iterator[Piece]:
    """Yield each string, with a blank for what is put into it. Last comes the rest, line for line."""
    from pygments.token import Comment, String

    if len(text) > MAX_LEXED:
        yield Piece("other", 1, [text])
        return
    rest: list[str] = []
    run: list[str] = []
    line = start = depth = 0
    is_docstring = False
    for _, kind, value in _lexer(_ending(name))().get_tokens_unprocessed(text + "\n"):
        is_string = kind in String and kind not in String.Delimiter and not depth
        if kind in String.Interpol and (value.endswith("{") or (depth and value.endswith("}"))):
            run += [] if depth else [_BLANK]
            depth += 1 if value.endswith("{") else -1
        elif is_string:
            if not run:
                start, is_docstring = line + 1, kind in String.Doc
            if kind not in String.Affix or value.lower() == "r":
                run.append(value[0] if kind in String.Escape and value in ("{{", "}}") else value)
        elif run and not depth and value.strip() in ("", "+") and not is_docstring:
            run.append(value)
        elif run and not depth:
            yield _string("".join(run), start, is_docstring=is_docstring)
            run = []
        is_comment = kind in Comment and kind not in Comment.Preproc
        rest.append("\n" * value.count("\n") if is_string or is_comment else value)
        line += value.count("\n")
    if run:
        yield _string("".join(run), start, is_docstring=is_docstring)
    yield Piece("other", 1, ["".join(rest)])


def _string(source: str, line: int, *, is_docstring: bool) -> Piece:
    last_line = line + source.rstrip().count("\n")
    return Piece("docstring" if is_docstring else "string", line, contents_of(source), last_line)


def with_blanks(string: str) -> str:
    """Return it as Python's str.format would leave it, if it seems to be meant for that."""
    if not _FOR_FORMAT.search(string):
        return string
    return re.sub(r"\{\{|\}\}|\{\w*\}", lambda it: it[0][0] if it[0] in ("{{", "}}") else _BLANK, string)


def contents_of(source: str) -> list[str]:
    """Take off the quotes and the escapes. What has none, such as a here-document, stays as it is."""
    parts, position = [], 0
    while match := _QUOTED.match(source, position):
        raw, _, quoted, *verbatim = match.groups("")
        plain = quoted if raw else re.sub(r"(?s)\\(.)", lambda it: _ESCAPES.get(it[1], it[0]), quoted)
        parts.append(plain + "".join(verbatim))
        position = match.end()
    return [source] if source[position:].strip("+ \t\n") else parts


def _ending(name: str) -> str:
    path = PurePath(name)
    return f"file{path.suffix.lower()}" if path.suffix else path.name


@cache
def _lexer(name: str) -> Any:
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(name)
    return None if lexer is None or "text" in lexer.aliases else lexer
