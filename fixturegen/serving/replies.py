"""What is served at one path: a scrape, a series of Summaries, or one recorded reply of the kubelet."""

import json
import time
from typing import Any, Protocol

from fixturegen.formats.text import decode, json_spans
from fixturegen.serving.clock import TimedScrape, summaries_at
from fixturegen.serving.messages import JSON, Question, json_line

_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"
_OPENMETRICS = "application/openmetrics-text; version=1.0.0; charset=utf-8"

_TRUE = ("1", "t", "T", "true", "True", "TRUE")  # As Go reads a boolean.
# What stays of a node, a pod and a container with only_cpu_and_memory.
_CPU_AND_MEMORY = {"nodeName", "podRef", "name", "startTime", "cpu", "memory", "swap"}
_PARTS = {"node", "pods", "systemContainers", "containers"}


class Reply(Protocol):
    content_type: str
    methods: tuple[str, ...]  # With none, any will do. A path that has some may also end in a slash.

    def body(self, question: Question, *, advance: bool) -> bytes:
        """Without `advance`, the next request gets this reply again."""


class Scrape:
    methods: tuple[str, ...] = ()

    def __init__(self, data: bytes, *, live_clock: bool) -> None:
        is_openmetrics = data.rstrip().endswith(b"\n# EOF")
        self.content_type = _OPENMETRICS if is_openmetrics else _PROMETHEUS
        self._data = TimedScrape(data, is_openmetrics=is_openmetrics) if live_clock else data

    def body(self, question: Question, *, advance: bool) -> bytes:
        return self._data if isinstance(self._data, bytes) else self._data.at(time.time())


class Summaries:
    content_type = JSON
    methods: tuple[str, ...] = ("GET", "POST")

    def __init__(self, data: bytes, *, live_clock: bool) -> None:
        series = _split_series(data)
        self._rest = summaries_at(series, time.time()) if live_clock else series

    def body(self, question: Question, *, advance: bool) -> bytes:
        body = self._rest[0]
        if advance:
            self._rest = self._rest[1:] or self._rest
        if question.query.get("only_cpu_and_memory") in _TRUE:
            return json.dumps(_only_cpu_and_memory(json.loads(body)), indent=1).encode()
        return body


class Recorded:
    content_type = JSON
    methods: tuple[str, ...] = ("GET",)

    def __init__(self, value: Any) -> None:
        self._value = value

    def body(self, question: Question, *, advance: bool) -> bytes:
        return json_line(self._value)


def _split_series(data: bytes) -> list[bytes]:
    """Each reply with the line end that followed it. `jq --slurp` has made a list of some series."""
    text, start = decode(data), 0
    replies: list[bytes] = []
    for value, end in json_spans(text):
        end += text.startswith("\n", end)
        pieces = map(json.dumps, value) if isinstance(value, list) else [text[start:end].lstrip()]
        replies += (piece.encode() for piece in pieces)
        start = end
    return replies


def _only_cpu_and_memory(part: Any) -> Any:
    if isinstance(part, list):
        return list(map(_only_cpu_and_memory, part))
    if not isinstance(part, dict):
        return part
    return {
        key: _only_cpu_and_memory(value) if key in _PARTS else value
        for key, value in part.items()
        if key in _PARTS or key in _CPU_AND_MEMORY
    }
