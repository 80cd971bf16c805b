"""What a query needs, whatever the version."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from promql_parser import BinaryExpr

from fixturegen.queries.causes import Cause
from fixturegen.queries.needs.matchers import Matcher


class Selector(Struct, frozen=True):
    name: str  # On the wire, with any suffix.
    matchers: frozenset[Matcher] = frozenset()

    @property
    def jobs(self) -> list[str]:
        """Those that it names. A pattern such as `.*etcd.*` counts as one."""
        named = (
            each for each in self.matchers if each.label == "job" and not (each.is_negative or each.is_open)
        )
        return sorted(job for each in named for job in each.value.split("|") if re.search("[a-z]{3}", job))


class Group(Struct, frozen=True, eq=False):
    """Rules share their groups, which are compared by identity.

    In a `union`, such as `a or b`, each part adds series of its own. Of `any`, one part will do.
    An `exception` is the right side of `unless`. What is `unreadable` has its cause, and then its names.
    """

    kind: Literal["all", "union", "any", "exception", "unreadable"]
    parts: tuple["Need", ...]
    rule: str = ""  # The recorded name that it stands for.
    join: BinaryExpr | None = None  # The operator that matches the series of its parts.


Need = Selector | Group | Cause  # A cause stands for a part that no version can meet.
NOTHING = Group("all", ())


def group(kind: Literal["all", "union", "any"], *parts: Need) -> Need:
    kept = tuple(dict.fromkeys(part for part in parts if part is not NOTHING))
    return Group(kind, kept) if len(kept) > 1 else kept[0] if kept else NOTHING


def parts_of(*needs: Need) -> Iterator[Need]:
    """Yield these, and each need within them at any depth, once."""
    seen, pending = set(), list(reversed(needs))
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            yield part
            if isinstance(part, Group):
                pending += reversed(part.parts)


def selectors_of(*needs: Need) -> Iterator[Selector]:
    return (part for part in parts_of(*needs) if isinstance(part, Selector))
