"""The kubelet's /stats/summary: one reply, or many one after another."""

import math
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any

import msgspec
from msgspec import Struct

from fixturegen.formats.families import Family, Series
from fixturegen.formats.snapshots import NODE, Snapshot, Subject, Usage, newest_time
from fixturegen.formats.text import FormatError, json_values, not_a_reply, printable

_WANTED = "a kubelet Summary"
_COUNTERS = ("usageCoreNanoSeconds", "Faults", "rxBytes", "txBytes", "Errors", "total")
# Each list whose entries have names, and the label that holds the name.
LIST_LABELS = {"systemContainers": "system_container", "volume": "volume", "interfaces": "interface"}
LABELS = ("node", *Subject._fields, *LIST_LABELS.values())

_Stats = dict[str, Any]
_Names = tuple[tuple[str, str], ...]  # Those of the list entries in which a number lies, with their labels.
Place = tuple[Subject, _Names]


class Summary(Struct, frozen=True):
    node: str
    snapshots: list[Snapshot]
    # Each number in the newest reply, named by its path: `container.memory.rssBytes`.
    numbers: dict[str, dict[Place, float]]

    def family(self, name: str, values: dict[Place, float]) -> Family:
        series = [Series(self._labels(*place), value) for place, value in values.items()]
        return Family(
            name=name,
            type="counter" if name.endswith(_COUNTERS) else "gauge",
            label_names=frozenset(label for member in series for label in member.labels),
            series=series,
        )

    def _labels(self, subject: Subject, names: _Names) -> dict[str, str]:
        labels = {"node": self.node, **subject._asdict(), **dict(names)}
        return {label: text for label, text in labels.items() if text}


def looks_like_json(text: str) -> bool:
    """A sample with a quoted name starts with a brace too, but has no colon after its first string."""
    start = text[:4096].lstrip()
    after_name = start.split('"', 2)[-1].lstrip() if start.startswith('{"') else ""
    return start.startswith(("{", "[")) and not after_name.startswith((",", "}"))


def parse_summary(text: str) -> Summary:
    if not looks_like_json(text):
        raise not_a_reply(text, _WANTED)
    nodes: set[str] = set()
    snapshots: list[Snapshot] = []
    first: dict[Subject, _Stats] = {}
    last: dict[Subject, _Stats] = {}
    for value in json_values(text):
        for reply in value if isinstance(value, list) else [value]:  # `jq --slurp` makes a list.
            if not isinstance(reply, dict) or not isinstance(reply.get("node"), dict):
                cause = not_a_reply(msgspec.json.encode(reply).decode(), _WANTED)
                raise FormatError(f"in reply {len(snapshots) + 1}, {cause}") if snapshots else cause
            nodes.add(_text(reply["node"], "nodeName"))
            last = _subjects(reply)
            first = first or last
            snapshots.append({subject: _usage(subject, stats) for subject, stats in last.items()})
    if not snapshots:
        raise not_a_reply("", _WANTED)
    if _is_newest_first(snapshots):
        snapshots.reverse()
        last = first
    numbers: dict[str, dict[Place, float]] = {}
    for subject, stats in last.items():
        for path, place, number in _numbers(stats, subject.scope, ()):
            numbers.setdefault(printable(path), {})[subject, place] = number
    return Summary(only_node(nodes), snapshots, numbers)


def only_node(nodes: set[str]) -> str:
    named = sorted(nodes - {""})
    if len(named) > 1:
        raise FormatError(f"the replies are from several nodes: {named}. Give those of one node.")
    return named[0] if named else ""


def _is_newest_first(snapshots: list[Snapshot]) -> bool:
    times = [newest_time(snapshot) for snapshot in snapshots]
    return times[0] > times[-1] > -math.inf and times == sorted(times, reverse=True)


def _subjects(reply: _Stats) -> dict[Subject, _Stats]:
    found = {NODE: reply["node"]}
    pods = {}
    for pod in _oldest_first(reply.get("pods")):
        reference = _section(pod, "podRef")
        if name := _text(reference, "name"):
            pods[Subject(_text(reference, "namespace"), name)] = pod
    for subject, pod in pods.items():
        found[subject] = pod
        for container in _oldest_first(pod.get("containers")):
            if name := _text(container, "name"):
                found[subject._replace(container=name)] = container
    return found


def _oldest_first(entries: object) -> list[_Stats]:
    """Around a restart the kubelet lists one name twice. In this order, the later start wins."""
    listed = [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    return sorted(listed, key=lambda entry: _moment(entry.get("startTime")) or -math.inf)


def _usage(subject: Subject, stats: _Stats) -> Usage:
    cpu = _section(stats, "cpu")
    for key in ("usageCoreNanoSeconds", "usageNanoCores"):
        if cpu.get(key) is not None and _number(cpu[key]) is None:
            raise FormatError(f"{key} of {subject} is {str(cpu[key])[:40]!r}, not a 64-bit number.")
    return Usage(
        time=_moment(cpu.get("time")),
        counter=cpu.get("usageCoreNanoSeconds"),
        started=_moment(stats.get("startTime")),
        nanocores=cpu.get("usageNanoCores"),
        working_set=_number(_section(stats, "memory").get("workingSetBytes")),
    )


def _numbers(stats: _Stats, path: str, place: _Names) -> Iterator[tuple[str, _Names, float]]:
    for key, value in stats.items():
        if isinstance(value, dict):
            yield from _numbers(value, f"{path}.{key}", place)
        elif key in LIST_LABELS:
            for entry in _oldest_first(value):
                yield from _numbers(
                    entry, f"{path}.{key}", (*place, (LIST_LABELS[key], _text(entry, "name")))
                )
        elif _number(value) is not None:
            yield f"{path}.{key}", place, value


def _number(value: Any) -> float | None:
    return value if type(value) in (int, float) and abs(value) <= 2**64 else None


def _section(stats: _Stats, key: str) -> _Stats:
    section = stats.get(key)
    return section if isinstance(section, dict) else {}


def _text(stats: _Stats, key: str) -> str:
    text = stats.get(key)
    return printable(text) if isinstance(text, str) else ""


def _moment(value: object) -> float | None:
    if value is None:
        return None
    try:
        moment = msgspec.convert(value, datetime)
    except msgspec.ValidationError:
        raise FormatError(f"{str(value)[:40]!r} is not a time such as 2030-01-01T00:00:00Z.") from None
    if moment.year == 1:
        return None  # Go's zero time means that there is none.
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
