"""`registry.py FOLDER` serves the blobs in a folder, by digest, to `docker pull localhost:5000/...`."""

import shutil
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        blob = Path(sys.argv[1], self.path.rpartition("/")[2])
        if not blob.is_file():
            body = b'{"errors": [{"code": "MANIFEST_UNKNOWN", "message": "manifest unknown"}]}'
            self.answer(200 if self.path == "/v2/" else 404, "application/json", len(body))
            self.wfile.write(body)
            return
        self.answer(200, "application/vnd.oci.image.manifest.v1+json", blob.stat().st_size)
        with blob.open("rb") as file:
            shutil.copyfileobj(file, self.wfile)

    def answer(self, status, kind, length):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(length))
        self.end_headers()


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", 5000), Registry).serve_forever()
