"""The states of queries in words, as text or as Markdown."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from fixturegen.findings import plural
from fixturegen.queries.files import Files
from fixturegen.queries.gaps import State
from fixturegen.queries.states import Judged, sentence
from fixturegen.render.environment import render
from fixturegen.version import Version

_WORDS: dict[State, tuple[str, str]] = {
    "breaks": ("breaks", "break"),
    "unknown": ("cannot be read", "cannot be read"),
    "not_seen": ("not seen", "not seen"),
    "holds": ("holds", "hold"),
    "outside": ("outside", "outside"),
}


class _Row(NamedTuple):
    place: str
    name: str
    what: str
    reasons: tuple[str, ...]
    expr: str


def render_queries(
    judged: Sequence[Judged], versions: Sequence[Version], files: Files, form: str, *, unfolded: bool
) -> str:
    by_state = {
        state: [query for query in judged if query.state(query.deciding) == state] for state in _WORDS
    }
    noted = [query for query in by_state["holds"] if query.causes(query.deciding)]
    listed = [*by_state["breaks"], *by_state["unknown"], *by_state["not_seen"], *noted]
    listed += [query for query in by_state["outside"] if unfolded or _has_a_dead_side(query)]
    rows = [_row(query, query.deciding) for query in listed]
    earlier = [query for query in judged if _last_break(query) not in (None, query.deciding)]
    rows += [_row(query, _last_break(query) or versions[0]) for query in earlier if unfolded]
    groups: dict[object, list[_Row]] = {}
    for index, row in enumerate(rows):  # Breaks keep the order of the files. The rest are grouped by cause.
        is_apart = index < len(by_state["breaks"])
        groups.setdefault((row.what, row.reasons, index * is_apart), []).append(row)
    summary = _summary({state: len(found) for state, found in by_state.items()}, versions[-1], files)
    if earlier:
        hint = "" if unfolded else " (--all lists them)"
        summary += f" {plural(len(earlier), 'breaks', 'break')} only on older versions{hint}."
    ending = "md" if form == "markdown" else "txt"
    return render(f"queries.{ending}", groups=list(groups.values()), summary=summary, errors=files.errors)


def _summary(counts: dict[State, int], newest: Version, files: Files) -> str:
    tally = [plural(count, *_WORDS[state]) for state, count in counts.items() if count or state == "breaks"]
    summary = f"{plural(sum(counts.values()), 'query', 'queries')} on {newest}: {', '.join(tally)}."
    if files.skipped:
        summary += f" Skipped {plural(len(files.skipped), 'query', 'queries')} of other data sources."
    if files.errors:
        summary += f" {plural(len(files.errors), 'file')} could not be read."
    return summary


def _has_a_dead_side(query: Judged) -> bool:
    return any(gap.alone == "breaks" for gap in query.causes(query.deciding))


def _last_break(query: Judged) -> Version | None:
    return max((version for version in query.gaps if query.state(version) == "breaks"), default=None)


def _row(query: Judged, version: Version) -> _Row:
    state = query.state(version)
    what = _WORDS[state][0]
    if state in ("breaks", "not_seen"):
        what += f" on {_spans(query, state)}"
    elif state == "holds":
        what += ", with a note"
    reasons = tuple(dict.fromkeys(map(sentence, query.causes(version))))
    return _Row(
        query.query.place, query.query.name or "(no name)", what, reasons, " ".join(query.query.expr.split())
    )


def _spans(query: Judged, state: State) -> str:
    """As in `1.25 to 1.31, 1.34`."""
    runs = groupby(query.gaps, lambda version: query.state(version) == state)
    return ", ".join(_span(versions) for is_so, versions in runs if is_so)


def _span(versions: Iterable[Version]) -> str:
    first, *rest = versions
    return f"{first} to {rest[-1]}" if rest else str(first)
