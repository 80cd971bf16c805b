"""What takes the place of a family or of a label."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise

from fixturegen.catalog.scrape import FamilyFacts
from fixturegen.catalog.spelling import words
from fixturegen.catalog.version import CapturedVersion


def declared_rename(here: CapturedVersion, name: str) -> str | None:
    """Return the name that a mapping gives this family in that version, be it older or newer."""
    for metricset in here.source.metricsets:
        for key, spec in metricset.families.items():
            if not (spec.renamed_from or spec.changes):
                continue
            names = [*filter(None, [spec.renamed_from]), *(stage.name or key for stage in spec.stages)]
            for pair in (*pairwise(names), (names[0], names[-1])):
                for old, new in (pair, pair[::-1]):
                    if old == name != new and new in here.scrape.types:
                        return new
    return None


def family_successor(here: CapturedVersion, name: str, before: Sequence[CapturedVersion]) -> str | None:
    """Return the one that a mapping or the deprecation names, or else a new one with the same HELP text."""
    ending = here.deprecation(name)
    named = ending and ending.replacement
    if named and (named in here.scrape.types or named in (here.declared or ())):
        return declared_rename(here, name) or named
    having = [other for other in (here, *before) if name in other.in_use and other.described(name)]
    if (renamed := declared_rename(here, name)) or not having:
        return renamed
    old = having[0].described(name)
    # While a family is deprecated, its successor is often served beside it.
    earliest = having[-1] if ending else having[0]
    candidates = here.in_use if ending and len(having) == 1 else here.in_use - earliest.in_use
    twins = [
        other
        for other in sorted(candidates - {name})
        if old and old.description and (shape := here.described(other))
        if shape.description == old.description
    ]
    return next(iter(get_close_matches(name, twins, 1, 0)), None)


def label_successor(
    label: str, old: FamilyFacts | None, now: set[str], new: FamilyFacts | None
) -> str | None:
    """`old` is the family where it last had the label, and `now` are the labels that it has."""
    candidates = sorted(now - old.shape.label_names if old else now)
    if old and new:
        had = {stem(value) for value in old.values_of(label)}
        shared = {other: len(had & set(map(stem, new.values_of(other)))) for other in candidates}
        if any(shared.values()):
            return max(shared, key=shared.__getitem__)
    if old and len(candidates) == len(old.shape.label_names - now) == 1:
        return candidates[0]
    shortened = [other for other in candidates if label.startswith(f"{other}_")]
    return next(iter(shortened or get_close_matches(label, candidates, 1, 0.8)), None)


def stem(value: str) -> str:
    """Secret, secrets and *core.Secret have one stem."""
    named = value.rpartition(".")[2] if value.startswith("*") else value.partition(".")[0]
    return "".join(words(named)).removesuffix("s")
