"""Which records of one output another output has lost."""

from collections import Counter
from collections.abc import Iterable, Sequence

from fixturegen.collectors.records import NONZERO, SUCCEEDED, Atom, Atoms, Record, Vocabulary, is_wording

_MOST_CANDIDATES = 60  # For the record that is most like another.


class _Pool:
    """Sets of atoms, from which each can be taken once."""

    def __init__(self, sets: Iterable[Atoms]) -> None:
        self.sets = list(sets)
        self._having: dict[Atom, dict[int, None]] = {}
        for index, atoms in sorted(enumerate(self.sets), key=lambda entry: len(entry[1])):
            for atom in atoms:
                self._having.setdefault(atom, {})[index] = None

    def covering(self, atoms: Atoms) -> int | None:
        """The smallest that has all of them."""
        rarest = min((self._having.get(atom, {}) for atom in atoms), key=len, default={})
        return next((index for index in rarest if atoms <= self.sets[index]), None)

    def nearest(self, atoms: Atoms) -> int | None:
        """The one that is most alike, if it has at least a third of them."""
        candidates: dict[int, None] = {}
        for having in sorted((self._having.get(atom, {}) for atom in sorted(atoms)), key=len):
            candidates.update(zip(having, [None] * _MOST_CANDIDATES, strict=False))
            if len(candidates) >= _MOST_CANDIDATES:
                break
        best = min(candidates, key=lambda index: len(atoms ^ self.sets[index]), default=None)
        return best if best is not None and 3 * len(atoms & self.sets[best]) >= len(atoms) else None

    def take(self, index: int) -> Atoms:
        for atom in self.sets[index]:
            del self._having[atom][index]
        return self.sets[index]


class RecordMatcher:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        # By the number of atoms that a noisy record has, and by one atom of its steady part: that part.
        self._steady: dict[tuple[int, Atom], list[Atoms]] = {}
        self._steady_of: dict[Atoms, Atoms] = {}

    def learn_noise(self, first: Sequence[Record], second: Sequence[Record]) -> None:
        """From two runs on the same input. What differs between them will count for nothing."""
        for ours, theirs in ((first, second), (second, first)):
            noisy = list(map(self.vocabulary.atoms, _surplus(ours, theirs)))
            partners = _Pool(map(self.vocabulary.atoms, _surplus(theirs, ours)))
            uses = Counter(atom for atoms in noisy for atom in atoms)
            for atoms in noisy:
                partner = partners.nearest(atoms)
                steady = frozenset() if partner is None else atoms & partners.take(partner)
                self._steady_of[atoms] = steady
                if steady:
                    self._steady.setdefault((len(atoms), min(steady, key=uses.__getitem__)), []).append(
                        steady
                    )

    def wanted(self, record: Record) -> Atoms:
        """Its atoms, less those that are noise."""
        atoms = self.vocabulary.atoms(record)
        if atoms in self._steady_of or not self._steady:
            return self._steady_of.get(atoms, atoms)
        parts = (part for atom in atoms for part in self._steady.get((len(atoms), atom), ()) if part <= atoms)
        return max(parts, key=len, default=atoms)

    def lost(
        self, before: Sequence[Record], after: Sequence[Record], *, may_grow: bool = False
    ) -> list[Record]:
        """With `may_grow`, a record may get more words, and a number may change to any but 0."""
        pool = _Pool(map(self.vocabulary.atoms, _surplus(after, before)))
        missing = _surplus(before, after)
        missing = self._uncovered(missing, list(map(self.wanted, missing)), pool)
        if may_grow:
            wording = [frozenset(filter(is_wording, self.wanted(record))) for record in missing]
            missing = self._uncovered(missing, wording, pool)
        if any(map(self._has_successor, missing)):  # The old output may have had both names.
            whole = _Pool(map(self.vocabulary.atoms, after))
            missing = [
                record
                for record in missing
                if not self._has_successor(record) or whole.covering(self.wanted(record)) is None
            ]
        return missing

    def counterparts(
        self, lost: Sequence[Record], before: Sequence[Record], after: Sequence[Record]
    ) -> list[Record | None]:
        """For each lost record, the one that is printed in its place, if one is."""
        fresh = _surplus(after, before)
        if len(lost) == len(fresh) == 1:
            return [fresh[0]]
        pool = _Pool(map(self.vocabulary.atoms, fresh))

        def counterpart(record: Record) -> Record | None:
            if (index := pool.nearest(atoms := self.wanted(record))) is None:
                return None
            ours, theirs = _names(atoms), _names(self.wanted(fresh[index]))
            return fresh[index] if ours <= theirs or theirs <= ours else None

        return list(map(counterpart, lost))

    def _has_successor(self, record: Record) -> bool:
        return any(SUCCEEDED in path + word for path, word, _ in self.vocabulary.atoms(record))

    @staticmethod
    def _uncovered(records: list[Record], wanted: list[Atoms], pool: _Pool) -> list[Record]:
        left = []
        for position in sorted(range(len(records)), key=lambda position: -len(wanted[position])):
            if (index := pool.covering(wanted[position])) is not None:
                pool.take(index)
            elif wanted[position]:
                left.append(position)
        return [records[position] for position in sorted(left)]


def _names(atoms: Atoms) -> set[Atom]:
    return {atom for atom in atoms if is_wording(atom) and atom[1] != NONZERO}


def _surplus(records: Sequence[Record], others: Sequence[Record]) -> list[Record]:
    counts = Counter(records)
    counts.subtract(others)
    return list(counts.elements())
