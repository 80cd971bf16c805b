"""How a new series of Summaries differs in shape from an old one, as alterations of the old one."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from fixturegen.catalog.answer import Answer
from fixturegen.changes.model import Step
from fixturegen.collectors.alteration import Alteration, Respelling, removal
from fixturegen.collectors.extremes import Extremes, Part
from fixturegen.formats.summary import LIST_LABELS
from fixturegen.formats.text import json_values

_Replies = list[Any]
_Path = tuple[str, ...]  # The keys that lead to a value. A list on the way stands for each of its entries.

_LISTS = ("pods", "containers", *LIST_LABELS)
_SYSTEM_NAMES = ("node", "systemContainers", "name")  # The only names that are the kubelet's own choice.


class AlterableSummary:
    def __init__(self, step: Step) -> None:
        self._step, self._text = step, step.before.scrape.reading.text
        self._old, self._new = (
            _values(_replies(self._text)),
            _values(_replies(step.after.scrape.reading.text)),
        )
        self._sections = {path[:length] for path in self._new for length in range(len(path))}
        self._paths = {_family(path): path for path in self._old}
        self.served: Collection[str] = self._paths
        self.idle: Collection[str] = ()
        self.alterations = [
            *(self._remove(path) for path in self._old if path not in self._new),
            *(self._add(path) for path in self._new if path not in self._old),
            *(found for path in self._old if path in self._new for found in self._change_values(path)),
        ]

    def reply(self, made: Sequence[Alteration], extremes: Extremes | None, fetch: int, decoys: bool) -> bytes:
        """The series itself gives each fetch its next reply."""
        replies = _replies(self._text)
        if extremes:
            for part, (index, reply) in product(extremes.parts, enumerate(replies)):
                if part.family in self._paths and part.family in self._step.before.scrape.types:
                    _mapping(self._paths[part.family], partial(extremes.number, part, fetch=index))([reply])
        for alteration in made:
            alteration.apply(replies)
        return "".join(json.dumps(reply, indent=1) + "\n" for reply in replies).encode()

    def _answer(self, path: _Path) -> Answer:
        """A time or a name is no family. If its whole section goes, the numbers there answer for it."""
        before, name = self._step.before, _family(path)
        if name not in before.scrape.types and path[:-1] not in self._sections:
            name = next(
                (other for other in before.scrape.types if other.startswith(f"{_family(path[:-1])}.")), name
            )
        return self._step.after.family(name, before)

    def _remove(self, path: _Path) -> Alteration:
        def remove(replies: _Replies) -> None:
            for length in range(len(path), 0, -1):
                for holder in _holders(replies, path[: length - 1]):
                    inside = holder.get(path[length - 1])
                    is_bare = not any(inside) if isinstance(inside, list) else not inside
                    if length == len(path) or (is_bare and path[:length] not in self._sections):
                        holder.pop(path[length - 1], None)

        answer = self._answer(path)
        return _of_key(path, "", removal(answer), remove, kind="removed", answer=answer)

    def _add(self, path: _Path) -> Alteration:
        def add(replies: _Replies) -> None:
            for length in range(1, len(path) + 1):
                for holder in _holders(replies, path[: length - 1]):
                    holder.setdefault(
                        path[length - 1],
                        self._new[path][-1] if length == len(path) else self._section(path[:length]),
                    )

        return _of_key(path, "", "is added", add, effect="gain")

    def _section(self, path: _Path) -> Any:
        return [{}] if path[-1] in _LISTS else {}

    def _change_values(self, path: _Path) -> Iterator[Alteration]:
        before, after = self._old[path], self._new[path]
        changes = (found for found in self._step.changes if found.family == _family(path))
        if isinstance(before[-1], str) != isinstance(after[-1], str):
            retype = _mapping(path, str if isinstance(after[-1], str) else lambda _: after[-1])
            yield _of_key(path, " type", "has another type", retype)
        elif zero := next((found for found in changes if found.change == "zero"), None):
            to_zero = _mapping(path, lambda _: 0)
            yield _of_key(path, " zero", "is 0 everywhere", to_zero, kind="zero", answer=zero.answer)
        elif path == _SYSTEM_NAMES:
            yield from (self._rename(path, text) for text in sorted(set(before) - set(after)))

    def _rename(self, path: _Path, text: str) -> Alteration:
        before, label, stand_in = self._step.before, LIST_LABELS["systemContainers"], f"other-{text[::-1]}"
        return Alteration(
            name=f'node.systemContainers{{name="{text}"}}',
            family="node.systemContainers",
            what=f'has no entry with name="{text}"',
            apply=_mapping(path, lambda value: stand_in if value == text else value),
            respellings=[Respelling("name", text, stand_in)],
            answer=self._step.after.value(before.scrape.family_with(label, text) or "", label, text, before),
        )


def _of_key(path: _Path, end: str, what: str, apply: Callable[[_Replies], None], **more: Any) -> Alteration:
    name = _family(path)
    return Alteration(name=name + end, family=name, what=what, apply=apply, parts=[Part(name)], **more)


def _replies(text: str) -> _Replies:
    return [reply for value in json_values(text) for reply in (value if isinstance(value, list) else [value])]


def _values(replies: _Replies) -> dict[_Path, list[Any]]:
    found: dict[_Path, list[Any]] = {}

    def note(value: Any, path: _Path) -> None:
        if isinstance(value, dict):
            for key, child in value.items():
                note(child, (*path, key))
        elif isinstance(value, list):
            for child in value:
                note(child, path)
        elif value is not None:
            found.setdefault(path, []).append(value)

    note(replies, ())
    return found


def _holders(value: Any, path: _Path) -> Iterator[dict[str, Any]]:
    """The objects at that path."""
    if isinstance(value, list):
        for child in value:
            yield from _holders(child, path)
    elif isinstance(value, dict):
        yield from _holders(value.get(path[0]), path[1:]) if path else [value]


def _mapping(path: _Path, convert: Callable[[Any], Any]) -> Callable[[_Replies], None]:
    def apply(replies: _Replies) -> None:
        for holder in _holders(replies, path[:-1]):
            if path[-1] in holder:
                holder[path[-1]] = convert(holder[path[-1]])

    return apply


def _family(path: _Path) -> str:
    for start, scope in ((("pods", "containers"), "container"), (("pods",), "pod")):
        if path[: len(start)] == start:
            return ".".join([scope, *path[len(start) :]])
    return ".".join(path)
