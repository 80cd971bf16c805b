"""The order in which the local cluster starts."""

from collections.abc import Collection, Sequence
from functools import partial

from fixturegen.cluster import request
from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.local import control_plane, node
from fixturegen.cluster.local.host import component_obstacle, node_obstacle
from fixturegen.cluster.local.keys import Keys
from fixturegen.cluster.local.sandbox import Loopback, Place, Sandbox
from fixturegen.cluster.provider import Cluster
from fixturegen.cluster.run import Run
from fixturegen.cluster.tools import find_etcd, find_kubectl, find_servers
from fixturegen.mapping.schema import Endpoint
from fixturegen.version import Release

COMPONENTS = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubelet", "kube-proxy")

_READY = Endpoint(component="kube-apiserver", port=control_plane.API_PORT, path="/readyz")


class Local:
    name = "local"

    def __init__(self, images: Sequence[str]) -> None:
        self._images = [image for image in images if "busybox" in image]

    def obstacle(self, run: Run, endpoint: Endpoint) -> str | None:
        if endpoint.component not in COMPONENTS:
            return f"the local provider does not run {endpoint.component}. Use --provider kind or existing."
        return component_obstacle(endpoint.component)

    def start(self, run: Run, release: Release | None, components: Collection[str]) -> Cluster:
        assert release, "only an existing cluster has a version of its own"
        servers = find_servers(run, release)
        etcd = find_etcd(run)
        program = find_kubectl(run, release.version)
        with run.progress.step("Starting etcd and the API server"):
            sandbox = None if node_obstacle() else Sandbox(run)
            place: Place = sandbox or Loopback(run)
            keys = Keys(run, f"https://127.0.0.1:{place.port(control_plane.API_PORT)}")
            control_plane.start_etcd(run, place, keys, etcd)
            control_plane.start_api_server(place, keys, servers)
            if sandbox:
                node.start_containerd(run, sandbox, self._images)
            run.wait("the API server to be ready", partial(_get, place, _READY, None))
        kubectl = Kubectl(run, [*place.network, program], keys.kubeconfig("admin"))
        control_plane.start_scheduler(place, keys, servers)
        # kube-proxy has nothing to program until the controller manager fills in a Service's endpoints.
        if {"kube-controller-manager", "kube-proxy"} & set(components):
            control_plane.start_controller_manager(run, place, keys, servers)
        if sandbox is None:
            node.register_empty_node(kubectl)
        else:
            node.start_kubelet(run, sandbox, keys, servers, release.version)
            if "kube-proxy" in components:
                node.start_proxy(sandbox, keys, servers)
        return Cluster(
            kubectl=kubectl, node=node.NODE_NAME, get=partial(_get, place), runs_pods=bool(sandbox)
        )


def _get(place: Place, endpoint: Endpoint, token: str | None) -> bytes:
    assert endpoint.port, "an endpoint with no port is never captured"
    return request.get(partial(place.connect, endpoint.port), endpoint, token)
