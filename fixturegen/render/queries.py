"""What `fixturegen queries` prints for people: text, and Markdown."""

from collections.abc import Iterator, Sequence

from fixturegen.formats.text import printable
from fixturegen.render.escaping import markdown_code, markdown_text
from fixturegen.render.query_summary import Group, Place, Summary

_FEW_PLACES = 3  # Of a cause that calls for no edit of them.


def as_text(summary: Summary) -> str:
    top = list(summary.heading)
    if summary.advice:
        top += [summary.advice.why, *(f"    {command}" for command in summary.advice.commands)]
    causes = []
    for group in summary.groups:
        first, *more = group.why
        causes += [f"{group.what}: {first}", *(" " * (len(group.what) + 2) + why for why in more)]
        causes += [
            f"    {place}: {words}" if place else f"    {words}" for place, words in _places(group, summary)
        ]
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
        places = (
            f"{markdown_code(place)}: " * bool(place) + markdown_text(words)
            for place, words in _places(group, summary)
        )
        yield f"| {group.what} | {'<br>'.join(map(markdown_text, group.why))} | {'<br>'.join(places)} |"


def _places(group: Group, summary: Summary) -> list[tuple[str, str]]:
    """Return each place with its words. Queries of one name in one file share a line."""
    alike: dict[object, list[Place]] = {}
    for place in group.places:
        alike.setdefault((place.query.file, place.query.within, place.name), []).append(place)
    shown = list(alike.values())
    if (
        len(shown) > _FEW_PLACES
        and not summary.is_unfolded
        and (not group.fails or group.code == "no_fixture")
    ):
        shown = shown[: _FEW_PLACES - 1]
    lines = []
    for first, *others in shown:
        numbers = sorted({other.query.line for other in others} - {first.query.line})
        also = f" (also line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))})" if numbers else ""
        lines.append((first.query.place, first.description + also))
    rest = len(group.places) - sum(map(len, shown))
    return [*lines, ("", f"and {rest} more (--all lists them)")] if rest else lines
