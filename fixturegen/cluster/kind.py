"""Clusters from kind, on a Docker engine."""

import json
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from fixturegen.cluster.engine import engine_command, ensure_image
from fixturegen.cluster.forward import Forwards
from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.processes import Wanted, copy_from_node
from fixturegen.cluster.provider import Cluster, NoNodeImage, kubelet_settings
from fixturegen.errors import Failure
from fixturegen.formats.document import Document
from fixturegen.mapping.schema import Source
from fixturegen.memory.snapshot import Snapshot
from fixturegen.programs import images
from fixturegen.programs.images import Archives, Image, Reference, parse_reference
from fixturegen.programs.tools import find_kind, find_kubectl
from fixturegen.runs.journal import Command
from fixturegen.runs.run import Argv, CommandFailed, Run
from fixturegen.version import Release, Version

# As Docker's own store and containerd's say it.
_NOT_PUBLISHED = re.compile(r"manifest unknown|manifest for \S+ not found|resolve reference .*: not found")


class _Versions(Struct):
    images: dict[str, str]


class Kind:
    name = "kind"

    def __init__(
        self, versions: Path, image: str | None, workload: Sequence[str], archives: Archives
    ) -> None:
        self._pinned = Document(versions, _Versions).checked().images
        self._image, self._archives = image, archives
        self._workload = list(map(parse_reference, workload))

    def release(self, run: Run, wanted: Release | None) -> Release:
        assert wanted, "kind has no version of its own"
        return wanted

    def obstacle(self, run: Run, source: Source) -> str | None:
        return None

    def image(self, run: Run, reference: Reference) -> Image:
        """Docker's own store is the cache, so an image that was built here works too."""
        if found := self._archives.find(reference):
            return found
        if engine_command() != "docker":
            return images.pull(run, reference)
        try:
            digest = ensure_image(run, reference.at_mirror)
        except Failure as error:
            raise images.cannot_pull(reference, str(error)) from None
        archive = run.folder / f"{digest[-12:]}.tar"
        run.call(["docker", "save", f"--output={archive}", reference.at_mirror])
        return Image(reference, archive, digest)

    def node_image(self, release: Release) -> str:
        if self._image:
            return self._image
        pinned = self._pinned.get(str(release.version))
        if pinned and (release.patch is None or pinned.partition("@")[0].endswith(f":v{release}")):
            return pinned
        return f"kindest/node:v{release.version}.{release.patch or 0}{release.stage}"

    def start(self, run: Run, release: Release, components: Collection[str]) -> Cluster:
        reference = parse_reference(image := self.node_image(release))
        kind = find_kind(run, release.version)
        kubeconfig = run.write("kubeconfig", "")
        kubectl = Kubectl(run, [find_kubectl(run, release)], kubeconfig)
        pulled_as = image if self._image else reference.at_mirror
        digest = (
            _pull_node_image(run, pulled_as, release) if engine_command() == "docker" else reference.digest
        )
        _create(run, kind, kubeconfig, pulled_as, release.version)
        node = _Node(run, f"{run.name}-control-plane")
        forwards = Forwards(run, kubectl)
        return Cluster(
            kubectl=kubectl,
            node=node.name,
            # The scheduler's pod is on the node's network, so a forward through it reaches every component.
            get=partial(forwards.get, "kube-system", f"pod/kube-scheduler-{node.name}"),
            forwards=forwards,
            load=node.load,
            binary=node.binary,
            memory=node.memory,
            no_pods=self._load_workload(run, node),
            image=image,
            image_digest=digest,
        )

    def _load_workload(self, run: Run, node: "_Node") -> str | None:
        """Why its pods cannot run, if they cannot. The scheduler can be captured all the same."""
        present = node.image_names()
        try:
            needed = [self.image(run, image) for image in self._workload if image.name_on_node not in present]
        except Failure as failure:
            return str(failure)
        node.load(needed)
        return None


