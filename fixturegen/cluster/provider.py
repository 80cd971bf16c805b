"""All that a capture needs to know about where its cluster comes from."""

from collections.abc import Callable, Collection
from typing import Protocol

from msgspec import Struct

from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.run import Run
from fixturegen.mapping.schema import Endpoint
from fixturegen.version import Release, Version


class Cluster(Struct, frozen=True, kw_only=True):
    kubectl: Kubectl
    node: str
    get: Callable[[Endpoint, str], bytes]  # With a token. It raises NotYet for a failure that may pass.
    disposable: bool = True  # If not, whatever is created in it must be undone.
    runs_pods: bool = True
    image: str | None = None
    image_digest: str | None = None


class Provider(Protocol):
    name: str

    def obstacle(self, run: Run, endpoint: Endpoint) -> str | None:
        """Why the endpoint cannot be scraped, with the remedy. This changes nothing."""

    def start(self, run: Run, release: Release | None, components: Collection[str]) -> Cluster:
        """Start a cluster with at least these components. The run's journal removes it."""


def kubelet_settings(version: Version) -> dict[str, object]:
    """What the providers that configure a kubelet both need of it."""
    return {"failCgroupV1": False} if version >= (1, 35) else {}
