"""Listeners on loopback, one for each component."""

import socket
import ssl
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import naming, read_bytes
from fixturegen.root.module import Fixture
from fixturegen.serving.component import Component
from fixturegen.serving.messages import Request

HOST = "127.0.0.1"


class Listener(Struct, frozen=True):
    url: str
    port: int
    component: Component


class Served(Struct, frozen=True):
    # By module. Where a module has several components, each later one is under MODULE/ENDPOINT.
    listeners: dict[str, Listener]
    ca_file: Path | None
    _paths: dict[str, list[tuple[Component, str]]]  # Where the sources of each module are served.

    def fetches(self, module: str) -> int:
        """How often the module was sent whole: the lowest count among those of its sources that ever were."""
        counts = (component.served[path] for component, path in self._paths[module])
        return min(filter(None, counts), default=0)

    @property
    def requests(self) -> list[Request]:
        components = dict.fromkeys(listener.component for listener in self.listeners.values())
        return [request for component in components for request in component.requests]


@contextmanager
def serving(
    fixtures: Iterable[Fixture],
    *,
    port: int = 0,
    tls: bool = False,
    token: str | None = None,
    replies: Mapping[Path, bytes] | None = None,
    live_clock: bool = False,
) -> Iterator[Served]:
    """Every reply is read before anything listens, so no request can lead to a file. Port 0 is any."""
    components: dict[tuple[object, ...], Component] = {}
    names: dict[str, Component] = {}
    paths: set[tuple[object, ...]] = set()
    places: dict[str, list[tuple[Component, str]]] = {}
    for fixture in fixtures:
        source = fixture.source
        key: tuple[object, ...] = (source.component, source.port)
        if (*key, source.path) in paths:  # Two modules have a fixture of their own for one path.
            key = (*key, fixture.id)
        paths.add((*key, source.path))
        component = components.setdefault(key, Component(source.component, token))
        with naming(fixture.path):
            data = replies[fixture.path] if replies and fixture.path in replies else read_bytes(fixture.path)
            component.add(source.path, data, is_series=source.format == "summary", live_clock=live_clock)
        places.setdefault(fixture.module.name, []).append((component, source.path.partition("?")[0]))
        if names.setdefault(fixture.module.name, component) is not component:
            names[f"{fixture.module.name}/{fixture.prefix}"] = component
    with ExitStack() as stack:
        context, ca_file = (
            _certificate(Path(stack.enter_context(TemporaryDirectory()))) if tls else (None, None)
        )
        listeners = {
            component: stack.enter_context(_listening(component, port and port + index, context))
            for index, component in enumerate(components.values())
        }
        yield Served({name: listeners[component] for name, component in names.items()}, ca_file, places)


def _certificate(folder: Path) -> tuple[ssl.SSLContext, Path]:
    import trustme  # It is slow to import.

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(HOST, "localhost").configure_cert(context)
    authority.cert_pem.write_to_path(str(folder / "ca.crt"))
    return context, folder / "ca.crt"


@contextmanager
def _listening(component: Component, port: int, context: ssl.SSLContext | None) -> Iterator[Listener]:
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
            socket.create_connection((HOST, port), timeout=5).close()  # This wakes the thread at once.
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
        with (
            suppress(OSError),  # A client may leave at any time, or speak no TLS.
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
        answer = self.server.component.answer(self.command, self.path, headers)
        if answer.delay and self.server.stopped.wait(answer.delay):
            return
        self.send_response_only(answer.status)
        for name, value in (*answer.headers.items(), ("Content-Length", str(len(answer.body)))):
            self.send_header(name, value)
        self.send_header("Date", self.date_time_string())
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            self.send_header("Connection", "close")  # The request's body is not read.
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(answer.body[: len(answer.body) // 2] if answer.cut_short else answer.body)
        if answer.when_sent:
            answer.when_sent()
        self.close_connection = self.close_connection or answer.cut_short

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _respond

    def log_message(self, format: str, *args: object) -> None:
        """Requests are kept by the component, and not printed."""
