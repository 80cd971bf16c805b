"""What a query needs, whatever the version."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from fixturegen.queries.matchers import Matcher


class Selector(Struct, frozen=True):
    name: str  # On the wire, with any suffix.
    matchers: frozenset[Matcher] = frozenset()


class Side(Struct, frozen=True):
    """One side of an operator that matches series by all their labels."""

    selector: Selector
    dropped: frozenset[str] = frozenset()


class Join(Struct, frozen=True):
    left: Side
    right: Side


class Unjudged(Struct, frozen=True):
    state: Literal["outside", "unknown"]
    name: str
    reason: str


class Group(Struct, frozen=True, eq=False):
    """`exception` is the right side of `unless`. Rules share their groups, which are compared by identity."""

    kind: Literal["all", "any", "exception"]
    parts: tuple["Need", ...]
    rule: str = ""  # The recorded name that it stands for.


Need = Selector | Join | Unjudged | Group


def selectors_of(need: Need) -> Iterator[Selector]:
    seen, pending = set(), [need]
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            if isinstance(part, Selector):
                yield part
            elif isinstance(part, Group):
                pending += reversed(part.parts)
