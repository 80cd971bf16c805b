"""Get, list and watch on the recorded objects of one resource."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode

from fixturegen.root.recording import Object
from fixturegen.serving.messages import JSON, Question, Refusal, Response, json_answer, json_line
from fixturegen.serving.selectors import selector

_LONGEST_WATCH = 3600  # In seconds. The real server also ends a watch that names no timeout, within an hour.
_END_OF_INITIAL_EVENTS = {"k8s.io/initial-events-end": "true"}
_METADATA_ONLY = {"kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1"}


class Resource:
    def __init__(self, name: str, recorded: Object) -> None:
        self._name, self._list = name, recorded
        self._type = {"kind": recorded["kind"].removesuffix("List"), "apiVersion": recorded["apiVersion"]}
        self._revision = {"resourceVersion": recorded["metadata"]["resourceVersion"]}

    def find(self, namespace: str, name: str) -> Object | None:
        return next((thing for thing in self._list["items"] if _key(thing) == f"{namespace}/{name}"), None)

    def get(self, question: Question, thing: Object) -> Response:
        return json_answer(self._whole(question, thing))

    def page(self, question: Question, namespace: str) -> Response:
        query, items = question.query, self._selected(question, namespace)
        metadata: Object = dict(self._revision)
        if token := query.get("continue"):
            last = _last_key(token)
            items = [thing for thing in items if _key(thing) > last]
        limit = _integer(question, "limit")
        if 0 < limit < len(items) and query.get("resourceVersion") != "0":  # The real cache does not page.
            metadata["continue"] = urlsafe_b64encode(_key(items[limit - 1]).encode()).decode()
            if not query.get("labelSelector") and not query.get("fieldSelector"):
                metadata["remainingItemCount"] = len(items) - limit
            items = items[:limit]
        if not _wants_only_metadata(question):
            return json_answer(self._list | {"metadata": metadata, "items": items})
        items = [self._whole(question, thing) for thing in items]
        kind = "PartialObjectMetadataList"
        return json_answer(_METADATA_ONLY | {"kind": kind, "metadata": metadata, "items": items})

    def watch(self, question: Question, namespace: str, name: str) -> Response:
        """Nothing ever changes, so all that a watch can tell is what there is at its start."""
        query, items = question.query, self._selected(question, namespace)
        if "sendInitialEvents" in query and query.get("resourceVersionMatch") != "NotOlderThan":
            raise Refusal(
                422,
                'ListOptions.meta.k8s.io "" is invalid: resourceVersionMatch: Forbidden: '
                "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan",
            )
        has_no_list = "sendInitialEvents" not in query and query.get("resourceVersion", "") in ("", "0")
        initial = items if has_no_list or question.flag("sendInitialEvents") else []
        events = [("ADDED", thing) for thing in initial if name in ("", thing["metadata"]["name"])]
        if question.flag("sendInitialEvents") and question.flag("allowWatchBookmarks"):
            events.append(
                ("BOOKMARK", {"metadata": self._revision | {"annotations": _END_OF_INITIAL_EVENTS}})
            )
        lines = (json_line({"type": kind, "object": self._whole(question, thing)}) for kind, thing in events)
        seconds = _integer(question, "timeoutSeconds")
        seconds = seconds if 0 < seconds < _LONGEST_WATCH else _LONGEST_WATCH
        return Response(200, b"".join(lines), {"Content-Type": JSON}, stays_open=seconds)

    def _selected(self, question: Question, namespace: str) -> list[Object]:
        query = question.query
        is_selected = selector(self._name, query.get("labelSelector", ""), query.get("fieldSelector", ""))
        items = (thing for thing in self._list["items"] if namespace in ("", _namespace(thing)))
        return sorted(filter(is_selected, items), key=_key)

    def _whole(self, question: Question, thing: Object) -> Object:
        """An object on its own says its kind. One in a list does not."""
        if _wants_only_metadata(question):
            return _METADATA_ONLY | {"metadata": thing["metadata"]}
        return self._type | thing


def _wants_only_metadata(question: Question) -> bool:
    """A client that asks for protobuf or for a Table takes plain JSON too. kubectl then makes the table."""
    for offer in (question.headers.get("accept") or "*/*").replace(" ", "").split(","):
        media, *parameters = offer.split(";")
        form = next((part.removeprefix("as=") for part in parameters if part.startswith("as=")), "")
        if media in (JSON, "application/*", "*/*") and (not form or form.startswith("PartialObjectMetadata")):
            return bool(form)
    raise Refusal(406, f"only the following media types are accepted: {JSON}")


def _namespace(thing: Object) -> str:
    return str(thing["metadata"].get("namespace", ""))


def _key(thing: Object) -> str:
    return f"{_namespace(thing)}/{thing['metadata']['name']}"


def _last_key(token: str) -> str:
    try:
        key = urlsafe_b64decode(token).decode()
    except ValueError:
        key = ""
    if "/" not in key:
        raise Refusal(400, "invalid continue token: continue key is not valid")
    return key


def _integer(question: Question, name: str) -> int:
    text = question.query.get(name) or "0"
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", text):
        raise Refusal(400, f'strconv.ParseInt: parsing "{text}": invalid syntax')
    return int(text)
