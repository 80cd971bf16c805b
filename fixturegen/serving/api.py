"""The read-only API of a replay: which recorded reply, object or node a path leads to."""

import json
import re
from collections.abc import Callable, Mapping
from urllib.parse import unquote, urlencode

from msgspec import Struct

from fixturegen.root.recording import Object, Recording
from fixturegen.serving.messages import (
    Question,
    Refusal,
    Response,
    forbidden_path,
    json_answer,
    status_answer,
)
from fixturegen.serving.resources import Resource

_PATH = re.compile(
    r"(?P<base>/api/[^/]+|/apis/(?P<group>[^/]+)/[^/]+)(?P<watch>/watch)?"
    r"(?:/namespaces/(?P<namespace>[^/]+)(?=/(?!(?:status|finalize)/?\Z)[^/]))?"
    r"/(?P<resource>[^/]+)(?:/(?P<name>[^/]+)(?:/(?P<part>[^/]+)(?P<rest>/.*)?)?)?/?"
)
_WRITES = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_READS = ("GET", "HEAD")


class _Target(Struct, frozen=True):
    """What a path names. Whatever it does not name is empty."""

    base: str  # As in /apis/apps/v1.
    group: str
    watch: str
    namespace: str
    resource: str
    name: str
    part: str  # A subresource, such as status or proxy.
    rest: str

    @classmethod
    def of(cls, path: str) -> "_Target | None":
        match = _PATH.fullmatch(path)
        return cls(**{key: unquote(text) for key, text in match.groupdict("").items()}) if match else None

    def __str__(self) -> str:
        return ".".join(filter(None, (self.resource, self.group))) + (f' "{self.name}"' if self.name else "")

    @property
    def details(self) -> dict[str, str]:
        details = {"name": self.name, "group": self.group, "kind": self.resource}
        return {key: text for key, text in details.items() if text}


class Api:
    def __init__(
        self, recording: Recording | str, kubelet: Callable[[str, str, Mapping[str, str]], Response]
    ) -> None:
        """In place of a recording, it takes the sentence that says why there is none."""
        self._lack = recording if isinstance(recording, str) else None
        self._replies = {} if isinstance(recording, str) else dict(recording.api)
        self._kubelet = kubelet
        for group in self._replies.get("/apis", {}).get("groups", ()):
            self._replies[f"/apis/{group['name']}"] = {"kind": "APIGroup", "apiVersion": "v1"} | group

    def answer(self, question: Question, user: str) -> Response | None:
        """None if the path is none of the API's."""
        if not re.match(r"/(apis?|version)(/|\Z)", question.path):
            return None
        if question.method not in _READS:
            return self.forbidden(question, user)
        if self._lack:
            answer = status_answer(503, self._lack)
            # Of a failed discovery, kubectl prints only the warning.
            answer.headers["Warning"] = f"299 - {json.dumps(self._lack)}"
            return answer
        if (target := _Target.of(question.path)) is None:
            reply = self._replies.get(question.path.removesuffix("/"))
            return json_answer(reply) if reply else None
        try:
            return self._read(question, target) if target.base in self._replies else None
        except Refusal as refusal:
            return refusal.answer

    def forbidden(self, question: Question, user: str) -> Response:
        """As RBAC words it."""
        if (target := _Target.of(question.path)) is None:
            return forbidden_path(question, user)
        verb = _WRITES.get(question.method, "get")
        if not target.name:
            reading = "watch" if target.watch or question.flag("watch") else "list"
            verb = {"get": reading, "delete": "deletecollection"}.get(verb, verb)
        resource = "/".join(filter(None, (target.resource, target.part)))
        namespace = target.name if target.resource == "namespaces" else target.namespace
        scope = f'in the namespace "{namespace}"' if namespace else "at the cluster scope"
        cause = f'User "{user}" cannot {verb} resource "{resource}" in API group "{target.group}" {scope}'
        return status_answer(403, f"{target} is forbidden: {cause}", target.details)

    def _read(self, question: Question, target: _Target) -> Response:
        is_proxy = (target.resource, target.part) == ("nodes", "proxy")
        is_status = (target.part, target.rest.strip("/")) == ("status", "")
        if not self._has(target) or (target.part and not is_proxy and not is_status):
            raise Refusal(404, "the server could not find the requested resource", {})
        resource = Resource(target.resource, self._replies[f"{target.base}/{target.resource}"])
        if target.watch or (question.flag("watch") and not target.name):
            return resource.watch(question, target.namespace, target.name)
        if not target.name:
            return resource.page(question, target.namespace)
        name = re.sub(r"\Ahttps?:|:[0-9]*\Z", "", target.name) if is_proxy else target.name
        if (thing := resource.find(target.namespace, name)) is None:
            raise Refusal(404, f"{target} not found", target.details)
        if is_proxy:
            path = f"{target.rest or '/'}?{urlencode(question.query)}".removesuffix("?")
            return self._kubelet(question.method, path, question.headers)
        return resource.get(question, thing)

    def _has(self, target: _Target) -> bool:
        """Whether the resource is recorded, and the path has a namespace just where it should."""
        listed: list[Object] = self._replies[target.base]["resources"]
        return any(
            bool(target.namespace) == resource["namespaced"] or not (target.namespace or target.name)
            for resource in listed
            if resource["name"] == target.resource
        )
