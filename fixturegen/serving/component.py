"""What one component answers. This knows nothing of sockets."""

import gzip
import hmac
import re
import threading
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct, structs

from fixturegen.serving.health_and_auth import OPEN_PATHS, Manners
from fixturegen.serving.messages import (
    JSON,
    TEXT,
    Question,
    Request,
    Response,
    forbidden_path,
    status_answer,
    text_answer,
)

if TYPE_CHECKING:
    from fixturegen.serving.api import Api
    from fixturegen.serving.replies import Reply

FaultKind = Literal["401", "500", "slow", "cut-short"]
FAULTS: tuple[str, ...] = get_args(FaultKind)

ANONYMOUS = "system:anonymous"
USER = "fixturegen"  # Whoever has the token. This user may read all, and write nothing.


class Access(Struct, frozen=True):
    token: str | None = None  # With none, every request is the user's.
    anonymous: int = 401  # What the control plane answers to a request with no token. The real one says 403.

    def user(self, headers: Mapping[str, str]) -> str | None:
        """None if the token is wrong."""
        if self.token is None:
            return USER
        scheme, _, token = headers.get("authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer" or not token:
            return ANONYMOUS
        return USER if hmac.compare_digest(token.encode(), self.token.encode()) else None


class Fault(Struct):
    kind: FaultKind
    times: int | None  # How many more replies it spoils. None is all.
    seconds: float  # How long a slow reply takes.


class Component:
    def __init__(self, name: str, manners: Manners, access: Access, shared_log: list[Request]) -> None:
        self.name = name
        self.shared_log = shared_log  # The requests of every component of the replay.
        self.replies: dict[str, Reply] = {}  # By path.
        self.api: Api | None = None  # Only the API server has one.
        self.fault: Fault | None = None
        self.requests: list[Request] = []
        self.fetched: Counter[str] = Counter()  # How often the reply of each path has been sent whole.
        self._manners, self._access = manners, access
        self._lock = threading.Lock()

    def answer(self, method: str, target: str, headers: Mapping[str, str]) -> Response:
        with self._lock:
            answer = self._answer(Question.parse(method, target, headers))
            self.requests.append(Request(method, target, headers, answer.status))
            self.shared_log.append(self.requests[-1])
        if answer.may_be_compressed and _accepts_gzip(headers):
            return structs.replace(
                answer,
                body=gzip.compress(answer.body, compresslevel=1, mtime=0),
                headers=answer.headers | {"Content-Encoding": "gzip"},
                may_be_compressed=False,
            )
        return answer

    def _answer(self, question: Question) -> Response:
        path, user = question.path, self._access.user(question.headers)
        reply = self.replies.get(path)
        if not reply and (slashless := self.replies.get(path.removesuffix("/"))) and slashless.methods:
            path, reply = path.removesuffix("/"), slashless
        if user != USER and (refusal := self._refusal(question, user, has_reply=bool(reply))):
            return refusal
        if reply:
            return self._reply(question, path, reply)
        if health := self._manners.health_body(path, verbose="verbose" in question.query):
            return text_answer(200, health)
        return (self.api and self.api.answer(question, user or ANONYMOUS)) or text_answer(
            404, "404 page not found\n"
        )

    def _refusal(self, question: Question, user: str | None, *, has_reply: bool) -> Response | None:
        guard, is_health = self._manners.guard, question.path in self._manners.health
        if guard == "kubelet":  # It looks for the path before it looks at the token.
            return self._unauthorized() if has_reply or is_health else None
        if guard == "other":
            return None if is_health and not has_reply else self._unauthorized()
        if user == ANONYMOUS and (question.path in OPEN_PATHS or (self.api and question.path == "/version")):
            return None
        if user == ANONYMOUS and self._access.anonymous == 403:
            return self.api.forbidden(question, user) if self.api else forbidden_path(question, user)
        return self._unauthorized()

    def _reply(self, question: Question, path: str, reply: "Reply") -> Response:
        if reply.methods and question.method not in reply.methods:
            allowed = ", ".join(reply.methods)
            return Response(405, b"405: Method Not Allowed", {"Content-Type": TEXT, "Allow": allowed})
        fault = self._take_fault()
        kind = fault and fault.kind
        if kind in ("401", "500"):
            return self._unauthorized() if kind == "401" else text_answer(500, "Internal Server Error\n")
        is_whole = question.method != "HEAD" and kind != "cut-short"
        return Response(
            200,
            reply.body(question, advance=is_whole),
            {"Content-Type": reply.content_type},
            may_be_compressed=reply.content_type != JSON,  # The kubelet compresses only its scrapes.
            delay=fault.seconds if fault and kind == "slow" else 0,
            cut_short=kind == "cut-short",
            when_sent=partial(self._count, path) if is_whole else None,
        )

    def _count(self, path: str) -> None:
        with self._lock:
            self.fetched[path] += 1

    def _take_fault(self) -> Fault | None:
        if (fault := self.fault) is None or fault.times == 0:
            return None
        fault.times = fault.times and fault.times - 1
        return fault

    def _unauthorized(self) -> Response:
        if self._manners.guard == "kubelet":
            return text_answer(401, "Unauthorized")
        return status_answer(401, "Unauthorized")


def _accepts_gzip(headers: Mapping[str, str]) -> bool:
    codings = (part.replace(" ", "").lower() for part in headers.get("accept-encoding", "").split(","))
    return any(re.fullmatch(r"gzip(;q=(1|0?\.0*[1-9])[0-9.]*)?", coding) for coding in codings)
