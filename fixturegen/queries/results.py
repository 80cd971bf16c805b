"""What to judge queries against, and what comes of it. All of it is plain data."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from msgspec import Struct

from fixturegen.queries.query import Query
from fixturegen.version import Version

State = Literal["holds", "outside", "not_seen", "unknown", "breaks"]
BEST_FIRST: tuple[State, ...] = get_args(State)


class Options(Struct, frozen=True, kw_only=True):
    """As the user typed them. With no version at all, every version is judged and the newest decides."""

    versions: Sequence[str] = ()
    old: str | None = None  # With this, only what is new fails.
    new: str | None = None
    add_ons: Sequence[str] = ()  # As in etcd=v3.4.16, or etcd=v3.4.16..v3.5.30.
    outside: Sequence[str] = ()  # Patterns of the user's own names.
    scraper_labels: Sequence[str] = ()
    prometheus: int = 3
    strict: bool = False

    @property
    def typed_versions(self) -> list[str]:
        return [*self.versions, *filter(None, (self.old, self.new))]


class Cause(Struct, frozen=True):
    """One need that is not plainly met. With the state `holds`, it is only a note."""

    state: State
    code: str
    need: str  # As in `up`, `up{job}` or `up{job="api"}`. It is empty if the fault is in the query's text.
    reason: str
    family: str | None = None
    successor: str | None = None  # What to use in its place.
    hint: str = ""  # A sentence, such as the nearest name or the command that adds a fixture.
    through: str = ""  # The recorded name through which the query needs it.
    was_served: bool = False  # An older version met the need.


Causes = tuple[Cause, ...]


class Outcome(Struct, frozen=True):
    """One query on one version."""

    state: State
    causes: Causes  # Those that have this state. A query that holds has only notes.
    notes: Causes
    sources: Mapping[str, Version]  # The version of each add-on that it reads, by module.


class Judged(Struct, frozen=True):
    query: Query
    versions: Mapping[Version, Outcome]
    outcome: Outcome  # On the version that decides. In an upgrade, it has only the new causes, if any are.
    fails: bool
    broken_before: bool  # In an upgrade: it does not hold, and has no cause that is new.


class Results(Struct, frozen=True, kw_only=True):
    versions: Sequence[Version]  # In an upgrade, the old one and the new one. The last one decides.
    is_upgrade: bool
    newest: Version  # The newest version that has a fixture.
    patch_notes: Sequence[str]  # For each patch release that was named, the one that the fixtures are from.
    uncaptured: Sequence[Version]  # Those of `versions` that no source has a fixture of.
    add_ons: Mapping[str, Sequence[Version]]  # Those that some query reads: one version, or old and new.
    from_package: Sequence[str]  # The modules that the root lacks, and for which the package answered.
    scraper_labels: Sequence[str]  # No version has them, so they were taken for the scraper's.
    queries: Sequence[Judged]
    faults: Sequence[str]  # Why a fixture that is needed cannot be trusted.

    @property
    def exit_code(self) -> int:
        return 2 if self.faults else int(any(judged.fails for judged in self.queries))


def state_of(causes: Sequence[Cause]) -> State:
    return max((cause.state for cause in causes), key=BEST_FIRST.index, default="holds")


def is_fault(cause: Cause) -> bool:
    """Whether it is reason enough to fail. What no older version served may only be quiet."""
    return cause.state in ("breaks", "unknown") or (cause.state == "not_seen" and cause.was_served)


def sentence(cause: Cause) -> str:
    through = f"It is read through {cause.through}." if cause.through not in ("", cause.need) else ""
    use = f"Use {cause.successor}." if cause.successor else ""
    return " ".join(filter(None, (cause.reason, through, use, cause.hint)))
