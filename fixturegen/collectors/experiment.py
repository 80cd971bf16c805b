"""The steps of the experiment on a collector: with the recorded values, and then with extreme ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import product
from typing import get_args

from fixturegen.collectors.alteration import Alterable, Alteration
from fixturegen.collectors.definition import Collector
from fixturegen.collectors.extremes import Extremes, How, Part
from fixturegen.collectors.records import Record
from fixturegen.collectors.search import Culprit, Search, Unsteady
from fixturegen.collectors.trials import MAX_RUNS, REAL_OLD, Input, OutOfRuns, Trials
from fixturegen.root.module import EXPECTED

_RUNS_FOR_FALLBACK = 4
_LARGEST_SOURCE = 1 << 20  # A larger file is not searched for names.


class Experiment:
    def __init__(self, collector: Collector, trials: Trials, sources: Sequence[Alterable]) -> None:
        self._trials, self._real = trials, trials.of(REAL_OLD).records
        self._is_named = _naming(collector, self._real)
        self._served = [name for source in sources for name in source.served]
        others = tuple(Part(name) for name in self._served if not self._is_named(name))
        self._probes = [Input((), Extremes(how, others), decoys=True) for how in get_args(How)]
        self._idle = {name for source in sources for name in source.idle}
        self._explained: set[Alteration] = set()
        self.causes: list[Culprit] = []
        self.obstacle = ""  # Why it is incomplete.

    def run(self, alterations: Sequence[Alteration], *, is_forecast: bool) -> None:
        # One who only passes on what it is served loses nothing with a family that had no series.
        unasked = {name for name in self._idle if not self._is_named(name)}
        alterations = [made for made in alterations if made.family not in unasked or made.effect == "gain"]
        if is_forecast and alterations and self._names_all_that_it_reads():
            alterations = [made for made in alterations if self._is_named(made.family)]
        try:
            for search in self._searches(alterations) if alterations else ():
                for cause in search.causes(is_steady=self._names_all_that_it_reads()):
                    self._explained.update(cause.alterations)
                    if not self._has_fallback(cause, alterations):
                        self.causes.append(cause)
        except Unsteady as unsteady:
            self.obstacle = str(unsteady)
        except OutOfRuns:
            if not any(cause.proof == "confirmed" for cause in self.causes):
                self.obstacle = f"After {MAX_RUNS} runs, some changes are still untried."

    def _names_all_that_it_reads(self) -> bool:
        """Most collectors do. Extreme values in all other families show whether this one does."""
        return all(set(self._trials.of(probe).records) == set(self._real) for probe in self._probes)

    def _has_fallback(self, cause: Culprit, alterations: Sequence[Alteration]) -> bool:
        """Whether it turns to a family of a like name, and no known successor, only once this one goes."""
        removal, *others = cause.alterations
        if others or removal.kind != "removed" or removal.successor or self._trials.left < _RUNS_FOR_FALLBACK:
            return False
        names = {*self._served, *(made.family for made in alterations if made.effect == "gain")}
        names -= {made.family for made in alterations if made.kind == "removed"}
        if not (alike := get_close_matches(removal.family, filter(self._is_named, sorted(names)), 1, 0.75)):
            return False
        own, other = (
            Extremes("high", (Part(name, like=removal.family),)) for name in (removal.family, *alike)
        )
        inputs = [Input((), own), Input((), other), Input((removal,), other), Input((removal,))]
        self._trials.run(inputs)
        of_own, beside_it, in_its_place, without = (self._trials.of(given).records for given in inputs)
        lost = cause.search.matcher.lost
        takes_over = not lost(self._real, beside_it) and bool(lost(in_its_place, without))
        return takes_over and bool(of_own) and not lost(of_own, in_its_place, may_grow=True)

    def _searches(self, alterations: Sequence[Alteration]) -> Iterator[Search]:
        named = {made for made in alterations if made.is_open and self._is_named(made.family)}
        recorded = [made for made in alterations if made.family not in self._idle or made.effect == "gain"]
        first = Search(self._trials, recorded, named)
        self._trials.run([first.end, *self._probes] if self._trials.overlap else [first.end])
        yield first
        may_be_read = (
            named if self._names_all_that_it_reads() else {made for made in alterations if made.is_open}
        )
        # What keeps its numbers is tried apart, or a status that it holds up would hide what goes.
        for only_reshapes, how in product((False, True), get_args(How)):
            left = [made for made in alterations if made not in self._explained and made.effect != "order"]
            left = [made for made in left if made.is_open or made.effect != "loss"]
            suspects = [made for made in left if made in may_be_read and made.only_reshapes == only_reshapes]
            if parts := tuple(dict.fromkeys(part for made in suspects for part in made.parts)):
                moved = self._trials.of(Input((), extremes := Extremes(how, parts))).records
                if first.matcher.lost(self._real, moved) or first.matcher.lost(moved, self._real):
                    yield Search(self._trials, left, named.intersection(suspects) or set(suspects), extremes)


def _naming(collector: Collector, output: Sequence[Record]) -> Callable[[str], bool]:
    """Whether a family's name, or a Summary's key, is in the collector's command, its files or its output."""
    spec = collector.spec
    words = [*spec.command, *spec.output, *spec.env.values()]
    paths = [*collector.folder.iterdir(), *(collector.folder / name for name in spec.files)]
    files = (path for path in paths if path.is_file() and not path.name.endswith(EXPECTED))
    texts = (path.read_text(errors="replace") for path in files if path.stat().st_size <= _LARGEST_SOURCE)
    letters = _letters(" ".join([*words, *texts, *(record.text() for record in output)]))
    return cache(lambda family: _letters(family.rpartition(".")[2]) in letters)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()
