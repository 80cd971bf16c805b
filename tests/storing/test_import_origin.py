"""`import` and `new --from` with an address."""

import base64
import gzip
import socket
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from fixturegen.storing import import_origin as origin
from tests.support import SCHEDULER, files_in, findings, fixturegen, frozen

SCRAPE = frozen("scheduler", "metrics.1.30").read_bytes()
SECRETS = "me:hunter2@{}/metrics?token=opensesame"


@contextmanager
def server(body=SCRAPE, status=200, headers=(), tls=None):
    """Yields its address and the requests so far. `body` may be a function that yields pieces."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self)
            self.send_response(status)
            for name, value in dict(headers).items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(OSError):
                for piece in body() if callable(body) else [body]:
                    self.wfile.write(piece)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        if tls:
            listener.socket = tls.wrap_socket(listener.socket, server_side=True)
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{listener.server_port}", requests
        finally:
            listener.shutdown()


def assert_refused(root, url, cause):
    before = files_in(root)
    result = fixturegen("import", "scheduler", url, root=root)
    assert result.code == 2
    assert cause in result.err
    assert "hunter" not in result.err
    assert "opensesame" not in result.err
    assert files_in(root) == before


@pytest.mark.parametrize("packed", [False, True])
def test_an_address_is_scraped_once_and_its_secrets_are_kept_nowhere(root, packed):
    options = {"body": gzip.compress(SCRAPE), "headers": {"Content-Encoding": "gzip"}} if packed else {}
    with server(**options) as (address, requests):
        result = fixturegen("import", "scheduler", "http://" + SECRETS.format(address), root=root)
    assert result.code == 0
    (request,) = requests
    assert request.path == "/metrics?token=opensesame"
    assert request.headers["Authorization"] == "Basic " + base64.b64encode(b"me:hunter2").decode()
    assert (root / SCHEDULER / "metrics.1.30").read_bytes() == SCRAPE
    assert findings(root) == []
    for content in (*files_in(root).values(), (result.out + result.err).encode()):
        assert b"hunter2" not in content
        assert b"opensesame" not in content


def test_a_draft_from_an_address_is_the_draft_from_its_reply(tmp_path):
    with server() as (address, requests):
        assert fixturegen("new", "mine", f"--from=http://{address}/metrics", root=tmp_path / "a").code == 0
    assert len(requests) == 1
    fixturegen("new", "mine", f"--from={frozen('scheduler', 'metrics.1.30')}", root=tmp_path / "b")
    assert files_in(tmp_path / "a/modules") == files_in(tmp_path / "b/modules")


def endless():
    while True:
        yield b"# a comment\n" * 2**14


def dripping():
    while True:
        yield b"#"
        time.sleep(0.02)


def silent():
    time.sleep(1)
    yield b""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"status": 403}, "answered 403 Forbidden"),
        ({"status": 404}, "usually /metrics"),
        ({"status": 302, "headers": {"Location": "/metrics"}, "body": b""}, "redirects without end"),
        ({"body": b"<html>Log in</html>"}, "HTML page"),
        ({"body": b""}, "it is empty"),
        ({"headers": {"Content-Length": str(len(SCRAPE) + 1)}}, "cut short"),
        ({"headers": {"Content-Encoding": "gzip"}}, "damaged"),
        ({"body": endless}, "limit of 1 MiB"),
        ({"body": gzip.compress(bytes(2**22)), "headers": {"Content-Encoding": "gzip"}}, "limit of 1 MiB"),
    ],
)
def test_a_bad_reply_is_named_and_stores_nothing(root, monkeypatch, options, cause):
    monkeypatch.setattr(origin, "MAX_BYTES", 2**20)
    with server(**options) as (address, _):
        assert_refused(root, "http://" + SECRETS.format(address), cause)


@pytest.mark.parametrize(
    ("body", "limit", "cause"),
    [(dripping, "_WHOLE_SECONDS", "has not ended"), (silent, "_SILENCE_SECONDS", "was silent")],
)
def test_a_slow_server_is_given_up_on(root, monkeypatch, body, limit, cause):
    monkeypatch.setattr(origin, limit, 0.1)
    with server(body) as (address, _):
        assert_refused(root, f"http://{address}/metrics", cause)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://" + SECRETS, "cannot be reached"),
        (SECRETS, "start it with http://"),
        ("{}/metrics", "start it with http://"),
        ("ftp://" + SECRETS, "start it with http://"),
        ("http://127.0.0.1:1/hunter@{}/metrics", "not a valid address"),
        ("http://me:hunter2@127.0.0.1:port/metrics", "not a valid address"),
        ("http://{}/metrics?token=a@opensesame", "cannot be reached"),
        ("http://", "not a valid address"),
    ],
)
def test_a_wrong_address_is_named_without_its_secrets(root, url, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert_refused(root, url.format(f"127.0.0.1:{closed.getsockname()[1]}"), cause)


def test_a_certificate_is_checked_and_its_ca_can_be_named(root, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with server(tls=context, headers={"Content-Length": str(len(SCRAPE))}) as (address, _):
        assert_refused(root, "https://" + SECRETS.format(address), "REQUESTS_CA_BUNDLE")
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        assert fixturegen("import", "scheduler", f"https://{address}/metrics", root=root).code == 0


def test_https_to_a_plain_server_says_so(root):
    with server() as (address, _):
        assert_refused(root, f"https://{address}/metrics", "Try http://")
