"""How a family that both scrapes serve differs between them, as alterations of the old one."""

import math
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any, Protocol

from fixturegen.changes.model import Change, ChangeKind
from fixturegen.collectors.alteration import Alteration, Respelling, proven_by
from fixturegen.collectors.blocks import Block, Blocks, Labels, Line
from fixturegen.drift.values import lasting_values, names_a_thing

_POINTS = ("le", "quantile")
_DISTRIBUTIONS = ("histogram", "summary")
_MOST_TO_PAIR = 200  # Of the values that one label loses. Pairing them by likeness takes quadratic time.
_IN_BOTH = "Both fixtures serve the family, and show this."


class _Scrape(Protocol):
    """What a pair needs of the `AlterableScrape` that it belongs to."""

    version_family: str | None

    def change(self, family: str, kind: ChangeKind, label: str | None = None) -> Change | None: ...

    def raise_zeros(self, name: str, label: str = "", text: str | None = None) -> None: ...


class FamilyPair:
    def __init__(self, scrape: _Scrape, old: Block, new: Block) -> None:
        self._scrape, self._old, self._new = scrape, old, new
        self._renames: dict[str, Labels] = {}  # By label, from each value that is lost to what replaces it.

    def alterations(self) -> Iterator[Alteration]:
        old, new = self._old, self._new
        if old.raw == new.raw:
            return
        if old.name == self._scrape.version_family and old.lines and new.lines:
            yield self._version()
            return
        if self._change("stability") or self._change("deprecated"):
            yield self._help()
        if old.type != new.type:
            yield self._type()
        if old.lines and not new.lines:
            self._scrape.raise_zeros(old.name)
            yield self._edit("", "it has no sample", lambda lines: [], **proven_by(self._change("empty")))
        elif old.lines and (old.type == new.type or not {old.type, new.type} & {*_DISTRIBUTIONS}):
            yield from self._values()
            yield from self._labels()
            yield from self._parts()
            yield from self._numbers()

    def _change(self, kind: ChangeKind, label: str | None = None) -> Change | None:
        return self._scrape.change(self._new.name, kind, label)

    def _edit(
        self, end: str, what: str, edit: Callable[[list[Line]], Iterable[Line]], **more: Any
    ) -> Alteration:
        return self._rewrite(end, what, lambda block: block.changed(edit(block.lines)), **more)

    def _rewrite(self, end: str, what: str, rewrite: Callable[[Block], Block], **more: Any) -> Alteration:
        name = self._old.name

        def apply(blocks: Blocks) -> None:
            blocks[name] = rewrite(blocks[name])

        return Alteration(name=name + end, family=name, what=what, apply=apply, **more)

    def _version(self) -> Alteration:
        before, after = self._old.lines[0].labels, self._new.lines[0].labels
        words = [Respelling(label, text, after.get(label, "")) for label, text in before.items()]
        what = "it names the new version"
        return self._edit(" version", what, lambda _: self._new.lines, effect="version", respellings=words)

    def _help(self) -> Alteration:
        before, after = (block.headers.get("HELP", "") for block in (self._old, self._new))
        return self._rewrite(
            " help",
            "its HELP text has another stability, or says that it is deprecated",
            lambda block: block.changed(HELP=after),
            respellings=[Respelling("", before, after)],
        )

    def _type(self) -> Alteration:
        old, new = self._old, self._new
        lines = new.lines if {old.type, new.type} & {*_DISTRIBUTIONS} else None
        what = f"type {old.type} to {new.type}"
        return self._rewrite(
            " type", what, lambda block: block.changed(lines, TYPE=new.type), kind="type", evidence=_IN_BOTH
        )

    def _values(self) -> Iterator[Alteration]:
        for label, before in self._old.values.items():
            after = self._new.values.get(label, set())
            if label in _POINTS and self._old.type in _DISTRIBUTIONS:
                yield from self._points(label, before, after)
            elif after and (change := self._change("values", label)):
                yield from self._renamed(label, before - after, after - before, change)
            elif after and not names_a_thing(self._old.name, label):
                yield from self._renamed(label, lasting_values(before - after), set(), None)

    def _renamed(
        self, label: str, lost: set[str], gained: set[str], change: Change | None
    ) -> Iterator[Alteration]:
        """A value with no successor gets one that is made up, so a sum over all values stays what it was."""
        pairs = _paired(lost, gained) if len(lost) <= _MOST_TO_PAIR else {}
        self._renames[label] = dict(pairs)
        taken = self._old.values[label] | gained
        for text in sorted(lost):
            what = (
                f'{label}="{text}" is now "{pairs[text]}"' if text in pairs else f'{label}="{text}" is gone'
            )
            if text not in pairs:
                pairs[text] = _made_up(text, taken)
                taken.add(pairs[text])
            self._scrape.raise_zeros(self._old.name, label, text)
            yield self._relabel(label, text, pairs[text], what, **proven_by(change))

    def _points(self, label: str, before: set[str], after: set[str]) -> Iterator[Alteration]:
        """A bound moves to a new one where that keeps the buckets in order, and is otherwise dropped."""
        kept, gained = sorted(map(float, before & after)), sorted(after - before, key=float)
        floor = -math.inf
        for text in sorted(before - after, key=float):
            low = max([floor, *(point for point in kept if point < float(text))])
            high = min((point for point in kept if point > float(text)), default=math.inf)
            free = [bound for bound in gained if low < float(bound) < high or float(bound) == float(text)]
            moved = min(free, key=lambda bound: abs(float(bound) - float(text)), default=None)
            floor = float(moved) if moved else floor
            what = f'{label}="{text}" is now "{moved}"' if moved else f'{label}="{text}" is gone'
            yield self._relabel(label, text, moved, what, kind="buckets", evidence=_IN_BOTH)

    def _relabel(self, label: str, text: str, successor: str | None, what: str, **proof: Any) -> Alteration:
        def relabel(lines: list[Line]) -> Iterator[Line]:
            for line in lines:
                if line.labels.get(label) != text:
                    yield line
                elif successor:
                    yield line.with_labels(line.labels | {label: successor})

        words = [Respelling(label, text, successor)] if successor else []
        return self._edit(f"{{{label}={text}}}", what, relabel, label=label, respellings=words, **proof)

    def _labels(self) -> Iterator[Alteration]:
        before, after = (
            [label for label in block.values if label not in _POINTS] for block in (self._old, self._new)
        )
        lost = [label for label in before if label not in after]
        if gained := [label for label in after if label not in before]:
            yield self._gain_labels(gained, lost)
        yield from map(self._lose_label, lost)

    def _lose_label(self, label: str) -> Alteration:
        is_empty = any(label in line.labels for line in self._new.lines)

        def drop(lines: list[Line]) -> Iterable[Line]:
            merged: dict[object, Line] = {}
            for line in lines:
                kept = {key: "" if key == label else text for key, text in line.labels.items()}
                line = line.with_labels({key: text for key, text in kept.items() if is_empty or key != label})
                if earlier := merged.get(line.identity):
                    line = line.with_value(repr(float(earlier.value) + float(line.value)).removesuffix(".0"))
                merged[line.identity] = line
            return merged.values()

        what = f"the label {label} is {'empty on every series' if is_empty else 'gone'}"
        return self._edit(f"{{{label}}}", what, drop, label=label, **proven_by(self._change("labels")))

    def _gain_labels(self, gained: list[str], lost: list[str]) -> Alteration:
        """Where the new labels split a series, its first part has the whole value and the second has 0."""
        old, new = self._old, self._new
        shared = [label for label in old.values if label in new.values and label not in _POINTS]
        copies = {label: gone for label in gained for gone in lost if old.values[gone] & new.values[label]}
        splits: dict[tuple[str, ...], list[Labels]] = {}
        for line in new.lines:
            found = splits.setdefault(tuple(line.labels.get(label, "") for label in shared), [])
            if (
                len(found) < 2
                and (extra := {label: line.labels.get(label, "") for label in gained}) not in found
            ):
                found.append(extra)
        order = list(dict.fromkeys(label for line in (*new.lines, *old.lines) for label in line.labels))
        order.sort(key=lambda label: label in _POINTS)

        def extend(lines: list[Line]) -> Iterator[Line]:
            second_parts = []
            for line in lines:
                labels = line.labels
                now = (
                    self._renames.get(key, {}).get(labels.get(key, ""), labels.get(key, "")) for key in shared
                )
                first, *others = splits.get(tuple(now)) or next(iter(splits.values()))[:1]
                copied = {label: labels.get(gone, "") for label, gone in copies.items()}
                yield line.with_labels(_in_order(labels | first | copied, order))
                for extra in () if lost else others:
                    second_parts.append(line.with_labels(_in_order(labels | extra, order)).with_value("0"))
            yield from second_parts

        given = {label: new.values[label] | old.values.get(copies.get(label, ""), set()) for label in gained}
        return self._edit(
            "{" + ",".join(gained) + "}",
            f"it gains the label {', '.join(gained)}",
            extend,
            effect="gain",
            new_labels={label: frozenset(values) for label, values in given.items()},
        )

    def _parts(self) -> Iterator[Alteration]:
        before, after = ({line.suffix for line in block.lines} for block in (self._old, self._new))
        yield from map(self._lose_part, sorted((before - after) & {"_sum", "_count"}))

    def _lose_part(self, suffix: str) -> Alteration:
        def drop(lines: list[Line]) -> Iterable[Line]:
            return (line for line in lines if line.suffix != suffix)

        return self._edit(suffix, f"it has no {suffix[1:]}", drop, evidence=_IN_BOTH)

    def _numbers(self) -> Iterator[Alteration]:
        if _is_all_nan(self._new) and not _is_all_nan(self._old):
            yield self._edit(" NaN", "every value is NaN", _setting("NaN"), **proven_by(None))
        elif change := self._change("zero"):
            yield self._edit(" zero", "every value is 0", _setting("0"), **proven_by(change))


def _setting(value: str) -> Callable[[list[Line]], Iterable[Line]]:
    return lambda lines: (line.with_value(value) for line in lines)


def _is_all_nan(block: Block) -> bool:
    return all(math.isnan(float(line.value)) for line in block.lines)


def _in_order(labels: Labels, order: list[str]) -> Labels:
    return {label: labels[label] for label in order if label in labels}


def _paired(lost: set[str], gained: set[str]) -> Labels:
    """The most alike are paired first."""
    likeness = {(old, new): SequenceMatcher(None, old, new).ratio() for old in lost for new in gained}
    pairs: Labels = {}
    for old, new in sorted(likeness, key=lambda pair: (-likeness[pair], pair)):
        if old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs


def _made_up(text: str, taken: set[str]) -> str:
    """Only the end differs, so a pattern for a whole class of values still matches."""
    made = text[:-1] + ("qz" if text[-1] != "q" else "zq")
    while made in taken:
        made += "z"
    return made
