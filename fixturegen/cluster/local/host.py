"""What this machine lets the local provider run."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from fixturegen.cluster.local.sandbox import NAMESPACES
from fixturegen.runs import cgroups
from fixturegen.version import Version

_PACKAGES = {
    "containerd": "containerd",
    "ctr": "containerd",
    "runc": "runc",
    "busybox": "busybox-static",
    "ip": "iproute2",
    "mount": "mount",
    "unshare": "util-linux",
    "nsenter": "util-linux",
    "setpriv": "util-linux",
}

# From each Kubernetes version, the oldest containerd that its kubelet works with. Newest first.
_OLDEST_CONTAINERD = {
    Version(1, 38): (2, 0),  # The kubelet asks the runtime for its cgroup driver, with no fallback.
    Version(1, 26): (1, 6),  # The kubelet speaks only CRI v1.
}


def cni_folder() -> Path | None:
    folders = map(Path, ("/usr/lib/cni", "/usr/libexec/cni", "/opt/cni/bin"))
    return next((folder for folder in folders if (folder / "ptp").exists()), None)


@cache
def node_obstacle() -> str | None:
    """What a kubelet needs and does not have here."""
    if sys.platform != "linux":
        return "Linux"
    missing = {package for program, package in _PACKAGES.items() if not shutil.which(program)}
    missing |= set() if cni_folder() else {"containernetworking-plugins"}
    needs = [] if os.geteuid() == 0 else ["root"]
    needs += [f"the packages {' '.join(sorted(missing))}"] if missing else []
    if needs:
        return " and ".join(needs)
    if subprocess.run(["unshare", *NAMESPACES, "--fork", "true"], capture_output=True).returncode:
        return "the right to make namespaces (a container has that only if it is privileged)"
    groups = cgroups.plan("probe")
    if not groups or not all(os.access(group.mount_point, os.W_OK) for group in groups):
        return f"a writable {cgroups.MOUNT}"
    return None


def _containerd_obstacle(kubernetes: Version) -> str | None:
    oldest = next((oldest for since, oldest in _OLDEST_CONTAINERD.items() if kubernetes >= since), (0, 0))
    said = subprocess.run(["containerd", "--version"], capture_output=True, text=True).stdout
    if (found := re.search(r"\sv?((\d+)\.(\d+)\.\d+)", said)) and (int(found[2]), int(found[3])) < oldest:
        return f"containerd {oldest[0]}.{oldest[1]} or newer, and the one on PATH is {found[1]}"
    return None


def component_obstacle(component: str, kubernetes: Version | None = None) -> str | None:
    if component not in ("kubelet", "kube-proxy"):
        return None
    needs = node_obstacle()
    if component == "kube-proxy" and not needs and not shutil.which("iptables"):
        needs = "the package iptables"
    if kubernetes and not needs and (needs := _containerd_obstacle(kubernetes)):
        component = f"the kubelet of {kubernetes}"
    return needs and f"{component} needs {needs}. Provide that, or start Docker and use --provider kind."


def version_obstacle() -> str | None:
    """Why the kubelet cannot run from some version on, on a machine where older ones can."""
    obstacles = (component_obstacle("kubelet", since) for since in sorted(_OLDEST_CONTAINERD))
    return None if node_obstacle() else next(filter(None, obstacles), None)
