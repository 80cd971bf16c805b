"""What this machine lets the local provider run."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from fixturegen.cluster.local.sandbox import NAMESPACES
from fixturegen.runs import cgroups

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


def component_obstacle(component: str) -> str | None:
    if component not in ("kubelet", "kube-proxy"):
        return None
    needs = node_obstacle()
    if component == "kube-proxy" and not needs and not shutil.which("iptables"):
        needs = "the package iptables"
    return needs and f"{component} needs {needs}. Provide that, or start Docker and use --provider kind."
