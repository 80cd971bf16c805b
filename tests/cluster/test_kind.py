"""Captures through real kind, and the commands that take a cluster of the user's."""

import json
import os
import re
import shlex
import shutil
import signal
from pathlib import Path

import pytest

from fixturegen.programs.busybox import image_archive
from tests.cluster.mirror import mirror, release_files
from tests.cluster.test_local import ALL, has_the_shipped_lists
from tests.support import REPOSITORY, SCHEDULER, edit, files_in, findings, fixturegen, frozen, put, until

pytestmark = pytest.mark.cluster


def use_an_image_that_the_node_lacks(user):
    """Return the name that the workload's image then has on the host."""
    workload = (REPOSITORY / "_meta/workload.yml").read_text()
    usual = "registry.k8s.io/e2e-test-images/busybox:1.36.1-1"
    put(user.root / "_meta/workload.yml", workload.replace(usual, "registry.example/tools/shell:v1"))
    user.environment["FIXTUREGEN_REGISTRY"] = "localhost:5000"
    return "localhost:5000/tools/shell:v1"


def captured_modules(user):
    records = (json.loads(path.read_text())["files"] for path in user.root.glob("_meta/captures/*.json"))
    return {
        name.partition("/")[0]
        for files in records
        for name, record in files.items()
        if record["provider"] in ("kind", "existing") and not name.startswith("_meta")
    }


def test_all_modules_are_captured_with_an_image_from_the_host_though_a_port_forward_dies(
    kind_user, rig, coredns
):
    user = kind_user
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.33"), root=user.root)
    (user.root / "_meta/versions.yml").write_text(f"images: {{1.34: '{rig.image}'}}")
    image = use_an_image_that_the_node_lacks(user)
    (archive := user.folder / "image.tar").write_bytes(image_archive([image]))
    assert user.command("docker", "load", f"--input={archive}").code == 0
    capture = user.start("capture", "1.34", *ALL, coredns)
    (forward,) = capture.until(lambda: user.processes("port-forward"), "a port-forward")
    capture.until(
        lambda: "Handling" in next(user.cache.glob("runs/*/logs/port-forward*")).read_text(), "its use"
    )
    forward.kill()
    code, output = capture.finish()
    user.command("docker", "rmi", image)
    assert code == 0, output
    assert "Using the kind provider, because Docker is running" in output
    assert findings(user.root) == []
    assert captured_modules(user) == {option.removeprefix("--module=") for option in ALL}
    assert "still lacks" not in output
    record = json.loads((user.root / "_meta/captures/1.34.json").read_text())["files"][
        "scheduler/metrics.1.34"
    ]
    assert record["provider"] == "kind"
    assert record["image_digest"] == rig.image.partition("@")[2]
    assert "gets no list" not in output
    has_the_shipped_lists(user.root)  # The local provider read those.


def test_without_the_workloads_image_the_kubelet_is_skipped_and_the_scheduler_is_captured(kind_user, rig):
    user = kind_user
    use_an_image_that_the_node_lacks(user)
    result = user.run("capture", "1.34", f"--image={rig.image}")
    assert result.code == 0, result.err
    assert "Skipping kubelet: the image registry.example" in result.err
    assert {path.parent for path in user.root.glob("modules/*/_meta/test/*.1.34")} == {user.root / SCHEDULER}


# A docker that starts the node with no privileges and no systemd. kind then waits for it to boot.
IDLE_NODE = """
[[ $1 == run ]] || exec "$real" "$@"
for word in "${@:2}"; do [[ $word == --privileged ]] || words+=("$word"); done
exec "$real" run --entrypoint=sleep "${words[@]}" 600
"""


def replace_docker(user, script):
    (docker := user.bin / "docker").symlink_to(shutil.which("docker"))
    user.replace(docker, script)


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name
)
def test_a_signal_while_kind_creates_the_cluster_leaves_no_container(kind_user, rig, number):
    replace_docker(kind_user, IDLE_NODE)
    capture = kind_user.start("capture", "1.34", f"--image={rig.image}")
    capture.until(lambda: kind_user.command("docker", "ps", "--quiet").out, "the node")
    capture.signal(number)
    code, output = capture.finish()
    if number == signal.SIGKILL:
        assert "removed fixturegen-" in kind_user.run("clean").out
    else:
        assert code == 128 + number, output
    assert list(kind_user.root.glob("**/metrics.*")) == []


