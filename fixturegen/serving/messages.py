"""Requests and answers, and the forms in which Kubernetes words an error."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

TEXT = "text/plain; charset=utf-8"
JSON = "application/json"

_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    406: "NotAcceptable",
    422: "Invalid",
    503: "ServiceUnavailable",
}


class Request(NamedTuple):
    """One request that a replay got, and the status that it answered."""

    method: str
    path: str  # With its query string.
    headers: Mapping[str, str]  # Their names are in lower case.
    status: int


class Question(Struct, frozen=True):
    """A request that is yet to be answered."""

    method: str
    path: str
    query: dict[str, str]
    headers: Mapping[str, str]

    @classmethod
    def parse(cls, method: str, target: str, headers: Mapping[str, str]) -> "Question":
        address, _, query = target.partition("?")
        path = address if address.startswith("/") else urlsplit(address).path  # A proxy is sent a whole URL.
        return cls(method, path, dict(reversed(parse_qsl(query, keep_blank_values=True))), headers)

    def flag(self, name: str) -> bool:
        return self.query.get(name, "false").lower() not in ("0", "false")


class Response(Struct, frozen=True):
    status: int
    body: bytes
    headers: dict[str, str]
    may_be_compressed: bool = False
    delay: float = 0
    cut_short: bool = False
    stays_open: float | None = None  # The seconds for which a watch stays open after its body.
    when_sent: Callable[[], None] | None = None


class Refusal(Exception):
    """The API server answers with a failed Status."""

    def __init__(self, code: int, message: str, details: dict[str, str] | None = None) -> None:
        self.answer = status_answer(code, message, details)


def text_answer(status: int, body: str) -> Response:
    return Response(status, body.encode(), {"Content-Type": TEXT, "X-Content-Type-Options": "nosniff"})


def json_line(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def json_answer(value: Any, status: int = 200) -> Response:
    return Response(status, json_line(value), {"Content-Type": JSON})


def status_answer(code: int, message: str, details: dict[str, str] | None = None) -> Response:
    status = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure", "message": message}
    more = {} if details is None else {"details": details}
    return json_answer({**status, "reason": _REASONS[code], **more, "code": code}, code)


def forbidden_path(question: Question, user: str) -> Response:
    cause = f'User "{user}" cannot {question.method.lower()} path "{question.path}"'
    return status_answer(403, f"forbidden: {cause}", {})
