"""A cluster that the user names. It is neither started nor removed."""

from collections.abc import Collection
from pathlib import Path

from fixturegen.cluster.forward import Forwards
from fixturegen.cluster.kubectl import Kubectl, holds
from fixturegen.cluster.provider import Cluster
from fixturegen.cluster.run import NotYet, Run
from fixturegen.cluster.tools import find_kubectl
from fixturegen.errors import Failure
from fixturegen.mapping.schema import Endpoint
from fixturegen.version import Release, reported_release

# A managed cluster has no pod for these two, so they are read through the API server, as the user.
_KUBELET, _API_SERVER = "kubelet", "kube-apiserver"
_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"


def connect(run: Run, kubeconfig: Path | None, context: str) -> Kubectl:
    """A kubectl that fits the version of the named cluster."""
    if not context.strip():
        raise Failure("--context is empty. Name the cluster: `kubectl config get-contexts` lists them.")
    try:
        reported = Kubectl(run, [find_kubectl(run, None)], kubeconfig, context).server_version()
    except NotYet as error:
        raise Failure(
            f"The context {context!r} cannot be reached. Check it and --kubeconfig.\n{error}"
        ) from None
    release = reported_release(reported)
    return Kubectl(run, [find_kubectl(run, release.version if release else None)], kubeconfig, context)


class Existing:
    name = "existing"

    def __init__(self, kubeconfig: Path | None, context: str, node: str | None) -> None:
        self._kubeconfig, self._context, self._node = kubeconfig, context, node
        self._kubectl: Kubectl | None = None
        self._pods: dict[str, str] = {}

    def obstacle(self, run: Run, endpoint: Endpoint) -> str | None:
        kubectl = self._connected(run)
        if endpoint.component in (_KUBELET, _API_SERVER):
            return None
        if pod := _pod_of(kubectl, endpoint.component):
            self._pods[endpoint.component] = pod
            return None
        return (
            f"kube-system has no running {endpoint.component} pod. A managed cluster hides its "
            "control plane, and others run it as host processes. Use --provider kind or local, or save a "
            "scrape by hand and `fixturegen import` it."
        )

    def start(self, run: Run, release: Release | None, components: Collection[str]) -> Cluster:
        kubectl = self._connected(run)
        node = self._choose_node(kubectl)
        forwards = Forwards(run, kubectl)

        def get(endpoint: Endpoint, token: str) -> bytes:
            if endpoint.component == _KUBELET:
                return kubectl.through_node_proxy(node, endpoint.path)
            if endpoint.component == _API_SERVER:
                return kubectl.raw(endpoint.path)
            return forwards.get(self._pods[endpoint.component], endpoint, token)

        return Cluster(kubectl=kubectl, node=node, get=get, disposable=False)

    def _connected(self, run: Run) -> Kubectl:
        self._kubectl = self._kubectl or connect(run, self._kubeconfig, self._context)
        return self._kubectl

    def _choose_node(self, kubectl: Kubectl) -> str:
        usable = [
            str(node["metadata"]["name"])
            for node in kubectl.items("/api/v1/nodes")
            if holds(node, "Ready") and not node["spec"].get("unschedulable")
            if self._node or node["metadata"].get("labels", {}).get("kubernetes.io/os") != "windows"
        ]
        if not usable or (self._node and self._node not in usable):
            wanted = f"node {self._node!r}" if self._node else "Linux node"
            raise Failure(
                f"The cluster has no {wanted} that is ready and not cordoned. See: {kubectl} get nodes"
            )
        return self._node or usable[0]


def _pod_of(kubectl: Kubectl, component: str) -> str | None:
    """Of several replicas, the one that holds the lease: the others do no work."""
    pods = [
        pod
        for pod in kubectl.items("/api/v1/namespaces/kube-system/pods?fieldSelector=status.phase%3DRunning")
        if component in map(pod["metadata"].get("labels", {}).get, ("component", "k8s-app"))
    ]
    if len(pods) > 1:
        path = f"{_LEASES}?fieldSelector=metadata.name%3D{component}"
        leaders = [lease["spec"].get("holderIdentity", "").partition("_")[0] for lease in kubectl.items(path)]
        pods.sort(key=lambda pod: pod["spec"]["nodeName"] not in leaders)
    return str(pods[0]["metadata"]["name"]) if pods else None
