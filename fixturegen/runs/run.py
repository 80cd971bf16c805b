"""One run: its private folder, its child processes, its waiting, and its end."""

import os
import secrets
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryFile
from typing import Any, Protocol, TypeVar

from fixturegen.errors import Failure, explain
from fixturegen.runs import cache
from fixturegen.runs.journal import Journal, Kill
from fixturegen.runs.patience import Patience
from fixturegen.runs.process import Process, tail

T = TypeVar("T")
Argv = Sequence[str | Path]

_POLL = 0.1


class NotYet(Failure):
    """A failure that may pass. `Run.wait` tries again."""


class CommandFailed(NotYet):
    def __init__(self, command: str, code: int, errors: bytes) -> None:
        self.errors = errors.decode(errors="replace")
        self.said = tail(errors)
        super().__init__(f"This exited with code {code}: {command}\n{self.said}")


class Cancelled(Exception):
    """The user asked for the run to end."""


class Progress(Protocol):
    def step(self, text: str) -> AbstractContextManager[None]: ...

    def detail(self, text: str) -> None:
        """How far the current step has come."""

    def note(self, text: str) -> None: ...


def progress_bar(done: int, total: int) -> str:
    """For bytes. The total is 0 if it is not known."""
    filled = 20 * min(done, total) // total if total else 0
    bar = f"[{'#' * filled:<20}] {min(done, total) // 10**6} of {total // 10**6} MB"
    return bar if total else f"{done // 10**6} MB"


class Run:
    def __init__(self, progress: Progress, cancelled: threading.Event, timeout: float) -> None:
        self.name = f"fixturegen-{secrets.token_hex(4)}"
        self.progress = progress
        self.timeout = timeout
        self.patience = Patience.of(timeout)
        self.keep = False
        self.last_step: str | None = None  # What to call its removal, if that is worth showing.
        self.held = ExitStack()  # What stays open until the end.
        self.on_keep: list[Callable[[], object]] = []
        self._cancelled = cancelled
        self._children: list[subprocess.Popen[bytes]] = []
        self._servers: list[Process] = []
        self.folder = cache.cache_folder() / "runs" / self.name
        # `clean` must never see the folder unlocked, so it gets its name only once it is locked.
        unnamed = self.folder.with_name(f".{self.name}")
        unnamed.mkdir(mode=0o700, parents=True)
        self._lock = cache.claim(unnamed)
        unnamed.rename(self.folder)
        self.logs = self.folder / "logs"
        self.journal = Journal(self.folder)

    def write(self, name: str, content: str | bytes) -> Path:
        """Make a file that only this user can read."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(
        self,
        argv: Argv,
        stdin: bytes | Path = b"",
        *,
        environment: Mapping[str, str] = {},
        timeout: float | None = None,
    ) -> bytes:
        """Run a command to its end. Its output is returned and never logged, as it may be a token."""
        command = shlex.join(map(str, argv))
        # Its input is a file: once it has timed out, communicate sends no more.
        with stdin.open("rb") if isinstance(stdin, Path) else TemporaryFile(dir=self.folder) as source:
            if isinstance(stdin, bytes):
                source.write(stdin)
                source.seek(0)
            child = self._start(
                argv, env={**os.environ, **environment}, stdin=source, stdout=PIPE, stderr=PIPE
            )
        deadline = time.monotonic() + (timeout or self.timeout)
        while True:
            try:
                output, errors = child.communicate(timeout=_POLL)
                break
            except subprocess.TimeoutExpired as expired:
                self.check()
                if time.monotonic() > deadline:
                    child.kill()
                    said = tail(expired.stderr or b"")
                    raise Failure(f"This did not end in time (see --timeout): {command}\n{said}") from None
        with self._log("commands").open("ab") as log:
            log.write(f"$ {command}\n".encode() + errors)
        if child.returncode:
            self.check()
            raise CommandFailed(command, child.returncode, errors)
        return output

    def spawn(self, name: str, argv: Argv, *, server: bool = True, journal: bool = True) -> Process:
        """Start a process that stays. If a server ends, so does whatever the run is waiting for."""
        # The user's proxy and ETCD_ settings are not meant for a server of ours.
        environment = {"PATH": os.environ.get("PATH", os.defpath)} if server else None
        log = self._log(name)
        with log.open("wb") as file:
            child = self._start(argv, journal, env=environment, stdin=PIPE, stdout=file, stderr=file)
        process = Process(name, child, log)
        if server:
            self._servers.append(process)
        return process

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled
        for process in self._servers:
            if exit_report := process.exit_report():
                raise Failure(exit_report)

    def pause(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.check()

    def wait(self, what: str, probe: Callable[[], T], timeout: float | None = None) -> T:
        """Try until the probe stops raising NotYet."""
        start = time.monotonic()
        while True:
            self.check()
            try:
                return probe()
            except NotYet as reason:
                if (waited := time.monotonic() - start) > (timeout or self.timeout):
                    hint = "" if timeout else "\nOn a slow machine, raise --timeout."
                    raise Failure(
                        f"Gave up after {waited:.0f} s of waiting for {what}.\n{reason}{hint}"
                    ) from None
                self.progress.detail(f"waiting for {what}")
            self.pause(min(_POLL + waited / 20, 2))

    def _start(self, argv: Argv, journal: bool = True, **options: Any) -> "subprocess.Popen[bytes]":
        self.check()
        # In a session of its own, a child gets no Ctrl-C: the journal ends it, in the right order.
        child = subprocess.Popen(argv, start_new_session=True, **options)
        self._children.append(child)
        if journal:
            with suppress(ProcessLookupError):
                self.journal.add(Kill.of(child.pid))
        return child

    def _log(self, name: str) -> Path:
        self.logs.mkdir(mode=0o700, exist_ok=True)
        return self.logs / f"{name}.log"

    def save_logs(self) -> Path | None:
        place = cache.cache_folder() / "logs" / self.name
        try:
            return Path(shutil.copytree(self.logs, place))
        except OSError:
            return None  # There are none, or the disk is full. The first failure is the one to tell.

    def end(self) -> None:
        try:
            if self.keep and not self._cancelled.is_set():
                self.write(cache.KEPT, "")
                for action in self.on_keep:
                    action()
            else:
                with self.progress.step(self.last_step) if self.last_step else nullcontext():
                    cache.dismantle(self.folder, self.journal)
        finally:
            self.held.close()
            for child in self._children:
                child.poll()
                for pipe in filter(None, (child.stdin, child.stdout, child.stderr)):
                    pipe.close()
            if self._lock is not None:
                os.close(self._lock)


@contextmanager
def running(progress: Progress, cancelled: threading.Event, timeout: float) -> Iterator[Run]:
    """A run that is undone at the end, unless it is to be kept. A failure gains the place of its logs."""
    run = Run(progress, cancelled, timeout)
    problems = []
    try:
        yield run
    except (Failure, OSError) as error:
        problems.append(explain(error))
        if logs := run.save_logs():
            problems.append(f"The logs are in {logs}")
    finally:
        try:
            run.end()
        except Failure as error:
            problems.append(str(error))
        if problems:
            raise Failure("\n".join(problems)) from None
