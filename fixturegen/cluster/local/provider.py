"""The order in which the local cluster starts."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from fixturegen.cluster import request
from fixturegen.cluster.forward import Forwards
from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.local import control_plane, node
from fixturegen.cluster.local.host import component_obstacle
from fixturegen.cluster.local.keys import Keys
from fixturegen.cluster.local.sandbox import Loopback, Network, Sandbox
from fixturegen.cluster.processes import copy_from_child
from fixturegen.cluster.provider import POD_NETWORK, Cluster, require_release
from fixturegen.errors import Failure
from fixturegen.mapping.schema import KUBERNETES_COMPONENTS, Source
from fixturegen.programs import images
from fixturegen.programs.images import Archives, Image, Reference, parse_reference
from fixturegen.programs.tools import (
    etcd_origin,
    find_etcd,
    find_kubectl,
    find_servers,
    release_in,
    servers_in,
)
from fixturegen.runs.run import Run
from fixturegen.version import Release, Version

COMPONENTS = ("etcd", *KUBERNETES_COMPONENTS)

_READY = Source(component="kube-apiserver", port=control_plane.API_PORT, path="/readyz")
_CONTROLLERS, _PROXY = "kube-controller-manager", "kube-proxy"


class Local:
    name = "local"

    def __init__(self, workload: Sequence[str], archives: Archives, binaries: Path | None) -> None:
        self._workload, self._archives, self._binaries = workload, archives, binaries
        self._kubernetes: Version | None = None  # Once `release` has settled it.

    def release(self, run: Run, wanted: Release | None) -> Release:
        if self._binaries:
            wanted = require_release(f"v{release_in(run, self._binaries)}", wanted)
        assert wanted, "only --binaries has a version of its own"
        self._kubernetes = wanted.version
        return wanted

    def obstacle(self, run: Run, source: Source) -> str | None:
        if not source.target and source.component not in COMPONENTS:
            return (
                f"the local provider lacks {source.component}. Give it `manifests`, or use --provider kind."
            )
        needed = ["kubelet", _PROXY] if source.target else [source.component]
        needed += [_CONTROLLERS] if _PROXY in needed else []
        if lacking := [name for name in needed if name != "etcd" and not self._has(name)]:
            return f"{self._binaries} has no {lacking[0]}. Build that too."
        return next(filter(None, (component_obstacle(name, self._kubernetes) for name in needed)), None)

    def image(self, run: Run, reference: Reference) -> Image:
        return self._archives.find(reference) or images.pull(run, reference)

    def start(self, run: Run, release: Release, components: Collection[str]) -> Cluster:
        servers = servers_in(self._binaries) if self._binaries else find_servers(run, release)
        etcd = self._own("etcd") or find_etcd(run, release.version)
        program = self._own("kubectl") or find_kubectl(
            run, Release(release.version) if self._binaries else release
        )
        with run.progress.step("Starting etcd and the API server"):
            has_kubelet = self._has("kubelet") and not component_obstacle("kubelet", release.version)
            sandbox = Sandbox(run) if has_kubelet else None
            network: Network = sandbox or Loopback(run)
            keys = Keys(run, f"https://127.0.0.1:{network.port(control_plane.API_PORT)}")
            control_plane.start_etcd(run, network, keys, etcd)
            if sandbox:
                node.add_address(run, sandbox)
            control_plane.start_api_server(network, keys, servers.folder, has_pods=bool(sandbox))
            no_pods = self._start_runtime(run, sandbox) if sandbox else "there is no kubelet."
            run.wait("the API server to be ready", partial(_get, network, _READY, None))
        kubectl = Kubectl(run, [*network.enter, program], keys.kubeconfig("admin"))
        control_plane.start_scheduler(network, keys, servers.folder)
        needs_proxy = bool({_PROXY, POD_NETWORK} & set(components))
        # kube-proxy has nothing to program until the controller manager fills in a Service's endpoints.
        if (needs_proxy or _CONTROLLERS in components) and self._has(_CONTROLLERS):
            control_plane.start_controller_manager(run, network, keys, servers.folder)
        if sandbox is None:
            node.register_empty_node(kubectl)
        else:
            node.start_kubelet(run, sandbox, keys, servers.folder, release.version)
            if needs_proxy:
                node.start_proxy(sandbox, keys, servers.folder)
        return Cluster(
            kubectl=kubectl,
            node=node.NODE_NAME,
            get=partial(_get, network),
            forwards=Forwards(run, kubectl, network.connect),
            load=lambda wanted: node.load_images(run, sandbox, wanted) if sandbox else None,
            binary=lambda component: etcd if component == "etcd" else servers.folder / component,
            memory=partial(copy_from_child, network.children),
            no_pods=no_pods,
            binaries=servers.origin,
            etcd_origin=etcd_origin(etcd),
        )

    def _start_runtime(self, run: Run, sandbox: Sandbox) -> str | None:
        """Why the workload's pods cannot run, if they cannot. A busybox is made here, and needs no pull."""
        wanted = list(map(parse_reference, self._workload))
        made = [image for image in wanted if "busybox" in image.repository and not self._archives.find(image)]
        node.start_containerd(run, sandbox, [image.name_on_node for image in made])
        try:
            pulled = [self.image(run, image) for image in wanted if image not in made]
        except Failure as failure:
            return str(failure)
        node.load_images(run, sandbox, pulled)
        return None

    def _has(self, program: str) -> bool:
        return self._binaries is None or self._own(program) is not None

    def _own(self, program: str) -> Path | None:
        return self._binaries / program if self._binaries and (self._binaries / program).is_file() else None


def _get(network: Network, source: Source, token: str | None) -> bytes:
    assert source.port, "a source with no port is never captured"
    return request.get(partial(network.connect, network.port(source.port)), source, token)
