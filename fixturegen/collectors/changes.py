"""Which fields a collector loses, gains or changes between two versions, by its goldens."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from fixturegen.collectors.definition import Collector, collectors_of
from fixturegen.collectors.output import fields_of
from fixturegen.drift.changes import Change, Comparison
from fixturegen.drift.wording import describe
from fixturegen.findings import plural
from fixturegen.formats.text import naming, read_text
from fixturegen.golden.comparison import stored_entries
from fixturegen.root.root import Root
from fixturegen.version import Version

_CAUSES = {
    "removed": ("removed", "renamed", "labels", "type"),
    "added": ("added", "renamed", "labels", "type"),
    "type": ("type",),
}


class FieldChange(Struct, frozen=True):
    collector: str
    field: str
    change: Literal["added", "removed", "type"]
    old: str | None  # The kind of its values.
    new: str | None
    family: str | None  # The family whose change explains it, if one does.
    why: str | None
    confirmed: bool  # False if that family was only not seen, or first seen.

    @property
    def breaks(self) -> bool:
        return self.confirmed and self.change != "added"

    @property
    def outcome(self) -> str:
        if self.change == "type":
            return f"{self.old} becomes {self.new}"
        words = ("lost", "gained") if self.confirmed else ("not seen", "first seen")
        return words[self.change == "added"]


class CollectorComparison(Struct, frozen=True):
    collector: str
    old: Version
    new: Version
    changes: list[FieldChange]
    lacking: Version | None = None  # It has no golden of this version, and so was not compared.

    @property
    def tally(self) -> str:
        if self.lacking:
            return f"not compared, as it has no golden of {self.lacking} (run `pytest --data`)"
        counts = Counter(one.change if one.confirmed else "unconfirmed" for one in self.changes)
        verbs = {"removed": "loses", "type": "changes", "added": "gains"}
        parts = [f"{verb} {plural(counts[kind], 'field')}" for kind, verb in verbs.items() if counts[kind]]
        parts += [f"{counts['unconfirmed']} not confirmed"] if counts["unconfirmed"] else []
        return ", ".join(parts) or "it keeps every field"


def compare_collectors(root: Root, comparison: Comparison) -> Iterator[CollectorComparison]:
    for before, after in comparison.pairs[:1]:
        for collector in collectors_of(root, after.module):
            old, new = before.version, after.version
            if old and new and not collector.spec.metricset and {old, new} <= set(collector.versions()):
                lacking = next((one for one in (old, new) if not collector.golden(one).exists()), None)
                changes = [] if lacking else list(_changes(collector, old, new, comparison.changes))
                yield CollectorComparison(collector.name, old, new, changes, lacking)


def _changes(
    collector: Collector, old: Version, new: Version, changes: list[Change]
) -> Iterator[FieldChange]:
    before, after = _fields(collector, old), _fields(collector, new)
    for field in sorted(before.keys() | after.keys()):
        if before.get(field) != after.get(field):
            kind: Literal["added", "removed", "type"] = (
                "added" if field not in before else "removed" if field not in after else "type"
            )
            cause = _cause(field, [one for one in changes if one.change in _CAUSES[kind]])
            why = f"{cause.family}: {describe(cause)}. {cause.evidence}" if cause else None
            yield FieldChange(
                collector.name,
                field,
                kind,
                before.get(field),
                after.get(field),
                cause.family if cause else None,
                why,
                not cause or cause.confirmed,
            )


def _fields(collector: Collector, version: Version) -> dict[str, str]:
    with naming(collector.golden(version)):
        return fields_of(stored_entries(read_text(collector.golden(version))))


def _cause(field: str, changes: list[Change]) -> Change | None:
    """The change whose family is named by the field, or is mapped to it. A collector may add a prefix."""
    words = _words(field)
    stem = re.sub(r"(_(bucket|percentile|quantile|sum|count|total))+_\Z", "_", words)

    def match_length(change: Change) -> int:
        names = [change.family.removesuffix("_total"), change.family, *change.fields[:1]]
        names += [str(change.old)] if change.change == "renamed" else []
        return max(
            (len(name) for name in map(_words, names) if words.endswith(name) or stem.endswith(name)),
            default=0,
        )

    return max(filter(match_length, changes), key=match_length, default=None)


def _words(name: str) -> str:
    return "_" + "_".join(re.findall(r"[a-z0-9]+", name.lower())) + "_"
