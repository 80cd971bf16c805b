"""How a family that both versions have differs between them, as alterations of the old one."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any

from fixturegen.catalog.answer import IN_BOTH, ONLY_NAN, Answer
from fixturegen.changes.model import Step
from fixturegen.collectors.alteration import Alteration, Respelling
from fixturegen.collectors.blocks import DISTRIBUTIONS, POINTS, Block, Blocks, Line
from fixturegen.collectors.extremes import Part

_CODE_LENGTH = 3  # A number this long is taken for a label's value wherever the output has it.


class FamilyPair:
    def __init__(self, step: Step, old: Block, new: Block) -> None:
        self._step, self._old, self._new = step, old, new
        self._before, self._after = step.before, step.after
        self._renames: dict[tuple[str, str], str] = {}  # From a label and a lost value to what replaces that.

    def alterations(self) -> Iterator[Alteration]:
        old, new = self._old, self._new
        if old.raw == new.raw:
            return
        if old.name == self._step.source.source.version_family:
            before, after = old.lines[0].labels, new.lines[0].labels
            words = [Respelling(label, text, after.get(label, "")) for label, text in before.items()]
            what = "names the new version"
            yield self._edit(
                " version", what, lambda _: new.lines, effect="version", respellings=words, parts=()
            )
            return
        changes = self._step.changes_of(new.name)
        if "stability" in changes or "deprecated" in changes:
            was, now = (block.headers.get("HELP", "") for block in (old, new))
            what, words = "has another stability, or is deprecated", [Respelling("", was, now)]
            yield self._rewrite(
                " help", what, lambda block: block.changed(HELP=now), respellings=words, parts=()
            )
        is_rebuilt = old.type != new.type and bool({old.type, new.type} & DISTRIBUTIONS)
        if old.type != new.type:
            lines, what = new.lines if is_rebuilt else None, f"was a {old.type}, and is a {new.type}"
            yield self._rewrite(" type", what, lambda block: block.changed(lines, TYPE=new.type), kind="type")
        if unit := changes.get("unit"):
            # No number can be trusted, so the test is whether it misses them.
            yield self._edit(" unit", "may have another unit", lambda _: [], kind="unit", answer=unit.answer)
        if is_rebuilt:
            return
        for label, values in old.values.items():
            if label in POINTS and old.type in DISTRIBUTIONS:
                yield from self._points(label, values, new.values.get(label, set()))
            elif label in new.values and not self._step.source.label_holds_object_names(new.name, label):
                yield from self._values(label, values, new.values[label])
        yield from self._gained_labels()
        yield from self.lost_labels()
        for suffix in sorted({line.suffix for line in old.lines} - {line.suffix for line in new.lines}):
            if suffix in ("_sum", "_count"):
                yield self._edit(suffix, f"lost its {suffix[1:]}", _without(suffix))
        if _is_all_nan(new) and not _is_all_nan(old):
            yield self._edit(" NaN", "has only NaN", _setting("NaN"), answer=ONLY_NAN)
        elif zero := changes.get("zero"):
            yield self._edit(" zero", "is 0 in every series", _setting("0"), kind="zero", answer=zero.answer)
        elif rows := changes.get("zero_rows"):
            what = "no longer has its rows of 0"
            yield self._edit(" zero rows", what, _without_zeros, kind="zero_rows", answer=rows.answer)

    def _edit(
        self, end: str, what: str, edit: Callable[[list[Line]], Iterable[Line]], **more: Any
    ) -> Alteration:
        return self._rewrite(end, what, lambda block: block.changed(edit(block.lines)), **more)

    def _rewrite(self, end: str, what: str, rewrite: Callable[[Block], Block], **more: Any) -> Alteration:
        name = self._old.name

        def apply(blocks: Blocks) -> None:
            blocks[name] = rewrite(blocks[name])

        more.setdefault("parts", [Part(name)])
        return Alteration(name=name + end, family=name, what=what, apply=apply, **more)

    def _values(self, label: str, before: set[str], after: set[str]) -> Iterator[Alteration]:
        """A value with no successor gets a stand-in, which only one who asks for the value can notice."""
        taken = set(before)
        for text in sorted(before - after):
            answer = self._after.value(self._new.name, label, text, self._before)
            if answer.code == "name_of_a_thing":
                continue
            successor = (
                None
                if answer.holds
                else self._after.value_successor(self._new.name, label, text, self._before)
            )
            heir = dict(successor.values)[label] if successor else text
            self._renames[label, text] = heir
            taken.add(served := _stand_in(text, taken | after) if heir in taken else heir)
            word = Respelling("" if text.isdigit() and len(text) >= _CODE_LENGTH else label, text, served)
            parts = [Part(self._old.name, label, text)]
            instead = str(successor) if successor else None
            yield self._relabel(
                label, text, word, kind="values", answer=answer, successor=instead, parts=parts
            )

    def _points(self, label: str, before: set[str], after: set[str]) -> Iterator[Alteration]:
        """A bound moves to a new one that keeps the buckets in order, or else a hair up. A quantile goes."""
        gained, floor = sorted(after - before, key=float), -math.inf
        for text in sorted(before - after, key=float):
            point = float(text)
            low = max([floor, *(other for other in map(float, before) if other < point)])
            high = min((other for other in map(float, before) if other > point), default=math.inf)
            moved = respelt = next((other for other in gained if float(other) == point), None)
            if not respelt and label == "le" and math.isfinite(point):
                free = (other for other in gained if low < float(other) < high)
                beside = f"{point + (abs(point) or 1e-3) / 1e6:.12g}"
                moved = min(free, key=lambda other: abs(float(other) - point), default=beside)
            floor = float(moved) if moved else floor
            yield self._relabel(
                label,
                text,
                Respelling(label, text, moved) if moved else None,
                kind="buckets",
                answer=IN_BOTH if respelt else self._after.bound(self._new.name, point, self._before),
                successor=respelt and f'{label}="{respelt}"',
            )

    def _relabel(self, label: str, text: str, word: Respelling | None, **more: Any) -> Alteration:
        def relabel(lines: list[Line]) -> Iterator[Line]:
            for line in lines:
                if line.labels.get(label) != text:
                    yield line
                elif word:
                    yield line.with_labels(line.labels | {label: word.new})

        pair = f'{label}="{text}"'
        more |= {"label": label, "respellings": [word] if word else [], "only_reshapes": bool(word)}
        return self._edit(f"{{{pair}}}", f"has no series with {pair}", relabel, **more)

    def lost_labels(self, *, only_confirmed: bool = False) -> Iterator[Alteration]:
        for label in self._old.values:
            if label not in self._new.values and label not in POINTS:
                answer = self._after.label(self._new.name, label, self._before)
                if answer.presence == "absent" or not only_confirmed:
                    yield self._lose_label(label, answer)

    def _lose_label(self, label: str, answer: Answer) -> Alteration:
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

        heir = None if answer.holds else self._after.label_successor(self._new.name, label, self._before)
        what = f"has no value for the label {label}" if is_empty else f"lost the label {label}"
        more = {"kind": "labels", "answer": answer, "successor": heir and f"the label {heir}"}
        return self._edit(f"{{{label}}}", what, drop, label=label, only_reshapes=True, **more)

    def _gained_labels(self) -> Iterator[Alteration]:
        """Where they split a series, the first part keeps its value, and the second is the new scrape's.

        Then the parts change places. That only moves the output of one who keeps a single part.
        """
        old, new = self._old, self._new
        lost, gained = (
            [key for key in a.values if key not in {*b.values, *POINTS}] for a, b in ((old, new), (new, old))
        )
        if not gained:
            return
        shared = [label for label in old.values if label in new.values and label not in POINTS]
        copies = {label: gone for label in gained for gone in lost if old.values[gone] & new.values[label]}
        # By the shared labels, and then by the gained ones: the value of each line.
        splits: dict[tuple[str, ...], dict[tuple[str, ...], dict[tuple[str, ...], str]]] = {}
        for line in new.lines:
            parts = splits.setdefault(line.values_of(shared), {})
            parts.setdefault(line.values_of(gained), {})[line.role] = line.value
        order = list(dict.fromkeys(label for line in (*new.lines, *old.lines) for label in line.labels))
        order.sort(key=lambda label: label in POINTS)

        def extended(line: Line, part: tuple[str, ...]) -> Line:
            copied = {label: line.labels.get(gone, "") for label, gone in copies.items()}
            labels = line.labels | dict(zip(gained, part, strict=True)) | copied
            return line.with_labels({label: labels[label] for label in order if label in labels})

        has_same_bounds = old.values.get("le") == new.values.get("le")
        second_parts: set[object] = set()

        def extend(lines: list[Line]) -> Iterator[Line]:
            later = []
            for line in lines:
                now = (
                    self._renames.get(pair, pair[1])
                    for pair in zip(shared, line.values_of(shared), strict=True)
                )
                parts = splits.get(tuple(now), {})
                first, *others = parts or list(next(iter(splits.values())))[:1]
                yield extended(line, first)
                for part in () if lost else others[:1]:
                    real = parts[part].get(line.role) if has_same_bounds and not line.is_extreme else None
                    later.append(extended(line, part).with_value(real or line.value))
            second_parts.update(line.identity for line in later)
            yield from later

        def swap(lines: list[Line]) -> list[Line]:
            return sorted(lines, key=lambda line: line.identity not in second_parts)

        given = {
            label: frozenset(new.values[label] | old.values.get(copies.get(label, ""), set()))
            for label in gained
        }
        end, what = "{" + ",".join(gained) + "}", f"gains the label {', '.join(gained)}"
        yield self._edit(end, what, extend, effect="gain", new_labels=given, only_reshapes=True)
        if not lost and any(len(parts) > 1 for parts in splits.values()):
            what += ", which splits its series, and the collector keeps only one part"
            yield self._edit(end, what, swap, effect="order", parts=())


def _without(suffix: str) -> Callable[[list[Line]], Iterable[Line]]:
    return lambda lines: (line for line in lines if line.suffix != suffix)


def _without_zeros(lines: list[Line]) -> Iterable[Line]:
    return (line for line in lines if float(line.value))


def _setting(value: str) -> Callable[[list[Line]], Iterable[Line]]:
    return lambda lines: (line.with_value(value) for line in lines)


def _is_all_nan(block: Block) -> bool:
    return all(math.isnan(float(line.value)) for line in block.lines)


def _stand_in(text: str, taken: set[str]) -> str:
    """Only the end differs, so a pattern for a whole class of values still matches. A number stays one."""
    if text.isdigit():
        others = (str(int(text) // 100 * 100 + 70 + step) for step in count())
    else:
        others = (text[:-1] + ("zq" if text[-1] == "q" else "qz") + "z" * step for step in count())
    return next(other for other in others if other not in taken)
