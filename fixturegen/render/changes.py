"""A judgement in words, as text or as Markdown."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from fixturegen.drift.changes import Change, Comparison, Ending
from fixturegen.drift.judgement import Judgement
from fixturegen.drift.shapes import RUNTIME_PREFIX
from fixturegen.drift.wording import describe, verb
from fixturegen.render.environment import render

_VERBS = ("added", "removed", "renamed", "changed", "first seen", "not seen", "empty", "unconfirmed")
_SAME_FIXTURE = "one fixture stands for both, so there is nothing to compare"


class _Row(NamedTuple):
    name: str
    what: str
    evidence: str


class _Section(NamedTuple):
    comparison: Comparison
    tally: str
    mapped: list[tuple[Change, str, str]]  # With what happened, and to which fields.
    endings: list[Ending]
    others: list[_Row]
    unconfirmed: list[_Row]
    unconfirmed_tally: str
    runtime: int


def render_judgement(judgement: Judgement, form: str, *, brief: bool = False, unfolded: bool = False) -> str:
    """As text, `brief` only counts what is not mapped, and `unfolded` lists what is not confirmed.

    The verdicts stand where the reader looks first: last in a terminal, and at the top of a pull request.
    """
    wrong = {finding.module: finding.file for finding in judgement.wrong}
    sections = [_section(comparison, wrong.get(comparison.module)) for comparison in judgement.comparisons]
    changes = render(
        f"diff.{_ending(form)}", sections=sections, advice=judgement.advice, brief=brief, unfolded=unfolded
    )
    verdicts = render_verdicts(judgement, form)
    return verdicts + changes if form == "markdown" else changes + verdicts


def render_verdicts(judgement: Judgement, form: str, against: str = "") -> str:
    return render(f"verdicts.{_ending(form)}", judgement=judgement, against=against)


def _ending(form: str) -> str:
    return "md" if form == "markdown" else "txt"


def _section(comparison: Comparison, wrong_file: str | None) -> _Section:
    changes = [
        change
        for change in comparison.changes
        if change.mapped or not change.family.startswith(RUNTIME_PREFIX)
    ]
    mapped = [change for change in changes if change.mapped and (change.confirmed or change.breaking)]
    unconfirmed = [change for change in changes if not change.confirmed and not change.breaking]
    told = {change.family for change in mapped if change.deprecation}
    return _Section(
        comparison,
        _headline(comparison, changes, wrong_file),
        [(change, describe(change), _fields(change)) for change in mapped],
        [ending for ending in comparison.endings if ending.family not in told],
        list(_folded([change for change in changes if change.confirmed and not change.mapped])),
        list(_folded(unconfirmed)),
        _tally(unconfirmed),
        len(comparison.changes) - len(changes),
    )


def _headline(comparison: Comparison, changes: list[Change], wrong_file: str | None) -> str:
    tally = _tally([change for change in changes if change.confirmed]) or "no confirmed change"
    if wrong_file:
        return f"not reliable, because {wrong_file} fails the identity check; {tally}"
    if not comparison.changes:
        return "no change" if comparison.old != comparison.new else _SAME_FIXTURE
    return tally


def _fields(change: Change) -> str:
    return (f"{', '.join(change.metricsets)}: " if change.metricsets else "") + ", ".join(change.fields)


def _folded(changes: list[Change]) -> Iterator[_Row]:
    """The numbers of one section of a Summary share a row."""
    ordered = sorted(changes, key=lambda change: change.change)
    for (section, what), group in groupby(
        ordered, lambda change: (change.family.split(".")[:3], describe(change))
    ):
        first, *rest = group
        name, what = (f"{'.'.join(section)}.*", f"{len(rest) + 1} {what}") if rest else (first.family, what)
        yield _Row(name, what, first.evidence)


def _tally(changes: list[Change]) -> str:
    counts = Counter(
        verb(change) if verb(change) in _VERBS else "changed" if change.confirmed else "unconfirmed"
        for change in changes
    )
    names = {"unconfirmed": "with other labels or values"}
    return ", ".join(f"{counts[kind]} {names.get(kind, kind)}" for kind in _VERBS if counts[kind])
