"""A cluster that the user names. It is neither started nor removed."""

from collections.abc import Collection
from pathlib import Path

from fixturegen.cluster.forward import Forwards
from fixturegen.cluster.kubectl import Kubectl, holds
from fixturegen.cluster.provider import Cluster, require_release
from fixturegen.errors import Failure
from fixturegen.mapping.schema import Source
from fixturegen.programs.images import Image, Reference
from fixturegen.programs.tools import find_kubectl
from fixturegen.runs.run import NotYet, Run
from fixturegen.version import Release, reported_release

# A managed cluster has no pod for these two, so they are read through the API server, as the user.
_KUBELET, _API_SERVER = "kubelet", "kube-apiserver"
_PROXY = "kube-proxy"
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
    return Kubectl(run, [find_kubectl(run, release and Release(release.version))], kubeconfig, context)


class Existing:
    name = "existing"

    def __init__(self, kubeconfig: Path | None, context: str, node: str | None) -> None:
        self._kubeconfig, self._context, self._node = kubeconfig, context, node
        self._kubectl: Kubectl | None = None
        self._pods: dict[str, str] = {}

    def release(self, run: Run, wanted: Release | None) -> Release:
        return require_release(self._connected(run).server_version(), wanted)

    def obstacle(self, run: Run, source: Source) -> str | None:
        kubectl = self._connected(run)
        if source.target or source.component in (_KUBELET, _API_SERVER):
            return None
        node = self._choose_node(kubectl)
        if pod := _pod_of(kubectl, source.component, node):
            self._pods[source.component] = pod
            return None
        where = f" on {node}" if source.component == _PROXY else ""
        return (
            f"kube-system has no running {source.component} pod{where}. "
            "A managed cluster hides its control plane, and others run it as host processes. "
            "Use --provider kind or local, or save a scrape by hand and `fixturegen import` it."
        )

    def image(self, run: Run, reference: Reference) -> Image:
        return Image(reference)

    def start(self, run: Run, release: Release, components: Collection[str]) -> Cluster:
        kubectl = self._connected(run)
        node = self._choose_node(kubectl)
        forwards = Forwards(run, kubectl)

        def get(source: Source, token: str) -> bytes:
            if source.component == _KUBELET:
                return kubectl.through_node_proxy(node, source.path)
            if source.component == _API_SERVER:
                return kubectl.raw(source.path)
            return forwards.get("kube-system", f"pod/{self._pods[source.component]}", source, token)

        return Cluster(kubectl=kubectl, node=node, get=get, forwards=forwards, disposable=False)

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


def _pod_of(kubectl: Kubectl, component: str, node: str) -> str | None:
    """The replica that holds the lease, as the others do no work. Else the one on the node."""
    pods = [
        pod
        for pod in kubectl.items("/api/v1/namespaces/kube-system/pods?fieldSelector=status.phase%3DRunning")
        if component in map(pod["metadata"].get("labels", {}).get, ("component", "k8s-app"))
        if component != _PROXY or pod["spec"]["nodeName"] == node
    ]
    if len(pods) > 1:
        path = f"{_LEASES}?fieldSelector=metadata.name%3D{component}"
        leaders = [lease["spec"].get("holderIdentity", "").partition("_")[0] for lease in kubectl.items(path)]
        pods.sort(key=lambda pod: (pod["spec"]["nodeName"] not in leaders, pod["spec"]["nodeName"] != node))
    return str(pods[0]["metadata"]["name"]) if pods else None
