"""Comparisons in words, as text or as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from fixturegen.collectors.changes import CollectorComparison
from fixturegen.drift.changes import Change, Comparison, Ending
from fixturegen.drift.shapes import RUNTIME_PREFIX, lost_and_gained
from fixturegen.drift.wording import describe, verb
from fixturegen.findings import plural
from fixturegen.render.environment import render
from fixturegen.root.module import Fixture

_VERBS = ("added", "removed", "renamed", "changed", "first seen", "not seen", "unconfirmed")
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


def render_changes(
    comparisons: Sequence[Comparison],
    collectors: Sequence[CollectorComparison],
    wrong: Sequence[Fixture],
    form: str,
    *,
    brief: bool = False,
    unfolded: bool = False,
) -> str:
    """As text, `brief` only counts what is not mapped, and `unfolded` lists what is not confirmed."""
    kind, options = "md" if form == "markdown" else "txt", {"brief": brief, "unfolded": unfolded}
    of_modules = render(f"diff.{kind}", sections=[_section(one, wrong) for one in comparisons], **options)
    return of_modules + render(f"collectors.{kind}", comparisons=collectors, **options)


def _section(comparison: Comparison, wrong: Sequence[Fixture]) -> _Section:
    runtime = [one for one in comparison.changes if not one.mapped and one.family.startswith(RUNTIME_PREFIX)]
    changes = [one for one in comparison.changes if one.mapped or not one.family.startswith(RUNTIME_PREFIX)]
    mapped = [one for one in changes if one.mapped and (one.confirmed or one.breaking)]
    unconfirmed = [one for one in changes if not one.confirmed and not one.breaking]
    told = {one.family for one in mapped if one.deprecation}
    return _Section(
        comparison,
        _headline(comparison, changes, wrong),
        [(one, _with_evidence(one), _fields(one)) for one in mapped],
        [one for one in comparison.endings if one.family not in told],
        list(_folded([one for one in changes if one.confirmed and not one.mapped])),
        list(_folded(unconfirmed)),
        _tally(unconfirmed),
        len(runtime),
    )


def _headline(comparison: Comparison, changes: list[Change], wrong: Sequence[Fixture]) -> str:
    tally = _tally([one for one in changes if one.confirmed]) or "no confirmed change"
    if breaking := sum(one.breaking for one in changes):
        tally += f"; {plural(breaking, 'change breaks', 'changes break')} the mapping"
    if first := next((one for pair in comparison.pairs for one in pair if one in wrong), None):
        return f"not reliable, because a fixture of {first.version} fails the identity check; {tally}"
    if not comparison.changes:
        return "no change" if comparison.old != comparison.new else _SAME_FIXTURE
    return tally if breaking else f"{tally}; nothing mapped breaks"


def _with_evidence(change: Change) -> str:
    sentences = [describe(change)]
    if change.change == "removed":
        sentences.append(change.evidence.rstrip("."))
    lost_labels = change.change == "labels" and lost_and_gained(change.old, change.new)[0]
    if not change.breaking and (lost_labels or change.change in ("removed", "type")):
        sentences.append("The mapping allows for this")
    return ". ".join(sentences)


def _fields(change: Change) -> str:
    return (f"{', '.join(change.metricsets)}: " if change.metricsets else "") + ", ".join(change.fields)


def _folded(changes: list[Change]) -> Iterator[_Row]:
    """The numbers of one section of a Summary share a row."""
    ordered = sorted(changes, key=lambda one: one.change)
    for (section, what), group in groupby(ordered, lambda one: (one.family.split(".")[:3], describe(one))):
        first, *rest = group
        name, what = (f"{'.'.join(section)}.*", f"{len(rest) + 1} {what}") if rest else (first.family, what)
        yield _Row(name, what, first.evidence)


def _tally(changes: list[Change]) -> str:
    counts = Counter(
        verb(one) if verb(one) in _VERBS else "changed" if one.confirmed else "unconfirmed" for one in changes
    )
    names = {"unconfirmed": "with other labels"}
    return ", ".join(f"{counts[kind]} {names.get(kind, kind)}" for kind in _VERBS if counts[kind])
