import socket

import pytest

from fixturegen.serving import listening
from tests.serving.support import ask, connect, replaying


@pytest.fixture
def _impatient(monkeypatch):
    monkeypatch.setattr(listening, "STALL_SECONDS", 0.2)


@pytest.mark.usefixtures("_impatient")
@pytest.mark.parametrize(
    ("tls", "sent"),
    [
        (False, b""),
        (True, b""),
        (False, b"GET /metrics HTTP/1.1\r\nHost"),
        (False, b"POST /metrics HTTP/1.1\r\nContent-Length: 5\r\n\r\nab"),
    ],
)
def test_a_client_that_stalls_is_dropped(recorded, tls, sent, capfd):
    with (
        replaying(recorded, "scheduler", tls=tls) as served,
        socket.create_connection(("127.0.0.1", served.listeners["scheduler"].port), timeout=20) as client,
    ):
        client.sendall(sent)
        assert client.recv(1) == b""
    assert capfd.readouterr().err == ""


@pytest.mark.usefixtures("_impatient")
def test_a_quiet_watch_has_not_stalled(recorded):
    with replaying(recorded, "scheduler") as served, connect(served.api.url) as connection:
        assert ask(connection, "/api/v1/nodes?watch=1&timeoutSeconds=1").json["type"] == "ADDED"


def test_the_connection_outlives_a_write_in_chunks(recorded):
    with replaying(recorded, "scheduler") as served, connect(served.api.url) as connection:
        connection.request("POST", "/api/v1/namespaces", iter([b"{", b"}"]))
        refusal = connection.getresponse()
        assert (refusal.status, refusal.will_close) == (403, False)
        refusal.read()
        assert ask(connection, "/version").status == 200
