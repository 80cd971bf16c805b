"""Reading the body of a request, which http.server leaves to its user."""

import re
from http.server import BaseHTTPRequestHandler

STALL_SECONDS = 30  # A client that sends or takes nothing for so long is dropped.

_LONGEST_LINE = 1024


def read_body(request: BaseHTTPRequestHandler, limit: int) -> bytes:
    """Return the body, whether it has a length or comes in chunks.

    This raises OverflowError past the limit, ValueError for a length that is no number, and an OSError if
    the client leaves or stalls.
    """
    if request.headers.get("Transfer-Encoding", "").strip().lower() != "chunked":
        return _read(request, _size(request.headers.get("Content-Length", "0"), 10), limit)
    body = bytearray()
    while size := _size(_line(request).partition(";")[0], 16):
        body += _read(request, size, limit - len(body))
        if _line(request):
            raise ValueError("a chunk is longer than it says")
    while _line(request):  # Trailers.
        pass
    return bytes(body)


def _size(text: str, base: int) -> int:
    if not re.fullmatch(r"[0-9a-fA-F]+", text.strip()):
        raise ValueError(f"{text!r} is no length")
    return int(text, base)


def _read(request: BaseHTTPRequestHandler, size: int, limit: int) -> bytes:
    if size > limit:
        raise OverflowError
    if len(data := request.rfile.read(size)) < size:
        raise ConnectionAbortedError
    return data


def _line(request: BaseHTTPRequestHandler) -> str:
    line = request.rfile.readline(_LONGEST_LINE)
    if not line.endswith(b"\n"):
        raise ValueError("a line is too long") if len(line) == _LONGEST_LINE else ConnectionAbortedError
    return line.decode("latin-1").strip()
