"""One change of a new version, in a form that can be made to the old version's reply."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct

from fixturegen.catalog.answer import IN_BOTH, Answer
from fixturegen.changes.model import ChangeKind
from fixturegen.collectors.extremes import Extremes, Part
from fixturegen.verdicts.model import LossProof

# A `gain` only adds to the reply, and `version` is the reply's own word for its version. Either may change
# numbers in a collector's output, and add to it. After a `loss`, or another `order`, all of it must be there.
Effect = Literal["gain", "order", "loss", "version"]


class Respelling(Struct, frozen=True):
    """Output that has the new word where it had the old has only passed the change on."""

    label: str  # Empty if the word may stand anywhere.
    old: str
    new: str


class Alteration(Struct, frozen=True, kw_only=True, eq=False):
    name: str  # As an accept line has it.
    family: str
    what: str  # What happened. After the family's name, it makes a sentence.
    apply: Callable[[Any], None]  # It changes the `Alterable`'s working copy in place.
    kind: ChangeKind | None = None  # That of the change which `diff` lists for it.
    effect: Effect = "loss"
    answer: Answer = IN_BOTH
    is_accepted: bool = False
    successor: str | None = None
    parts: Sequence[Part] = ()  # The series that it touches.
    only_reshapes: bool = False  # Their numbers stay, under other labels.
    respellings: Sequence[Respelling] = ()
    label: str | None = None  # The one that it takes away, or takes a value from.
    new_labels: Mapping[str, frozenset[str]] = {}  # With the values that it gives them.

    @property
    def proof(self) -> LossProof:
        return "accepted" if self.is_accepted else self.answer.proof

    @property
    def is_open(self) -> bool:
        return self.proof in ("confirmed", "unproven")


class Alterable(Protocol):
    """The old reply of one source, with the ways in which the new one differs."""

    alterations: list[Alteration]
    served: Collection[str]  # The families of the old reply.
    idle: Collection[str]  # The old version's other families. One gets a series only with extreme values.

    def reply(self, made: Sequence[Alteration], extremes: Extremes | None, fetch: int, decoys: bool) -> bytes:
        """`fetch` counts from 0. `decoys` adds gauges that no collector can know, if the format has room."""


def removal(answer: Answer) -> str:
    return "is removed" if answer.presence == "absent" else "has no sample"
