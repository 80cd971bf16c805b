"""What the catalog says when it is asked whether a version has something."""

from typing import Literal

from msgspec import Struct

from fixturegen.version import Version

# `idle` is there and was not used. `off` needs a flag or a feature gate.
Presence = Literal["served", "idle", "off", "absent", "unknown"]
# How sure it is that a reader loses it. For `not seen`, the evidence shows that it is still there.
Proof = Literal["confirmed", "unproven", "not seen"]


class Answer(Struct, frozen=True):
    presence: Presence
    code: str  # The kind of evidence. docs/verdicts.md lists them.
    evidence: str  # The same as a sentence.
    last_seen: Version | None = None  # The nearest older version that served it, if this one does not.
    doubted: bool = False  # It is idle or off, but older versions suggest that it should have been served.

    @property
    def proof(self) -> Proof:
        if self.presence == "absent":
            return "confirmed"
        return "unproven" if self.presence == "unknown" or self.doubted else "not seen"

    @property
    def holds(self) -> bool:
        return self.proof == "not seen"


SERVED = Answer("served", "served", "The scrape has it.")
IN_BOTH = Answer("absent", "in_both", "Both fixtures have it, and show this.")
