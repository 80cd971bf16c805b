"""What a run must undo, written down as it goes.

The run itself and `fixturegen clean` replay the same journal, so there is one way to remove a cluster.
Every action can be undone twice.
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

from fixturegen.errors import Failure, explain
from fixturegen.runs import cgroups

_PATIENCE = 120
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Kill(Struct, frozen=True, tag=True):
    pid: int
    started: float  # With `boot`, it tells the process from a later one with the same id.
    groups: tuple[str, ...] = ()  # The cgroups of the processes that must end before it can.
    boot: str | None = None  # On Linux `started` counts from this boot, as the time of day can be set.

    @classmethod
    def of(cls, pid: int, groups: Iterable[Path] = ()) -> "Kill":
        boot = _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else None
        if (started := _start_of(pid, since_boot=bool(boot))) is None:
            raise ProcessLookupError(pid)
        return cls(pid, started, tuple(map(str, groups)), boot)

    def undo(self) -> None:
        # All their state is thrown away, so there is nothing that a gentler signal could save.
        with suppress(ProcessLookupError):
            if self._is_alive():
                self._thaw()
                (os.killpg if os.getpgid(self.pid) == self.pid else os.kill)(self.pid, signal.SIGKILL)
        deadline = time.monotonic() + _PATIENCE
        while self._is_alive():
            if time.monotonic() > deadline:
                raise Failure(f"process {self.pid} does not end.")
            self._thaw()
            time.sleep(0.01)

    def _thaw(self) -> None:
        for group in self.groups:
            cgroups.thaw(Path(group))

    def _is_alive(self) -> bool:
        if self.boot and self.boot != _BOOT_ID.read_text().strip():
            return False
        started = _start_of(self.pid, since_boot=bool(self.boot))
        return started is not None and abs(started - self.started) < 1


def _start_of(pid: int, *, since_boot: bool) -> float | None:
    """In clock ticks since the boot, or else in seconds since 1970. None if the process has ended."""
    try:
        if since_boot:
            state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            return None if state == b"Z" else float(fields[18])
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    except (FileNotFoundError, ProcessLookupError, psutil.NoSuchProcess):
        return None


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


Undoable = Kill | Command | RemoveCgroup


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "journal"
        self._actions: list[Undoable] = []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(msgspec.DecodeError):  # A kill can cut the last line short.
                self._actions.append(msgspec.json.decode(line, type=Undoable))

    def add(self, action: Undoable) -> None:
        self._actions.append(action)
        with self._path.open("ab") as file:
            file.write(msgspec.json.encode(action) + b"\n")

    def undo(self) -> list[str]:
        """Undo all, the last first, and return what could not be undone."""
        problems = []
        for action in reversed(self._actions):
            try:
                action.undo()
            except (Failure, OSError) as error:
                problems.append(explain(error))
        return problems
