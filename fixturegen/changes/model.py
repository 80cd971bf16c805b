"""A change in one family, and what holds the changes of a source, of a module and of a root."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from fixturegen.catalog.answer import Answer, Successor
from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.deprecation import Deprecation
from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.version import Version

ChangeKind = Literal[
    "added",
    "removed",
    "renamed",
    "type",
    "unit",
    "labels",
    "values",
    "buckets",
    "empty",
    "zero",
    "zero_rows",
    "stability",
    "deprecated",
]
Value = str | list[str] | None

RUNTIME_PREFIX = "go_"  # These families follow the Go compiler, and not the program.


class Change(Struct, frozen=True, kw_only=True):
    module: str
    endpoint: str  # The source's name.
    family: str
    change: ChangeKind
    old: Value
    new: Value
    answer: Answer  # On whether one version really lacks what the other has.
    fields: list[str]
    metricsets: list[str]  # The named ones that map it.
    mapped: bool
    breaking: bool = False  # It keeps a metricset from holding. The judge sets this.
    deprecation: Deprecation | None = None
    label: str | None = None  # The one whose values changed.
    successor: Successor | None = None  # Of the first thing that is confirmed to be lost, and has one.

    @property
    def confirmed(self) -> bool:
        return self.answer.proof == "confirmed"

    @property
    def may_harm(self) -> bool:
        """Whether it takes something away from a reader of the family, or alters what that gets."""
        if self.change in ("added", "stability", "deprecated", "zero"):
            return False
        return self.confirmed if self.change == "values" else not self.answer.holds

    @property
    def lost_and_gained(self) -> tuple[list[str], list[str]]:
        old, new = (dict.fromkeys(side if isinstance(side, list) else ()) for side in (self.old, self.new))
        return [item for item in old if item not in new], [item for item in new if item not in old]

    def as_json(self) -> dict[str, object]:
        answer = self.answer
        keys = {key: value for key, value in structs.asdict(self).items() if key != "answer"}
        evidence = {"proof": answer.proof, "code": answer.code, "evidence": answer.evidence}
        keys["successor"] = str(self.successor) if self.successor else None
        return keys | evidence | {"confirmed": self.confirmed, "is_there": answer.holds}


class Ending(Struct, frozen=True):
    """A mapped family that is still served, and is deprecated."""

    module: str
    endpoint: str
    family: str
    fields: list[str]
    deprecation: Deprecation


class Step(Struct, frozen=True):
    """From one fixture of a source to another."""

    source: SourceCatalog
    before: SourceFacts
    after: SourceFacts
    changes: list[Change]

    def changes_of(self, family: str) -> dict[ChangeKind, Change]:
        return {change.change: change for change in self.changes if change.family == family}


class Comparison(Struct, frozen=True):
    """From one version of a module to another."""

    module: str
    old: Version
    new: Version
    steps: list[Step]
    changes: list[Change]
    endings: list[Ending]
    dropped: list[
        SourceCatalog
    ] = []  # The sources that have a fixture of the old version, and none of the new.


class Upgrade(Struct, frozen=True):
    """What each kind of consumer is asked about."""

    catalog: Catalog
    old: Version
    new: Version
    comparisons: list[Comparison]
    # For each module that lacks one of the versions, a sentence with the command that adds it.
    lacking: dict[str, str] = {}
    not_compared: list[str] = []
    modules: list[str] = []  # Those that were asked for, whether or not they could be compared.
    accepted_file: Path | None = None  # In place of the root's own.
    is_forecast: bool = False  # Each `after` is its `before`, less the families in `after.hidden`.
