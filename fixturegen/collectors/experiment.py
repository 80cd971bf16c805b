"""Finding the alterations that cost a collector some of its output, in few runs.

The alterations are put in one order, and a run has the first so many of them made. Where the outputs of two
such runs differ, a run halfway between them tells which half is the cause, or that both are. So a loss that
needs two alterations together is found too, and is laid to the later. The least serious come first.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from fixturegen.collectors.alteration import Alteration
from fixturegen.collectors.matching import Matcher
from fixturegen.collectors.records import LENGTH, NONZERO, Record, Vocabulary, mentions
from fixturegen.collectors.trials import REAL_NEW, REAL_OLD, START, Input, Trial, Trials
from fixturegen.verdicts.model import LossProof

MAX_RUNS = 20

_LEAST_SERIOUS_FIRST: list[LossProof] = ["not seen", "accepted", "unproven", "confirmed"]
_CUTS_AT_ONCE = 4
_RUNS_TO_FIND_A_LOSS = 5
_EFFECTS = ["gain", "loss", "version"]

_Made = Sequence[Alteration]


class Cause(Struct, frozen=True):
    """An alteration that costs this output, or makes the command fail. Once runs are used up, several."""

    alterations: _Made
    lost: list[Record] = []
    in_their_place: list[Record | None] = []
    failure: str = ""


class Experiment:
    def __init__(self, trials: Trials, alterations: _Made) -> None:
        self._trials = trials
        self._order = sorted(alterations, key=_rank)
        self.obstacle = ""
        self.matcher = Matcher(Vocabulary())
        self.gained: list[Record] = []
        # A number that strangers move only measures the size of the scrape, and so counts as noise.
        strangers = {
            _stranger(alteration.family) for alteration in alterations if alteration.effect == "loss"
        }
        self._start_again = Input(strangers=tuple(sorted(strangers)), is_repeat=True)
        trials.run(
            [START, REAL_NEW, self._first(len(alterations)), *([self._start_again] if trials.overlap else [])]
        )
        if not trials.of(START).records:
            trials.keep_zeros()

    def causes(self) -> list[Cause]:
        causes = []
        while self._trials.of(self._first(len(self._order))).failure:
            causes.append(cause := self._cause_of_failure())
            self._order = [alteration for alteration in self._order if alteration not in cause.alterations]
            if self._runs_left < _RUNS_TO_FIND_A_LOSS:
                self.obstacle = f"after {self._trials.count} runs, the other changes are still untried"
                return causes
        first, last = self._records(0), self._records(len(self._order))
        self.matcher = Matcher(self._vocabulary(first, last))
        if self._loses_output():
            causes += self._causes_of_losses()
        self.gained = self.matcher.lost(last, first, may_grow=True)
        return causes

    @property
    def _runs_left(self) -> int:
        return MAX_RUNS - self._trials.count

    def _first(self, count: int) -> Input:
        return Input(tuple(self._order[:count]))

    def _repeat_of_start(self) -> Trial:
        """A collector that refuses families which it does not know gets a run without them."""
        trial = self._trials.of(self._start_again)
        return self._trials.of(Input(is_repeat=True)) if trial.failure else trial

    def _repeat_of_end(self) -> Trial:
        repeat = Input(tuple(self._order), is_repeat=True)
        self._trials.run([repeat, REAL_OLD])  # The words for a loss quote the real output.
        return self._trials.of(repeat)

    def _records(self, count: int) -> list[Record]:
        return self._trials.of(self._first(count)).records

    def _cause_of_failure(self) -> Cause:
        works, fails = 0, len(self._order)
        while fails - works > 1 and self._runs_left > 0:
            (middle,) = self._cuts(works, fails, 1)
            works, fails = (
                (works, middle) if self._trials.of(self._first(middle)).failure else (middle, fails)
            )
        return Cause(self._order[works:fails], failure=self._trials.of(self._first(fails)).failure)

    def _vocabulary(self, first: list[Record], last: list[Record]) -> Vocabulary:
        """A collector that asks for both names of a family was written for the rename, and loses nothing.

        One that passes on whatever it is served hands the rename to its readers, and they lose the old name.
        """
        successors = {
            alteration.family: alteration.successor
            for alteration in self._order
            if alteration.successor
            and mentions(first, alteration.family)
            and mentions(last, alteration.successor)
        }
        at_stake = {alteration.label for alteration in self._order}  # One family may gain what another loses.
        return Vocabulary(
            [respelling for alteration in self._order for respelling in alteration.respellings],
            {
                family: successor
                for family, successor in successors.items()
                if not mentions(self._repeat_of_start().records, _stranger(family))
            },
            [
                gain
                for alteration in self._order
                for gain in alteration.new_labels.items()
                if gain[0] not in at_stake
            ],
        )

    def _loses_output(self) -> bool:
        """Noise can only make a loss appear, so it takes a run only once something seems to be lost."""
        for count in (0, len(self._order)):
            if not self._lost(0, len(self._order)):
                return False
            again = self._repeat_of_end() if count else self._repeat_of_start()
            if again.failure:
                self.obstacle = f"it fails in only some runs on the same input: {again.failure}"
                return False
            self.matcher.learn_noise(self._records(count), again.records)
            steady = (word for record in self._records(0) for _, word, _ in self.matcher.wanted(record))
            if all(word.startswith((LENGTH, NONZERO)) for word in steady):
                self.obstacle = "nothing in its output is the same in two runs on the same input"
                return False
        return bool(self._lost(0, len(self._order)))

    def _lost(self, start: int, end: int) -> list[Record]:
        """What a later alteration brings back is not lost."""
        may_grow = all(alteration.effect != "loss" for alteration in self._order[start:end])
        before = self._records(start)
        lost = self.matcher.lost(before, self._records(end), may_grow=may_grow)
        if lost and end < len(self._order):
            for_good = set(self.matcher.lost(before, self._records(len(self._order)), may_grow=may_grow))
            return [record for record in lost if record in for_good]
        return lost

    def _causes_of_losses(self) -> Iterator[Cause]:
        spans = [(0, len(self._order))]
        while spans:
            wide = [span for span in spans if span[1] - span[0] > 1]
            wide.sort(key=lambda span: (not self._is_mixed(*span), -span[0]))
            cuts: dict[tuple[int, int], list[int]] = {}
            for span in wide:
                room = self._runs_left - sum(map(len, cuts.values()))
                cuts[span] = self._cuts(*span, min(room, _CUTS_AT_ONCE if self._trials.overlap else 1))
            self._trials.run([self._first(cut) for inside in cuts.values() for cut in inside])
            parts = []
            for start, end in spans:
                inside = [
                    cut for cut in cuts.get((start, end), ()) if not self._trials.of(self._first(cut)).failure
                ]
                if inside:
                    parts += [part for part in pairwise((start, *inside, end)) if self._lost(*part)]
                else:
                    yield self._cause(start, end)
            spans = parts

    def _cause(self, start: int, end: int) -> Cause:
        lost = self._lost(start, end)
        in_their_place = self.matcher.counterparts(lost, self._records(start), self._records(end))
        return Cause(self._order[start:end], lost, in_their_place)

    def _is_mixed(self, start: int, end: int) -> bool:
        return _rank(self._order[start]) != _rank(self._order[end - 1])

    def _cuts(self, start: int, end: int, most: int) -> list[int]:
        """Alterations of different ranks are parted first, as the verdict depends on that alone."""
        inside = range(start + 1, end)
        places = [index for index in inside if self._is_mixed(index - 1, index + 1)] or inside
        return sorted({places[len(places) * step // (most + 1)] for step in range(1, most + 1)})


def _stranger(family: str) -> str:
    """A name that only begins as the family's does."""
    return re.split(r"[\W_]", family)[0] + "_unheard_of"


def _rank(alteration: Alteration) -> tuple[int, int]:
    return _EFFECTS.index(alteration.effect), _LEAST_SERIOUS_FIRST.index(alteration.proof)
