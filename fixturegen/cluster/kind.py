"""Clusters from kind, on a Docker engine."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from fixturegen.cluster.engine import ensure_image
from fixturegen.cluster.forward import Forwards
from fixturegen.cluster.journal import Command
from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.provider import Cluster, kubelet_settings
from fixturegen.cluster.run import Argv, Run
from fixturegen.cluster.tools import find_kind, find_kubectl
from fixturegen.errors import Failure
from fixturegen.formats.document import Document
from fixturegen.mapping.schema import Endpoint
from fixturegen.version import Release, Version


class _Versions(Struct):
    images: dict[str, str]


class Kind:
    name = "kind"

    def __init__(self, versions: Path, image: str | None) -> None:
        self._pinned = Document(versions, _Versions).checked().images
        self._image = image

    def obstacle(self, run: Run, endpoint: Endpoint) -> str | None:
        return None

    def image_for(self, release: Release) -> str:
        if self._image:
            return self._image
        tag = f"kindest/node:v{release.version}.{release.patch or 0}"
        pinned = self._pinned.get(str(release.version))
        if pinned and (release.patch is None or pinned.partition("@")[0].endswith(f":v{release}")):
            return pinned
        return tag

    def start(self, run: Run, release: Release | None, components: Collection[str]) -> Cluster:
        assert release, "only an existing cluster has a version of its own"
        image = self.image_for(release)
        kind = find_kind(run, release.version)
        kubeconfig = run.write("kubeconfig", "")
        kubectl = Kubectl(run, [find_kubectl(run, release.version)], kubeconfig)
        digest = ensure_image(run, image)
        # Without --kubeconfig, both create and delete would edit the user's own.
        which = [f"--name={run.name}", f"--kubeconfig={kubeconfig}"]
        environment = {name: value for name, value in os.environ.items() if name in _ENGINE_SETTINGS}
        environment["KIND_EXPERIMENTAL_PROVIDER"] = "docker"
        config = run.write("kind.json", json.dumps(configuration(release.version)))
        with run.progress.step(f"Creating the kind cluster {run.name}"):
            run.journal.add(Command([str(kind), "delete", "cluster", *which], environment))
            try:
                options = [*which, f"--image={image}", f"--config={config}", "--retain"]
                run.call(
                    [kind, "create", "cluster", *options], environment=environment, timeout=2 * run.timeout
                )
            except Failure as error:
                with suppress(Failure):
                    export: Argv = [kind, "export", "logs", f"--name={run.name}", run.logs / "node"]
                    run.call(export, environment=environment)
                raise Failure(f"{error}{_INOTIFY if 'find a log line' in str(error) else ''}") from None
        node = f"{run.name}-control-plane"
        # The scheduler's pod is on the node's network, so a forward through it reaches every component.
        get = partial(Forwards(run, kubectl).get, f"kube-scheduler-{node}")
        return Cluster(kubectl=kubectl, node=node, get=get, image=image, image_digest=digest)


_ENGINE_SETTINGS = ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY")
_INOTIFY = (
    "\nThe node may have run out of inotify instances: lower --jobs, or raise fs.inotify.max_user_instances."
)


def configuration(version: Version) -> dict[str, object]:
    """cAdvisor is made to refresh every second, and not every 10 to 20, so that a series takes seconds.

    kubeadm's extra arguments are a map in v1beta3 and a list in v1beta4. kind skips the other's patch.
    """
    arguments = "/nodeRegistration/kubeletExtraArgs"
    additions: dict[str, dict[str, object]] = {
        "v1beta3": {"path": f"{arguments}/housekeeping-interval", "value": "1s"},
        "v1beta4": {"path": f"{arguments}/-", "value": {"name": "housekeeping-interval", "value": "1s"}},
    }
    return {
        "kind": "Cluster",
        "apiVersion": "kind.x-k8s.io/v1alpha4",
        "kubeadmConfigPatches": [json.dumps({"kind": "KubeletConfiguration", **kubelet_settings(version)})],
        "kubeadmConfigPatchesJSON6902": [
            {
                "group": "kubeadm.k8s.io",
                "version": api,
                "kind": "InitConfiguration",
                "patch": json.dumps([{"op": "add", **addition}]),
            }
            for api, addition in additions.items()
        ],
    }
