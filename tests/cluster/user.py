"""fixturegen as a user runs it: a process of its own, with a home, a cache and a root of its own."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import Result, until

# Those that root can write, and that the kernel changes by itself.
MOVING_SYSCTLS = {"ns_last_pid", "stat_refresh", "perf_event_max_sample_rate", "hung_task_warnings"}
WRITTEN_BY_A_KUBELET = [
    "/var/lib/kubelet",
    "/var/lib/cni",
    "/var/log/pods",
    "/opt/containerd",
    "/usr/libexec/kubernetes",
]


def sysctls():
    """Each one that can be both read and set."""
    found = {}
    for path in Path("/proc/sys").rglob("*"):
        if path.stat().st_mode & 0o700 == 0o600 and path.name not in MOVING_SYSCTLS:
            with suppress(OSError):
                found[str(path)] = path.read_text()
    return found


def host_state():
    return {
        "sysctls": sysctls(),
        "hierarchies": [line.split()[:2] for line in Path("/proc/cgroups").read_text().splitlines()],
        "folders": [Path(folder).exists() for folder in WRITTEN_BY_A_KUBELET],
        "mounts": Path("/proc/self/mounts").read_text(),
        "interfaces": sorted(psutil.net_if_addrs()),
        "cgroups": sorted(
            path for path, _, _ in os.walk("/sys/fs/cgroup") if Path(path).name.startswith("fixturegen")
        ),
    }


class User:
    KUBECONFIG = "# The user's own.\napiVersion: v1\nkind: Config\n"

    def __init__(self, folder, tools, kubectl):
        self.folder, self.inside = folder, []
        self.root, self.cache, self.home, self.bin = (
            folder / name for name in ("my root", "cache", "home", "bin")
        )
        for made in (self.root, self.home / ".kube", self.bin):
            made.mkdir(parents=True)
        (self.home / ".kube/config").write_text(self.KUBECONFIG)
        (self.bin / "kubectl").symlink_to(kubectl)
        shutil.copytree(
            tools,
            self.cache / "tools",
            copy_function=os.symlink,
            ignore=shutil.ignore_patterns("lib", "share"),
        )
        self.environment = {
            "HOME": str(self.home),
            "FIXTUREGEN_CACHE": str(self.cache),
            "PATH": f"{self.bin}:{os.environ['PATH']}",
            "DOCKER_HOST": f"unix://{folder}/no.sock",
            "KUBECONFIG": "",
        }

    def replace(self, path, script):
        """Put a faulty program in the place of a real one, which it may call as $real."""
        real = path.resolve()
        path.unlink()
        path.write_text(f"#!/bin/bash\nreal='{real}'\n{script}\n")
        path.chmod(0o755)

    def server(self, name):
        return self.cache / "tools/kubernetes-server-1.34/bin" / name

    def _argv(self, argv):
        return [*self.inside, "env", f"--chdir={self.root}", *map(str, argv)]

    def command(self, *argv):
        done = subprocess.run(
            self._argv(argv), env=os.environ | self.environment, capture_output=True, text=True
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def run(self, *arguments):
        return self.command(sys.executable, "-m", "fixturegen", *arguments)

    def start(self, *arguments):
        log = self.folder / f"output-{time.monotonic_ns()}"
        with log.open("w") as file:
            argv = self._argv([sys.executable, "-m", "fixturegen", *arguments])
            return Started(
                subprocess.Popen(argv, env=os.environ | self.environment, stdout=file, stderr=file), log
            )

    def runs(self):
        return [path.name for path in self.cache.glob("runs/*")]

    def processes(self, word=""):
        """Those that name a path in this cache, which all that a capture starts do."""
        lines = {
            process: " ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])
        }
        return [process for process, line in lines.items() if str(self.cache) in line and word in line]

    def leftovers(self):
        return self.runs() + self.processes()


class Started:
    def __init__(self, popen, log):
        self.popen, self.log = popen, log

    def until(self, condition, what):
        def met():
            assert self.popen.poll() is None, self.log.read_text()
            return condition()

        return until(met, what)

    def until_it_says(self, text):
        self.until(lambda: text in self.log.read_text(), text)

    def signal(self, number):
        process = psutil.Process(self.popen.pid)
        (process.children()[0] if process.name() == "nsenter" else process).send_signal(number)

    def finish(self):
        return self.popen.wait(timeout=300), self.log.read_text()
