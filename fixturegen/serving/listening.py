"""One component on one port of loopback."""

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.serving.addresses import HOST
from fixturegen.serving.component import Component
from fixturegen.serving.request_body import STALL_SECONDS, read_body

_WAKING_SECONDS = 5
_LONGEST_BODY = 10_000_000
_PIECE = 65_536


class Listener(Struct, frozen=True):
    url: str
    port: int
    component: Component


@contextmanager
def listening(component: Component, port: int, context: ssl.SSLContext | None) -> Iterator[Listener]:
    try:
        server = _Server(component, port, context)
    except (OSError, OverflowError) as error:
        raise Failure(
            f"Cannot listen on port {port} for {component.name}: {error}. Give another --port."
        ) from None
    port = server.socket.getsockname()[1]
    thread = threading.Thread(target=server.serve_until_stopped, daemon=True)
    thread.start()
    try:
        yield Listener(f"{'https' if context else 'http'}://{HOST}:{port}", port, component)
    finally:
        server.stopped.set()
        with suppress(OSError):
            socket.create_connection(
                (HOST, port), timeout=_WAKING_SECONDS
            ).close()  # This wakes the thread at once.
        thread.join()
        server.server_close()


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 256

    def __init__(self, component: Component, port: int, context: ssl.SSLContext | None) -> None:
        self.component, self._context = component, context
        self.stopped = threading.Event()
        self.connections: set[socket.socket] = set()
        super().__init__((HOST, port), _Handler)

    def serve_until_stopped(self) -> None:
        while not self.stopped.is_set():
            self.handle_request()

    def finish_request(self, request: Any, client_address: Any) -> None:
        request.settimeout(STALL_SECONDS)
        with (
            suppress(OSError),  # A client may leave or stall at any time, or speak no TLS.
            self._context.wrap_socket(request, server_side=True) if self._context else request as connection,
        ):
            self.connections.add(connection)
            try:
                super().finish_request(connection, client_address)
            finally:
                self.connections.discard(connection)

    def server_close(self) -> None:
        super().server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def _respond(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        is_body_read = self._discard_body()
        answer = self.server.component.answer(self.command, self.path, headers)
        if answer.delay and self.server.stopped.wait(answer.delay):
            return
        self.send_response_only(answer.status)
        for name, value in (*answer.headers.items(), ("Date", self.date_time_string())):
            self.send_header(name, value)
        if answer.stays_open and self.command != "HEAD":
            self._stream(answer.body, answer.stays_open)
            return
        self.send_header("Content-Length", str(len(answer.body)))
        if not is_body_read:
            self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self._write(answer.body[: len(answer.body) // 2] if answer.cut_short else answer.body)
        if answer.when_sent:
            answer.when_sent()
        self.close_connection = self.close_connection or answer.cut_short

    def _discard_body(self) -> bool:
        """If it stayed unread, the client might see a reset in place of the refusal of its write."""
        try:
            read_body(self, _LONGEST_BODY)
        except (ValueError, OverflowError):
            return False
        return True

    def _write(self, data: bytes) -> None:
        """Send it in pieces. The timeout is for one write, and a slow reader has not stalled."""
        for start in range(0, len(data), _PIECE):
            self.wfile.write(data[start : start + _PIECE])

    def _stream(self, body: bytes, seconds: float) -> None:
        """Send the body, and then nothing until the time is over, the client leaves or the replay stops."""
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        if body:
            self._write(b"%x\r\n%s\r\n" % (len(body), body))
        self.connection.settimeout(seconds)
        with suppress(TimeoutError):
            self.connection.recv(1)
        self.wfile.write(b"0\r\n\r\n")

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _respond

    def log_message(self, format: str, *args: object) -> None:
        """Requests are kept by the component, and not printed."""
