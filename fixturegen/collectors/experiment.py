"""Finding the alterations that cost a collector some of its output, in few runs.

The alterations are put in one order, and a run has the first so many of them made. Where the outputs of two
such runs differ, a run halfway between them tells which half is the cause, or that both are. So a loss that
needs two alterations together is found too, and is laid to the later. The least serious come first.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from fixturegen.collectors.alteration import Alteration
from fixturegen.collectors.matching import Matcher
from fixturegen.collectors.records import LENGTH, NONZERO, Record, Vocabulary, mentions
from fixturegen.collectors.trials import Trials
from fixturegen.drift.verdict import Proof

MAX_RUNS = 20

_LEAST_SERIOUS_FIRST: list[Proof] = ["not seen", "accepted", "unproven", "confirmed"]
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
        trials.run_first(self._order)

    def causes(self) -> list[Cause]:
        causes = []
        while self._trials.of(self._order).failure:
            causes.append(cause := self._cause_of_failure())
            self._order = [each for each in self._order if each not in cause.alterations]
            if self._runs_left < 1:
                self.obstacle = f"after {MAX_RUNS} runs, the other changes are still untried"
                return causes
        first, last = self._records(0), self._records(len(self._order))
        self.matcher = Matcher(self._vocabulary(first, last))
        if self._loses_output():
            causes += self._causes_of_losses()
        self.gained = self.matcher.lost(last, first, may_grow=True)
        return causes

    @property
    def _runs_left(self) -> int:
        return MAX_RUNS - self._trials.count - 1  # The last is for the old fixture as it is.

    def _records(self, count: int) -> list[Record]:
        return self._trials.of(self._order[:count]).records

    def _cause_of_failure(self) -> Cause:
        works, fails = 0, len(self._order)
        while fails - works > 1 and self._runs_left > 0:
            middle = self._middle(works, fails)
            works, fails = (
                (works, middle) if self._trials.of(self._order[:middle]).failure else (middle, fails)
            )
        return Cause(self._order[works:fails], failure=self._trials.of(self._order[:fails]).failure)

    def _vocabulary(self, first: list[Record], last: list[Record]) -> Vocabulary:
        """A collector that asks for both names of a family was written for the rename, and loses nothing.

        One that passes on whatever it is served hands the rename to its readers, and they lose the old name.
        """
        successors = {
            each.family: each.successor
            for each in self._order
            if each.successor and mentions(first, each.family) and mentions(last, each.successor)
        }
        passed_on = self._trials.passes_on_names_like(list(successors)) if successors else []
        return Vocabulary(
            [respelling for each in self._order for respelling in each.respellings],
            {family: successor for family, successor in successors.items() if family not in passed_on},
            [label for each in self._order for label in each.new_labels.items()],
        )

    def _loses_output(self) -> bool:
        """Noise can only make a loss appear, so it takes a run only once something seems to be lost."""
        for count in (0, len(self._order)):
            if not self._lost(0, len(self._order)):
                return False
            again = self._trials.again(self._order[:count])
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
        may_grow = all(each.effect != "loss" for each in self._order[start:end])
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
            middles = {span: self._middle(*span) for span in wide[: max(0, self._runs_left)]}
            self._trials.run_each([self._order[:middle] for middle in middles.values()])
            halves = []
            for start, end in spans:
                middle = middles.get((start, end))
                if middle is None or self._trials.of(self._order[:middle]).failure:
                    yield self._cause(start, end)
                else:
                    halves += [half for half in pairwise((start, middle, end)) if self._lost(*half)]
            spans = halves

    def _cause(self, start: int, end: int) -> Cause:
        lost = self._lost(start, end)
        in_their_place = self.matcher.counterparts(lost, self._records(start), self._records(end))
        return Cause(self._order[start:end], lost, in_their_place)

    def _is_mixed(self, start: int, end: int) -> bool:
        return _rank(self._order[start]) != _rank(self._order[end - 1])

    def _middle(self, start: int, end: int) -> int:
        """Alterations of different ranks are parted first, as the verdict depends on that alone."""
        inside = range(start + 1, end)
        borders = [index for index in inside if self._is_mixed(index - 1, index + 1)] or inside
        return borders[len(borders) // 2]


def _rank(alteration: Alteration) -> tuple[int, int]:
    return _EFFECTS.index(alteration.effect), _LEAST_SERIOUS_FIRST.index(alteration.proof)
