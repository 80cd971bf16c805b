"""Names of metrics outside PromQL: in code, in templates, in lists and in patterns."""

import re
from collections.abc import Iterator

from fixturegen.formats.text import MAX_DEPTH, TOO_DEEP, FormatError
from fixturegen.queries.query import Vocabulary

MAX_SPELLINGS = 20_000  # Of one pattern.
NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9]*_\w*", re.ASCII)

# A colon between two words joins them into a recorded name. An escape such as \n is no part of the next word.
_WORD = re.compile(r"\\[a-z]|(\w+(?::\w+)*)", re.ASCII)
_COMMENT = re.compile(r"""^\s*(#(?!define)|//|/\*|\*\s|--\s|<!--|\{\{-?\s*/\*|\{#).*|\s(#|//)\s[^"'#/]*$""")
_RUN_OF_WORDS = re.compile(r"\w+(?:`? `?\w+)*", re.ASCII)
# A run of words is a sentence if it has one of these, which query languages and commands do without.
_ENGLISH = re.compile(r"(?i)\b(the|an|of|to|is|are|was|were|has|have|we|it|this|that|no|could|should|will)\b")
_INNERMOST_GROUP = re.compile(r"(?<!\\)\((?:\?:)?([^()]*)\)(\??)(?![*+{])")


def words_in(text: str) -> set[str]:
    """Return the words that may be names. A tag may stand before one, as in `avg:name`."""
    return {_untagged(word) for word in set(_WORD.findall(text)) if "_" in word}


def _untagged(word: str) -> str:
    tag, colon, rest = word.partition(":")
    return rest if colon and "_" not in tag and ":" not in rest else word


def known_names(text: str, vocabulary: Vocabulary) -> Iterator[tuple[int, str]]:
    """Yield each known name with its line, counted from 0. Comments and sentences have none."""
    if not (known := set(filter(vocabulary.is_known, words_in(text)))):
        return
    for index, line in enumerate(text.split("\n")):
        if "_" in line and known & words_in(line):
            code = _RUN_OF_WORDS.sub(_unless_prose, _COMMENT.sub("", line))
            yield from ((index, name) for name in sorted(known & words_in(code)))


def _unless_prose(run: re.Match[str]) -> str:
    return " " if run[0].count(" ") > 1 and _ENGLISH.search(run[0]) else run[0]


def listed_names(members: list[str], vocabulary: Vocabulary) -> set[str]:
    """Return the members that are ours. One known name shows that the list is of metrics."""
    names = {member for member in members if NAME.fullmatch(member)}
    return set(filter(vocabulary.is_ours, names)) if any(map(vocabulary.is_known, names)) else set()


def spellings(pattern: str) -> list[str]:
    """Return a pattern's alternatives, with its groups written out: `a_(b|c)` is `a_b` and `a_c`."""
    groups: list[list[str]] = []

    def put_aside(group: re.Match[str]) -> str:
        groups.append([*written_out(group[1]), *([""] if group[2] else [])])
        return f"\0{len(groups) - 1}\0"

    def written_out(choices: str) -> list[str]:
        found: list[str] = []
        for choice in choices.split("|"):
            texts = [""]
            for index, part in enumerate(choice.split("\0")):
                endings = groups[int(part)] if index % 2 else [part]
                if len(found) + len(texts) * len(endings) > MAX_SPELLINGS:
                    raise FormatError(f"a pattern has more than the limit of {MAX_SPELLINGS} alternatives.")
                texts = [text + ending for text in texts for ending in endings]
            found += texts
        return found

    pattern, count, depth = pattern.replace("\0", ""), 1, 0
    while count:
        pattern, count = _INNERMOST_GROUP.subn(put_aside, pattern)
        if (depth := depth + 1) > MAX_DEPTH:
            raise FormatError(TOO_DEEP)
    return list(
        dict.fromkeys(text.strip().removeprefix("^").removesuffix("$") for text in written_out(pattern))
    )
