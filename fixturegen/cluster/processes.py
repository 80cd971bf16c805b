"""Copying the memory of a program of a cluster that this run started. No other process is ever read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import psutil
from msgspec import Struct

from fixturegen.cluster.kubectl import Object
from fixturegen.errors import Failure
from fixturegen.memory.snapshot import Snapshot, regions_in
from fixturegen.runs.process import Process
from fixturegen.runs.run import Run

_NAME_LENGTH = 15  # The kernel keeps no more of a process's name.
_COPY = """pid=$1; shift
while [ $# -gt 0 ]; do
  dd if="/proc/$pid/mem" bs=1M iflag=skip_bytes,count_bytes skip="$1" count="$2" status=none || exit
  shift 2
done"""


class Wanted(Struct, frozen=True):
    """Either a component, by the name of its program, or whatever runs in some containers."""

    name: str = ""
    containers: tuple[str, ...] = ()  # Their ids, as in a pod's status.

    @classmethod
    def in_pods(cls, pods: Iterable[Object]) -> "Wanted":
        statuses = (status for pod in pods for status in pod["status"].get("containerStatuses", ()))
        return cls(
            containers=tuple(status["containerID"] for status in statuses if status.get("containerID"))
        )

    def largest(self, processes: Iterable[tuple[int, int, str, str]]) -> int:
        """Choose among sizes, ids, names and cgroups. A script in front of a program is smaller than it."""
        ids = [container.rpartition("/")[2] for container in self.containers]
        found = [
            (size, pid)
            for size, pid, name, cgroups in processes
            if any(part in cgroups for part in ids) or (self.name and self.name[:_NAME_LENGTH] in name)
        ]
        if not found:
            raise Failure("its process was not found.")
        return max(found)[1]


def copy_from_child(children: Sequence[Process], wanted: Wanted) -> Snapshot:
    """For the local provider, whose programs all descend from these."""
    if not psutil.LINUX:
        raise Failure("the local provider reads a program's memory only on Linux.")
    folder = Path(f"/proc/{wanted.largest(_descendants(children))}")
    regions, contents = regions_in((folder / "maps").read_text()), []
    with (folder / "mem").open("rb") as memory:
        for region in regions:
            memory.seek(region.start)
            contents.append(memory.read(region.size))
    return Snapshot(regions, contents)


def copy_from_node(run: Run, inside: Sequence[str], wanted: Wanted) -> Snapshot:
    """For kind, whose node may run in a virtual machine. `inside` runs a command on the node."""
    table = run.call([*inside, "ps", "-e", "-ww", "-o", "rss=,pid=,comm=,cgroup="]).decode(errors="replace")
    rows = re.findall(r"(?m)^ *(\d+) +(\d+) +(\S+) +(.*)$", table)
    pid = wanted.largest((int(size), int(pid), name, cgroups) for size, pid, name, cgroups in rows)
    regions = regions_in(run.call([*inside, "cat", f"/proc/{pid}/maps"]).decode(errors="replace"))
    spans = [str(number) for region in regions for number in (region.start, region.size)]
    data = memoryview(run.call([*inside, "sh", "-c", _COPY, "sh", str(pid), *spans]))
    ends = list(accumulate(region.size for region in regions))
    if len(data) != sum(region.size for region in regions):
        raise Failure("the copy of its memory was cut short.")
    return Snapshot(regions, [data[start:end] for start, end in zip([0, *ends], ends, strict=False)])


def _descendants(children: Sequence[Process]) -> Iterator[tuple[int, int, str, str]]:
    for child in (child.popen.pid for child in children if child.popen.poll() is None):
        for process in (parent := psutil.Process(child), *parent.children(recursive=True)):
            with suppress(psutil.Error, OSError):  # It has just ended.
                cgroups = Path(f"/proc/{process.pid}/cgroup").read_text()
                yield process.memory_info().rss, process.pid, process.name(), cgroups
