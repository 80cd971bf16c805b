"""All that a capture needs to know about where its cluster comes from."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from fixturegen.cluster.forward import Forwards
from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.processes import Wanted
from fixturegen.errors import Failure
from fixturegen.mapping.schema import Source
from fixturegen.memory.snapshot import Snapshot
from fixturegen.programs.images import Image, Reference
from fixturegen.runs.run import Run
from fixturegen.version import Release, Version, reported_release

POD_NETWORK = "pod network"  # Among the components, it asks that pods can reach Services and the API server.


class NoNodeImage(Failure):
    """The registry lacks the node image. kind publishes one only some time after a release."""


class Cluster(Struct, frozen=True, kw_only=True):
    kubectl: Kubectl
    node: str
    # A reply of a component of the node, with a token. It raises NotYet for a failure that may pass.
    get: Callable[[Source, str], bytes]
    forwards: Forwards
    load: Callable[[Sequence[Image]], None] = lambda images: None
    binary: Callable[[str], Path | None] = lambda component: None  # Where it is at hand.
    memory: Callable[[Wanted], Snapshot] | None = None  # Only in a cluster that this run started.
    disposable: bool = True  # If not, whatever is created in it must be undone.
    no_pods: str | None = None  # Why the workload's pods are only scheduled, and never run.
    image: str | None = None
    image_digest: str | None = None
    binaries: str | None = None  # Where the servers came from.
    etcd_origin: str | None = None  # Where its etcd came from, if not with the node image.


class Provider(Protocol):
    name: str

    def release(self, run: Run, wanted: Release | None) -> Release:
        """The release that the cluster will have. Only a provider that has one of its own is given None."""

    def obstacle(self, run: Run, source: Source) -> str | None:
        """Why the source cannot be scraped, with the remedy. This changes nothing."""

    def image(self, run: Run, reference: Reference) -> Image:
        """Have the image at hand for the node, or raise with the remedy."""

    def start(self, run: Run, release: Release, components: Collection[str]) -> Cluster:
        """Start a cluster with at least these components. The run's journal removes it."""


def kubelet_settings(version: Version) -> dict[str, object]:
    """What the providers that configure a kubelet both need of it."""
    # A Summary has no volume until the kubelet has measured it, which it does once a minute by default.
    return {"volumeStatsAggPeriod": "1s", **({"failCgroupV1": False} if version >= (1, 35) else {})}


def require_release(reported: str, wanted: Release | None) -> Release:
    release = reported_release(reported)
    if release is None or (wanted and not wanted.admits(release)):
        raise Failure(
            f"The server is Kubernetes {reported}, not {wanted or '1.NN'}. Nothing was stored.\n"
            "Ask for the version that it has, or check --image, --binaries and --context."
        )
    return release
