"""A root with recorded API objects, and a client for its replay."""

import http.client
import json
import lzma
import shutil
import ssl
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from fixturegen.root.provenance import Record, provenance_path, with_records
from fixturegen.root.recording import recording_checksum, recording_id
from fixturegen.root.root import Root
from fixturegen.root.versions import fixtures_for
from fixturegen.serving.server import serving
from fixturegen.version import Version
from tests.support import frozen_root, put

VERSION = Version(1, 34)
# As a real capture recorded them. No later capture changes this copy.
OBJECTS = lzma.decompress((Path(__file__).parent / "objects-1.34.json.xz").read_bytes()).decode()


def with_objects(root):
    """Give the root those objects, with their record."""
    put(root / recording_id(VERSION), OBJECTS)
    record = Record(
        provider="local",
        server_version="v1.34.3",
        image=None,
        image_digest=None,
        time="2026-12-27T12:08:00Z",
        sha256=recording_checksum(OBJECTS),
    )
    path = provenance_path(root, VERSION)
    path.write_bytes(with_records(path, {recording_id(VERSION): record}))
    return root


def whole_root(folder):
    return with_objects(shutil.copytree(frozen_root("8947a73"), folder))


def replaying(root, *names, version=VERSION, **options):
    modules = Root(root).select(names)
    return serving([fixture for module in modules for fixture in fixtures_for(module, version)], **options)


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: http.client.HTTPMessage

    @property
    def json(self):
        return json.loads(self.body)


def connect(url, ca_file=None, timeout=30):
    if ca_file:
        context = ssl.create_default_context(cafile=ca_file)
        return closing(http.client.HTTPSConnection(urlsplit(url).netloc, context=context, timeout=timeout))
    return closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=timeout))


def ask(connection, path, method="GET", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, path, headers=named)
    response = connection.getresponse()
    return Reply(response.status, response.read(), response.headers)


def fetch(url, path, method="GET", ca_file=None, **headers):
    with connect(url, ca_file) as connection:
        return ask(connection, path, method, **headers)
