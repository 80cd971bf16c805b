"""Drift in words, as text or as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from fixturegen.analysis.drift import Change
from fixturegen.findings import plural
from fixturegen.golden.history import Comparison
from fixturegen.render.environment import render

_RUNTIME_PREFIX = "go_"


class _Section(NamedTuple):
    comparison: Comparison
    tally: str
    mapped: list[tuple[Change, str]]
    others: list[tuple[str, str]]
    runtime: str  # These follow the Go compiler and not Kubernetes, so they are only counted.


def render_changes(comparisons: Sequence[Comparison], form: str, *, brief: bool = False) -> str:
    """`brief` counts the changes to families that are not mapped, and does not list them."""
    sections = [_section(comparison) for comparison in comparisons]
    return render(f"diff.{'md' if form == 'markdown' else 'txt'}", sections=sections, brief=brief)


def _section(comparison: Comparison) -> _Section:
    changes = comparison.changes
    unmapped = [one for one in changes if not one.mapped]
    runtime = [one for one in unmapped if one.family.startswith(_RUNTIME_PREFIX)]
    others = [one for one in unmapped if not one.family.startswith(_RUNTIME_PREFIX)]
    breaking = sum(one.breaking for one in changes)
    verdict = (
        f"{plural(breaking, 'change breaks', 'changes break')} the mapping"
        if breaking
        else "nothing mapped breaks"
    )
    return _Section(
        comparison,
        f"{_tally(changes)}; {verdict}" if changes else "no change",
        [(one, describe(one)) for one in changes if one.mapped],
        list(_folded(sorted(others, key=lambda one: one.change))),
        _tally(runtime),
    )


def _folded(changes: list[Change]) -> Iterator[tuple[str, str]]:
    """A name and what happened to it. The numbers of one section of a Summary share a line."""
    for (section, what), group in groupby(changes, lambda one: (one.family.split(".")[:3], describe(one))):
        first, *rest = group
        yield (f"{'.'.join(section)}.*", f"{len(rest) + 1} {what}") if rest else (first.family, what)


def _tally(changes: list[Change]) -> str:
    counts = Counter(
        one.change if one.change in ("added", "removed", "renamed") else "changed" for one in changes
    )
    return ", ".join(
        f"{counts[kind]} {kind}" for kind in ("added", "removed", "renamed", "changed") if counts[kind]
    )


def describe(change: Change) -> str:
    old, new = change.old, change.new
    if change.change in ("added", "removed"):
        return change.change
    if change.change == "renamed":
        return f"renamed from {old}"
    if change.change == "deprecated":
        return f"deprecated since {new}" if new else "no longer deprecated"
    if isinstance(old, list) and isinstance(new, list):
        sides = {
            "lost": [one for one in old if one not in new],
            "gained": [one for one in new if one not in old],
        }
        return "; ".join(f"{verb} {change.change} {_some(items)}" for verb, items in sides.items() if items)
    return f"{change.change} {old or 'untagged'} to {new or 'untagged'}"


def _some(items: list[str]) -> str:
    return ", ".join(items) if len(items) <= 5 else f"{', '.join(items[:4])} and {len(items) - 4} more"
