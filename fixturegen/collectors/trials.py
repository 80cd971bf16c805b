"""The runs of a collector that one verdict takes. No input is run twice unless that is asked for."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from fixturegen.collectors.alteration import Alterable, Alteration
from fixturegen.collectors.definition import Collector
from fixturegen.collectors.output import without_ignored
from fixturegen.collectors.placeholders import uses
from fixturegen.collectors.records import Record, records_of
from fixturegen.collectors.running import Replayed, collect_each
from fixturegen.formats.text import read_bytes

# What Prometheus and its kin say of a scrape's size. Any change to the scrape moves these.
_SIZES = ("scrape_samples_*", "scrape_series_*", "scrape_*_size_bytes")


class Trial(Struct, frozen=True):
    records: list[Record]
    failure: str
    paths: frozenset[str]  # Those that it asked for.


class Input(Struct, frozen=True):
    """The old fixtures with these alterations made, or the real fixtures of one version."""

    made: tuple[Alteration, ...] = ()
    real: Literal["old", "new"] | None = None
    strangers: tuple[str, ...] = ()  # The names of families to add, which no collector can know.
    is_repeat: bool = False  # It is run even if the same replies have been.


class Trials:
    def __init__(
        self, collector: Collector, old: Replayed, new: Replayed, sources: Mapping[Path, Alterable]
    ) -> None:
        """`sources` are by the path of the old fixture."""
        self._collector, self._old, self._new, self._sources = collector, old, new, sources
        self._zeros_raised = True
        self._keys: dict[Input, object] = {}
        self._done: dict[object, Trial] = {}
        self._is_told_version = uses(collector, "version")
        self.overlap = collector.spec.is_service  # Then several runs take no longer than one.

    @property
    def count(self) -> int:
        return len(self._done)

    def of(self, given: Input) -> Trial:
        self.run([given])
        return self._done[self._keys[given]]

    def run(self, inputs: Sequence[Input]) -> None:
        replays = {given: self._replayed(given) for given in inputs if given not in self._keys}
        self._keys |= {given: (given.is_repeat, _key(replayed)) for given, replayed in replays.items()}
        fresh = {
            self._keys[given]: replayed
            for given, replayed in replays.items()
            if self._keys[given] not in self._done
        }
        for key, result in zip(fresh, collect_each(self._collector, list(fresh.values())), strict=True):
            records = records_of(without_ignored(result.items, _SIZES))
            self._done[key] = Trial(records, result.failure, result.paths)

    def keep_zeros(self) -> None:
        """From now on no zero is raised."""
        self._zeros_raised = False
        self._keys.clear()

    def _replayed(self, given: Input) -> Replayed:
        if given.real:
            return self._old if given.real == "old" else self._new
        replies = {}
        for path, source in self._sources.items():
            own = {alteration.apply for alteration in source.alterations}
            made = [alteration for alteration in given.made if alteration.apply in own]
            replies[path] = source.reply(made, zeros_raised=self._zeros_raised, strangers=given.strangers)
        is_new = self._is_told_version and any(alteration.effect == "version" for alteration in given.made)
        return Replayed(self._new.version if is_new else self._old.version, self._old.fixtures, replies)


START, REAL_OLD, REAL_NEW = Input(), Input(real="old"), Input(real="new")


def _key(replayed: Replayed) -> object:
    replies = (
        replayed.replies.get(fixture.path) or read_bytes(fixture.path) for fixture in replayed.fixtures
    )
    return replayed.version, *(hashlib.sha256(reply).digest() for reply in replies)
