"""When a program that reports on a cluster's objects, as kube-state-metrics does, has all to report."""

import json
from collections.abc import Callable, Iterator

from fixturegen.capture.manifest_objects import describe
from fixturegen.cluster.kubectl import Object, as_list, holds
from fixturegen.cluster.provider import Cluster
from fixturegen.errors import Failure
from fixturegen.formats.families import Families
from fixturegen.mapping.events import to_events
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import MODULE_MARK
from fixturegen.runs.run import NotYet, Run
from fixturegen.version import Version

BLANK_REMEDY = "Add an object that causes each to the manifests, or list it under `blank_fields`."


def _has_replicas(thing: Object) -> bool:
    return bool(thing["status"].get("readyReplicas", 0) == thing["spec"]["replicas"])


def _is_past_creation(pod: Object) -> bool:
    """A pod may be stuck on purpose, or fit on no node. It only has to be past the first steps."""
    states = [container["state"] for container in pod["status"].get("containerStatuses", [])]
    if not states:
        return "nodeName" not in pod["spec"] or pod["status"].get("phase") == "Failed"
    return all(state.get("waiting", {}).get("reason") != "ContainerCreating" for state in states)


# For each kind, what it has not done until the test passes.
_GOALS: dict[str, tuple[str, Callable[[Object], object]]] = {
    "Pod": ("is being created", _is_past_creation),
    "Deployment": ("is not ready", _has_replicas),
    "StatefulSet": ("is not ready", _has_replicas),
    "DaemonSet": ("is not ready", lambda thing: thing["status"].get("numberReady")),
    "Job": ("has not ended", lambda thing: holds(thing, "Complete") or holds(thing, "Failed")),
    "CronJob": ("has not run", lambda thing: thing["status"].get("lastScheduleTime")),
    "HorizontalPodAutoscaler": ("has no condition", lambda thing: thing["status"].get("conditions")),
    "PersistentVolumeClaim": ("is not bound", lambda thing: thing["status"].get("phase") == "Bound"),
    "PodDisruptionBudget": ("has no healthy pod", lambda thing: thing["status"].get("currentHealthy")),
    "ResourceQuota": ("has counted nothing", lambda thing: thing["status"].get("used")),
}


def wait_until_settled(run: Run, cluster: Cluster, objects: list[Object]) -> None:
    """Wait for these objects and, in a cluster of our own, for every pod. If one is late, say so."""
    awaited = [thing for thing in objects if thing["kind"] in _GOALS]
    pending: list[str] = []

    def probe() -> None:
        listing = json.loads(cluster.kubectl("get", "--output=json", "--filename=-", stdin=as_list(awaited)))
        listed = cluster.kubectl.items("/api/v1/pods") if cluster.disposable else []
        pods = [pod | {"kind": "Pod"} for pod in listed]  # The API's own lists leave the kind out.
        pending[:] = dict.fromkeys(unsettled([*listing.get("items", [listing]), *pods]))
        if pending:
            raise NotYet(pending[0])

    try:
        if awaited:
            run.wait("its objects to settle", probe)
    except Failure:
        if not pending:
            raise
        run.progress.note("\n  ".join(["These objects did not settle:", *pending]))


def unsettled(objects: list[Object]) -> Iterator[str]:
    for thing in objects:
        complaint, is_settled = _GOALS[thing["kind"]]
        if not is_settled({"status": {}} | thing):
            yield f"{describe(thing)} {complaint}."


def blank_fields(metricsets: list[Metricset], version: Version | None, families: Families) -> list[str]:
    """The fields of the named metricsets that should have a value, and have none."""
    return [
        f"{field.removeprefix(MODULE_MARK)} of {metricset.name}"
        for metricset in metricsets
        if metricset.named and version
        for field in dict.fromkeys(_blank(metricset.at(version), version, families))
        if field not in metricset.blank_fields
    ]


def _blank(metricset: Metricset, version: Version, families: Families) -> Iterator[str]:
    """A field that several families share needs a sample of each."""
    events = to_events(metricset, families)[0]
    filled = {field for event in events for field, value in event.items() if value != ""}
    for label, lifetime in metricset.labels.items():
        if lifetime.exists_in(version) and metricset.label_field(label) not in filled:
            yield metricset.label_field(label)
    for name, spec in metricset.families.items():
        if spec.exists_in(version) and not spec.optional:
            is_empty = not (served := metricset.wire_name(name, families)) or families[served].empty
            yield from (field for field in (*spec.fields, *spec.constants) if is_empty or field not in filled)
            if spec.other_labels and not any(field.startswith(f"{spec.other_labels}.") for field in filled):
                yield spec.other_labels