def test_a_node_that_cannot_start_shows_the_cause_and_its_logs_are_kept(kind_user, rig):
    replace_docker(kind_user, '[[ $* == *"kubeadm init"* ]] && set -- "$@" --no-such-flag; exec "$real" "$@"')
    result = kind_user.run("capture", "1.34", f"--image={rig.image}")
    assert result.code == 2, result.err
    assert "unknown flag: --no-such-flag" in result.err
    logs = Path(re.search("The logs are in (.*)", result.err)[1])
    assert "containerd" in next(logs.glob("node/*/journal.log")).read_text()


def test_a_cluster_whose_record_is_lost_is_found_by_its_label_and_removed_only_by_name(kind_user, rig):
    names = ["fixturegen-0123abcd", "fixturegen-demo"]
    for name in names:
        kind_user.command(
            "docker", "create", f"--name={name}", f"--label=io.x-k8s.kind.cluster={name}", rig.image
        )
    assert kind_user.run("clean").out.startswith(f"{names[0]} is from another cache folder.")
    assert kind_user.run("clean", *names).code == 2
    assert kind_user.command("docker", "rm", *names).out == f"{names[1]}\n"


@pytest.mark.parametrize(
    ("image", "cause"),
    [("localhost:5000/node:v1.34.99", "manifest unknown"), ("--privileged", "is not an image")],
)
def test_no_such_image(kind_user, image, cause):
    result = kind_user.run("capture", "1.34", f"--image={image}")
    assert result.code == 2, result.err
    assert cause in result.err


def test_the_local_provider_captures_the_latest_release_while_it_has_no_node_image(user, rig):
    """It runs beside the engine's sandbox, where it can reach the mirror and make a sandbox of its own."""
    put(user.root / "_meta/versions.yml", "images: {1.34: 'localhost:5000/node:v1.34.3'}")
    (user.cache / "tools/kubernetes-server-1.34.3").symlink_to("kubernetes-server-1.34")
    with mirror(release_files("v1.34.3", {})) as url:
        user.environment |= {"FIXTUREGEN_RELEASES": url, "DOCKER_HOST": rig.address}
        user.environment["FIXTUREGEN_REGISTRY"] = "localhost:5000"
        asked = user.run("capture", "latest", "--module=scheduler", "--provider=kind")
        result = user.run("capture", "latest", "--module=scheduler")
    assert (asked.code, result.code) == (2, 0), result.err
    assert "kind has no node image of 1.34 yet, so the local provider is used" in result.err
    records = json.loads((user.root / "_meta/captures/1.34.json").read_text())["files"]
    assert records["scheduler/metrics.1.34"]["provider"] == "local"


class Theirs:
    """A cluster that `--keep` left, with a pod of its owner's whose priority is very low."""

    def __init__(self, user, *options):
        self.user = user
        said = user.run(
            "capture", "1.34", "--module=scheduler", "--keep", f"--root={user.folder}/kept", *options
        ).err
        self.name = re.search(r"fixturegen clean (\S+)", said)[1]
        self.command = shlex.split(re.search("Reach it: +(.*) get pods", said)[1])
        self.options = [self.command[-1], f"--context={self.kubectl('config', 'current-context').strip()}"]
        self.node = self.kubectl("get", "nodes", "--output=jsonpath={.items[0].metadata.name}")
        self.kubectl(
            "delete", "namespace/fixturegen-workload", "priorityclass/fixturegen-low", "--wait=false"
        )
        self.kubectl("create", "priorityclass", "humble", "--value=-1000000")
        spec = {"priorityClassName": "humble", "automountServiceAccountToken": False}
        pod = ["run", "bystander", "--image=registry.k8s.io/e2e-test-images/busybox:1.36.1-1"]
        until(lambda: self.kubectl(*pod, f"--overrides={json.dumps({'spec': spec})}"), "the bystander")
        self.kubectl("wait", "--for=delete", "namespace/fixturegen-workload", "--timeout=120s")

    def kubectl(self, *arguments):
        return self.user.command(*self.command, f"--cache-dir={self.user.folder}/kubectl", *arguments).out

    def inventory(self):
        kinds = "namespaces,clusterroles,clusterrolebindings,priorityclasses,pods,services"
        resources = self.kubectl(
            "get", "nodes", "--output=jsonpath={.items[0].status['capacity','allocatable']}"
        )
        return self.kubectl("get", kinds, "--all-namespaces", "--output=name"), resources