class _Node:
    def __init__(self, run: Run, name: str) -> None:
        self._run, self.name = run, name
        self._inside = [engine_command(), "exec", "--interactive", name]

    def image_names(self) -> list[str]:
        return (
            self._run.call([*self._inside, "ctr", "--namespace=k8s.io", "images", "list", "--quiet"])
            .decode()
            .split()
        )

    def load(self, wanted: Sequence[Image]) -> None:
        for image in wanted:
            self._run.call([*self._inside, "ctr", *images.import_arguments(image)], image.archive or b"")

    def memory(self, wanted: Wanted) -> Snapshot:
        return copy_from_node(self._run, self._inside, wanted)

    def binary(self, component: str) -> Path | None:
        path = self._run.folder / f"{component}.binary"
        with suppress(CommandFailed):
            script = 'pid=$(pidof -s "$0") && exec cat "/proc/$pid/exe"'
            return (
                path
                if path.exists()
                else self._run.write(
                    path.name, self._run.call([*self._inside, "sh", "-c", script, component])
                )
            )
        return None


def _pull_node_image(run: Run, image: str, release: Release) -> str:
    try:
        return ensure_image(run, image)
    except Failure as error:
        exact = f"v{release.version}.{release.patch or 0}{release.stage}"
        raise (NoNodeImage if _NOT_PUBLISHED.search(str(error)) else Failure)(
            f"Could not get the image {image}: {images.pull_failure(str(error))}\n"
            "Check the network. kind's release notes list the images that exist: give one with --image.\n"
            "For a release that has none yet, use --provider local, or build one: "
            f"kind build node-image {exact} --image kindest/node:{exact}"
        ) from None


def _create(run: Run, kind: Path, kubeconfig: Path, image: str, version: Version) -> None:
    # Without --kubeconfig, both create and delete would edit the user's own.
    which = [f"--name={run.name}", f"--kubeconfig={kubeconfig}"]
    environment = {name: value for name, value in os.environ.items() if name in _ENGINE_SETTINGS}
    environment["KIND_EXPERIMENTAL_PROVIDER"] = engine_command()
    config = run.write("kind.json", json.dumps(configuration(version)))
    with run.progress.step(f"Creating the kind cluster {run.name}"):
        run.journal.add(Command([str(kind), "delete", "cluster", *which], environment))
        try:
            options = [*which, f"--image={image}", f"--config={config}", "--retain"]
            run.call(
                [kind, "create", "cluster", *options], environment=environment, timeout=run.patience.for_kind
            )
        except Failure as error:
            with suppress(Failure):
                export: Argv = [kind, "export", "logs", f"--name={run.name}", run.logs / "node"]
                run.call(export, environment=environment)
            raise Failure(f"{error}{_INOTIFY if 'find a log line' in str(error) else ''}") from None


_ENGINE_SETTINGS = ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY")
_INOTIFY = (
    "\nThe node may have run out of inotify instances: lower --jobs, or raise fs.inotify.max_user_instances."
)


def configuration(version: Version) -> dict[str, object]:
    """cAdvisor and the autoscaler are made to work every second, so that a capture need not wait for them."""
    return {
        "kind": "Cluster",
        "apiVersion": "kind.x-k8s.io/v1alpha4",
        "kubeadmConfigPatches": [json.dumps({"kind": "KubeletConfiguration", **kubelet_settings(version)})],
        "kubeadmConfigPatchesJSON6902": [
            *_flag_patches(
                "InitConfiguration", "/nodeRegistration/kubeletExtraArgs", "housekeeping-interval"
            ),
            *_flag_patches(
                "ClusterConfiguration",
                "/controllerManager/extraArgs",
                "horizontal-pod-autoscaler-sync-period",
            ),
        ],
    }


def _flag_patches(document: str, path: str, flag: str) -> list[dict[str, str]]:
    """kubeadm's extra arguments are a map in v1beta3 and a list in v1beta4. kind skips the other's patch."""
    additions: dict[str, dict[str, object]] = {
        "v1beta3": {"path": f"{path}/{flag}", "value": "1s"},
        "v1beta4": {"path": f"{path}/-", "value": {"name": flag, "value": "1s"}},
    }
    return [
        {
            "group": "kubeadm.k8s.io",
            "version": api,
            "kind": document,
            "patch": json.dumps([{"op": "add", **addition}]),
        }
        for api, addition in additions.items()
    ]
