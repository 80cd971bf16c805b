"""What a run must undo, written down as it goes.

The run itself and `fixturegen clean` replay the same journal, so there is one way to remove a cluster.
Every entry can be undone twice.
"""

import os
import shlex
import signal
import subprocess
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil
from msgspec import Struct

from fixturegen.cluster import cgroups
from fixturegen.errors import Failure, explain

_PATIENCE = 120


class Kill(Struct, frozen=True, tag=True):
    pid: int
    started: float  # Tells the process from a later one with the same id.
    groups: tuple[str, ...] = ()  # The cgroups of the processes that must end before it can.

    @classmethod
    def of(cls, pid: int, groups: Iterable[Path] = ()) -> "Kill":
        return cls(pid, psutil.Process(pid).create_time(), tuple(map(str, groups)))

    def undo(self) -> None:
        # All their state is thrown away, so there is nothing that a gentler signal could save.
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            process = psutil.Process(self.pid)
            if abs(process.create_time() - self.started) > 1 or process.status() == psutil.STATUS_ZOMBIE:
                return
            (os.killpg if os.getpgid(self.pid) == self.pid else os.kill)(self.pid, signal.SIGKILL)
            deadline = time.monotonic() + _PATIENCE
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    raise Failure(f"process {self.pid} does not end.")
                for group in self.groups:
                    cgroups.thaw(Path(group))
                time.sleep(0.01)


class Command(Struct, frozen=True, tag=True):
    argv: list[str]
    environment: dict[str, str]

    def undo(self) -> None:
        try:
            result = subprocess.run(
                self.argv,
                env=os.environ | self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_PATIENCE,
                start_new_session=True,  # A second Ctrl-C must not cut it short.
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"{shlex.join(self.argv)} did not end in {_PATIENCE} s.") from None
        if result.returncode and "(NotFound)" not in result.stderr:
            raise Failure(f"{shlex.join(self.argv)} failed: {result.stderr.strip()[-1000:]}")


class RemoveCgroup(Struct, frozen=True, tag=True):
    path: str

    def undo(self) -> None:
        cgroups.remove(Path(self.path), _PATIENCE)


Entry = Kill | Command | RemoveCgroup


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "journal"
        self._entries: list[Entry] = []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(msgspec.DecodeError):  # A kill can cut the last line short.
                self._entries.append(msgspec.json.decode(line, type=Entry))

    def add(self, entry: Entry) -> None:
        self._entries.append(entry)
        with self._path.open("ab") as file:
            file.write(msgspec.json.encode(entry) + b"\n")

    def undo(self) -> list[str]:
        """Undo all, the last first, and return what could not be undone."""
        problems = []
        for entry in reversed(self._entries):
            try:
                entry.undo()
            except (Failure, OSError) as error:
                problems.append(explain(error))
        return problems
