"""One change of a new version, in a form that can be made to the old version's reply."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct

from fixturegen.changes.model import Change, ChangeKind
from fixturegen.verdicts.model import LossProof

# A `gain` only adds to the reply, and `version` is the reply's own word for its version. Either may change
# numbers in a collector's output, and add to it. After a `loss`, all of the output must still be there.
Effect = Literal["gain", "loss", "version"]


class Respelling(Struct, frozen=True):
    """Output that has the new word where it had the old has only passed the change on."""

    label: str  # Empty if the word is no label's value.
    old: str
    new: str


class Alteration(Struct, frozen=True, kw_only=True, eq=False):
    name: str  # As `accept` in collector.yml has it.
    family: str
    what: str  # What happened, to follow the family's name.
    apply: Callable[[Any], None]  # It changes the `Alterable`'s working copy in place.
    kind: ChangeKind | None = None  # That of the change which `diff` lists for it.
    effect: Effect = "loss"
    proof: LossProof = "confirmed"
    evidence: str = ""
    successor: str | None = None  # The family that surely takes this one's place.
    respellings: Sequence[Respelling] = ()
    label: str | None = None  # The one that it takes away, or takes a value from.
    new_labels: Mapping[str, frozenset[str]] = {}  # With the values that it gives them.

    @property
    def why(self) -> str:
        return f"{self.family}: {self.what}. {self.evidence}".rstrip()


class Alterable(Protocol):
    """The old reply of one source, with the ways in which the new one differs."""

    alterations: list[Alteration]

    def reply(
        self, made: Sequence[Alteration], *, zeros_raised: bool, strangers: Sequence[str] = ()
    ) -> bytes:
        """With `zeros_raised`, what the new version takes away is 1 where it was 0. A collector that prints 0
        for what it cannot find would otherwise print the same with it and without.

        `strangers` are the names of gauges to add, each with the value 0, if the format has room for any.
        """


def proven_by(change: Change | None) -> dict[str, Any]:
    """The `proof`, the `evidence` and the `kind` of an alteration."""
    if change is None:
        return {"proof": "unproven", "evidence": "The fixtures cannot show whether that is by chance."}
    answer = change.answer
    return {"proof": answer.proof, "evidence": answer.evidence, "kind": change.change}
