"""Where the local provider's processes run: in private namespaces if possible, or else on loopback."""

import ctypes
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import psutil

from fixturegen.runs import cgroups
from fixturegen.runs.cache import cache_folder
from fixturegen.runs.journal import Kill, RemoveCgroup
from fixturegen.runs.process import Process
from fixturegen.runs.run import Argv, NotYet, Run

NAMESPACES = ("--net", "--mount", "--pid", "--uts", "--ipc", "--cgroup")

# No namespace confines these: loading code into the kernel, raw hardware, the clock, the log and the console.
DROPPED_CAPABILITIES = ("sys_boot", "sys_module", "sys_rawio", "sys_time", "syslog", "sys_tty_config")

# Joins the cgroups that stand before `--`, then becomes the command that follows it.
_JOIN = 'while [ "$1" != -- ]; do echo $$ > "$1/cgroup.procs" || exit; shift; done; shift; exec "$@"'


class Network(Protocol):
    enter: list[str]  # Put before a command, this lets it reach the servers.
    children: list[Process]  # Each server and each pod is one of these, or descends from one.

    def port(self, usual: int) -> int: ...

    def spawn(self, name: str, argv: Argv) -> None: ...

    def connect(self, port: int) -> socket.socket: ...


class Loopback:
    """No namespace: each server gets a port on the host's loopback.

    It is the usual one where that is free, since the API server's is in the `host` label of every fixture.
    """

    def __init__(self, run: Run) -> None:
        self.enter: list[str] = []
        self.children: list[Process] = []
        self._run = run
        self._ports: dict[int, int] = {}

    def port(self, usual: int) -> int:
        if usual not in self._ports:
            self._ports[usual] = next(filter(self._reserve, range(usual, 65_536, 10)))
        return self._ports[usual]

    def _reserve(self, port: int) -> bool:
        """Holding the UDP port of that number keeps other runs off it until the server listens."""
        claim = self._run.held.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        try:
            claim.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            claim.close()
            return False
        return True

    def spawn(self, name: str, argv: Argv) -> None:
        self.children.append(self._run.spawn(name, argv))

    def connect(self, port: int) -> socket.socket:
        return socket.create_connection(("127.0.0.1", port))


class Sandbox:
    """Namespaces and a cgroup of its own. Nothing in it reaches the network, and no port in it is taken."""

    def __init__(self, run: Run) -> None:
        self._run = run
        groups = cgroups.plan(run.name)
        for group in groups:
            run.journal.add(RemoveCgroup(str(group.path)))
            cgroups.create(group)
        mounts = [part for group in groups for part in (group.type, group.options, str(group.mount_point))]
        unshare = ["unshare", *NAMESPACES, "--fork", "--kill-child", "--mount-proc"]
        script: Argv = ["bash", Path(__file__).with_name("sandbox.sh"), run.folder, cache_folder(), *mounts]
        paths = [group.path for group in groups]
        holder = run.spawn("sandbox", [*_joining(paths), *unshare, *script])
        self.children = [holder]
        self._pid = run.wait("the sandbox", lambda: _first_process(holder))
        run.journal.add(Kill.of(self._pid, paths))
        run.on_keep.append(lambda: holder.popen.stdin and holder.popen.stdin.write(b"keep\n"))
        self.enter = ["nsenter", f"--target={self._pid}", "--net"]
        homes = [cgroups.make_room(group) for group in groups]
        dropped = ",".join(f"-{name}" for name in DROPPED_CAPABILITIES)
        self.inside = [*_joining(homes), "nsenter", f"--target={self._pid}", *NAMESPACES]
        self.inside += ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"]

    def port(self, usual: int) -> int:
        return usual

    def spawn(self, name: str, argv: Argv) -> None:
        # It ends with process 1. Killing its nsenter first would leave it with no parent to reap it.
        self.children.append(self._run.spawn(name, [*self.inside, *argv], journal=False))

    def connect(self, port: int) -> socket.socket:
        # A socket stays in the namespace where it was made, so a thread that then ends goes there to make it.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(self._connect_inside, port).result()

    def _connect_inside(self, port: int) -> socket.socket:
        with Path(f"/proc/{self._pid}/ns/net").open("rb") as namespace:
            if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return socket.create_connection(("127.0.0.1", port))


def _joining(groups: list[Path]) -> list[str]:
    return ["sh", "-c", _JOIN, "sh", *map(str, groups), "--"]


def _first_process(holder: Process) -> int:
    if b"sandbox ready" not in holder.log.read_bytes():
        raise NotYet("Its mounts are not done.")
    return psutil.Process(holder.popen.pid).children()[0].pid
