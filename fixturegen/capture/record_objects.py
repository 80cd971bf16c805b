"""Recording the API objects that collectors ask for, so that a replay can serve them."""

import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from msgspec import structs

from fixturegen.capture.redact_objects import Redactor
from fixturegen.capture.safe_fields import only_safe_fields
from fixturegen.cluster.provider import Cluster
from fixturegen.errors import Failure
from fixturegen.formats.text import MAX_BYTES, MIB
from fixturegen.root.provenance import Record
from fixturegen.root.recording import (
    FORMAT,
    Object,
    RecordedObjects,
    Recording,
    recording_checksum,
    recording_id,
    recording_text,
)
from fixturegen.root.root import Root
from fixturegen.runs.run import NotYet, Run
from fixturegen.version import Version

# Nothing else is ever asked for. Secrets and ConfigMaps hold secrets, and events may quote them.
RESOURCES = {
    "/api/v1": (
        "endpoints",
        "namespaces",
        "nodes",
        "persistentvolumeclaims",
        "persistentvolumes",
        "pods",
        "replicationcontrollers",
        "resourcequotas",
        "services",
    ),
    "/apis/apps/v1": ("daemonsets", "deployments", "replicasets", "statefulsets"),
    "/apis/autoscaling/v2": ("horizontalpodautoscalers",),
    "/apis/batch/v1": ("cronjobs", "jobs"),
    "/apis/discovery.k8s.io/v1": ("endpointslices",),
    "/apis/networking.k8s.io/v1": ("ingresses",),
    "/apis/policy/v1": ("poddisruptionbudgets",),
    "/apis/storage.k8s.io/v1": ("storageclasses",),
}
KUBELET_PATHS = ("/pods", "/configz")

_PARALLEL_REQUESTS = 4


def wants_objects(
    root: Root, version: Version, cluster: Cluster, *, asked: bool | None, has_kubelet: bool
) -> bool:
    """Stored objects are replaced only with the kubelet's fixtures, as both name the same pods."""
    if not root.layout.keeps_provenance:
        return False
    if asked is not None:
        return asked
    return cluster.disposable and (has_kubelet or not (root.path / recording_id(version)).exists())


def record_objects(
    run: Run, cluster: Cluster, root: Root, version: Version, record: Record
) -> RecordedObjects:
    """`record` says where and when. Its checksum is filled in."""
    with run.progress.step("Recording API objects"):
        text = recording_text(_redacted(_ask(run, cluster), run.folder))
    if len(text) > MAX_BYTES:
        raise Failure(
            f"The cluster's API objects pass the limit of {MAX_BYTES // MIB} MiB. Nothing was stored. "
            "Capture with --no-objects."
        )
    name = recording_id(version)
    record = structs.replace(record, sha256=recording_checksum(text))
    return RecordedObjects(version, name, root.path / name, text.encode(), record)


def _ask(run: Run, cluster: Cluster) -> Recording:
    lists = [f"{group}/{name}" for group, names in RESOURCES.items() for name in names]
    api = _replies(run, cluster, ["/version", "/api", "/apis", *RESOURCES, *lists])
    if lacking := [path for path in ("/version", "/api", "/apis", "/api/v1/nodes") if path not in api]:
        raise Failure(f"The API objects are of no use without {lacking[0]}. Capture with --no-objects.")
    proxy = f"/api/v1/nodes/{cluster.node}/proxy"
    has_kubelet = any(
        node["metadata"]["name"] == cluster.node and node["status"]["nodeInfo"]["kubeletVersion"]
        for node in api["/api/v1/nodes"]["items"]
    )
    kubelet = _replies(run, cluster, [proxy + path for path in KUBELET_PATHS]) if has_kubelet else {}
    return Recording(
        format=FORMAT,
        api=_with_only_recorded_resources(api),
        kubelet={path.removeprefix(proxy): reply for path, reply in kubelet.items()},
    )


def _replies(run: Run, cluster: Cluster, paths: Iterable[str]) -> dict[str, Object]:
    """What the cluster lacks or forbids is left out, with a note."""

    def attempt(path: str) -> tuple[str, Object | None]:
        try:
            reply = json.loads(cluster.kubectl.raw(path))
            return path, reply if cluster.disposable else only_safe_fields(reply)
        except NotYet as error:
            if not any(f"({why})" in str(error) for why in ("Forbidden", "NotFound", "MethodNotAllowed")):
                raise
            run.progress.note(f"{path} is not recorded: the cluster lacks it, or does not let you read it.")
            return path, None

    with ThreadPoolExecutor(_PARALLEL_REQUESTS) as pool:
        replies = pool.map(lambda path: run.wait(f"a reply from {path}", partial(attempt, path)), paths)
        return {path: reply for path, reply in replies if reply is not None}


def _with_only_recorded_resources(api: dict[str, Object]) -> dict[str, Object]:
    """Discovery then promises nothing that a replay lacks, and names none of the user's own resources."""
    for group in RESOURCES.keys() & api.keys():
        resources = api[group]["resources"]
        api[group]["resources"] = [resource for resource in resources if f"{group}/{resource['name']}" in api]
    api["/apis"]["groups"] = [
        group | {"versions": versions, "preferredVersion": versions[0]}
        for group in api["/apis"]["groups"]
        if (
            versions := [
                version for version in group["versions"] if f"/apis/{version['groupVersion']}" in api
            ]
        )
    ]
    return api


def _redacted(recording: Recording, run_folder: Path) -> Recording:
    nodes = recording.api["/api/v1/nodes"]["items"]
    addresses = {address["address"] for node in nodes for address in node["status"].get("addresses", ())}
    redactor = Redactor(run_folder, addresses)
    return structs.replace(
        recording, api=redactor.redacted(recording.api), kubelet=redactor.redacted(recording.kubelet)
    )
