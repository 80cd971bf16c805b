"""The runs of a collector that one verdict takes. No input is run twice unless that is asked for."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import monotonic
from typing import cast
from weakref import WeakKeyDictionary

from msgspec import Struct, structs

from fixturegen.collectors.alteration import Alterable, Alteration
from fixturegen.collectors.definition import Collector
from fixturegen.collectors.extremes import Extremes
from fixturegen.collectors.output import without_ignored
from fixturegen.collectors.placeholders import uses
from fixturegen.collectors.records import Record, records_of
from fixturegen.collectors.running import Collected, Replayed, collect_each
from fixturegen.formats.text import printable, read_bytes
from fixturegen.root.root import Root
from fixturegen.serving.messages import Question
from fixturegen.serving.replies import Reply, Scrape
from fixturegen.version import Version

MAX_RUNS = 20

# What Prometheus and its kin say of a scrape's size. Any change to the scrape moves these.
_SIZES = ("scrape_samples_*", "scrape_series_*", "scrape_*_size_bytes")


class OutOfRuns(Exception):
    pass


class Input(Struct, frozen=True):
    """The old fixtures with these alterations made, or else the real new ones."""

    made: tuple[Alteration, ...] = ()
    extremes: Extremes | None = None
    decoys: bool = False
    is_real_new: bool = False
    is_repeat: bool = False


REAL_OLD, REAL_NEW = Input(), Input(is_real_new=True)

# All that the output of a run depends on: the version, the hashes of the replies, and the rest of its input.
_Key = tuple[Version, tuple[bytes, ...], Input]


class Trial(Struct, frozen=True):
    records: list[Record]
    failure: str
    paths: frozenset[str]  # Those that it asked for.
    rises: int  # How often it fetched values that rise.
    ended: float


class _Memory:
    """The runs of one collector in this command. A report checks its goldens, and judges every pair."""

    def __init__(self) -> None:
        self.trials: dict[_Key, Trial] = {}
        self._records: dict[Record, Record] = {}  # Most are the same in every run, and are kept once.

    def add(self, key: _Key, result: Collected, rises: int = 0) -> None:
        records = records_of(without_ignored(result.items, _SIZES))
        records = [self._records.setdefault(record, record) for record in records]
        self.trials[key] = Trial(records, result.failure, result.paths, rises, monotonic())


_MEMORIES: WeakKeyDictionary[Root, dict[str, _Memory]] = WeakKeyDictionary()


def remember(collector: Collector, real: Replayed, result: Collected) -> None:
    _memory(collector).add(_key(real), result)


class Trials:
    def __init__(
        self, collector: Collector, old: Replayed, new: Replayed, sources: Mapping[Path, Alterable]
    ) -> None:
        """`sources` are by the path of the old fixture."""
        self._collector, self._old, self._new, self._sources = collector, old, new, sources
        self._keys: dict[Input, _Key] = {}
        self._is_told_version = uses(collector, "version")
        self.overlap = collector.spec.is_service  # Then several runs take no longer than one.
        self._memory = _memory(collector)

    @property
    def left(self) -> int:
        """A remembered run counts too, so that a report takes the same steps as `diff`."""
        return MAX_RUNS - len(set(self._keys.values()))

    def of(self, given: Input) -> Trial:
        self.run([given])
        return self._memory.trials[self._keys[given]]

    def repeat(self, given: Input, after: float = 0) -> Trial:
        """Run it once more, and later than that time, so that a clock in its output shows as noise."""
        given = structs.replace(given, is_repeat=True)
        if given not in self._keys:
            key = _key(self._replayed(given), given)
            if key in self._memory.trials and self._memory.trials[key].ended < after:
                del self._memory.trials[key]
        return self.of(given)

    def run(self, inputs: Sequence[Input]) -> None:
        replays = {given: self._replayed(given) for given in inputs if given not in self._keys}
        keys = {given: _key(replayed, given) for given, replayed in replays.items()}
        if len({*keys.values(), *self._keys.values()}) > MAX_RUNS:
            raise OutOfRuns
        self._keys |= keys
        fresh = {key: replays[given] for given, key in keys.items() if key not in self._memory.trials}
        if not fresh:
            return
        with self._progress():
            results = collect_each(self._collector, list(fresh.values()))
        for (key, replayed), result in zip(fresh.items(), results, strict=True):
            rising = (reply.fetches for reply in replayed.replies.values() if isinstance(reply, _OnDemand))
            self._memory.add(key, result, sum(rising))

    def _replayed(self, given: Input) -> Replayed:
        if given.is_real_new:
            return self._new
        spec, replies = self._collector.spec, dict[Path, bytes | Reply]()
        for fixture in self._old.fixtures:
            if not (source := self._sources.get(fixture.path)):
                continue
            own = {alteration.apply for alteration in source.alterations}
            made = [alteration for alteration in given.made if alteration.apply in own]
            write = partial(source.reply, made, given.extremes, decoys=given.decoys)
            if given.extremes and given.extremes.how == "high" and not fixture.source.reply_format.is_series:
                replies[fixture.path] = _OnDemand(write, spec.stop_after, live_clock=spec.clock == "live")
            elif made or given.extremes or given.decoys:
                replies[fixture.path] = write(0)
        is_new = self._is_told_version and any(alteration.effect == "version" for alteration in given.made)
        return Replayed(self._new.version if is_new else self._old.version, self._old.fixtures, replies)

    @contextmanager
    def _progress(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        from rich.console import Console  # It is slow to import.
        from rich.text import Text

        versions = f"{self._old.version} to {self._new.version}"
        text = f"{self._collector.name}, {versions}: run {MAX_RUNS - self.left} of at most {MAX_RUNS}"
        with Console(stderr=True).status(Text(printable(text))):
            yield


class _OnDemand:
    """A scrape that is written anew for each fetch. A service's stops changing, as its fetches vary."""

    methods: tuple[str, ...] = ()

    def __init__(self, write: Callable[[int], bytes], most: int | None, *, live_clock: bool) -> None:
        self._write, self._most, self._live_clock = write, most or sys.maxsize, live_clock
        self.first, self.fetches = write(0), 0
        self.content_type = Scrape(self.first, live_clock=False).content_type

    def body(self, question: Question, *, advance: bool) -> bytes:
        data = self._write(min(self.fetches, self._most - 1)) if self.fetches else self.first
        self.fetches = min(self.fetches + advance, self._most)
        return Scrape(data, live_clock=self._live_clock).body(question, advance=advance)


def _memory(collector: Collector) -> _Memory:
    return _MEMORIES.setdefault(collector.root, {}).setdefault(collector.name, _Memory())


def _key(replayed: Replayed, given: Input = REAL_OLD) -> _Key:
    replies = (
        replayed.replies.get(fixture.path) or read_bytes(fixture.path) for fixture in replayed.fixtures
    )
    texts = (reply if isinstance(reply, bytes) else cast(_OnDemand, reply).first for reply in replies)
    hashes = tuple(sorted(hashlib.sha256(text).digest() for text in texts))
    return replayed.version, hashes, Input(extremes=given.extremes, is_repeat=given.is_repeat)
