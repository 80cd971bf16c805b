"""Why a query does not plainly hold."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from fixturegen.catalog.answer import Successor

State = Literal["holds", "outside", "unknown", "breaks"]
BEST_FIRST: tuple[State, ...] = get_args(State)

# What the user can do about each code. Any other is the catalog's, and names its evidence for a loss.
REMEDIES = {
    "no_fixture": "Capture the version, or import a scrape of it.",
    "unsound": "Capture the version again, as its fixture cannot be trusted.",
    "unreadable": "Mend the expression. If it is in another dialect, accept it.",
    "hidden_names": "Give the variable fixed choices, or shorten the chain of recording rules. Or accept it.",
    "not_ours": "Nothing. To have it judged, give its recording rules or a module for its exporter.",
    "unknown_name": "Mend the name. If it is another program's, mark it with --outside.",
    "unknown_label": "Mend the label. If your scraper adds it, name it with --scraper-label.",
    "no_suffix": "Read the histogram's _bucket, _sum or _count, unless you scrape native histograms.",
    "other_type": "Read the family as the type that it has.",
    "bound_spelling": "Match both spellings of the bound, or name your Prometheus with --prometheus.",
    "no_finite_bound": "Run a release that serves the histogram's buckets.",
    "past_top_bound": "Lower the limit, or compare the share of the top bucket.",
    "matches_nothing": "Aggregate the side of the join that alone has the label.",
    "matches_many": "Aggregate the series that share one match, or match on their label too.",
    "dropped": "Keep the family in your relabelling, or stop reading it.",
    "excludes_nothing": "Leave out what has taken the place of the label or the value.",
    "changed": "Check by hand what the change does here. Then mend it, or accept it.",
    "deprecated": "Move to the successor before the release that hides the family.",
    "has_successor": "Nothing. The old name can go once no cluster needs it.",
    "value_not_shown": "Nothing, unless the value is mistyped.",
}
REMEDY_FOR_LOSS = (
    "Use the successor that the message names. If there is none, stop reading it, or accept the loss."
)


class Cause(Struct, frozen=True):
    """One need that is not plainly met. With the state `holds`, it is only a note."""

    state: State
    code: str
    need: str  # As in `up`, `up{job}` or `up{job="api"}`. It is empty if the fault is in the query's text.
    reason: str
    family: str | None = None
    successor: Successor | None = None
    hint: str = ""  # A sentence, such as the nearest name or the command that adds a fixture.
    through: str = ""  # The recorded name through which the query needs it.
    was_served: bool = False  # An older version met the need.
    fails_if_new: bool = False  # It may be harmless, so only an upgrade that brings it about is unknown.

    @property
    def name(self) -> str:
        """The series' name, without the label or the value that the need is about."""
        return self.need.partition("{")[0]

    @property
    def is_fault(self) -> bool:
        return self.state in ("breaks", "unknown")

    @property
    def may_fail(self) -> bool:
        return self.is_fault or self.fails_if_new

    @property
    def is_doubt(self) -> bool:
        """Whether it is a note that a person should check."""
        return self.state == "holds" and (self.fails_if_new or bool(self.hint))

    @property
    def is_blind(self) -> bool:
        """Whether nothing could be looked up, so that nobody can tell what an upgrade changes."""
        return self.code in ("no_fixture", "unsound", "hidden_names")

    @property
    def sentence(self) -> str:
        through = f"It is read through {self.through}." if self.through not in ("", self.need) else ""
        use = f"Use {self.successor}." if self.successor else ""
        return " ".join(filter(None, (self.reason, through, use, self.hint)))


Causes = tuple[Cause, ...]


def state_of(causes: Iterable[Cause]) -> State:
    return max((cause.state for cause in causes), key=BEST_FIRST.index, default="holds")
