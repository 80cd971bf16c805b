"""How a new scrape differs in shape from an old one, as alterations of the old one.

The changes that `diff` lists give the evidence. The alterations come from the two scrapes themselves, as a
collector can depend on what is too slight to list, such as how a bound is spelled.
"""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from fixturegen.changes.model import RUNTIME_PREFIX, Change, ChangeKind
from fixturegen.collectors.alteration import Alteration, proven_by
from fixturegen.collectors.blocks import Block, Blocks, Line, blocks_of
from fixturegen.collectors.family_pair import FamilyPair
from fixturegen.formats.families import Shape


class AlterableScrape:
    def __init__(
        self, old_text: str, new_text: str, changes: Sequence[Change], version_family: str | None
    ) -> None:
        self.version_family = version_family
        self._changes = {(change.family, change.change, change.label): change for change in changes}
        self._end = "# EOF\n" if old_text.rstrip().endswith("\n# EOF") else ""
        self._old = blocks_of(old_text)
        # A forecast has one scrape on both sides, and only its changes say what is to go.
        self._new = {
            name: block for name, block in blocks_of(new_text).items() if not self.change(name, "removed")
        }
        self._raised: Blocks = {}
        self._claimed: set[str] = set()  # The new families that take an old one's place.
        self.alterations = [alteration for name in self._old for alteration in self._of_family(name)]
        self.alterations += (
            self._added(block)
            for name, block in self._new.items()
            if name not in {*self._old, *self._claimed}
        )

    def reply(
        self, made: Sequence[Alteration], *, zeros_raised: bool, strangers: Sequence[str] = ()
    ) -> bytes:
        blocks = self._old | self._raised if zeros_raised else dict(self._old)
        for alteration in made:
            alteration.apply(blocks)
        added = (Block(name).changed([Line("", {}, "0")], TYPE="gauge") for name in strangers)
        return ("".join(block.text() for block in (*blocks.values(), *added)) + self._end).encode()

    def change(self, family: str, kind: ChangeKind, label: str | None = None) -> Change | None:
        return self._changes.get((family, kind, label))

    def _added(self, block: Block) -> Alteration:
        def add(blocks: Blocks) -> None:
            blocks[block.name] = block

        return Alteration(name=block.name, family=block.name, what="added", effect="gain", apply=add)

    def _of_family(self, name: str) -> Iterator[Alteration]:
        old = self._old[name]
        new, is_sure = (self._new[name], True) if name in self._new else self._successor(old)
        if new and (new.name == name or new.name not in self._old):
            self._claimed |= {new.name} - {name}
            yield from FamilyPair(self, old, new).alterations()
        if name not in self._new:
            yield self._removed(old, new, is_sure)

    def _removed(self, old: Block, successor: Block | None, is_sure: bool) -> Alteration:
        self.raise_zeros(old.name)
        heir = successor.name if successor else ""
        if heir in self._old:  # Both were served for a while, and were read a moment apart.
            self._raised[heir] = self._old[heir].changed(self._raised.get(old.name, old).lines)

        def remove(blocks: Blocks) -> None:
            if heir and heir not in self._old:
                blocks[old.name] = blocks[old.name].changed(name=heir)
            else:
                blocks[old.name] = Block(old.name)

        change = self.change(old.name, "removed") or self.change(heir, "renamed")
        what = "removed" if change and change.confirmed else "not seen"
        return Alteration(
            name=old.name,
            family=old.name,
            what=f"{what}, and {heir} takes its place" if heir and is_sure else what,
            apply=remove,
            successor=heir if heir and is_sure else None,
            **proven_by(change),
        )

    def _successor(self, old: Block) -> tuple[Block | None, bool]:
        """The family that takes this one's place, and whether that is sure or only likely."""
        renamed = (
            change.family
            for change in self._changes.values()
            if change.change == "renamed" and change.old == old.name
        )
        if declared := next(renamed, None):
            return self._new[declared], True
        removal = self.change(old.name, "removed")
        if not old.lines or old.name.startswith(RUNTIME_PREFIX) or (removal and removal.answer.holds):
            return None, False
        free = [new for new in self._new.values() if new.name not in self._claimed and new.type == old.type]
        is_ending = "deprecated" in old.headers.get("HELP", "").lower()
        described_alike = [
            new.name
            for new in free
            if _description(old) == _description(new) != ""
            and (new.name not in self._old or (is_ending and self._old[new.name].values == old.values))
        ]
        if sure := get_close_matches(old.name, described_alike, 1, 0):
            return self._new[sure[0]], True
        labelled_alike = [new.name for new in free if new.name not in self._old and new.values == old.values]
        likely = get_close_matches(old.name, labelled_alike, 1, 0.7)
        return (self._new[likely[0]] if likely else None), False

    def raise_zeros(self, name: str, label: str = "", text: str | None = None) -> None:
        """In the whole family, or in the series in which the label has that value."""
        block = self._raised.get(name, self._old[name])
        raised = [
            line.with_value("1") if line.labels.get(label) == text and float(line.value) == 0 else line
            for line in block.lines
        ]
        if raised != block.lines:
            self._raised[name] = block.changed(raised)


def _description(block: Block) -> str:
    return Shape(name=block.name, type=block.type, help=block.headers.get("HELP", "")).description
