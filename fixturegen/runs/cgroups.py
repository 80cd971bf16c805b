"""A control group for each run, all below one that limits them together, on cgroup v1 and v2."""

import errno
import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from fixturegen.errors import Failure

MOUNT = Path("/sys/fs/cgroup")
SHARED = "fixturegen"  # The name of the group that has the limits.

_NEEDED = {"cpu", "cpuset", "memory", "pids"}
_LENT = Path("/run/fixturegen-controllers")  # The v2 controllers that are on only for our sake.


class Group(Struct, frozen=True):
    """A group in one hierarchy, and how to mount that hierarchy."""

    path: Path
    type: str
    options: str
    mount_point: Path


def is_v2() -> bool:
    return (MOUNT / "cgroup.controllers").exists()


def plan(name: str) -> list[Group]:
    if is_v2():
        # A v2 group that holds processes cannot hand controllers down, so ours hangs off the root.
        return [Group(MOUNT / SHARED / name, "cgroup2", "rw", MOUNT)]
    memberships = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    groups = {}
    for line in Path("/proc/self/mountinfo").read_text().splitlines():
        _, _, _, root, mount_point, *_, type_, _, options = line.split()
        for _, controllers, path in memberships if Path(mount_point).parent == MOUNT else ():
            is_here = (
                set(controllers.split(",")) <= set(options.split(",")) if controllers else type_ == "cgroup2"
            )
            if is_here:
                own = Path(mount_point, os.path.relpath(path, root))
                flags = f"none,{controllers}" if controllers.startswith("name=") else controllers or "rw"
                groups[controllers] = Group(own / SHARED / name, type_, flags, Path(mount_point))
    return list(groups.values())


def create(group: Group) -> None:
    shared = group.path.parent
    with _alone():
        if is_v2():
            for controller in _NEEDED & _unused_controllers(MOUNT):
                with _LENT.open("a") as lent:
                    lent.write(f"{controller}\n")
                (MOUNT / "cgroup.subtree_control").write_text(f"+{controller}")
        _make(shared)
        _limit(shared)
        if is_v2():
            _hand_down(shared)
        _make(group.path)


@contextmanager
def _alone() -> Iterator[None]:
    """So that no run removes the shared group just as another one enters it."""
    descriptor = os.open(MOUNT, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _make(path: Path) -> None:
    path.mkdir(exist_ok=True)
    for name in ("cpuset.cpus", "cpuset.mems"):  # On v1 a new cpuset is empty, and so admits no process.
        if not is_v2() and (path / name).exists():
            (path / name).write_text((path.parent / name).read_text())


def _unused_controllers(path: Path) -> set[str]:
    return _words(path / "cgroup.controllers") - _words(path / "cgroup.subtree_control")


def _hand_down(path: Path) -> None:
    for controller in _unused_controllers(path):
        (path / "cgroup.subtree_control").write_text(f"+{controller}")


def _limit(path: Path) -> None:
    """Whatever runs away in the sandboxes, the machine keeps memory and process ids of its own."""
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    memory = min(total * 3 // 4, max(4 * 2**30, total // 2))
    processes = min(8192, int(Path("/proc/sys/kernel/pid_max").read_text()) // 4)
    for name, limit in {"memory.max": memory, "memory.limit_in_bytes": memory, "pids.max": processes}.items():
        if (path / name).exists():
            (path / name).write_text(str(limit))


def make_room(group: Group) -> Path:
    """Let the kubelet make groups below this one, and return where our own processes now belong."""
    if not is_v2():
        return group.path
    leaf = group.path / "servers"
    leaf.mkdir()
    for pid in _words(group.path / "cgroup.procs"):
        (leaf / "cgroup.procs").write_text(pid)
    _hand_down(group.path)
    return leaf


def thaw(path: Path) -> None:
    """runc freezes a container for a moment. If it is killed just then, on v1 the container cannot die."""
    for folder, _, _ in os.walk(path) if (path / "freezer.state").exists() else ():
        with suppress(OSError):  # The group may be gone by now.
            Path(folder, "freezer.state").write_text("THAWED")


def remove(path: Path, patience: float) -> None:
    """Remove the group and all below it, as soon as their dying processes are gone."""
    deadline = time.monotonic() + patience
    while path.exists():
        try:
            for folder, _, _ in os.walk(path, topdown=False):
                Path(folder).rmdir()
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.ENOENT) or time.monotonic() > deadline:
                raise Failure(f"the cgroup {path} cannot be removed: {error.strerror}.") from None
            time.sleep(0.02)
    with _alone():
        if path.parent.name == SHARED:
            with suppress(OSError):  # Another run is still in it.
                path.parent.rmdir()
        if _LENT.exists() and not any(MOUNT.glob(f"{SHARED}*")):
            with suppress(OSError):  # Someone else may have come to use them.
                for controller in _words(_LENT):
                    (MOUNT / "cgroup.subtree_control").write_text(f"-{controller}")
            _LENT.unlink()


def _words(path: Path) -> set[str]:
    return set(path.read_text().split())
