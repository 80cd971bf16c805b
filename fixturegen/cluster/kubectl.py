"""kubectl, bound to one cluster."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from fixturegen.errors import Failure
from fixturegen.runs.journal import Command
from fixturegen.runs.run import Argv, Run

Object = dict[str, Any]


class Kubectl:
    def __init__(self, run: Run, program: Argv, kubeconfig: Path | None, context: str | None = None) -> None:
        self._run = run
        self._base = [str(part) for part in program]
        self._base += [f"--kubeconfig={kubeconfig.absolute()}"] if kubeconfig else []
        self._base += [] if context is None else [f"--context={context}"]

    def __str__(self) -> str:
        return shlex.join(self._base)

    def argv(self, *arguments: str) -> list[str]:
        return [*self._base, f"--cache-dir={self._run.folder / 'kubectl'}", *arguments]

    def __call__(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self._run.call(self.argv(*arguments), stdin)

    def raw(self, path: str) -> bytes:
        return self("get", f"--raw={path}")

    def items(self, path: str) -> list[Object]:
        found: list[Object] = json.loads(self.raw(path))["items"]
        return found

    def through_node_proxy(self, node: str, path: str) -> bytes:
        if not re.fullmatch(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?", node):
            raise Failure(f"{node!r} is not the name of a node. List them with: {self} get nodes")
        return self.raw(f"/api/v1/nodes/{node}/proxy{path}")

    def server_version(self) -> str:
        return str(json.loads(self.raw("/version"))["gitVersion"])

    def apply(self, objects: list[Object]) -> None:
        # Client-side validation would first download the server's whole schema.
        self("apply", "--server-side", "--validate=false", "--filename=-", stdin=as_list(objects))

    def undo_with(self, *arguments: str) -> None:
        """Have this run at the end, even if that is `fixturegen clean` in another shell and folder."""
        paths = filter(None, os.environ.get("KUBECONFIG", "").split(os.pathsep))
        kubeconfig = os.pathsep.join(str(Path(path).absolute()) for path in paths)
        self._run.journal.add(Command(self.argv(*arguments), {"KUBECONFIG": kubeconfig}))


def as_list(objects: list[Object]) -> bytes:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}).encode()


def condition(thing: Object, name: str) -> Object:
    return next(
        (found for found in thing.get("status", {}).get("conditions", []) if found["type"] == name), {}
    )


def holds(thing: Object, name: str) -> bool:
    return condition(thing, name).get("status") == "True"


def complaint(pod: Object, wanted: str) -> str:
    """Why the pod does not have that condition, in its own words."""
    status = pod.get("status", {})
    containers = (*status.get("initContainerStatuses", []), *status.get("containerStatuses", []))
    waiting = [container["state"].get("waiting", {}) for container in containers]
    for part in (*waiting, status, condition(pod, "PodScheduled"), condition(pod, wanted)):
        if part.get("reason"):
            return f"{part['reason']} {part.get('message', '')}".strip()
    return "nothing yet"
