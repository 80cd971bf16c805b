"""The verdict on one consumer: a metricset, a collector or a set of queries.

Each kind of consumer only finds what it loses, and says how well that is proven. The verdict is decided here.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from fixturegen.drift.shapes import ChangeKind
from fixturegen.version import Version

ConsumerKind = Literal["metricset", "collector", "queries"]
Answer = Literal["holds", "breaks", "unknown"]
# `unproven` has no evidence either way. For `not seen`, the evidence shows that it is still there.
Proof = Literal["confirmed", "unproven", "not seen", "accepted"]

_VERBS: dict[Proof, str] = {
    "confirmed": "loses",
    "unproven": "may lose",
    "not seen": "not seen:",
    "accepted": "accepted:",
}


class Edit(Struct, frozen=True):
    """Lines to paste into a file."""

    file: str  # From the root.
    lines: str
    place: str = "at its end"  # Where in the file, in words that follow the file's name.


class Loss(Struct, frozen=True, kw_only=True):
    """What a consumer loses through one cause."""

    fields: list[str]  # The fields of a metricset, the output of a collector, or the names of queries.
    why: str  # It names the family, and the label or the value.
    proof: Proof
    family: str | None = None
    change: ChangeKind | None = None  # That family's change, if one is the cause.
    accept: Edit | None = None  # What makes this an accepted loss.

    @property
    def is_open(self) -> bool:
        return self.proof in ("confirmed", "unproven")

    def __str__(self) -> str:
        return f"{_VERBS[self.proof]} {some(self.fields, 3)} ({self.why.rstrip('.')})"


class Verdict(Struct, frozen=True, kw_only=True):
    consumer: str
    kind: ConsumerKind
    modules: list[str]  # Those that it reads.
    old: Version
    new: Version
    losses: list[Loss] = []
    gains: list[str] = []
    obstacle: str = ""  # Why it could not be judged, or not in full.
    note: str = ""  # Anything else that a reader of the verdict must know.

    @property
    def answer(self) -> Answer:
        proofs = {loss.proof for loss in self.losses}
        if "confirmed" in proofs:
            return "breaks"
        return "unknown" if self.obstacle or "unproven" in proofs else "holds"

    @property
    def versions(self) -> str:
        return str(self.new) if self.old == self.new else f"{self.old} to {self.new}"

    @property
    def worst_first(self) -> list[Loss]:
        return sorted(self.losses, key=lambda loss: list(_VERBS).index(loss.proof))

    @property
    def statements(self) -> list[str]:
        """All that there is to say, with what decides the answer first."""
        losses = self.worst_first
        said = [
            *(str(loss) for loss in losses if loss.proof == "confirmed"),
            self.obstacle.rstrip("."),
            *(str(loss) for loss in losses if loss.proof != "confirmed"),
        ]
        note = self.note.rstrip(".")
        if not any(said):
            return [f"loses nothing; {note}" if note else "loses nothing"]
        return list(filter(None, [*said, note]))

    @property
    def reason(self) -> str:
        return "; ".join(self.statements)

    @property
    def edits(self) -> list[Edit]:
        """Lines that go to one place are one edit."""
        places: dict[tuple[str, str], dict[str, None]] = {}
        for loss in self.worst_first:
            if loss.accept and loss.is_open:
                places.setdefault((loss.accept.file, loss.accept.place), {})[loss.accept.lines] = None
        return [Edit(file, "\n".join(lines), place) for (file, place), lines in places.items()]

    def as_json(self) -> dict[str, object]:
        return {
            "consumer": self.consumer,
            "kind": self.kind,
            "verdict": self.answer,
            "reason": self.reason,
            "fields": list(dict.fromkeys(field for loss in self.worst_first for field in loss.fields)),
            "old": str(self.old),
            "new": str(self.new),
            "losses": self.worst_first,
        }


def all_hold(verdicts: Iterable[Verdict]) -> bool:
    return all(verdict.answer == "holds" for verdict in verdicts)


def some(items: Sequence[str], most: int = 5) -> str:
    """A list in words, cut short if it is long."""
    if len(items) <= most:
        return ", ".join(items)
    return f"{', '.join(items[: most - 1])} and {len(items) - most + 1} more"
