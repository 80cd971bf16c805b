"""The account that scrapes, and what runs during a capture."""

from msgspec import Struct

from fixturegen.capture.manifest_objects import (
    OURS,
    images_of,
    load_objects,
    of_kind,
    pod_specs,
    with_unique_names,
)
from fixturegen.cluster.kubectl import Object
from fixturegen.errors import Failure
from fixturegen.root.provenance import MANIFESTS
from fixturegen.root.root import Root

LOWEST_PRIORITY = -(2**31)
ROLES = ("spinner", "victim", "preemptor", "unschedulable", "restarter")


class Manifests(Struct, frozen=True):
    access: list[Object]
    workload: list[Object]
    # Work for the controller manager and for the kubelet, only ever on a cluster of our own.
    controllers: list[Object] = []
    kubelet: list[Object] = []

    @property
    def account(self) -> Object:
        metadata: Object = of_kind(self.access, "ServiceAccount")[0]["metadata"]
        return metadata

    @property
    def pods(self) -> dict[str, Object]:
        return {pod["metadata"]["name"]: pod for pod in of_kind(self.workload, "Pod")}

    @property
    def images(self) -> list[str]:
        return images_of(self.workload + self.controllers + self.kubelet)

    @property
    def slot(self) -> str:
        """The made-up resource that the victim and the preemptor compete for."""
        return str(next(name for name in self._limits("victim") if "/" in name))

    @property
    def spinner_cores(self) -> float:
        limit = str(self._limits("spinner")["cpu"])
        return float(limit[:-1]) / 1000 if limit.endswith("m") else float(limit)

    def _limits(self, pod: str) -> Object:
        limits: Object = self.pods[pod]["spec"]["containers"][0]["resources"]["limits"]
        return limits

    def for_existing_cluster(self, unique: str) -> "Manifests":
        """With names that nothing else has, and only if they can harm nothing else."""
        renamed = Manifests(with_unique_names(self.access, unique), with_unique_names(self.workload, unique))
        harmless = {
            priority["metadata"]["name"]
            for priority in of_kind(renamed.workload, "PriorityClass")
            if priority.get("value", 0) <= LOWEST_PRIORITY + 1
        }
        for thing in renamed.workload:
            if any(spec.get("priorityClassName") not in harmless for spec in pod_specs([thing])):
                name = thing["metadata"]["name"]
                raise Failure(
                    f"The pod {name} could preempt others. Give it a PriorityClass of the workload."
                )
        if unique not in renamed.slot:
            raise Failure(f"The resource {renamed.slot} could be someone else's. Put `{OURS}` in its name.")
        return renamed


def load_manifests(root: Root) -> Manifests:
    access, workload, *others = map(root.manifest, MANIFESTS)
    manifests = Manifests(*map(load_objects, (access, workload, *others)))
    if not of_kind(manifests.access, "ServiceAccount"):
        raise Failure(f"{access} needs a ServiceAccount. Or delete it: one is built in.")
    try:
        _ = [manifests.pods[role] for role in ROLES], manifests.slot, manifests.spinner_cores
    except (LookupError, StopIteration, TypeError, ValueError):
        raise Failure(
            f"{workload} needs the pods {', '.join(ROLES)}, a CPU limit on the spinner and a made-up "
            "resource on the victim. Or delete it: one is built in."
        ) from None
    return manifests
