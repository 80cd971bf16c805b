"""Names of metrics outside PromQL: in code, in templates, in lists and in patterns."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import re2

from fixturegen.catalog.names import Names
from fixturegen.formats.text import FormatError
from fixturegen.queries.needs.patterns import spellings

# A colon between two words joins them into a recorded name. An escape, as \n or %28, is no part of a word.
_WORD = re.compile(r"\\[a-z]|%[0-9A-F]{2}|(\w+(?::\w+)*)", re.ASCII)
_PATTERN = re.compile(r"[\w()|?:]+", re.ASCII)
_PATTERN_OF_NAMES = r"[\w()|?:]*(?:_\((?:\?:)?\w+\||\|\w+\)_)[\w()|?:]*"
_WHOLE_RECORDED_NAME = r"[a-z]:[a-z][a-zA-Z0-9]*_\w+[:{\[)]"


class Vocabulary:
    """Which words of a text are the names of our series."""

    def __init__(
        self,
        known: Collection[str] = (),
        starts: Iterable[str] = (),
        is_ours: Callable[[str], bool] | None = None,
    ) -> None:
        """`is_ours` also takes a name that only looks like a source's. Each starts with one of `starts`."""
        self.known, self.is_ours = known, is_ours or known.__contains__
        self._any_start = "|".join(map(re.escape, sorted(starts))) or r"\z."

    def may_be_in(self, text: str) -> bool:
        """Whether the text has a known name, or a likely one before a bracket. This is as fast as grep."""
        for match in self._likely_names.finditer(text.encode()):
            if self.names_in(word := match[0].decode()):
                return True
            if word[-1] in "{[):" and "|" not in word and (":" in word[:-1] or self.is_ours(word[:-1])):
                return True
        return False

    @cached_property
    def _likely_names(self) -> Any:
        return re2.compile(
            "|".join([_PATTERN_OF_NAMES, _WHOLE_RECORDED_NAME, rf"(?:{self._any_start})\w*[{{\[)]?"]).encode()
        )

    def names_in(self, text: str) -> set[str]:
        """Return the known names. A tag may stand before one, as in `avg:name`, or a pattern spell it."""
        words = {_untagged(word) for word in set(_WORD.findall(text)) if "_" in word}
        if "|" in text and ("_(" in text or ")_" in text):
            for pattern in (run for run in set(_PATTERN.findall(text)) if "|" in run and "_" in run):
                with suppress(FormatError):  # Its words are still read.
                    words.update(word for each in spellings(pattern) for word in _WORD.findall(each))
        return {word for word in words if word in self.known}

    def by_line(self, text: str) -> Iterator[tuple[int, str, list[str]]]:
        """Yield each line that has known names: its number from 0, its text, and those names."""
        for index, line in enumerate(text.split("\n")):
            if "_" in line and (names := self.names_in(line)):
                yield index, line, sorted(names)


NO_WORDS = Vocabulary()


def vocabulary_of(names: Names) -> Vocabulary:
    return Vocabulary(names.series, names.starts, names.is_ours)


def is_list(text: str) -> bool:
    """Whether the text is one name, a list of names or a pattern that spells some, and no more."""
    return re.fullmatch(r"""[-\s"'\[]*[\w:()?|^$]+(?:["']?\s*,[\s"']*[\w:]+)*[\s"',\]]*""", text) is not None


def _untagged(word: str) -> str:
    tag, colon, rest = word.partition(":")
    return rest if colon and "_" not in tag and ":" not in rest else word