def the_node_cannot_reach_the_hosts_kernel(user, node):
    def in_node(*argv):
        return user.command("docker", "exec", node, *argv).out.split()

    assert in_node("find", "/dev", "-type", "b", "-o", "-name", "watchdog*", "-o", "-name", "tty?*") == []
    assert in_node("findmnt", "-no", "VFS-OPTIONS", "/proc/sys")[0].startswith("ro,")


def test_an_existing_cluster_is_captured_read_live_and_left_as_it_was(kind_user, rig, coredns):
    user = kind_user
    theirs = Theirs(user, f"--image={rig.image}")
    try:
        before = theirs.inventory()
        assert "pod/bystander" in before[0]
        the_node_cannot_reach_the_hosts_kernel(user, theirs.node)

        result = user.run("capture", "--provider=existing", *theirs.options, "--workload")
        assert result.code == 0, result.err
        assert re.search(r"(?s)will be created.*Pod fixturegen-\w{8}-workload/preemptor.*slot", result.err)
        assert findings(user.root) == []
        assert captured_modules(user) == {"scheduler", "kubelet"}
        assert not (user.root / "_meta/declared").exists()
        assert theirs.inventory() == before

        deploy = ["capture", "--provider=existing", *theirs.options, "--module=coredns"]
        assert "Add --workload" in user.run(*deploy).err
        manifests = user.root / "modules/coredns/manifests.yml"
        edit(manifests, "registry.k8s.io/coredns/coredns:v1.12.1", "localhost:9/coredns:v1.8.4")
        assert "the cluster cannot pull its image" in user.run(*deploy, "--workload").err
        edit(manifests, "localhost:9/", "registry.k8s.io/coredns/")
        load = 'docker exec --interactive "$0" ctr --namespace=k8s.io images import - < "$1"'
        assert user.command("sh", "-c", load, theirs.node, coredns.partition("=")[2]).code == 0
        result = user.run(*deploy, "--workload")
        assert result.code == 0, result.err
        assert "metrics.v1.8.4" in result.out
        assert theirs.inventory() == before

        stored = files_in(user.root)
        assert "not 1.33" in user.run("capture", "1.33", "--provider=existing", *theirs.options).err
        killed = user.start("capture", "--provider=existing", *theirs.options, "--workload")
        killed.until_it_says("Running the workload")
        killed.signal(signal.SIGKILL)
        killed.finish()
        assert theirs.inventory() != before
        assert user.run("clean").code == 0
        assert files_in(user.root) == stored

        live = [*theirs.options, f"--node={theirs.node}", "--format=json"]
        node = user.run("cpu", *live, "--duration=6s").json["rates"][0]
        assert node["scope"] == "node"
        assert 0 < node["cores"] <= os.cpu_count() * 1.1
        assert node["window_seconds"] >= 3
        slow = user.run("latency", *live, "--threshold=1ms")
        assert slow.code == 1
        assert "run_podsandbox" in slow.out
        assert user.run("latency", *theirs.options, "--node=../../secrets").code == 2
        assert theirs.inventory() == before
    finally:
        user.run("clean", theirs.name)


def test_a_hidden_scheduler_is_explained_and_no_pod_is_made_unasked(user):
    theirs = Theirs(user, "--provider=local")
    try:
        user.inside = theirs.command[:3]
        before = theirs.inventory()
        for module in ("scheduler", "kubelet"):
            fixturegen("import", module, frozen(module, "metrics.1.33"), root=user.root)
        result = user.run("capture", "--provider=existing", *theirs.options)
        assert (
            "Skipping scheduler: kube-system has no running kube-scheduler pod. A managed cluster"
            in result.err
        )
        assert result.code == 0, result
        assert "Pod " not in result.err
        assert findings(user.root) == []
        assert user.run("capture", "--provider=existing", *theirs.options, "--module=scheduler").code == 2
        assert theirs.inventory() == before
    finally:
        user.inside = []
        user.run("clean", theirs.name)
