"""What to judge queries against, and what comes of it. All of it is plain data."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from fixturegen.queries.causes import Causes, State
from fixturegen.queries.query import Query
from fixturegen.verdicts.model import Verdict
from fixturegen.version import Version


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
    failing: Causes
    old_faults: Causes = ()  # In an upgrade, those that it had before too.
    accepted: Causes = ()  # They would fail. The hint of each is the user's reason.

    @property
    def fails(self) -> bool:
        return bool(self.failing)

    @property
    def broken_before(self) -> bool:
        return bool(self.old_faults) and not (self.failing or self.accepted)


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
    verdict: Verdict
    faults: Sequence[str]  # Why a fixture that is needed cannot be trusted.

    @property
    def exit_code(self) -> int:
        return 2 if self.faults else int(self.verdict.result != "holds")
