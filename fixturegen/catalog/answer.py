"""What the catalog says when it is asked whether a version has something."""

import json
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
UNEXPLAINED = Answer("unknown", "unexplained", "")
ONLY_NAN = Answer("unknown", "did_not_occur", "What it measures may only not have occurred in the capture.")
IN_OTHER_FAMILIES = Answer("idle", "other_families", "Other families still give that.")
NO_ZERO_ROWS = Answer("unknown", "no_zero_rows", "Most of its series were 0, and now none is.")


def collision(*, has_new_label: bool) -> Answer:
    """Answer for series that land on one field. Only a new label proves that the program is the cause."""
    return Answer("absent" if has_new_label else "unknown", "collision", "Only the last of them is kept.")


class Successor(Struct, frozen=True):
    """What takes the place of a family, of a label, or of a label's value."""

    family: str = ""
    label: str = ""
    values: tuple[tuple[str, str], ...] = ()  # Labels with their values. One value may be split over two.
    operator: str = "="  # With which a query asks for those values.

    def __str__(self) -> str:
        matchers = (
            f"{label}{self.operator}{json.dumps(text, ensure_ascii=False)}" for label, text in self.values
        )
        return self.family or (f"the label {self.label}" if self.label else ", ".join(matchers))
