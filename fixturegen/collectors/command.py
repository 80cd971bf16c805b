"""Running one of a collector's commands within limits, and leaving no process."""

import os
import select
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import MIB, printable

MAX_OUTPUT = 32 * MIB
MAX_WORK = 512 * MIB
SECONDS_TO_STOP = 10

_SECONDS_BETWEEN_LOOKS = 0.05
_KEEPER = Path(__file__).with_name("keeper.py")
_STOPPED = (0, -signal.SIGTERM, 128 + signal.SIGTERM)


class CollectorFailed(Failure):
    """The command gave nothing that could be compared."""


class Command(Struct, frozen=True, kw_only=True):
    title: str  # What a message calls it.
    argv: Sequence[str]
    folder: Path
    env: Mapping[str, str]
    work: Path
    timeout: float
    abandoned: threading.Event
    # For a service: what it has still to do before it is stopped, in words. Empty once it has done all.
    pending: Callable[[], str] | None = None


def output_of(command: Command) -> bytes:
    ours, theirs = socket.socketpair()
    with ours, theirs, TemporaryFile() as output, TemporaryFile() as errors:
        try:
            keeper = subprocess.Popen(
                [sys.executable, "-I", str(_KEEPER), str(theirs.fileno()), *command.argv],
                cwd=command.folder,
                env=command.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise CollectorFailed(f"{command.title} cannot be started: {error}.") from None
        theirs.close()
        try:
            fault = _watch(command, ours, output, errors)
        finally:
            ours.close()
            keeper.wait()
        if fault:
            raise CollectorFailed("\n".join([f"{command.title} {fault}.", *_last_lines(errors)]))
        output.seek(0)
        return output.read(MAX_OUTPUT)


def _watch(command: Command, channel: socket.socket, *outputs: IO[bytes]) -> str | None:
    """What went wrong, if anything did."""
    deadline, was_stopped = time.monotonic() + command.timeout, False
    grace = min(SECONDS_TO_STOP, command.timeout)
    while not command.abandoned.is_set():
        has_ended = select.select([channel], [], [], _SECONDS_BETWEEN_LOOKS)[0]
        if max(map(_size, outputs)) > MAX_OUTPUT:
            return f"printed more than the limit of {MAX_OUTPUT // MIB} MiB"
        if _disk_use(command.work) > MAX_WORK:
            return f"filled its folder {{work}} past the limit of {MAX_WORK // MIB} MiB"
        if has_ended:
            return _ending(command, channel.recv(1000, socket.MSG_WAITALL).decode(), was_stopped)
        pending = command.pending and command.pending()
        if pending == "" and not was_stopped:
            with suppress(OSError):  # It has just ended by itself.
                channel.send(b"!")
            deadline, was_stopped = time.monotonic() + grace, True
        elif time.monotonic() > deadline:
            if was_stopped:
                return f"did not end within {grace:g} s of SIGTERM, and was killed"
            limit = f"its `timeout` of {command.timeout:g} s"
            return f"reached {limit}, and {pending}" if pending else f"did not end within {limit}"
    return "was interrupted"


def _ending(command: Command, report: str, was_stopped: bool) -> str | None:
    if not report.lstrip("-").isdigit():
        return f"{shlex.quote(command.argv[0])} cannot be started from the root: {report or 'it was lost'}"
    code = int(report)
    if code == 0 or (was_stopped and code in _STOPPED):
        return None
    return f"exited with code {code}" if code > 0 else f"was killed by signal {-code}"


def _last_lines(file: IO[bytes]) -> list[str]:
    file.seek(max(0, _size(file) - 2000))
    return [f"  | {printable(line)}" for line in file.read(2000).decode(errors="replace").splitlines()[-8:]]


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _disk_use(folder: Path) -> int:
    """A file counts as at least one block, so that endless empty files are stopped too."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # The command has just removed it.
                total += max(Path(parent, name).lstat().st_blocks * 512, 4096)
    return total
