"""A Docker engine in a sandbox, so that its bridge and its firewall rules stay off the host."""

import shutil
import sys
import threading
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from fixturegen.capture.manifests import load_manifests
from fixturegen.cluster.local.sandbox import Sandbox
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.programs import tools
from fixturegen.programs.busybox import image_archive
from fixturegen.root.root import Root
from fixturegen.runs.cache import cache_folder
from fixturegen.runs.run import running
from fixturegen.version import parse_release
from tests.rig import node_image

HERE = Path(__file__).parent
RELEASE = parse_release("1.34")


class Silent:
    def step(self, text):
        return nullcontext()

    def detail(self, text):
        pass

    def note(self, text):
        pass


class Rig(NamedTuple):
    inside: list[str]  # Put before a command, this runs it beside the engine.
    image: str
    kind: Path
    address: str  # Of the engine, from outside its sandbox.


def quiet_run(timeout=180):
    return running(Silent(), threading.Event(), timeout)


def fetch_programs(run, release=RELEASE):
    """Everything that a capture may want. A sandbox has no network to fetch it with."""
    programs = {path.name: path for path in tools.find_servers(run, release).folder.iterdir()}
    tools.find_kubectl(run, None)
    return programs | {
        "kubectl": tools.fetch_kubectl(run, release),
        "etcd": tools.from_channel(run, "etcd", "etcd"),
        "crane": tools.from_channel(run, "crane", "crane"),
        "coredns": tools.from_channel(run, "coredns", "coredns"),
        "kind": tools.find_kind(run, release.version),
    }


def coredns_archive(programs):
    """conda-forge's CoreDNS, under the name of the official image."""
    name = "registry.k8s.io/coredns/coredns:v1.8.4"
    return image_archive([name], {"coredns": programs["coredns"]}, entrypoint=["/coredns"])


@contextmanager
def kind_rig():
    with quiet_run() as run:
        programs = fetch_programs(run)
        blobs = cache_folder() / "rig" / node_image.recipe_checksum()
        if not (blobs / "digest").exists():
            shutil.rmtree(blobs.parent, ignore_errors=True)
            blobs.mkdir(parents=True)
            digest = node_image.build(blobs, programs, load_manifests(Root(BUILTIN)).images)
            (blobs / "digest").write_text(digest)
        sandbox = Sandbox(run)
        runtime = [f"--add-runtime=rig={HERE / 'runc.sh'}", "--default-runtime=rig"]
        sandbox.spawn("dockerd", ["dockerd", f"--config-file={run.write('daemon.json', '{}')}", *runtime])
        sandbox.spawn("registry", [sys.executable, "-I", HERE / "registry.py", blobs])
        inside = [*sandbox.inside, "env", "DOCKER_HOST=unix:///run/docker.sock"]
        run.wait("Docker", lambda: run.call([*inside, "docker", "version"]))
        image = f"localhost:5000/node:v{RELEASE}@{(blobs / 'digest').read_text()}"
        process = sandbox.enter[1].removeprefix("--target=")
        yield Rig(inside, image, programs["kind"], f"unix:///proc/{process}/root/run/docker.sock")
