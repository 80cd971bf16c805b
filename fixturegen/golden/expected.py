"""The two kinds of golden that Beats' Go tests read: events, and the same events as documents."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

from fixturegen.formats.text import MAX_BYTES, MIB, FormatError
from fixturegen.mapping.events import Event, nested
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import MODULE_MARK

Kind = Literal["events", "documents"]
Entry = dict[str, Any]

_CONSTANTS = {
    "Timestamp": "0001-01-01T00:00:00Z",
    "Error": None,
    "Host": "",
    "Service": "",
    "Took": 0,
    "Period": 0,
    "DisableTimeSeries": False,
}
_SMALLEST_ENTRY = 280  # Bytes, of an event with no field.
_INDENT = re.compile(rb"\n +")


def entries(metricset: Metricset, events: Iterable[Event], kind: Kind = "events") -> Iterator[Entry]:
    for event in events:
        root, module, own = _parts(metricset, event)
        if kind == "events":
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


def plain_fields(metricset: Metricset, event: Event) -> Entry:
    """The event's fields in one object, with no envelope."""
    root, module, own = _parts(metricset, event)
    return root | module | own


def key_paths(metricset: Metricset, kind: Kind) -> dict[str, tuple[str, ...]]:
    """Where each key label lies in an entry."""
    module: tuple[str, ...] = ("ModuleFields",) if kind == "events" else ("kubernetes",)
    own = ("MetricSetFields",) if kind == "events" else (*module, _dataset(metricset).rpartition(".")[2])
    return {
        field.lstrip(MODULE_MARK): (
            *(module if field[0] == MODULE_MARK else own),
            *field.lstrip(MODULE_MARK).split("."),
        )
        for field in metricset.key_fields
    }


def golden_bytes(metricset: Metricset, events: list[Event], kind: Kind = "events") -> bytes:
    """This refuses a golden that would be too large to be read again."""
    require_few(len(events))
    content = io.BytesIO()
    for entry in entries(metricset, events, kind):
        ordered = entry if kind == "documents" else _sorted_inside(entry)
        text = json.dumps(
            ordered, ensure_ascii=False, allow_nan=False, sort_keys=kind == "documents"
        ).encode()
        if kind == "documents":
            lines = b"\n    " + msgspec.json.format(text, indent=4).replace(b"\n", b"\n    ")
        else:
            spaced = b"\n " + msgspec.json.format(text, indent=1).replace(b"\n", b"\n ")
            lines = _INDENT.sub(lambda indent: indent[0].replace(b" ", b"\t"), spaced)
        content.write((b"," if content.tell() else b"[") + lines)
        if content.tell() > MAX_BYTES - 3:
            raise _too_large(len(events))
    content.write(b"\n]\n" if events else b"[]\n")
    return content.getvalue()


def require_few(events: int) -> None:
    if events * _SMALLEST_ENTRY > MAX_BYTES:
        raise _too_large(events)


def _too_large(events: int) -> FormatError:
    return FormatError(
        f"its {events:,} events would make a golden larger than the limit of {MAX_BYTES // MIB} MiB. "
        "Scrape a smaller cluster, or map fewer key labels."
    )


def _dataset(metricset: Metricset) -> str:
    return metricset.namespace or f"kubernetes.{metricset.name}"


def _parts(metricset: Metricset, event: Event) -> tuple[Entry, Entry, Entry]:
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
    return nested(root), nested(module), nested(own)


def _sorted_inside(entry: Entry) -> Entry:
    """Go writes the fields of a struct in their order, and the keys of a map sorted."""
    return {key: _sorted(value) for key, value in entry.items()}


def _sorted(value: Any) -> Any:
    return {key: _sorted(value[key]) for key in sorted(value)} if isinstance(value, dict) else value
