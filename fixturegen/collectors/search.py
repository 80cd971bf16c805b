"""Finding the alterations that cost a collector some of its output, in few runs.

The alterations are put in one order, and a run has the first so many of them made. Where the outputs of two
such runs differ, a run halfway between them tells which half is the cause, or that both are. So a loss that
needs two alterations together is found too, and is laid to the later. The most serious come first, so that
what is accepted, or only not seen, hides nothing.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import get_args

from msgspec import Struct, structs

from fixturegen.collectors.alteration import Alteration, Effect
from fixturegen.collectors.extremes import Extremes
from fixturegen.collectors.matching import RecordMatcher
from fixturegen.collectors.records import LENGTH, NONZERO, Record, Vocabulary, mentions
from fixturegen.collectors.scrapes import decoy_for
from fixturegen.collectors.trials import REAL_OLD, Input, Trial, Trials
from fixturegen.verdicts.model import LossProof

_MOST_SERIOUS_FIRST = ("confirmed", "unproven", "accepted", "not seen")
_CUTS_AT_ONCE = 4
_RUNS_KEPT_BACK = 11  # Naming what is accepted or not seen leaves so many for the extreme values.
_FAILED = Record((("", "it fails"),))

_Span = tuple[int, int]


class Unsteady(Exception):
    """Its output is too noisy to judge. The text says how."""


class Culprit(Struct, frozen=True):
    """An alteration that costs this output, or makes the command fail. Once runs are used up, several."""

    alterations: Sequence[Alteration]
    search: "Search"
    lost: list[Record] = []
    in_their_place: list[Record | None] = []
    start: list[Record] = []  # All of the output from which they are lost.

    @property
    def proof(self) -> LossProof:
        proofs = {alteration.proof for alteration in self.alterations}
        if len(proofs) == 1:
            return proofs.pop()
        return "accepted" if proofs == {"accepted", "not seen"} else "unproven"


class Search:
    def __init__(
        self,
        trials: Trials,
        alterations: Sequence[Alteration],
        suspects: Collection[Alteration],
        extremes: Extremes | None = None,
    ) -> None:
        """The `suspects` are tried first."""
        self._trials, self._suspects, self.extremes = trials, suspects, extremes
        self._order = sorted(alterations, key=self._rank)
        self.matcher = RecordMatcher(Vocabulary())

    @property
    def end(self) -> Input:
        return self._first(len(self._order))

    def causes(self, *, is_steady: bool = False) -> Iterator[Culprit]:
        """`is_steady` says that extreme values outside the suspects' families did not move its output."""
        while not self.extremes and self._trials.of(self.end).failure:
            works, fails = 0, len(self._order)
            while fails - works > 1 and self._trials.left:
                (middle,) = self._cuts(works, fails, 1)
                works, fails = (works, middle) if self._trial(middle).failure else (middle, fails)
            yield Culprit(self._order[works:fails], self)
            del self._order[works:fails]
        self.matcher = RecordMatcher(self._vocabulary())
        yield from self._narrowed(self._spans_that_lose(is_steady))

    def _first(self, count: int) -> Input:
        return Input(tuple(self._order[:count]), self.extremes)

    def _trial(self, count: int) -> Trial:
        return self._trials.of(self._first(count))

    def _records(self, count: int) -> list[Record]:
        """To fail on extreme values is one way to depend on them."""
        return self._trial(count).records or ([_FAILED] if self.extremes else [])

    def _repeat_of_start(self, after: float = 0) -> Trial:
        """A number that decoys move only measures the scrape, and counts as noise. Some refuse decoys."""
        trial = self._trials.repeat(structs.replace(self._first(0), decoys=True), after)
        return self._trials.repeat(self._first(0), after) if trial.failure else trial

    def _vocabulary(self) -> Vocabulary:
        """A collector that asks for both names of a family was written for the rename, and loses nothing.

        One that passes on whatever it is served hands the rename to its readers, and they lose the old name.
        """
        first, last = self._records(0), self._records(len(self._order))
        at_stake = {alteration.label for alteration in self._order}  # One family may gain what another loses.
        return Vocabulary(
            [respelling for alteration in self._order for respelling in alteration.respellings],
            {
                removal.family: removal.successor
                for removal in self._order
                if removal.kind == "removed" and removal.successor
                if mentions(first, removal.family) and mentions(last, removal.successor)
                if not mentions(self._repeat_of_start().records, decoy_for(removal.family))
            },
            [gain for made in self._order for gain in made.new_labels.items() if gain[0] not in at_stake],
        )

    def _spans_that_lose(self, is_steady: bool) -> list[_Span]:
        """Noise can only make a loss appear, so it takes a run only once something seems to be lost."""
        end = len(self._order)
        # Another order may put back what a gain has moved, so the output is looked at in between.
        marks = {
            count
            for count, made in enumerate(self._order)
            if made.effect == "order" and self._is_mixed(count - 1, count + 1)
            if made.is_open and (made in self._suspects or not is_steady)
        }
        if not self._losing(0, marks, end):
            return []
        marks.add(len(list(takewhile(self._suspects.__contains__, self._order))))
        spans = self._losing(0, marks, end)
        for count in (0, end):
            if not spans or (count and is_steady):
                break
            latest = max(self._trial(edge).ended for span in spans for edge in span)
            again = self._trials.repeat(self.end) if count else self._repeat_of_start(latest)
            if again.failure and not self.extremes:
                raise Unsteady(f"It fails in only some runs on the same input: {again.failure}")
            is_steady = is_steady and set(again.records) == set(self._records(count))
            self.matcher.learn_noise(self._records(count), again.records or self._records(count))
            words = (word for record in self._records(0) for _, word, _ in self.matcher.wanted(record))
            if not self.extremes and all(word.startswith((LENGTH, NONZERO)) for word in words):
                raise Unsteady("Nothing in its output is the same in two runs on the same input.")
            spans = self._losing(0, marks, end)
        return spans

    def _losing(self, start: int, cuts: Collection[int], end: int) -> list[_Span]:
        usable = (cut for cut in cuts if self.extremes or not self._trial(cut).failure)
        return [span for span in pairwise(sorted({start, *usable, end})) if self._lost(*span)]

    def _lost(self, start: int, end: int) -> list[Record]:
        """What a later alteration brings back is not lost."""
        only_grows = all(alteration.effect in ("gain", "version") for alteration in self._order[start:end])
        before = self._records(start)

        def lost_by(count: int) -> list[Record]:
            # One who fetches more often, as for a second name, gets values that have risen further.
            may_grow = only_grows or self._trial(start).rises != self._trial(count).rises
            after = self._records(count)
            lost = self.matcher.lost(before, after, may_grow=may_grow)
            if self.extremes and not lost:  # A line that the extreme values kept away may be back.
                kept_away = set(self._trials.of(REAL_OLD).records).difference(before)
                back = self.matcher.lost(after, before, may_grow=may_grow) if kept_away & set(after) else []
                return [record for record in back if record in kept_away]
            return lost

        lost = lost_by(end)
        for_good = set(lost_by(len(self._order)) if lost and end < len(self._order) else lost)
        return [record for record in lost if record in for_good]

    def _narrowed(self, spans: list[_Span]) -> Iterator[Culprit]:
        while spans:
            cuts: dict[_Span, list[int]] = {}
            for start, end in sorted(spans, key=lambda span: (not self._is_mixed(*span), span)):
                is_open = any(alteration.is_open for alteration in self._order[start:end])
                room = self._trials.left - sum(map(len, cuts.values())) - (0 if is_open else _RUNS_KEPT_BACK)
                most = min(room, _CUTS_AT_ONCE if self._trials.overlap else 1) if end - start > 1 else 0
                cuts[start, end] = self._cuts(start, end, most)
            self._trials.run([self._first(cut) for inside in cuts.values() for cut in inside])
            spans = []
            for (start, end), inside in cuts.items():
                if (parts := self._losing(start, inside, end)) != [(start, end)]:
                    spans += parts
                    continue
                lost, before = self._lost(start, end), self._records(start)
                in_their_place = self.matcher.counterparts(lost, before, self._records(end))
                yield Culprit(self._order[start:end], self, lost, in_their_place, before)

    def _is_mixed(self, start: int, end: int) -> bool:
        return self._rank(self._order[start]) != self._rank(self._order[end - 1])

    def _cuts(self, start: int, end: int, most: int) -> list[int]:
        """Alterations of different ranks are parted first, as the verdict depends on that alone."""
        inside = range(start + 1, end)
        places = [index for index in inside if self._is_mixed(index - 1, index + 1)] or inside
        return sorted({places[len(places) * step // (most + 1)] for step in range(1, most + 1)})

    def _rank(self, made: Alteration) -> tuple[int, ...]:
        return (
            made.effect == "version",
            made.effect != "gain" and not made.is_open,
            made not in self._suspects,
            get_args(Effect).index(made.effect),
            _MOST_SERIOUS_FIRST.index(made.proof),
        )
