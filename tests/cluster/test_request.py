"""Faults that a real component does not make on request, from a server on loopback."""

import socket
import threading
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import pytest

from fixturegen.capture.scraper import Scraper
from fixturegen.cluster import request
from fixturegen.errors import Failure
from fixturegen.mapping.schema import Endpoint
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
        cluster = SimpleNamespace(get=partial(request.get, connect))
        return Scraper(run, cluster, "secret").reply(Endpoint(component="thing", scheme="http"))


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
