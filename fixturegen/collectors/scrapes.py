"""How a new scrape differs in shape from an old one, as alterations of the old one.

The catalog gives the evidence. The alterations come from the two scrapes themselves, as a collector can
depend on what is too slight for `diff` to list, such as how a bound is spelled.
"""

from collections.abc import Collection, Iterator, Sequence

from fixturegen.changes.model import Step
from fixturegen.collectors.alteration import Alteration, removal
from fixturegen.collectors.blocks import Block, Blocks, Line, blocks_of
from fixturegen.collectors.extremes import Extremes, Part
from fixturegen.collectors.family_pair import FamilyPair


class AlterableScrape:
    def __init__(self, step: Step) -> None:
        self._step, before, after = step, step.before, step.after
        self._end = "# EOF\n" if before.scrape.reading.text.rstrip().endswith("\n# EOF") else ""
        self._old = blocks_of(before.scrape.reading.text)
        # A forecast has the same text, and fewer types.
        self._new = {
            name: block
            for name, block in blocks_of(after.scrape.reading.text).items()
            if name in after.scrape.types
        }
        known = dict.fromkeys([*self._old, *(before.declared or ())])
        self._offered = {
            name: _offer(self._old.get(name) or Block(name), before.label_names(name))
            for name in known
            if name not in before.scrape.served and before.family(name).presence != "absent"
        }
        self.served: Collection[str] = sorted(before.scrape.served)
        self.idle: Collection[str] = self._offered
        self._claimed: set[str] = set()  # The new families that take an old one's place.
        self.alterations = [found for name in self._old | self._offered for found in self._of_family(name)]
        added = after.scrape.served - before.scrape.served - self._claimed
        self.alterations += (_added(block) for name, block in self._new.items() if name in added)

    def reply(self, made: Sequence[Alteration], extremes: Extremes | None, fetch: int, decoys: bool) -> bytes:
        blocks = {name: Block(name) for name in self._offered} | self._old
        if extremes:
            for part in extremes.parts:
                block = blocks.get(part.family)
                if not block or not block.lines:
                    block = (self._new.get(part.family) if part.like else None) or self._offered.get(
                        part.family
                    )
                if block:
                    blocks[part.family] = block.with_extremes(extremes, part, fetch)
        for alteration in made:
            alteration.apply(blocks)
        names = sorted(set(map(decoy_for, self._old))) if decoys else ()
        added = (Block(name).changed([Line("", {}, "0")], TYPE="gauge") for name in names)
        return ("".join(block.text() for block in (*blocks.values(), *added)) + self._end).encode()

    def _of_family(self, name: str) -> Iterator[Alteration]:
        before, after = self._step.before, self._step.after
        old, answer = self._offered.get(name) or self._old[name], after.family(name, before)
        if name in self.idle and answer.presence != "absent":
            yield from FamilyPair(self._step, old, Block(name)).lost_labels(only_confirmed=True)
            return
        if name in after.scrape.served:
            yield from FamilyPair(self._step, old, self._new[name]).alterations()
            return
        successor = None if answer.holds or name in self._new else after.successor(name, before)
        twin = successor if successor in before.scrape.served else None  # Both were served for a while.
        new_name = None if twin or successor in self._claimed else successor
        if new_name:
            self._claimed.add(new_name)
            if name not in self.idle and new_name in after.scrape.served:
                yield from FamilyPair(self._step, old, self._new[new_name]).alterations()
        elif twin:
            yield from _alignment(old, self._old[twin])
        elif answer.presence in ("idle", "off"):
            yield from FamilyPair(self._step, old, Block(name)).lost_labels(only_confirmed=True)

        def remove(blocks: Blocks) -> None:
            if new_name and blocks[name].lines:
                blocks[name], blocks[new_name] = blocks[name].changed(name=new_name), Block(new_name)
            else:
                blocks[name] = self._new.get(name) or Block(name)  # The new scrape may still name it.

        yield Alteration(
            name=name,
            family=name,
            what=removal(answer),
            apply=remove,
            kind="empty" if name in self._new else "removed",
            answer=answer,
            successor=successor,
            parts=[Part(name), Part(twin, like=name)] if twin else [Part(name)],
        )


def decoy_for(family: str) -> str:
    """Return a name that only begins as the family's does."""
    return family.replace(".", "_").partition("_")[0] + "_unheard_of"


def _added(block: Block) -> Alteration:
    def add(blocks: Blocks) -> None:
        if not blocks.get(block.name, Block("")).lines:  # Else it was idle, and has been given a series.
            blocks[block.name] = block

    return Alteration(name=block.name, family=block.name, what="is added", effect="gain", apply=add)


def _alignment(old: Block, successor: Block) -> Iterator[Alteration]:
    """Both were read a moment apart. One who reads either name must get the same numbers from each."""
    ours, theirs = ({line.identity: float(line.value) for line in block.lines} for block in (old, successor))

    def align(blocks: Blocks) -> None:
        blocks[old.name] = blocks[old.name].changed(blocks[successor.name].lines)

    if ours != theirs and ours.keys() == theirs.keys() and all(theirs[key] or not ours[key] for key in ours):
        yield Alteration(name=old.name, family=old.name, what="has other values", effect="gain", apply=align)


def _offer(block: Block, labels: Collection[str]) -> Block:
    """Make up one series of a family that has none. A program's list gives no type, so it has every part."""
    named = dict.fromkeys(sorted(labels), "1")
    parts = [
        Line("_bucket", named | {"le": "+Inf"}, "0"),
        Line("_sum", named, "0"),
        Line("_count", named, "0"),
    ]
    plain = [Line("", named, "0")]
    of_type = {"histogram": parts, "summary": parts[1:], "untyped": plain + parts}
    return block.changed(plain if block.name.endswith("_total") else of_type.get(block.type, plain))
