"""What `fixturegen queries` prints for people: text, and Markdown."""

from collections.abc import Iterator, Sequence

from fixturegen.formats.text import printable
from fixturegen.render.escaping import markdown_code, markdown_text
from fixturegen.render.query_summary import Group, Place, Summary

_FEW_PLACES = 3  # Of a cause that fails nothing.


def as_text(summary: Summary) -> str:
    top = list(summary.heading)
    if summary.advice:
        top += [summary.advice.why, *(f"    {command}" for command in summary.advice.commands)]
    causes = []
    for group in summary.groups:
        places, more = _shown(group, summary)
        causes.append(f"{group.what}: {group.why}")
        causes += [f"    {place.query.place}: {place.description}" for place in places]
        causes += [f"    {more}"] if more else []
    return (
        "\n\n".join("\n".join(map(printable, part)) for part in (top, causes, summary.counts) if part) + "\n"
    )


def as_markdown(summary: Summary, errors: Sequence[str]) -> str:
    parts = [markdown_text(line) for line in summary.heading]
    if summary.advice:
        commands = "\n".join(f"    {printable(command)}" for command in summary.advice.commands)
        parts += [markdown_text(summary.advice.why), commands]
    if summary.groups:
        parts.append("\n".join(["| State | Why | Places |", "|---|---|---|", *_rows(summary)]))
    return "\n\n".join([*parts, *map(markdown_text, (*summary.counts, *errors))]) + "\n"


def _rows(summary: Summary) -> Iterator[str]:
    for group in summary.groups:
        places, more = _shown(group, summary)
        cells = [
            f"{markdown_code(place.query.place)}: {markdown_text(place.description)}" for place in places
        ]
        yield f"| {group.what} | {markdown_text(group.why)} | {'<br>'.join(filter(None, [*cells, more]))} |"


def _shown(group: Group, summary: Summary) -> tuple[list[Place], str]:
    """Return the places to list, and words for the rest."""
    if group.fails or summary.is_unfolded or len(group.places) <= _FEW_PLACES:
        return group.places, ""
    shown = group.places[: _FEW_PLACES - 1]
    return shown, f"and {len(group.places) - len(shown)} more (--all lists them)"
