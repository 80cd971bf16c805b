"""The user's cache folder: tools, the folders of runs, and the logs of failed ones."""

import fcntl
import os
import shutil
from pathlib import Path

from fixturegen.errors import Failure
from fixturegen.runs.journal import Journal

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
