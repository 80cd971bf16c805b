"""The node: containerd, the kubelet and kube-proxy in a sandbox, or else a bare Node object."""

import json
from collections.abc import Sequence
from pathlib import Path

from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.local.host import cni_folder
from fixturegen.cluster.local.keys import NODE_ADDRESS, POD_RANGE, Keys
from fixturegen.cluster.local.sandbox import Sandbox
from fixturegen.cluster.provider import kubelet_settings
from fixturegen.programs.busybox import image_archive
from fixturegen.programs.images import Image, import_arguments, parse_reference
from fixturegen.runs.run import Run
from fixturegen.version import Version

NODE_NAME = "node"

_PAUSE_IMAGE = "fixturegen.local/pause:1"
_SOCKET = "/run/containerd/containerd.sock"


def add_address(run: Run, sandbox: Sandbox) -> None:
    run.call([*sandbox.enter, "ip", "address", "add", f"{NODE_ADDRESS}/32", "dev", "lo"])


def start_containerd(run: Run, sandbox: Sandbox, images: Sequence[str]) -> None:
    """It is given this machine's busybox under each of these names."""
    plugin = {
        "type": "ptp",
        "ipam": {"type": "host-local", "subnet": POD_RANGE, "routes": [{"dst": "0.0.0.0/0"}]},
    }
    network = run.write(
        "cni/pods.conflist", json.dumps({"cniVersion": "0.4.0", "name": "pods", "plugins": [plugin]})
    )
    settings = [
        "version = 2",
        '[plugins."io.containerd.internal.v1.opt"]',
        'path = "/run/containerd-opt"',
        '[plugins."io.containerd.grpc.v1.cri"]',
        f'sandbox_image = "{_PAUSE_IMAGE}"',
        "restrict_oom_score_adj = true",  # Some hosts lack CAP_SYS_RESOURCE.
        "disable_apparmor = true",  # Or it would load a profile into the host's kernel.
        '[plugins."io.containerd.grpc.v1.cri".cni]',
        f'bin_dir = "{cni_folder()}"',
        f"conf_dir = {json.dumps(str(network.parent), ensure_ascii=False)}",
    ]
    config = run.write("containerd.toml", "\n".join(settings))
    sandbox.spawn("containerd", ["containerd", f"--config={config}"])
    archive = run.write("image.tar", image_archive([_PAUSE_IMAGE, *images]))
    pause = Image(parse_reference(_PAUSE_IMAGE), archive)
    run.wait("containerd to take the workload's image", lambda: load_images(run, sandbox, [pause]))


def load_images(run: Run, sandbox: Sandbox, images: Sequence[Image]) -> None:
    for image in images:
        run.call(
            [*sandbox.inside, "ctr", f"--address={_SOCKET}", *import_arguments(image)], image.archive or b""
        )


def start_kubelet(run: Run, sandbox: Sandbox, keys: Keys, servers: Path, version: Version) -> None:
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"x509": {"clientCAFile": str(keys.authority)}},
        "cgroupDriver": "cgroupfs",
        "failSwapOn": False,
        # It then reports on its certificates. It asks for new ones, and uses those that it has meanwhile.
        "rotateCertificates": True,
        "serverTLSBootstrap": True,
        "makeIPTablesUtilChains": False,
        "resolvConf": "",
        "volumePluginDir": str(run.folder / "volume-plugins"),
        # How full the host's disk is must not evict the workload or its image.
        "evictionHard": dict.fromkeys(("nodefs.available", "nodefs.inodesFree", "imagefs.available"), "0%"),
        "imageGCHighThresholdPercent": 100,
        **kubelet_settings(version),
    }
    flags = [
        *keys.serving_flags("kubelet"),
        f"--config={run.write('kubelet.json', json.dumps(config))}",
        f"--kubeconfig={keys.kubeconfig('kubelet')}",
        f"--container-runtime-endpoint=unix://{_SOCKET}",
        f"--hostname-override={NODE_NAME}",
        f"--node-ip={NODE_ADDRESS}",
        "--housekeeping-interval=1s",
    ]
    sandbox.spawn("kubelet", [servers / "kubelet", *flags])


def start_proxy(sandbox: Sandbox, keys: Keys, servers: Path) -> None:
    flags = [
        f"--kubeconfig={keys.kubeconfig('kube-proxy')}",
        f"--hostname-override={NODE_NAME}",
        # Zero leaves the host's connection tracking as it is.
        "--conntrack-max-per-core=0",
        "--conntrack-tcp-timeout-established=0",
        "--conntrack-tcp-timeout-close-wait=0",
    ]
    sandbox.spawn("kube-proxy", [servers / "kube-proxy", *flags])


def register_empty_node(kubectl: Kubectl) -> None:
    """Pods are scheduled to it and preempted on it, though they never run."""
    resources = {"cpu": "2", "memory": "2Gi", "pods": "110"}
    status = {
        "capacity": resources,
        "allocatable": resources,
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": NODE_NAME}, "status": status}
    kubectl("create", "--validate=false", "--filename=-", stdin=json.dumps(node).encode())
