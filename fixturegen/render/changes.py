"""A judgement as text or as Markdown: what fails, then what holds, then what changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from fixturegen.changes.model import RUNTIME_PREFIX, Change, Comparison
from fixturegen.changes.wording import describe, verb
from fixturegen.findings import plural, some
from fixturegen.render.environment import render
from fixturegen.verdicts.edit import Edit
from fixturegen.verdicts.model import Advice, Judgement, Loss, Place, Verdict

Detail = Literal["verdicts", "usual", "all"]


class _Shown(NamedTuple):
    verdict: Verdict
    losses: list[Loss]
    mends: list[Edit]
    accepts: list[Edit]


class _Row(NamedTuple):
    name: str
    what: str
    more: str  # The fields that it gives, or the evidence.
    places: Sequence[Place] = ()


class _Section(NamedTuple):
    comparison: Comparison
    read: list[_Row]
    others: list[_Row]
    advice: list[Advice]


def render_judgement(judgement: Judgement, form: str, detail: Detail = "usual") -> str:
    is_all = detail == "all"
    shown = [verdict for verdict in judgement.verdicts if is_all or verdict.result != "holds"]
    holding = [] if is_all else [verdict for verdict in judgement.verdicts if verdict.result == "holds"]
    doubted = {finding.module for finding in judgement.wrong}
    sound = [comparison for comparison in judgement.comparisons if comparison.module not in doubted]
    rest = [
        change for comparison in sound for change in comparison.changes if not _is_read(change, judgement)
    ]
    return render(
        "diff.md" if form == "markdown" else "diff.txt",
        shown=[_shown(verdict, judgement, is_all=is_all) for verdict in shown],
        holding=_holding(holding),
        notes=[(verdict.consumer, note) for verdict in holding for note in verdict.notes],
        not_compared=judgement.not_compared,
        sections=[
            _section(comparison, judgement, is_all=is_all) for comparison in sound if detail != "verdicts"
        ],
        rest=_tally(rest) if detail != "verdicts" else "",
        is_all=is_all,
    )


def _shown(verdict: Verdict, judgement: Judgement, *, is_all: bool) -> _Shown:
    losses = [loss for loss in verdict.worst_first if is_all or loss.is_open]
    return _Shown(verdict, losses, verdict.mending_edits(judgement.advice), verdict.accepting_edits)


def _holding(verdicts: list[Verdict]) -> str:
    """Return one line for all that holds. Consumers that share their versions are named together."""
    groups: dict[str, list[str]] = {}
    for verdict in verdicts:
        groups.setdefault(verdict.versions, []).append(verdict.consumer)
    line = "; ".join(f"{some(names, 8)} ({versions})" for versions, names in groups.items())
    proofs = Counter(loss.proof for verdict in verdicts for loss in verdict.losses)
    counts = [f"{plural(count, 'loss', 'losses')} {proof}" for proof, count in sorted(proofs.items())]
    return line + (f", with {' and '.join(counts)}" if counts else "")


def _is_read(change: Change, judgement: Judgement) -> bool:
    """Whether it is a change that a consumer reads, and that is sure or is in the way of a verdict."""
    if change.mapped and (change.confirmed or change.breaking):
        return True
    return any(
        (loss.family, loss.change) == (change.family, change.change) and change.module in verdict.modules
        for verdict in judgement.verdicts
        for loss in verdict.losses
        if loss.is_open
    )


def _section(comparison: Comparison, judgement: Judgement, *, is_all: bool) -> _Section:
    """Unless all is asked for, a change that a verdict has told is not told again."""
    read = [change for change in comparison.changes if _is_read(change, judgement)]
    rows = [
        _Row(change.family, describe(change), _fields(change))
        for change in read
        if is_all or not change.breaking
    ]
    told = {change.family for change in read if change.deprecation}
    rows += [
        _Row(ending.family, str(ending.deprecation), ", ".join(ending.fields))
        for ending in comparison.endings
        if ending.family not in told
    ]
    own = [advice for advice in judgement.advice if advice.module == comparison.module]
    panels = {advice.family: advice.places for advice in own if advice.places}
    rows = [row._replace(places=panels.pop(row.name, ())) for row in rows]
    others = [
        change
        for change in comparison.changes
        if change not in read and not change.family.startswith(RUNTIME_PREFIX)
    ]
    advice = [advice for advice in own if advice.edits and advice.urgency != "mend"]
    return _Section(comparison, rows if is_all else list(_alike(rows)), list(_folded(others)), advice)


def _fields(change: Change) -> str:
    return (f"{', '.join(change.metricsets)}: " if change.metricsets else "") + ", ".join(change.fields)


def _alike(rows: list[_Row]) -> Iterator[_Row]:
    """Families to which the same happened share a row."""
    for what in dict.fromkeys(row.what for row in rows):
        first, *rest = (row for row in rows if row.what == what)
        places = [place for row in (first, *rest) for place in row.places]
        yield _Row(some([row.name for row in (first, *rest)], 3), what, "" if rest else first.more, places)


def _folded(changes: list[Change]) -> Iterator[_Row]:
    """The numbers of one section of a Summary share a row."""
    ordered = sorted(changes, key=lambda change: (not change.confirmed, change.change))
    for (section, what), group in groupby(
        ordered, lambda change: (change.family.split(".")[:3], describe(change))
    ):
        first, *rest = group
        name, what = (f"{'.'.join(section)}.*", f"{len(rest) + 1} {what}") if rest else (first.family, what)
        yield _Row(name, what, "" if first.answer.code == "in_both" else first.answer.evidence)


def _tally(changes: list[Change]) -> str:
    counts = Counter(
        verb(change) if change.change in ("added", "removed") else "changed" for change in changes
    )
    order = ("removed", "added", "changed", "not seen", "first seen")
    return ", ".join(f"{counts[kind]} {kind}" for kind in order if counts[kind])
