"""The runs of a collector that one verdict takes. No input is run twice unless that is asked for."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from fixturegen.collectors.alteration import Alterable, Alteration
from fixturegen.collectors.definition import Collector
from fixturegen.collectors.placeholders import uses
from fixturegen.collectors.records import Record, mentions, records_of
from fixturegen.collectors.running import Replayed, collect_each
from fixturegen.formats.text import read_bytes

_Made = Sequence[Alteration]


class Trial(Struct, frozen=True):
    records: list[Record]
    failure: str
    paths: frozenset[str]  # Those that it asked for.


class Trials:
    def __init__(
        self, collector: Collector, old: Replayed, new: Replayed, sources: Mapping[Path, Alterable]
    ) -> None:
        """`sources` are by the path of the old fixture."""
        self._collector, self._old, self._new, self._sources = collector, old, new, sources
        self._zeros_raised = True
        self._done: dict[object, Trial] = {}
        self._altered: dict[tuple[Alteration, ...], Trial] = {}
        self._is_told_version = uses(collector, "version")
        self.count = 0

    @property
    def real_old(self) -> Trial:
        return self._run([self._old])[0]

    @property
    def real_new(self) -> Trial:
        return self._run([self._new])[0]

    def run_first(self, alterations: _Made) -> None:
        """The runs that every verdict takes."""
        start = self._run([self._replayed([]), self._new, self._replayed(alterations)])[0]
        self._zeros_raised = bool(start.records)

    def of(self, made: _Made) -> Trial:
        self.run_each([made])
        return self._altered[tuple(made)]

    def run_each(self, inputs: Sequence[_Made]) -> None:
        fresh = [tuple(made) for made in inputs if tuple(made) not in self._altered]
        self._altered.update(zip(fresh, self._run(list(map(self._replayed, fresh))), strict=True))

    def again(self, made: _Made) -> Trial:
        return self._run_afresh([self._replayed(made)])[0]

    def passes_on_names_like(self, families: Sequence[str]) -> list[str]:
        """Those beside which it also prints a family that it cannot know, and that only begins alike."""
        strangers = {
            family: f"{family.partition('_')[0]}_unheard_of{index}" for index, family in enumerate(families)
        }
        replies = {path: source.reply_with_copies(strangers) for path, source in self._sources.items()}
        (trial,) = self._run([Replayed(self._old.version, self._old.fixtures, replies)])
        return [family for family, stranger in strangers.items() if mentions(trial.records, stranger)]

    def _replayed(self, made: _Made) -> Replayed:
        replies = {}
        for path, source in self._sources.items():
            own = {alteration.apply for alteration in source.alterations}
            replies[path] = source.reply(
                [each for each in made if each.apply in own], zeros_raised=self._zeros_raised
            )
        is_new = self._is_told_version and any(each.effect == "version" for each in made)
        return Replayed(self._new.version if is_new else self._old.version, self._old.fixtures, replies)

    def _run(self, replays: Sequence[Replayed]) -> list[Trial]:
        keys = list(map(_key, replays))
        fresh = {key: replayed for key, replayed in zip(keys, replays, strict=True) if key not in self._done}
        self._done.update(zip(fresh, self._run_afresh(list(fresh.values())), strict=True))
        return [self._done[key] for key in keys]

    def _run_afresh(self, replays: Sequence[Replayed]) -> list[Trial]:
        self.count += len(replays)
        results = collect_each(self._collector, replays)
        return [Trial(records_of(result.items), result.failure, result.paths) for result in results]


def _key(replayed: Replayed) -> object:
    replies = (replayed.replies.get(each.path) or read_bytes(each.path) for each in replayed.fixtures)
    return replayed.version, *(hashlib.sha256(reply).digest() for reply in replies)
