"""Putting the account and the workload into a cluster, and waiting until the workload has had its effect."""

import json
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from itertools import count

from msgspec import structs

from fixturegen.capture.deployment import Deployment
from fixturegen.capture.manifest_objects import describe, of_kind, pinned, pod_specs, with_unique_names
from fixturegen.capture.manifests import LOWEST_PRIORITY, Manifests
from fixturegen.cluster.kubectl import Object, as_list, complaint, condition, holds
from fixturegen.cluster.provider import Cluster
from fixturegen.errors import Failure
from fixturegen.formats.snapshots import Subject
from fixturegen.runs.run import CommandFailed, NotYet, Run

RESTARTER_LIFE = 12  # Seconds, if it is not told to exit sooner.

_PROVIDED = ("Available", "Bound")
_PROBES = ("Startup", "Liveness", "Readiness")
_BATCH = 25  # The scheduler times its plugins in one cycle out of ten.
_BURST = 75  # Made and deleted, they overfill a watch cache of 100 events, which then grows.


class Workload:
    def __init__(self, run: Run, cluster: Cluster, manifests: Manifests) -> None:
        self._run, self._cluster, self._kubectl = run, cluster, cluster.kubectl
        self.manifests = manifests if cluster.disposable else manifests.for_existing_cluster(run.name)
        self._has_restarter = False
        self._numbers = count()

    def adapt(self, deployment: Deployment) -> Deployment:
        """On a cluster that is not ours, its objects get unique names and its pods the lowest priority."""
        objects = deployment.objects
        if not self._cluster.disposable:
            objects = with_unique_names(objects, self._run.name)
            for spec in pod_specs(objects):
                spec["priorityClassName"] = self.manifests.pods["victim"]["spec"]["priorityClassName"]
                spec.pop("priority", None)
        # Pinning comes last, as renaming would also change a node's name that has our word in it.
        return structs.replace(deployment, objects=pinned(objects, self._cluster.node))

    def announce(self, deployed: list[Object], *, with_pods: bool) -> None:
        """On a cluster that is not ours, say what will be created and note how to undo it."""
        objects = self.manifests.access + (self.manifests.workload if with_pods else []) + deployed
        lines = list(dict.fromkeys(map(describe, objects)))  # Two sources may have the same manifests.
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
        self.apply(self.manifests.access)
        account = self.manifests.account
        token = self._kubectl("create", "token", f"--namespace={account['namespace']}", account["name"])
        return token.decode().strip()

    def prepare(self) -> None:
        """Create all that its pods need."""
        self.apply([thing for thing in self.manifests.workload if thing["kind"] != "Pod"])

    def exercise(self) -> None:
        """Have the scheduler place pods, fail to place one, and preempt one."""
        self._await_node()
        self._kubectl(*self._slot_patch("1"))
        pods = self.manifests.pods
        self._create(*(pod for name, pod in pods.items() if name not in ("preemptor", "restarter")))
        self._await("PodScheduled", "spinner", "victim")
        self._create(pods["preemptor"])
        if not self._cluster.no_pods:
            self.renew_restarter()
        self._await("PodScheduled", "preemptor")
        if not self._cluster.no_pods:
            self._await("Ready", "spinner")

    def keep_scheduler_busy(self) -> None:
        """Many pods that fit nowhere come and go, so that its sampled families appear."""
        if self._cluster.disposable:
            self._come_and_go(self.manifests.pods["unschedulable"], _BATCH)

    def exercise_controllers(self) -> None:
        """Give the controller manager its work. A volume comes after its claim, as from a provisioner."""
        objects = self.manifests.controllers
        volumes, claims = of_kind(objects, "PersistentVolume"), of_kind(objects, "PersistentVolumeClaim")
        if objects:
            self._create(*(thing for thing in objects if thing not in volumes))
        for claim in claims:
            self._await_object(
                claim, "to ask for a volume", lambda found: found["metadata"].get("annotations")
            )
        for volume in volumes:
            self.apply([volume])
            self._await_object(
                volume, "to be available", lambda found: found["status"].get("phase") in _PROVIDED
            )
        for claim in claims:  # A change has it bound now, and not at the controller's next round.
            self.apply([claim | {"metadata": claim["metadata"] | {"labels": {"provided": "yes"}}}])

    def await_bound_claims(self, collection: str = "/api/v1/persistentvolumeclaims") -> None:
        """A claim that is still unbound at the scrape would add a family that other captures lack."""

        def probe() -> None:
            claims = self._kubectl.items(collection)
            unbound = [claim["metadata"] for claim in claims if claim["status"].get("phase") != "Bound"]
            # Once the controller has met a conflict, it tries again only on a change, or 15 s later.
            change = {"fixturegen.example/try": str(next(self._numbers))}
            patch = json.dumps({"metadata": {"annotations": change}})
            for claim in unbound:
                which = f"pvc/{claim['name']}", f"--namespace={claim['namespace']}"
                self._kubectl("patch", *which, "--type=merge", f"--patch={patch}")
            if unbound:
                raise NotYet("A claim is not bound.")

        with suppress(Failure):  # A module's manifests may have one that is meant to stay so.
            self._run.wait("the claims to be bound", probe, self._run.patience.for_late_families)

    def exercise_api_server(self) -> None:
        """Use it in the ways that no component does."""
        namespace = self.container_of("spinner").namespace
        self._come_and_go(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": namespace}}, _BURST
        )
        pods = f"/api/v1/namespaces/{namespace}/pods"
        self._kubectl.raw(f"{pods}?resourceVersion=1&resourceVersionMatch=NotOlderThan")
        self._kubectl.raw(f"{pods}?watch=true&resourceVersion=0&timeoutSeconds=1")
        self.let_a_request_time_out()
        self._let_an_aggregated_api_fail()
        if not self._cluster.no_pods:
            self._run.wait("the spinner's log", lambda: self._kubectl.raw(f"{pods}/spinner/log"))

    def let_a_request_time_out(self) -> None:
        if self._cluster.disposable:
            with suppress(CommandFailed):
                self._kubectl.raw("/api/v1/pods?timeout=1ns")

    def _let_an_aggregated_api_fail(self) -> None:
        spec = {
            "group": "fixturegen.example",
            "version": "v1",
            "groupPriorityMinimum": 1,
            "versionPriority": 1,
        }
        api: Object = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "spec": spec}
        api["metadata"] = {"name": "v1.fixturegen.example"}
        # Only one that was available is counted. It is, for as long as it names no Service.
        self.apply([api])
        self._await_object(api, "to be available", lambda found: holds(found, "Available"))
        self.apply([api | {"spec": spec | {"service": {"namespace": "default", "name": "absent"}}}])
        self._await_object(api, "to be unavailable", lambda found: not holds(found, "Available"))
        self._kubectl("delete", f"--raw={_collection(api)}/{api['metadata']['name']}")

    def mark_node(self) -> None:
        """Give it a role, and a taint that keeps no pod away."""
        node = self._cluster.node
        self._await_node()
        self._kubectl("label", "node", node, "--overwrite", "node-role.kubernetes.io/control-plane=")
        self._kubectl("taint", "node", node, "--overwrite", "fixturegen.example/mark:PreferNoSchedule")

    def give_kubelet_work(self) -> None:
        if self.manifests.kubelet:
            self._create(*self.manifests.kubelet)
        claims = of_kind(self.manifests.kubelet, "PersistentVolumeClaim")
        for collection in dict.fromkeys(map(_collection, claims)):
            self.await_bound_claims(collection)

    def exercise_kubelet(self) -> None:
        """Ask for its health, and wait until each kind of probe has run."""
        ask = partial(self._kubectl.through_node_proxy, self._cluster.node)
        containers = (found for spec in pod_specs(self.manifests.kubelet) for found in spec["containers"])
        kinds = {kind for container in containers for kind in _PROBES if f"{kind.lower()}Probe" in container}

        def probe() -> None:
            text = ask("/metrics/probes").decode()
            if idle := sorted(kind for kind in kinds if f'probe_type="{kind}"' not in text):
                raise NotYet(f"No {idle[0].lower()} probe has run.")

        self._run.wait("the kubelet to be healthy", lambda: ask("/healthz"))
        try:
            self._run.wait("the pods' probes", probe, self._run.patience.for_late_families)
        except Failure as failure:
            self._run.progress.note(f"The kubelet's fixtures may lack some series. {failure}")

    def _come_and_go(self, thing: Object, copies: int) -> None:
        """Create so many copies of an object, and delete them."""
        batch = [deepcopy(thing) for _ in range(copies)]
        for copy in batch:
            copy["metadata"] |= {"name": f"passing-{next(self._numbers)}", "labels": {"passing": "yes"}}
        self._create(*batch)
        self._kubectl("delete", f"--raw={_collection(thing)}?labelSelector=passing")

    def _await_object(self, thing: Object, what: str, is_done: Callable[[Object], object]) -> None:
        def probe() -> None:
            if not is_done(
                json.loads(self._kubectl.raw(f"{_collection(thing)}/{thing['metadata']['name']}"))
            ):
                raise NotYet("Its controller has not acted on it.")

        self._run.wait(f"{describe(thing)} {what}", probe)

    def renew_restarter(self) -> None:
        pod = deepcopy(self.manifests.pods["restarter"])
        pod["spec"]["containers"][0].setdefault("env", []).append(
            {"name": "LIFE", "value": str(RESTARTER_LIFE)}
        )
        if self._has_restarter:
            self._kubectl("delete", "--filename=-", stdin=as_list([pod]))
        self._create(pod)
        self._has_restarter = True

    def tell_restarter_to_exit(self) -> None:
        namespace = self.container_of("restarter").namespace
        patch = json.dumps({"metadata": {"annotations": {"exit": "now"}}})
        self._kubectl(
            "patch", "pod/restarter", f"--namespace={namespace}", "--type=merge", f"--patch={patch}"
        )

    def container_of(self, name: str) -> Subject:
        pod = self.manifests.pods[name]
        return Subject(pod["metadata"]["namespace"], name, pod["spec"]["containers"][0]["name"])

    def apply(self, objects: list[Object]) -> None:
        what = f"the API server to accept {describe(objects[0])}"
        self._run.wait(what, lambda: self._kubectl.apply(objects), self._run.patience.for_admission)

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

    def _create(self, *objects: Object) -> None:
        self.apply(pinned(list(objects), self._cluster.node))

    def _await_node(self) -> None:
        def probe() -> None:
            node = json.loads(self._kubectl.raw(f"/api/v1/nodes/{self._cluster.node}"))
            if not holds(node, "Ready"):
                raise NotYet(f"It says: {condition(node, 'Ready').get('message', 'nothing yet')}")

        self._run.wait(f"the node {self._cluster.node!r} to be ready", probe)

    def _await(self, wanted: str, *names: str) -> None:
        def probe() -> None:
            listed = self._kubectl.items(f"/api/v1/namespaces/{self.container_of(names[0]).namespace}/pods")
            pods = {pod["metadata"]["name"]: pod for pod in listed}
            for name in names:
                if not holds(pod := pods.get(name, {}), wanted):
                    raise NotYet(f"The pod {name} says: {complaint(pod, wanted)}")

        self._run.wait(f"{' and '.join(names)} to be {wanted.removeprefix('Pod').lower()}", probe)


def _collection(thing: Object) -> str:
    """The path under which the API server keeps such objects."""
    metadata = thing["metadata"]
    place = f"namespaces/{metadata['namespace']}/" if "namespace" in metadata else ""
    group = "apis" if "/" in thing["apiVersion"] else "api"
    return f"/{group}/{thing['apiVersion']}/{place}{thing['kind'].lower()}s"
