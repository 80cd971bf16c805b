"""A Go template, such as Helm's, as the YAML that is left when its actions are blanked."""

import re
from collections.abc import Iterator

import re2

from fixturegen.formats.text import MAX_DEPTH, TOO_DEEP, FormatError
from fixturegen.queries.finding.code import contents_of
from fixturegen.queries.finding.documents import BLANK

MAX_RENDERINGS = 16

Branches = tuple[tuple[int, int], ...]  # Each block that a text lies in, with the number of its branch.

_STRING = r'''`[^`]*`|"(?:[^"\\\n]|\\.)*"'''
_ACTION = r"(?s)\{\{-?\s*(/\*.*?\*/|(?:" + _STRING + r'|[^`"])*?)\s*-?\}\}'
_OPENS = ("if", "range", "with", "define", "block")
_WRITES_NO_VALUE = re.compile(r"/\*|\$\w+\s*:?=|.*\b(?:n?indent|toYaml)\b", re.DOTALL)


class Template:
    def __init__(self, text: str) -> None:
        self.actions: list[tuple[int, str]] = []  # Those that are blanked, each after its line.
        self._parts: list[tuple[Branches, str]] = []
        inside: Branches = ()
        position, line = 0, 1
        for number, match in enumerate(re2.finditer(_ACTION, text)):
            (start, end), action = match.span(), match[1]
            self._parts.append((inside, above := text[position:start]))
            position, line, word = end, line + above.count("\n"), "".join(action.split()[:1])
            if word in _OPENS:
                inside = (*inside, (number, 0))
            elif word in ("else", "end") and inside:
                *outer, (block, branch) = inside
                inside = (*outer, (block, branch + 1)) if word == "else" else tuple(outer)
            if len(inside) > MAX_DEPTH:
                raise FormatError(TOO_DEEP)
            is_on_own_line = not above.rpartition("\n")[2].strip() and text[end : end + 1] in ("\n", "")
            written = _literal(action)
            if written is None:
                self.actions += [] if action.startswith("/*") else [(line, action)]
                is_empty = (
                    word in (*_OPENS, "else", "end") or is_on_own_line or _WRITES_NO_VALUE.match(action)
                )
                written = "" if is_empty else BLANK
            self._parts.append((inside, written + "\n" * (match[0].count("\n") - written.count("\n"))))
            line += match[0].count("\n")
        self._parts.append((inside, text[position:]))

    def renderings(self) -> Iterator[str]:
        """Yield texts in which each branch of each `if` stands at least once. Every line keeps its number."""
        pending = {branches for branches, _ in self._parts}
        for _ in range(MAX_RENDERINGS):
            chosen: dict[int, int] = {}
            for branches in sorted(pending):
                if all(chosen.get(block, branch) == branch for block, branch in branches):
                    chosen.update(branches)
            shown = {
                branches
                for branches, _ in self._parts
                if all(chosen.get(block, 0) == branch for block, branch in branches)
            }
            yield "".join(
                text if branches in shown else "\n" * text.count("\n") for branches, text in self._parts
            )
            if not (pending := pending - shown):
                return
        raise FormatError(f"its branches need more than the limit of {MAX_RENDERINGS} readings.")


def _literal(action: str) -> str | None:
    """Return what it writes, if that is a string or printf's format. An alert's `$labels.a` is kept too."""
    if match := re.fullmatch(rf"({_STRING})|printf\s+({_STRING})[^|\"`]*", action):
        (content,) = contents_of(match[1] or match[2])
        return content if content.count("\n") == (match[1] or match[2]).count("\n") else None
    return action if re.fullmatch(r"\$labels\.\w+", action) else None
