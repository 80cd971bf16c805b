"""The kubelet's /stats/summary: one reply, or many one after another."""

import math
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any

import msgspec
from msgspec import Struct

from fixturegen.formats.families import Family, Series
from fixturegen.formats.text import FormatError, json_values, not_a_reply, printable
from fixturegen.formats.usage import NODE, Snapshot, Subject, Usage

_WANTED = "a kubelet Summary"
_COUNTERS = ("usageCoreNanoSeconds", "Faults", "rxBytes", "txBytes", "Errors", "total")

_Stats = dict[str, Any]


class Summary(Struct, frozen=True):
    node: str
    snapshots: list[Snapshot]
    # Each number in the last reply, named by its path: `container.memory.rssBytes`.
    numbers: dict[str, dict[Subject, float]]

    def family(self, name: str, values: dict[Subject, float]) -> Family:
        series = [Series(self._labels(subject), value) for subject, value in values.items()]
        kind = "counter" if name.endswith(_COUNTERS) else "gauge"
        return Family(name, kind, series, frozenset(label for one in series for label in one.labels))

    def _labels(self, subject: Subject) -> dict[str, str]:
        return {label: text for label, text in {"node": self.node, **subject._asdict()}.items() if text}


def looks_like_json(text: str) -> bool:
    return text[:4096].lstrip().startswith(("{", "["))


def parse_summary(text: str) -> Summary:
    if not looks_like_json(text):
        raise not_a_reply(text, _WANTED)
    nodes: set[str] = set()
    snapshots: list[Snapshot] = []
    subjects: dict[Subject, _Stats] = {}
    for value in json_values(text):
        for reply in value if isinstance(value, list) else [value]:  # `jq --slurp` makes a list.
            if not isinstance(reply, dict) or not isinstance(reply.get("node"), dict):
                cause = not_a_reply(msgspec.json.encode(reply).decode(), _WANTED)
                raise FormatError(f"in reply {len(snapshots) + 1}, {cause}") if snapshots else cause
            nodes.add(_text(reply["node"], "nodeName"))
            subjects = _subjects(reply)
            snapshots.append({subject: _usage(subject, stats) for subject, stats in subjects.items()})
    if not snapshots:
        raise not_a_reply("", _WANTED)
    numbers: dict[str, dict[Subject, float]] = {}
    for subject, stats in subjects.items():
        for path, number in _numbers(stats, subject.scope):
            numbers.setdefault(printable(path), {})[subject] = number
    return Summary(only_node(nodes), snapshots, numbers)


def only_node(nodes: set[str]) -> str:
    named = sorted(nodes - {""})
    if len(named) > 1:
        raise FormatError(f"the replies are from several nodes: {named}. Give those of one node.")
    return named[0] if named else ""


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


def _numbers(stats: _Stats, path: str) -> Iterator[tuple[str, float]]:
    for key, value in stats.items():
        if isinstance(value, dict):
            yield from _numbers(value, f"{path}.{key}")
        elif _number(value) is not None:
            yield f"{path}.{key}", value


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
    seconds = moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    return seconds if seconds > 0 else None  # Go's zero time means that there is none.
