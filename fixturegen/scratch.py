"""Temporary folders that SIGTERM does not leave behind, and that `fixturegen clean` finds after SIGKILL."""

import fcntl
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

_LOCK = "fixturegen.lock"  # It tells our folders from others of a like name. Its owner holds it while alive.


@contextmanager
def scratch_folder(purpose: str) -> Iterator[Path]:
    """Give an empty folder that only this user can read."""
    with cleaning_up_on_signals(), TemporaryDirectory(prefix=f"fixturegen-{purpose}-") as name:
        unnamed, files = Path(name, "unlocked"), Path(name, "files")
        with unnamed.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            unnamed.rename(unnamed.with_name(_LOCK))  # `clean` must never see it unlocked.
            files.mkdir()
            yield files


def abandoned_scratch_folders() -> list[Path]:
    """Return this user's folders whose process has died."""
    found = []
    for path in sorted(Path(gettempdir()).glob(f"fixturegen-*/{_LOCK}")):
        with suppress(OSError):  # It is in use, or has just gone.
            if path.parent.lstat().st_uid == os.getuid() and not path.parent.is_symlink():
                with path.open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    found.append(path.parent)
    return found


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """Let SIGTERM and SIGHUP unwind the block as Ctrl-C does, and only then end the process.

    A signal that is already handled or ignored is left so. Only the main thread can handle one.
    """
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # A second one must not cut the clean-up short.
            raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if is_main and signal.getsignal(n) == signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
