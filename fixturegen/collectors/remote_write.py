"""A store on loopback for a collector that sends its samples by Prometheus' remote write, version 1."""

import json
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cramjam

from fixturegen.collectors.command import MAX_OUTPUT, CollectorFailed
from fixturegen.formats.text import MIB, printable
from fixturegen.serving.request_body import STALL_SECONDS, read_body
from fixturegen.serving.server import HOST

_STALE = struct.pack("<Q", 0x7FF0000000000002)  # The NaN with which a scraper marks the end of a series.
_WIDTHS = {1: 8, 5: 4}  # Of protobuf's wire types that have a fixed one.
_SECONDS_BETWEEN_LOOKS = 0.02
_NOT_VERSION_1 = "sent something other than version 1 of remote write to {remote_write}"


class Store(ThreadingHTTPServer):
    """It answers a write at once and reads it later, as a sender that is stopped drops what has to wait."""

    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__((HOST, 0), _Handler)
        self.url = f"http://{HOST}:{self.server_port}/api/v1/write"
        self.mistake = ""
        self.refused = ""  # The form that was last answered with 415, until a write is taken.
        self._unread: list[bytes] = []
        self._lines: set[str] = set()
        self._size = 0
        self._lock = threading.Lock()

    def take(self, body: bytes) -> None:
        with self._lock:
            self.refused = ""
            self._unread.append(body)
            if sum(map(len, self._unread)) > MAX_OUTPUT:
                self._read()

    def text(self) -> str:
        """Return each different sample as a line of a scrape, with no time."""
        with self._lock:
            self._read()
        if self.mistake:
            raise CollectorFailed(f"the command {self.mistake}.")
        if self.refused:
            raise CollectorFailed(
                f"the command {_NOT_VERSION_1}: {self.refused}. It got 415, and did not send it again."
            )
        return "\n".join(self._lines)

    def _read(self) -> None:
        bodies, self._unread = self._unread, []
        with self.noting_mistakes():
            for body in bodies:
                if cramjam.snappy.decompress_raw_len(body) > MAX_OUTPUT:
                    raise OverflowError
                for series in _fields(bytes(cramjam.snappy.decompress_raw(body)), 1):
                    for line in set(_lines(series)) - self._lines:
                        self._size += len(line)
                        if self._size > MAX_OUTPUT:
                            raise OverflowError
                        self._lines.add(line)

    @contextmanager
    def noting_mistakes(self) -> Iterator[None]:
        try:
            yield
        except OverflowError:
            self.mistake = f"sent more than the limit of {MAX_OUTPUT // MIB} MiB to {{remote_write}}"
        except (ValueError, IndexError, struct.error, cramjam.DecompressionError):
            self.mistake = _NOT_VERSION_1


@contextmanager
def receiving() -> Iterator[Store]:
    with Store() as store:
        threading.Thread(target=store.serve_forever, args=(_SECONDS_BETWEEN_LOOKS,), daemon=True).start()
        try:
            yield store
        finally:
            store.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Store
    timeout = STALL_SECONDS

    def do_POST(self) -> None:
        store, other_form = self.server, self._other_form()
        with suppress(OSError):  # The collector was stopped while it wrote.
            with store.noting_mistakes():
                body = read_body(self, MAX_OUTPUT)
                if other_form:
                    store.refused = other_form
                else:
                    store.take(body)
            self.send_response(400 if store.mistake else 415 if other_form else 204)
            self.end_headers()

    def _other_form(self) -> str:
        """Name the form of a write that is not taken. vmagent tries zstd first, and snappy after a 415."""
        if "proto=io.prometheus.write.v2" in self.headers.get("Content-Type", ""):
            return "version 2"
        encoding = self.headers.get("Content-Encoding", "snappy").strip().lower()
        return "" if encoding == "snappy" else printable(encoding)[:40]

    def log_message(self, format: str, *args: object) -> None:
        """Nothing is printed."""


def _lines(series: bytes) -> Iterator[str]:
    labels = {_text(label, 1): _text(label, 2) for label in _fields(series, 1)}
    name = labels.pop("__name__", "")
    pairs = ",".join(f"{key}={json.dumps(text, ensure_ascii=False)}" for key, text in sorted(labels.items()))
    for sample in _fields(series, 2):
        if (value := next(_fields(sample, 1), bytes(8))) != _STALE:
            yield f"{name}{{{pairs}}} {repr(struct.unpack('<d', value)[0]).removesuffix('.0')}"


def _text(message: bytes, number: int) -> str:
    return next(_fields(message, number), b"").decode()


def _fields(message: bytes, number: int) -> Iterator[bytes]:
    """The contents of each field of a protobuf message that has this number."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        if tag & 7 == 0:
            position = _varint(message, position)[1]
            continue
        size, position = (_WIDTHS[tag & 7], position) if tag & 7 in _WIDTHS else _varint(message, position)
        if tag >> 3 == number:
            yield message[position : position + size]
        position += size


def _varint(message: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index in range(10):
        value |= (message[start + index] & 0x7F) << (7 * index)
        if message[start + index] < 0x80:
            return value, start + index + 1
    raise ValueError
