"""A collector's output as records of plain words, so that two outputs can be compared whatever their form.

A record is a line of text, or the values of one JSON object with those of the objects around it. No word is
taken for a field: a record is kept if some record of the other output has all of its words.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from msgspec import Struct

from fixturegen.collectors.alteration import Respelling
from fixturegen.collectors.output import item_name

Leaf = tuple[str, Any]  # A value, with the path of keys that leads to it. A line of text has no path.
# A leaf's path, one of its words, and the how-manyeth of that word it is.
Atom = tuple[str, str, int]
Atoms = frozenset[Atom]

LENGTH = "#length"  # There is one for each leaf, and it says how many words that has.
NONZERO = "#nonzero"  # There is one for each number other than 0.
SUCCEEDED = "§family"  # It starts the word for a family and for the one that takes its place.

_MOST_INHERITED = 16  # The values of a larger object are too many to be what names the objects in it.
_NUMBER = r"[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?"
_IS_NUMBER = re.compile(rf"-?{_NUMBER}")
_WORD = re.compile(rf"(?:(?<!\w)-)?{_NUMBER}|§?[^\W\d_][^\W_]*|[^\w\x00-\x7f]")
_PART = re.compile(r"[^\W_]+")
_EDGE_BEFORE, _EDGE_AFTER = r"(?<![^\W_])", r"(?![^\W_])"


class Record(Struct, frozen=True, cache_hash=True):
    leaves: tuple[Leaf, ...]
    name: str | None = None  # The metric that it is about, if it says.

    def text(self, leaves: Iterable[Leaf] | None = None) -> str:
        shown = self.leaves if leaves is None else leaves
        return ", ".join(
            f"{path}={json.dumps(value, ensure_ascii=False)}" if path else str(value) for path, value in shown
        )


def records_of(items: Sequence[Any]) -> list[Record]:
    return [record for item in items for record in _records(item, "", (), None)]


def _records(value: Any, path: str, around: tuple[Leaf, ...], name: str | None) -> Iterator[Record]:
    own: list[Leaf] = []
    inner: list[Leaf] = []

    def sort_out(value: Any, path: str) -> None:
        if isinstance(value, dict):
            for key, child in value.items():
                sort_out(child, f"{path}.{key}" if path else key)
        elif isinstance(value, list):
            for child in value:
                (inner if isinstance(child, dict | list) else own).append((path, child))
        else:
            own.append((path, value))

    sort_out(value, path)
    name = (None if isinstance(value, str) else item_name(value)) or name
    if own:
        yield Record((*around, *own), name)
    for child_path, child in inner:
        yield from _records(
            child, child_path, (*around, *own) if len(own) <= _MOST_INHERITED else around, name
        )


class Vocabulary:
    """It gives a record's atoms, which are the same for words that the new version only spells otherwise."""

    def __init__(
        self,
        respellings: Iterable[Respelling] = (),
        successors: Mapping[str, str] = {},
        new_labels: Iterable[tuple[str, frozenset[str]]] = (),
    ) -> None:
        pairs = [pair for pair in respellings if pair.old != pair.new and _key(pair.old) and _key(pair.new)]
        self._same = _classes([(pair.old, pair.new) for pair in pairs], "§word")
        self._same |= _classes(list(successors.items()), SUCCEEDED)
        texts = {text for pair in pairs for text in (pair.old, pair.new)} | {
            *successors,
            *successors.values(),
        }
        anywhere = {text for pair in pairs if not pair.label for text in (pair.old, pair.new)}
        self._words = _any_of(text for text in texts if text in anywhere or not _is_number(text))
        labels = _any_of(pair.label for pair in pairs if _is_number(pair.old) and pair.label).pattern
        self._labelled_number = re.compile(rf'((?:"|{labels}\W{{1,2}}))({_NUMBER})(?![\w.])', re.IGNORECASE)
        given: dict[str, set[str]] = {}
        for label, values in new_labels:
            given.setdefault(label, set()).update(values)
        forms = (
            rf"{_any_of([label]).pattern}(?:\W{{1,4}}{_any_of(values).pattern}|[=:] ?(?:\"\"|(?=[,;}}]|\Z)))"
            for label, values in given.items()
        )
        self._new_labels = re.compile("|".join(forms) or "(?!)", re.IGNORECASE)
        self.atoms = cache(self._atoms)
        self.words = cache(self._leaf_words)

    def _atoms(self, record: Record) -> Atoms:
        counts = Counter(word for leaf in record.leaves for word in self.words(*leaf))
        return frozenset((*word, index) for word, count in counts.items() for index in range(count))

    def _leaf_words(self, path: str, value: Any) -> list[tuple[str, str]]:
        place = " ".join(self._split(path, is_name=True))
        if isinstance(value, str):
            words = self._split(value, is_name=bool(path))
        else:
            is_label = self._labelled_number.match(f"{path.rpartition('.')[2]}={value}")
            words = self._split(json.dumps(value), is_name=bool(is_label))
        if not words:
            return []  # It is empty, or a label that the new version adds.
        numbers = [NONZERO for word in words if _is_number(word) and float(word) != 0]
        return [(place, word) for word in (*words, *numbers, f"{LENGTH} {len(words)}")]

    def _split(self, text: str, *, is_name: bool) -> list[str]:
        """A bare number is taken for a label's value only in a name, or after a quote or its label."""
        text = self._new_labels.sub(" ", text)
        text = self._words.sub(lambda found: f" {self._same.get(_key(found[0]), found[0])} ", text)
        if not is_name:
            text = self._labelled_number.sub(lambda found: f"{found[1]} {self._number(found[2])} ", text)
        words = map(_rounded, _WORD.findall(text))
        return [self._number(word) if is_name and _is_number(word) else word for word in words]

    def _number(self, text: str) -> str:
        return self._same.get(_key(text), text) if float(text) else text


def mentions(records: Iterable[Record], name: str) -> bool:
    """Whether the name is in any of them, whatever its case and whatever joins its parts."""
    pattern = _any_of([name])
    return any(pattern.search(record.text()) for record in records)


def is_wording(atom: Atom) -> bool:
    """Whether it stays when only the numbers of a record change, or when the record grows."""
    return not _is_number(atom[1]) and not atom[1].startswith(LENGTH)


def _is_number(text: str) -> bool:
    return bool(_IS_NUMBER.fullmatch(text))


def _rounded(word: str) -> str:
    """0.0 is 0, and the last digits of a sum of fractions depend on their order."""
    return f"{float(word):.13g}" if "." in word else word


def _key(text: str) -> str:
    return repr(float(text)) if _is_number(text) else "".join(_PART.findall(text)).lower()


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    """A collector may change the case of a name, and what joins its parts."""
    forms = {r"[\W_]{0,3}".join(map(re.escape, _PART.findall(text.lower()))) for text in texts} - {""}
    longest_first = "|".join(sorted(forms, key=len, reverse=True)) or "(?!)"
    return re.compile(rf"{_EDGE_BEFORE}(?:{longest_first}){_EDGE_AFTER}", re.IGNORECASE)


def _classes(pairs: list[tuple[str, str]], mark: str) -> dict[str, str]:
    """One word for all the texts that these pairs link."""
    classes: dict[str, str] = {}
    for number, pair in enumerate(pairs):
        joined = {classes.get(_key(text)) for text in pair}
        members = [*(key for key, word in classes.items() if word in joined), *map(_key, pair)]
        classes |= dict.fromkeys(members, f"{mark}{number}")
    return classes
