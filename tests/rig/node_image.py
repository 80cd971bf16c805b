"""A node image that kind accepts, from Debian's packages and conda-forge's Kubernetes. It has no CoreDNS."""

import hashlib
import json
import platform
import shutil
import subprocess
from pathlib import Path

from fixturegen.cluster.local import sandbox
from fixturegen.programs.busybox import image_archive

HERE = Path(__file__).parent
KERNEL_GUARD = Path(sandbox.__file__).with_name("kernel.sh")
PACKAGES = "systemd,systemd-sysv,containerd,runc,containernetworking-plugins,iptables,iproute2,procps"

# The node is a privileged container. These units would reach the host's kernel or its console.
MASKED = [
    *(
        f"systemd-{name}.service"
        for name in ("sysctl", "binfmt", "modules-load", "logind", "random-seed", "pstore")
    ),
    *(f"sys-kernel-{name}.mount" for name in ("debug", "tracing", "config")),
    "systemd-timesyncd.service",
    "systemd-journald-audit.socket",
    "proc-sys-fs-binfmt_misc.automount",
    "console-getty.service",
    "getty.target",
]


def output(*argv):
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def build(folder, programs, workload_images):
    """Leave the image in the folder as a registry's blobs, and return the digest of its manifest."""
    root = folder / "root"
    # Apart, so that no package's script reaches the host's processes and no mount outlives a failed build.
    apart = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    output(*apart, "mmdebstrap", "--quiet", "--variant=apt", f"--include={PACKAGES}", "bookworm", root)
    shutil.copytree(HERE / "node", root, dirs_exist_ok=True)
    shutil.copy(KERNEL_GUARD, root / "kind")
    for name in ("kubelet", "kubeadm", "kubectl"):
        shutil.copy(programs[name], root / "usr/bin")
    for unit in MASKED:
        (root / "etc/systemd/system" / unit).symlink_to("/dev/null")
    version = output(programs["kubeadm"], "version", "--output=short")
    (root / "kind/version").write_text(version)
    (root / "kind/images").mkdir()
    for image in output(
        programs["kubeadm"], "config", "images", "list", f"--kubernetes-version={version}"
    ).split():
        name = image.rpartition("/")[2].partition(":")[0]
        if name == "pause":
            archive = image_archive([image, "rig.local/pause:1", *workload_images])
        elif name in programs and name != "coredns":
            archive = image_archive([image], contents(name, programs))
        else:
            continue
        (root / f"kind/images/{name}.tar").write_bytes(archive)
    output("tar", "--create", f"--file={folder / 'layer'}", f"--directory={root}", ".")
    shutil.rmtree(root)
    return publish(folder, folder / "layer")


def contents(name, programs):
    if name == "etcd":
        return {"usr/local/bin/etcd": HERE / "etcd.sh", "usr/local/bin/real-etcd": programs["etcd"]}
    # The servers need the dynamic loader, though ldd says that they are static. `true` brings it along.
    files = {f"usr/local/bin/{name}": programs[name], "bin/true": Path("/bin/true")}
    if name == "kube-proxy":
        for tool in ("iptables", "iptables-save", "iptables-restore"):
            files[f"usr/sbin/{tool}"] = Path(shutil.which(tool))
        files |= {str(plugin)[1:]: plugin for plugin in Path("/usr/lib").glob("*/xtables/*.so")}
    return files


def publish(folder, layer):
    def blob(path, kind):
        digest = f"sha256:{output('sha256sum', path).split()[0]}"
        size = path.rename(folder / digest).stat().st_size
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest, "size": size}

    def document(kind, content):
        (folder / "document").write_text(json.dumps(content))
        return blob(folder / "document", f"{kind}.v1+json")

    layers = [blob(layer, "layer.v1.tar")]
    config = {
        "os": "linux",
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "config": {"Entrypoint": ["/kind/boot"], "Env": ["container=docker"]},
        "rootfs": {"type": "layers", "diff_ids": [layers[0]["digest"]]},
    }
    manifest = {
        "schemaVersion": 2,
        "mediaType": "application/vnd.oci.image.manifest.v1+json",
        "config": document("config", config),
        "layers": layers,
    }
    return document("manifest", manifest)["digest"]


def recipe_checksum():
    sources = [Path(__file__), KERNEL_GUARD, HERE / "etcd.sh", *sorted((HERE / "node").rglob("*"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources if path.is_file())).hexdigest()[:12]
