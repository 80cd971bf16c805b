"""Kubernetes objects from a YAML file, and what makes them harmless on a cluster that is not ours."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from fixturegen.cluster.kubectl import Object
from fixturegen.errors import Failure
from fixturegen.formats.document import read_yaml_documents

OURS = "fixturegen"

# An object of any other kind may be one of the whole cluster, whatever namespace it names.
_IN_A_NAMESPACE = {
    *("Pod", "Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "Job", "CronJob"),
    *("Service", "ServiceAccount", "ConfigMap", "Secret", "Role", "RoleBinding", "PersistentVolumeClaim"),
    *("ResourceQuota", "LimitRange", "NetworkPolicy", "Ingress", "PodDisruptionBudget"),
    "HorizontalPodAutoscaler",
}


def load_objects(path: Path) -> list[Object]:
    """One that names no namespace is put in fixturegen's own."""
    try:
        documents = read_yaml_documents(path)
        objects = [thing for document in documents for thing in document.get("items", [document])]
        for thing in objects:
            if thing["kind"] in _IN_A_NAMESPACE:
                thing["metadata"].setdefault("namespace", OURS)
            describe(thing)
            images_of([thing])
    except (AttributeError, KeyError, TypeError):
        raise Failure(
            f"{path}: each object needs a kind and a metadata.name, and each container an image."
        ) from None
    return [_unshared(thing) for thing in objects]


def _unshared(value: Any, old: str = "", new: str = "") -> Any:
    """A copy in which YAML's aliases no longer share anything, and a word is replaced in all but images."""
    if isinstance(value, dict):
        return {
            _unshared(str(key), old, new): child if key == "image" else _unshared(child, old, new)
            for key, child in value.items()
        }
    if isinstance(value, list):
        return [_unshared(child, old, new) for child in value]
    return value.replace(old, new) if old and isinstance(value, str) else value


def with_unique_names(objects: list[Object], unique: str) -> list[Object]:
    """The objects under names that nothing else has. This refuses one that could be someone else's."""
    renamed: list[Object] = _unshared(objects, OURS, unique)
    for thing in renamed:
        part = "namespace" if thing["kind"] in _IN_A_NAMESPACE else "name"
        if unique not in thing["metadata"][part]:
            raise Failure(f"{describe(thing)} could be someone else's. Put `{OURS}` in its {part}.")
    return renamed


def pinned(objects: list[Object], node: str) -> list[Object]:
    """With every pod bound for that node."""
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
    copies = deepcopy(objects)
    for spec in pod_specs(copies):
        spec["affinity"] = {
            "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
        }
    return copies


def pod_specs(objects: list[Object]) -> Iterator[Object]:
    for thing in objects:
        spec = thing.get("spec") or {}
        spec = spec.get("jobTemplate", {}).get("spec", spec)
        spec = spec.get("template", {}).get("spec", spec)
        if "containers" in spec:
            yield spec


def containers_of(objects: list[Object]) -> list[Object]:
    return [
        container
        for spec in pod_specs(objects)
        for container in (*spec["containers"], *spec.get("initContainers", ()))
    ]


def images_of(objects: list[Object]) -> list[str]:
    return sorted({str(container["image"]) for container in containers_of(objects)})


def of_kind(objects: list[Object], kind: str) -> list[Object]:
    return [thing for thing in objects if thing["kind"] == kind]


def describe(thing: Object) -> str:
    metadata = thing["metadata"]
    return f"{thing['kind']} {'/'.join(filter(None, (metadata.get('namespace'), metadata['name'])))}"
