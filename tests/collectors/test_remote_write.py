"""The store behind {remote_write}. test_real_services.py has a real vmagent write to it."""

import socket
import struct
from urllib.parse import urlsplit

import cramjam
import pytest

from fixturegen.collectors.command import CollectorFailed
from fixturegen.collectors.remote_write import receiving
from tests.serving.support import connect

SERIES = b"\x0a\x0e\x0a\x08__name__\x12\x02up" + b"\x12\x09\x09" + struct.pack("<d", 1)
WRITE = b"\x0a" + bytes([len(SERIES)]) + SERIES
SNAPPY = bytes(cramjam.snappy.compress_raw(WRITE))
OTHER_FORMS = [
    {"Content-Encoding": "zstd"},
    {"Content-Type": "application/x-protobuf;proto=io.prometheus.write.v2.Request"},
]


def post(store, body, headers=()):
    with connect(store.url) as connection:
        connection.request("POST", urlsplit(store.url).path, body, dict(headers))
        return connection.getresponse().status


@pytest.mark.parametrize("headers", OTHER_FORMS)
def test_another_form_gets_415_and_is_a_fault_until_it_is_sent_again(headers):
    with receiving() as store:
        assert post(store, bytes(cramjam.zstd.compress(WRITE)), headers) == 415
        with pytest.raises(CollectorFailed, match="did not send it again"):
            store.text()
        assert post(store, SNAPPY, {"Content-Encoding": "snappy"}) == 204
        assert store.text() == "up{} 1"


def test_a_body_may_come_in_chunks():
    with receiving() as store:
        assert post(store, iter([SNAPPY[:1], SNAPPY[1:20], SNAPPY[20:]])) == 204
        assert store.text() == "up{} 1"


@pytest.mark.parametrize(
    ("rest", "fault"),
    [
        (b"Transfer-Encoding: chunked\r\n\r\n5\r\nab", ""),
        (b"Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n", ""),
        (b"Content-Length: 5\r\n\r\nab", ""),
        (b"Transfer-Encoding: chunked\r\n\r\nffffffff\r\n", "sent more"),
        (b"Transfer-Encoding: chunked\r\n\r\n-1\r\n", "sent some"),
        (b"Content-Length: -1\r\n\r\n", "sent some"),
    ],
)
def test_a_write_that_is_cut_off_is_no_fault_and_a_wrong_length_is(rest, fault):
    with receiving() as store, socket.create_connection(store.server_address, timeout=30) as client:
        client.sendall(b"POST /api/v1/write HTTP/1.1\r\n" + rest)
        client.shutdown(socket.SHUT_WR)
        client.recv(100)
        assert store.mistake[:9] == fault
        assert fault or store.text() == ""
