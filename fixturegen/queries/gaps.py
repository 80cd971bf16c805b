"""What stands between a query and a version."""

from typing import Literal, get_args

from msgspec import Struct

from fixturegen.catalog.deprecation import Deprecation
from fixturegen.drift.history import Evidence

State = Literal["holds", "outside", "not_seen", "unknown", "breaks"]
BEST_FIRST: tuple[State, ...] = get_args(State)


class Gap(Struct, frozen=True):
    """One need that is not plainly met. With the state `holds`, it is only a note."""

    state: State
    need: str  # A name, as in `up`, `up{job}` or `up{job="api"}`.
    reason: str
    family: str | None = None
    replacement: str | None = None
    is_there: bool = False  # It was not seen, and the evidence shows that the version has it.
    is_unheard_of: bool = False  # No fixture of any version has it.
    lacks_fixture: bool = False  # One of our sources could tell, and has no sound fixture of the version.
    alone: State | None = None  # Its state if the other side of an `or` did not stand in for it.
    deprecation: Deprecation | None = None
    rule: str = ""  # The recorded name through which the query needs it.

    @property
    def is_left_to_others(self) -> bool:
        """Whether it is lacking, and all that could stand in for it is outside."""
        return self.state == "outside" and self.alone is not None


Gaps = tuple[Gap, ...]


def gap_of(evidence: Evidence, need: str, fact: str, family: str, replacement: str | None = None) -> Gap:
    state: State = "breaks" if evidence.confirmed else "not_seen"
    return Gap(state, need, f"{fact} {evidence.sentence}", family, replacement, evidence.is_there)


def state_of(gaps: Gaps) -> State:
    return max((gap.state for gap in gaps), key=BEST_FIRST.index, default="holds")


def rank(gaps: Gaps) -> tuple[int, bool, int]:
    """Of several ways to meet a need, the one with the lowest rank counts."""
    is_unproven = any(gap.state == "not_seen" and not gap.is_there for gap in gaps)
    return BEST_FIRST.index(state_of(gaps)), is_unproven, len(gaps)
