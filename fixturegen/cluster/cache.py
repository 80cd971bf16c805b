"""The user's cache folder: tools, the folders of runs, and the logs of failed ones."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from fixturegen.cluster.journal import Journal
from fixturegen.errors import Failure

KEPT = "kept"


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("FIXTUREGEN_CACHE") or Path(base, "fixturegen")).resolve()


def claim(folder: Path) -> int | None:
    """A lock on a run's folder, unless the run is alive. The kernel frees it however its owner ends."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def dismantle(folder: Path, journal: Journal) -> None:
    if problems := journal.undo():
        remedy = f"When that is mended, finish with: fixturegen clean {folder.name}"
        raise Failure("\n".join([f"Not all of {folder.name} could be removed:", *problems, remedy]))
    shutil.rmtree(folder)


def runs() -> Iterator[tuple[Path, Literal["in use", "kept", "abandoned"]]]:
    """Each run's folder. One that is not in use is locked until the next is asked for."""
    for folder in sorted(cache_folder().glob("runs/fixturegen-*")):
        try:
            lock = claim(folder)
        except FileNotFoundError:
            continue  # It has just ended.
        if lock is None:
            yield folder, "in use"
            continue
        try:
            if folder.exists():
                yield folder, "kept" if (folder / KEPT).exists() else "abandoned"
        finally:
            os.close(lock)


def journal_of(folder: Path) -> Journal:
    return Journal(folder / "journal")
