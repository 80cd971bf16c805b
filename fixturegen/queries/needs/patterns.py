"""The names that a regular expression spells out."""

import re

from fixturegen.formats.text import MAX_DEPTH, TOO_DEEP, FormatError

MAX_SPELLINGS = 20_000  # Of one pattern.

_INNERMOST_GROUP = re.compile(r"(?<!\\)\((?:\?:)?([^()]*)\)(\??)(?![*+{])")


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
