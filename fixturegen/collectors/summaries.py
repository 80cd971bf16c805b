"""How a new series of Summaries differs in shape from an old one, as alterations of the old one."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from fixturegen.changes.model import Change
from fixturegen.collectors.alteration import Alteration, Respelling, proven_by
from fixturegen.formats.summary import LIST_LABELS
from fixturegen.formats.text import json_values

_Replies = list[Any]
_Path = tuple[str, ...]  # The keys that lead to a value. A list on the way stands for each of its entries.

_LISTS = ("pods", "containers", *LIST_LABELS)
_SYSTEM_NAMES = ("node", "systemContainers", "name")  # The only names that are the kubelet's own choice.


class AlterableSummary:
    def __init__(self, old_text: str, new_text: str, changes: Sequence[Change]) -> None:
        self._text, self._changes = old_text, {(found.family, found.change): found for found in changes}
        self._old, self._new = _values(_replies(old_text)), _values(_replies(new_text))
        self._sections = {path[:length] for path in self._new for length in range(len(path))}
        self._removed = [path for path in self._old if path not in self._new]
        self.alterations = [
            *map(self._remove, self._removed),
            *(self._add(path) for path in self._new if path not in self._old),
            *(
                alteration
                for path in self._old
                if path in self._new
                for alteration in self._change_values(path)
            ),
        ]

    def reply(
        self, made: Sequence[Alteration], *, zeros_raised: bool, strangers: Sequence[str] = ()
    ) -> bytes:
        replies = _replies(self._text)
        for path in self._removed if zeros_raised else ():
            _mapping(path, lambda value: 1 if value == 0 and value is not False else value)(replies)
        for alteration in made:
            alteration.apply(replies)
        return "".join(json.dumps(reply, indent=1) + "\n" for reply in replies).encode()

    def _proof_of_removal(self, path: _Path) -> dict[str, Any]:
        """A time or a name is no family, so it has the evidence of the numbers that went with it."""
        section = _family(path[:-1]) + "."
        beside = (
            found
            for (name, kind), found in self._changes.items()
            if kind == "removed" and name.startswith(section)
        )
        is_whole_section = path[:-1] not in self._sections
        return proven_by(
            self._changes.get((_family(path), "removed"))
            or (next(beside, None) if is_whole_section else None)
        )

    def _remove(self, path: _Path) -> Alteration:
        def remove(replies: _Replies) -> None:
            for length in range(len(path), 0, -1):
                for holder in _holders(replies, path[: length - 1]):
                    inside = holder.get(path[length - 1])
                    is_bare = not any(inside) if isinstance(inside, list) else not inside
                    if length == len(path) or (is_bare and path[:length] not in self._sections):
                        holder.pop(path[length - 1], None)

        name, proof = _family(path), self._proof_of_removal(path)
        what = "removed" if proof["proof"] == "confirmed" else "not seen"
        return Alteration(name=name, family=name, what=what, apply=remove, **proof)

    def _add(self, path: _Path) -> Alteration:
        def add(replies: _Replies) -> None:
            for length in range(1, len(path) + 1):
                for holder in _holders(replies, path[: length - 1]):
                    holder.setdefault(
                        path[length - 1],
                        self._new[path][-1] if length == len(path) else self._section(path[:length]),
                    )

        name = _family(path)
        return Alteration(name=name, family=name, what="added", effect="gain", apply=add)

    def _section(self, path: _Path) -> Any:
        return [{}] if path[-1] in _LISTS else {}

    def _change_values(self, path: _Path) -> Iterator[Alteration]:
        name, before, after = _family(path), self._old[path], self._new[path]
        if isinstance(before[-1], str) != isinstance(after[-1], str):
            retype = _mapping(path, str if isinstance(after[-1], str) else lambda _: after[-1])
            yield Alteration(name=f"{name} type", family=name, what="it has another type", apply=retype)
        elif change := self._changes.get((name, "zero")):
            to_zero = _mapping(path, lambda _: 0)
            yield Alteration(
                name=f"{name} zero", family=name, what="every value is 0", apply=to_zero, **proven_by(change)
            )
        elif path == _SYSTEM_NAMES:
            yield from (self._rename(path, text) for text in sorted(set(before) - set(after)))

    def _rename(self, path: _Path, text: str) -> Alteration:
        successor = f"other-{text[::-1]}"
        change = next((found for found in self._changes.values() if found.label == "system_container"), None)
        return Alteration(
            name=f"node.systemContainers{{name={text}}}",
            family="node.systemContainers",
            what=f'name="{text}" is gone',
            apply=_mapping(path, lambda value: successor if value == text else value),
            respellings=[Respelling("name", text, successor)],
            **proven_by(change),
        )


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
