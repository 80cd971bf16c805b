"""Faults that a real component does not make on request, from a server on loopback."""

import socket
import threading
from contextlib import contextmanager
from functools import partial

import pytest

from fixturegen.capture.scraper import Scraper
from fixturegen.cluster import request
from fixturegen.errors import Failure
from fixturegen.mapping.schema import OwnVersion, Source
from fixturegen.root.root import Root
from fixturegen.serving.server import serving as replaying
from tests.rig.engine import quiet_run

pytestmark = pytest.mark.usefixtures("own_cache")

GOOD = b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\na 1\n"
PASSING = {
    "answered 500": b"HTTP/1.1 500 Oops\r\nContent-Length: 0\r\n\r\n",
    "cut short": GOOD[:-1],
    "was cut short": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\na 1\n\r\n",
    "did not answer": b"",
}


@contextmanager
def serving(*answers):
    """The last answer is repeated."""
    heard, done = [], threading.Event()

    def serve():
        while (connection := server.accept()[0]) and not done.is_set():
            with connection:
                heard.append(connection.recv(4096))
                connection.sendall(answers[min(len(heard), len(answers)) - 1])
        connection.close()

    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = partial(socket.create_connection, server.getsockname())
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield connect, heard
        finally:
            done.set()
            connect().close()
            thread.join()


def scrape(connect, timeout):
    with quiet_run(timeout) as run:
        source = Source(component="thing", scheme="http")
        return Scraper(run, source, partial(request.get, connect, source, "secret")).reply()


def test_passing_faults_are_outlasted_and_no_token_goes_out_in_the_clear():
    with serving(*PASSING.values(), GOOD) as (connect, heard):
        assert scrape(connect, 60) == b"a 1\n"
    assert len(heard) == 5
    assert b"secret" not in b"".join(heard)


@pytest.mark.parametrize("cause", PASSING)
def test_a_fault_that_stays_is_named_with_what_was_awaited(cause):
    with (
        serving(PASSING[cause]) as (connect, _),
        pytest.raises(Failure, match=f"from thing /metrics.\n.*{cause}"),
    ):
        scrape(connect, 0.2)


@pytest.mark.parametrize(
    ("keys", "is_sent"),
    [
        ({}, True),
        ({"token": False}, False),
        ({"target": "pod/x"}, False),
        ({"version": OwnVersion(family="x")}, False),
        ({"target": "pod/x", "token": True}, True),
    ],
)
def test_the_token_goes_only_to_kubernetes_and_to_a_source_that_asks(root, keys, is_sent):
    with replaying(Root(root).modules["scheduler"].fixtures()[:1], tls=True) as served:
        listener = served.listeners["scheduler"]
        connect = partial(socket.create_connection, ("127.0.0.1", listener.port))
        request.get(connect, Source(component="thing", **keys), "secret")
    assert ("authorization" in listener.component.requests[0].headers) == is_sent
