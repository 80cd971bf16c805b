"""Putting the account and the workload into a cluster, and waiting until the workload has had its effect."""

import json
from copy import deepcopy

from fixturegen.capture.manifests import LOWEST_PRIORITY, Manifests, describe
from fixturegen.cluster.kubectl import Object, as_list, condition, holds
from fixturegen.cluster.provider import Cluster
from fixturegen.cluster.run import NotYet, Run
from fixturegen.errors import Failure
from fixturegen.formats.usage import Subject


class Workload:
    def __init__(self, run: Run, cluster: Cluster, manifests: Manifests) -> None:
        self._run, self._cluster, self._kubectl = run, cluster, cluster.kubectl
        self.manifests = manifests if cluster.disposable else manifests.as_guest(run.name)
        self._has_restarter = False

    def announce(self, *, with_pods: bool) -> None:
        """On a cluster that is not ours, say what will be created and note how to undo it."""
        objects = self.manifests.access + (self.manifests.workload if with_pods else [])
        lines = [describe(thing) for thing in objects]
        if with_pods:
            for rival in self._kubectl.items("/apis/scheduling.k8s.io/v1/priorityclasses"):
                if rival["value"] == LOWEST_PRIORITY:
                    raise Failure(
                        f"Pods of the PriorityClass {rival['metadata']['name']} could be preempted. "
                        "Leave out --workload."
                    )
            lines.append(f"one unit of {self.manifests.slot} on the node {self._cluster.node}")
            self._kubectl.undo_with(*self._slot_patch(None))
        self._run.progress.note("\n  ".join(["This will be created, and removed afterwards:", *lines]))
        listing = self._run.write("created.json", as_list(objects))
        self._kubectl.undo_with("delete", "--ignore-not-found", f"--filename={listing}")

    def grant_access(self) -> str:
        """Create the account, and return a token of it."""
        self._apply(self.manifests.access)
        account = self.manifests.account
        token = self._kubectl("create", "token", f"--namespace={account['namespace']}", account["name"])
        return token.decode().strip()

    def exercise(self) -> None:
        """Have the scheduler place pods, fail to place one, and preempt one."""
        self._apply([thing for thing in self.manifests.workload if thing["kind"] != "Pod"])
        self._run.wait(f"the node {self._cluster.node!r} to be ready", self._node_is_ready)
        self._kubectl(*self._slot_patch("1"))
        pods = self.manifests.pods
        self._create(*(pod for name, pod in pods.items() if name not in ("preemptor", "restarter")))
        self._await("PodScheduled", "spinner", "victim")
        self._create(pods["preemptor"])
        self._await("PodScheduled", "preemptor")
        if self._cluster.runs_pods:
            self._await("Ready", "spinner")

    def renew_restarter(self, life: int = 3) -> None:
        """Start it afresh. It exits after so many seconds."""
        pod = deepcopy(self.manifests.pods["restarter"])
        pod["spec"]["containers"][0].setdefault("env", []).append({"name": "LIFE", "value": str(life)})
        if self._has_restarter:
            self._kubectl("delete", "--filename=-", stdin=as_list([pod]))
        self._create(pod)
        self._has_restarter = True

    def container_of(self, name: str) -> Subject:
        pod = self.manifests.pods[name]
        return Subject(pod["metadata"]["namespace"], name, pod["spec"]["containers"][0]["name"])

    def _slot_patch(self, amount: str | None) -> list[str]:
        status = {part: {self.manifests.slot: amount} for part in ("capacity", "allocatable")}
        patch = json.dumps({"status": status})
        return [
            "patch",
            f"node/{self._cluster.node}",
            "--subresource=status",
            "--type=merge",
            f"--patch={patch}",
        ]

    def _create(self, *pods: Object) -> None:
        term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [self._cluster.node]}]}
        pin = {
            "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
        }
        self._apply([pod | {"spec": pod["spec"] | {"affinity": pin}} for pod in pods])

    def _apply(self, objects: list[Object]) -> None:
        # Admission reads from caches, so for a moment it refuses what names a new account or priority.
        what = f"the API server to accept {describe(objects[0])}"
        self._run.wait(what, lambda: self._kubectl.apply(objects), self._run.timeout / 18)

    def _node_is_ready(self) -> None:
        node = json.loads(self._kubectl.raw(f"/api/v1/nodes/{self._cluster.node}"))
        if not holds(node, "Ready"):
            raise NotYet(f"It says: {condition(node, 'Ready').get('message', 'nothing yet')}")

    def _await(self, wanted: str, *names: str) -> None:
        def probe() -> None:
            listed = self._kubectl.items(f"/api/v1/namespaces/{self.container_of(names[0]).namespace}/pods")
            pods = {pod["metadata"]["name"]: pod for pod in listed}
            for name in names:
                if not holds(pod := pods.get(name, {}), wanted):
                    raise NotYet(f"The pod {name} says: {_complaint(pod, wanted)}")

        self._run.wait(f"{' and '.join(names)} to be {wanted.removeprefix('Pod').lower()}", probe)


def _complaint(pod: Object, wanted: str) -> str:
    status = pod.get("status", {})
    waiting = [one["state"].get("waiting", {}) for one in status.get("containerStatuses", [])]
    for source in (*waiting, status, condition(pod, wanted)):
        if source.get("reason"):
            return f"{source['reason']} {source.get('message', '')}".strip()
    return "nothing yet"
