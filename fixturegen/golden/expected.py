"""The two kinds of golden that Beats' Go tests read: events, and the same events as documents."""

import json
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Literal

import msgspec

from fixturegen.formats.text import MAX_BYTES, MIB, FormatError
from fixturegen.mapping.events import Event, nested
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import MODULE_MARK

GoldenForm = Literal["events", "documents"]
JsonObject = dict[str, Any]

_CONSTANTS = {
    "Timestamp": "0001-01-01T00:00:00Z",
    "Error": None,
    "Host": "",
    "Service": "",
    "Took": 0,
    "Period": 0,
    "DisableTimeSeries": False,
}
_PARTS = ("RootFields", "ModuleFields", "MetricSetFields")
_BATCH = 1000


def entries(
    metricset: Metricset, events: Iterable[Event], form: GoldenForm = "events"
) -> Iterator[JsonObject]:
    for event in events:
        root, module, own = _parts(metricset, event)
        if form == "events":
            yield {
                "RootFields": root or (None if metricset.root_fields != "empty" else {}),
                "ModuleFields": module or None,
                "MetricSetFields": own,
                "Index": "",
                "ID": "",
                "Namespace": metricset.namespace or "",
                **_CONSTANTS,
            }
        else:
            dataset = _dataset(metricset)
            yield root | {
                "event": {"dataset": dataset, "duration": 115000, "module": "kubernetes"},
                "kubernetes": module | {dataset.rpartition(".")[2]: own},
                "metricset": {"name": metricset.name, "period": 10000},
                "service": {"address": "127.0.0.1:55555", "type": "kubernetes"},
            }


def plain_fields(metricset: Metricset, event: Event) -> JsonObject:
    """The event's fields in one object, with no envelope."""
    root, module, own = _parts(metricset, event)
    return root | module | own


def key_paths(metricset: Metricset, form: GoldenForm) -> dict[str, tuple[str, ...]]:
    """Where each key label lies in an entry."""
    module: tuple[str, ...] = ("ModuleFields",) if form == "events" else ("kubernetes",)
    own = ("MetricSetFields",) if form == "events" else (*module, _dataset(metricset).rpartition(".")[2])
    return {
        field.lstrip(MODULE_MARK): (
            *(module if field[0] == MODULE_MARK else own),
            *field.lstrip(MODULE_MARK).split("."),
        )
        for field in metricset.key_fields
    }


def golden_file(metricset: Metricset, events: list[Event], form: GoldenForm = "events") -> IO[bytes]:
    """A golden can be ten times its raw file, so a large one waits on the disk.

    This refuses one that would be too large to be read again.
    """
    sample = events[:: len(events) // _BATCH + 1]
    if len(sample) < len(events) and len(_lines(metricset, sample, form)) * len(
        events
    ) > 1.05 * MAX_BYTES * len(sample):
        raise _too_large(len(events))
    file = SpooledTemporaryFile(4 * MIB)  # noqa: SIM115 (Whoever reads it closes it.)
    for start in range(0, len(events), _BATCH):
        file.write((b"," if start else b"[") + _lines(metricset, events[start : start + _BATCH], form))
    file.write(b"\n]\n" if events else b"[]\n")
    if file.tell() > MAX_BYTES:
        file.close()
        raise _too_large(len(events))
    file.seek(0)
    return file


def _lines(metricset: Metricset, events: list[Event], form: GoldenForm) -> bytes:
    """Their entries as they stand between the brackets."""
    found: list[Any] = list(entries(metricset, events, form))
    if form == "documents":
        return msgspec.json.format(_json(found, sort_keys=True), indent=4)[1:-2]
    # Go writes the fields of a struct in their order, and the keys of a map sorted.
    for entry in found:
        entry.update((part, msgspec.to_builtins(entry[part], order="sorted")) for part in _PARTS)
    text = msgspec.json.format(_json(found, sort_keys=False), indent=1)[1:-2].replace(b"\n ", b"\n\t")
    while b"\t " in text:  # JSON has no tab inside a string.
        text = text.replace(b"\t ", b"\t\t")
    return text


def _json(value: Any, *, sort_keys: bool) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, sort_keys=sort_keys).encode()


def _too_large(events: int) -> FormatError:
    return FormatError(
        f"its {events:,} events would make a golden larger than the limit of {MAX_BYTES // MIB} MiB. "
        "Scrape a smaller cluster, or map fewer key labels."
    )


def _dataset(metricset: Metricset) -> str:
    return metricset.namespace or f"kubernetes.{metricset.name}"


def _parts(metricset: Metricset, event: Event) -> tuple[JsonObject, JsonObject, JsonObject]:
    """The event's root fields, its module's and its metricset's."""
    root, own = {}, dict(event)
    module = {field[1:]: own.pop(field) for field in event if field[0] == MODULE_MARK}
    if metricset.root_fields == "container":
        runtime, found, container = str(own.get("id", "")).partition("://")
        if found:
            root["container.runtime"] = runtime
            root["container.id"] = own["id"] = container
        if "image" in own:
            root["container.image.name"] = own.pop("image")
    return root and nested(root), module and nested(module), nested(own)
