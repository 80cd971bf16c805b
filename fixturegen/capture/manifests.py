"""kubernetes.yml and workload.yml, and what makes them safe on a cluster that is not ours."""

import json
from pathlib import Path

import yaml
from msgspec import Struct

from fixturegen.cluster.kubectl import Object
from fixturegen.errors import Failure
from fixturegen.formats.document import not_yaml, read_yaml_text
from fixturegen.golden.root import Root

OURS = "fixturegen"
LOWEST_PRIORITY = -(2**31)
ROLES = ("spinner", "victim", "preemptor", "unschedulable", "restarter")


class Manifests(Struct, frozen=True):
    access: list[Object]
    workload: list[Object]

    @property
    def account(self) -> Object:
        metadata: Object = of_kind(self.access, "ServiceAccount")[0]["metadata"]
        return metadata

    @property
    def pods(self) -> dict[str, Object]:
        return {pod["metadata"]["name"]: pod for pod in of_kind(self.workload, "Pod")}

    @property
    def images(self) -> list[str]:
        return sorted({one["image"] for pod in self.pods.values() for one in pod["spec"]["containers"]})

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

    def as_guest(self, unique: str) -> "Manifests":
        """With names that nothing else has, and only if they can harm nothing else."""
        guest = Manifests(*json.loads(json.dumps([self.access, self.workload]).replace(OURS, unique)))
        for thing in guest.access + guest.workload:
            if unique not in thing["metadata"].get("namespace", thing["metadata"]["name"]):
                raise Failure(
                    f"{describe(thing)} could be someone else's. Put `{OURS}` in its name or namespace."
                )
        harmless = {
            one["metadata"]["name"]
            for one in of_kind(guest.workload, "PriorityClass")
            if one.get("value", 0) <= LOWEST_PRIORITY + 1
        }
        for name, pod in guest.pods.items():
            if pod["spec"].get("priorityClassName") not in harmless:
                raise Failure(
                    f"The pod {name} could preempt others. Give it a PriorityClass of the workload."
                )
        if unique not in guest.slot:
            raise Failure(f"The resource {guest.slot} could be someone else's. Put `{OURS}` in its name.")
        return guest


def load_manifests(root: Root) -> Manifests:
    access, workload = root.manifest("kubernetes.yml"), root.manifest("_meta/workload.yml")
    manifests = Manifests(_objects(access), _objects(workload))
    if not of_kind(manifests.access, "ServiceAccount") or "namespace" not in manifests.account:
        raise Failure(f"{access} needs a ServiceAccount with a namespace. Or delete it: one is built in.")
    try:
        _ = [manifests.pods[role]["metadata"]["namespace"] for role in ROLES]
        _ = manifests.images, manifests.slot, manifests.spinner_cores
    except (LookupError, StopIteration, TypeError, ValueError):
        raise Failure(
            f"{workload} needs the pods {', '.join(ROLES)}, a CPU limit on the spinner and a made-up "
            "resource on the victim. Or delete it: one is built in."
        ) from None
    return manifests


def _objects(path: Path) -> list[Object]:
    text = read_yaml_text(path)
    try:
        documents = [document for document in yaml.safe_load_all(text) if document]
        objects = [one for document in documents for one in document.get("items", [document])]
        _ = [describe(one) for one in objects]
    except yaml.YAMLError as error:
        raise not_yaml(path, text, error) from None
    except (AttributeError, KeyError, TypeError):
        raise Failure(f"{path}: each object needs a kind and a metadata.name.") from None
    return objects


def of_kind(objects: list[Object], kind: str) -> list[Object]:
    return [one for one in objects if one["kind"] == kind]


def describe(thing: Object) -> str:
    metadata = thing["metadata"]
    return f"{thing['kind']} {'/'.join(filter(None, (metadata.get('namespace'), metadata['name'])))}"
