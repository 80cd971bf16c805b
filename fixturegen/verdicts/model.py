"""The verdict on one consumer: a metricset, a collector or a set of queries.

Each kind of consumer only finds what it loses, with the catalog's proof. The verdict follows from that.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from fixturegen.catalog.answer import Proof
from fixturegen.changes.model import ChangeKind, Comparison
from fixturegen.findings import Finding, some
from fixturegen.verdicts.edit import Edit, joined
from fixturegen.version import Version

ConsumerKind = Literal["metricset", "collector", "queries"]
Result = Literal["breaks", "unknown", "holds"]
LossProof = Proof | Literal["accepted"]
Urgency = Literal["mend", "will break", "new"]

_STARTS: dict[LossProof, str] = {
    "confirmed": "It loses",
    "unproven": "It may lose",
    "not seen": "Not seen:",
    "accepted": "Accepted:",
}


class Place(Struct, frozen=True):
    """Something of the user's that a loss kills: an alert, a recording rule or a panel."""

    kind: str
    name: str
    file: str  # From the root.
    line: int | None = None
    digest: str = ""  # Of a query's expression. With it, an accepted query is told from another of its name.

    @property
    def title(self) -> str:
        return self.name or f"{self.file}:{self.line}"

    def __str__(self) -> str:
        return f"{self.kind} {self.name}, {self.file}{f':{self.line}' if self.line else ''}"


class Loss(Struct, frozen=True, kw_only=True):
    """What a consumer loses through one cause."""

    fields: list[str]  # The fields of a metricset, the output of a collector, or the names of queries.
    why: str  # Whole sentences. They name the family, and the label or the value, and give the evidence.
    proof: LossProof
    code: str  # The kind of evidence: the catalog's, or the consumer's own.
    # What an accept line calls it: `family`, `family{label}`, `family{label="value"}` or `family type`.
    causes: list[str]
    family: str | None = None
    change: ChangeKind | None = None  # That family's change, if one is the cause.
    successor: str | None = None  # A family, `the label NAME`, or matchers.
    places: list[Place] = []
    accept: Edit | None = None  # The judge sets this.
    reason: str = ""  # The user's words on why it is accepted.

    @property
    def is_open(self) -> bool:
        return self.proof in ("confirmed", "unproven")

    @property
    def sentences(self) -> list[str]:
        instead = [f"Use {self.successor} in its place."] if self.successor and self.is_open else []
        reason = [f"The reason given: {self.reason}"] if self.reason else []
        return [f"{_STARTS[self.proof]} {some(self.fields, 3)}.", self.why, *instead, *reason]


class Verdict(Struct, frozen=True, kw_only=True):
    consumer: str
    kind: ConsumerKind
    modules: list[str]  # Those that it reads.
    old: Version
    new: Version
    losses: list[Loss] = []
    dead: list[Loss] = []  # What it had lost before the old version. That does not count.
    obstacle: str = ""  # Why it could not be judged, or not in full.
    files: frozenset[str] = frozenset()  # Those in which its queries were looked for.
    notes: list[str] = []  # Anything else that a reader of the verdict must know, as sentences.

    @property
    def result(self) -> Result:
        proofs = {loss.proof for loss in self.losses}
        if "confirmed" in proofs:
            return "breaks"
        return "unknown" if self.obstacle or "unproven" in proofs else "holds"

    @property
    def versions(self) -> str:
        return str(self.new) if self.old == self.new else f"{self.old} to {self.new}"

    @property
    def worst_first(self) -> list[Loss]:
        return sorted(self.losses, key=lambda loss: list(_STARTS).index(loss.proof))

    @property
    def reason(self) -> str:
        """All that there is to say, with what decides the result first."""
        said = [" ".join(loss.sentences) for loss in self.worst_first]
        said.insert(sum(loss.proof == "confirmed" for loss in self.losses), self.obstacle)
        return " ".join([*(filter(None, said) if any(said) else ["It loses nothing."]), *self.notes])

    @property
    def accepting_edits(self) -> list[Edit]:
        return joined(loss.accept for loss in self.worst_first if loss.accept)

    def mending_edits(self, advice: Sequence["Advice"]) -> list[Edit]:
        """Return those of the advice that maps what has taken the place of this metricset's losses."""
        lost = {loss.family for loss in self.losses if loss.is_open and loss.family}
        own = (item for item in advice if item.mends in lost and item.module in self.modules)
        return joined(edit for item in own for edit in item.edits) if self.kind == "metricset" else []

    def as_json(self) -> dict[str, object]:
        return {
            "consumer": self.consumer,
            "kind": self.kind,
            "verdict": self.result,
            "reason": self.reason,
            "fields": list(dict.fromkeys(field for loss in self.worst_first for field in loss.fields)),
            "old": str(self.old),
            "new": str(self.new),
            "losses": self.worst_first,
            "dead": self.dead,
        }


class Advice(Struct, frozen=True):
    """What a maintainer can do to a mapping, beyond accepting a loss."""

    urgency: Urgency
    module: str
    endpoint: str  # The source's name.
    family: str
    what: str
    edits: list[Edit]  # They belong together.
    mends: str | None = None  # The family whose loss it mends.
    places: list[Place] = []  # The panels that use a field which will be lost.


class Judgement(Struct, frozen=True):
    """All that is said about an upgrade. `diff`, a capture, the pull request and the report show this."""

    comparisons: list[Comparison]
    verdicts: list[Verdict]  # Those that break come first, and those that hold come last.
    advice: list[Advice]
    not_compared: list[str]
    lacking: list[str]  # For each module that lacks a version, a sentence with the command that adds it.
    wrong: list[Finding]  # About the fixtures that cannot be trusted.
    unmatched: list[str] = []  # A warning for each accepting line that could have matched, and did not.

    @property
    def exit_code(self) -> int:
        return int(bool(self.wrong) or any(verdict.result != "holds" for verdict in self.verdicts))

    def as_json(self) -> dict[str, object]:
        return {
            "verdicts": [verdict.as_json() for verdict in self.verdicts],
            "changes": [change.as_json() for comparison in self.comparisons for change in comparison.changes],
            "deprecations": [ending for comparison in self.comparisons for ending in comparison.endings],
            "advice": self.advice,
            "not_compared": self.not_compared,
        }
