"""A release site or an image registry on loopback."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from fixturegen.programs.tools import ARCHITECTURE, SYSTEM


class CutShort(bytes):
    """A body of which only half is sent."""


class ErrorPage(bytes):
    """What a proxy in front of a mirror answers."""

    def __new__(cls, status):
        page = super().__new__(cls, b"<!DOCTYPE html>\n<html>\n" + b"<p>Sorry.</p>\n" * 30 + b"</html>\n")
        page.status = status
        return page


@contextmanager
def mirror(files):
    """Serves bytes or files by their path, and yields its URL. The dictionary may be changed meanwhile."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = files.get(self.path[1:])
            body = found.read_bytes() if isinstance(found, Path) else found or b""
            self.send_response(404 if found is None else getattr(found, "status", 200))
            self.send_header("Content-Length", str(len(body)))
            if "/manifests/" in self.path:
                self.send_header("Content-Type", "application/vnd.oci.image.manifest.v1+json")
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if isinstance(found, CutShort) else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def sha256(content):
    return hashlib.sha256(content.read_bytes() if isinstance(content, Path) else content).hexdigest()


def release_files(release, programs):
    """As Kubernetes' release site has them."""
    files = {"release/stable.txt": release.encode(), f"release/stable-{release[1:5]}.txt": release.encode()}
    for name, content in programs.items():
        path = f"release/{release}/bin/{SYSTEM}/{ARCHITECTURE}/{name}"
        files |= {path: content, f"{path}.sha256": sha256(content).encode()}
    return files


def empty_channel():
    return {f"channel/{folder}/repodata.json": b'{"packages": {}}' for folder in ("noarch", "linux-64")}
