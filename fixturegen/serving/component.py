"""What one component answers. This knows nothing of sockets."""

import gzip
import hmac
import json
import re
import threading
import time
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Literal, get_args
from urllib.parse import urlsplit

from msgspec import Struct, structs

from fixturegen.formats.text import decode, json_spans
from fixturegen.serving.clock import TimedScrape, summaries_at
from fixturegen.serving.messages import Answer, Request

FaultKind = Literal["401", "500", "slow", "cut-short"]
FAULTS: tuple[str, ...] = get_args(FaultKind)

_TEXT = "text/plain; charset=utf-8"
_JSON = "application/json"
_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"
_OPENMETRICS = "application/openmetrics-text; version=1.0.0; charset=utf-8"
_HEALTH = ("/healthz", "/livez", "/readyz")
_UNAUTHORIZED = {
    "kind": "Status",
    "apiVersion": "v1",
    "metadata": {},
    "status": "Failure",
    "message": "Unauthorized",
    "reason": "Unauthorized",
    "code": 401,
}


class Fault(Struct):
    kind: FaultKind
    times: int | None  # How many more replies it spoils. None is all.
    seconds: float  # How long a slow reply takes.


class Component:
    def __init__(self, name: str, token: str | None) -> None:
        self.name = name
        self.fault: Fault | None = None
        self.requests: list[Request] = []
        self.served: Counter[str] = Counter()  # How often the fixture of each path has been sent whole.
        self._timed: dict[str, TimedScrape] = {}
        self._token = token
        self._replies: dict[str, list[bytes]] = {}  # By path. The next reply is the first.
        self._types: dict[str, str] = {}
        self._lock = threading.Lock()

    def add(self, path: str, data: bytes, *, is_series: bool, live_clock: bool = False) -> None:
        path = urlsplit(path).path
        is_open = data.rstrip().endswith(b"\n# EOF")
        self._replies[path] = _split_series(data) if is_series else [data]
        self._types[path] = _JSON if is_series else _OPENMETRICS if is_open else _PROMETHEUS
        if live_clock and is_series:
            self._replies[path] = summaries_at(self._replies[path], time.time())
        elif live_clock:
            self._timed[path] = TimedScrape(data, is_openmetrics=is_open)

    def answer(self, method: str, target: str, headers: Mapping[str, str]) -> Answer:
        with self._lock:
            answer = self._answer(method, re.sub(r"^https?://[^/]*|\?.*", "", target), headers)
            self.requests.append(Request(method, target, headers, answer.status))
        # The kubelet never compresses a Summary.
        if answer.headers["Content-Type"] in (_PROMETHEUS, _OPENMETRICS) and _accepts_gzip(headers):
            body = gzip.compress(answer.body, compresslevel=1, mtime=0)
            return structs.replace(answer, body=body, headers=answer.headers | {"Content-Encoding": "gzip"})
        return answer

    def _answer(self, method: str, path: str, headers: Mapping[str, str]) -> Answer:
        # The control plane lets anyone ask for its health. The kubelet does not.
        if not self._is_authorized(headers) and (path not in _HEALTH or self.name == "kubelet"):
            return self._unauthorized()
        if path not in self._replies:
            return _text(200, "ok") if path in _HEALTH else _text(404, "404 page not found\n")
        if method not in ("GET", "HEAD"):
            return Answer(405, b"405: Method Not Allowed", {"Content-Type": _TEXT, "Allow": "GET, HEAD"})
        fault = self._take_fault()
        kind = fault and fault.kind
        if kind in ("401", "500"):
            return self._unauthorized() if kind == "401" else _text(500, "Internal Server Error\n")
        replies = self._replies[path]
        body = self._timed[path].at(time.time()) if path in self._timed else replies[0]
        when_sent = None
        if method == "GET" and kind != "cut-short":
            when_sent = partial(self._count, path)
            self._replies[path] = replies[1:] or replies
        delay = fault.seconds if fault and kind == "slow" else 0
        return Answer(
            200, body, {"Content-Type": self._types[path]}, delay, kind == "cut-short", None, when_sent
        )

    def _count(self, path: str) -> None:
        with self._lock:
            self.served[path] += 1

    def _take_fault(self) -> Fault | None:
        if (fault := self.fault) is None or fault.times == 0:
            return None
        fault.times = fault.times and fault.times - 1
        return fault

    def _is_authorized(self, headers: Mapping[str, str]) -> bool:
        scheme, _, token = headers.get("authorization", "").strip().partition(" ")
        return self._token is None or (
            scheme.lower() == "bearer" and hmac.compare_digest(token.encode(), self._token.encode())
        )

    def _unauthorized(self) -> Answer:
        if self.name == "kubelet":
            return _text(401, "Unauthorized")
        return Answer(
            401, json.dumps(_UNAUTHORIZED, separators=(",", ":")).encode() + b"\n", {"Content-Type": _JSON}
        )


def _text(status: int, body: str) -> Answer:
    return Answer(status, body.encode(), {"Content-Type": _TEXT, "X-Content-Type-Options": "nosniff"})


def _accepts_gzip(headers: Mapping[str, str]) -> bool:
    codings = (part.replace(" ", "").lower() for part in headers.get("accept-encoding", "").split(","))
    return any(re.fullmatch(r"gzip(;q=(1|0?\.0*[1-9])[0-9.]*)?", coding) for coding in codings)


def _split_series(data: bytes) -> list[bytes]:
    """Each reply with the line end that followed it. `jq --slurp` has made a list of some series."""
    text, start = decode(data), 0
    replies: list[bytes] = []
    for value, end in json_spans(text):
        end += text.startswith("\n", end)
        pieces = map(json.dumps, value) if isinstance(value, list) else [text[start:end].lstrip()]
        replies += (piece.encode() for piece in pieces)
        start = end
    return replies
