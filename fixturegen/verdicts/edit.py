"""Advice as an edit of a file. Each edit touches one entry, so that several can be made in any order."""

import textwrap
from collections.abc import Iterable, Sequence

import yaml
from msgspec import Struct, structs

from fixturegen.formats.document import Loader


class Edit(Struct, frozen=True):
    file: str  # From the root.
    lines: str  # With the indentation that they need.
    place: str  # Where they go, in words that follow the file's name.
    line: int | None = None  # The same as a number: the line that they start on. None is the file's end.
    replaces: str = ""  # The text that they replace, from the start of that line. Empty if they are added.


def appended(file: str, lines: str) -> Edit:
    return Edit(file, lines, "at its end")


def edited(text: str, edit: Edit) -> str:
    """Return a file's text with the edit made."""
    if edit.line is None:
        return text + "\n" * (text[-1:] not in ("", "\n")) + edit.lines + "\n"
    *above, rest = text.split("\n", edit.line - 1)
    return "\n".join(
        [*above, edit.lines + (rest.removeprefix(edit.replaces) if edit.replaces else f"\n{rest}")]
    )


def joined(edits: Iterable[Edit]) -> list[Edit]:
    """Return them with all that is added at one place as one edit, and with none twice."""
    places: dict[Edit, list[str]] = {}
    for edit in dict.fromkeys(edits):
        places.setdefault(structs.replace(edit, lines=""), []).append(edit.lines)
    return [structs.replace(place, lines=_together(place, lines)) for place, lines in places.items()]


def _together(place: Edit, lines: list[str]) -> str:
    return "\n".join([lines[0], *(more.removeprefix(f"{place.replaces}\n") for more in lines[1:])])


def yaml_edit(file: str, text: str, keys: Sequence[str], entry: str, name: str | None = None) -> Edit | None:
    """Put an entry into the mapping or list at these keys, in place of the one with that name if it is there.

    This returns None if the file has no such mapping or list.
    """
    key, node, rows = None, yaml.compose(text, Loader), text.split("\n")
    for wanted in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else ()
        key, node = next((pair for pair in pairs if pair[0].value == wanted), (None, None))
    if not isinstance(node, yaml.CollectionNode):
        return None

    def replacing(start: yaml.Mark, end: yaml.Mark, new: str, what: str) -> Edit:
        old = "\n".join([*rows[start.line : end.line], rows[end.line][: end.column]])
        place = f"in place of {what} on line {start.line + 1}"
        return Edit(file, rows[start.line][: start.column] + new, place, start.line + 1, old)

    for old_key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if old_key.value == name:
            return replacing(old_key.start_mark, _end_of(value), entry, f"the entry `{name}`")
    start = node.start_mark
    if node.flow_style:
        opening = rows[start.line][: start.column + 1]
        indent = " " * (len(opening) - len(opening.lstrip()) + 2)
        place = f"in place of `{opening.strip()}` on line {start.line + 1}"
        return Edit(file, f"{opening}\n{indent}{entry.removeprefix('- ')},", place, start.line + 1, opening)
    lines = textwrap.indent(entry, " " * start.column)
    if key is None or isinstance(node, yaml.SequenceNode):
        return appended(file, lines)
    below = key.start_mark.line + 1
    return Edit(file, lines, f"below `{key.value}:` on line {below}", below + 1)


def _end_of(node: yaml.Node) -> yaml.Mark:
    """A block ends where the next entry starts, so take the end of the last thing in it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    end: yaml.Mark = node.end_mark
    return end
