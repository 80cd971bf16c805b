"""Writing files into a root, all together or not at all.

The files are first written to a staging folder. Renaming that folder is the commit: a writer that dies
before it has changed nothing, and the next writer finishes the work of one that dies after it.
"""

import fcntl
import io
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fixturegen.errors import Failure
from fixturegen.findings import plural

Content = bytes | IO[bytes] | None  # None deletes a file. An open file is read and closed.

STAGING = ".fixturegen-staging"
COMMITTED = ".fixturegen-committed"

_DELETED = ".fixturegen-deleted"  # At the end of a staged name, it says that the file is to go.


@contextmanager
def writing(root: Path) -> Iterator[None]:
    """Be the root's only writer."""
    with _locked(root):
        shutil.rmtree(root / STAGING, ignore_errors=True)
        _finish(root)
        yield


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    """The lock is on the folder itself, so it leaves no file."""
    descriptor = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def recover(root: Path) -> bool:
    """Finish or discard what a killed writer left, and say whether there was anything."""
    if not any((root / name).exists() for name in (STAGING, COMMITTED)):
        return False
    with writing(root):
        return True


def is_pending(root: Path) -> bool:
    """Whether a writer was killed after its commit. This waits for one that is still at work."""
    if not (root / COMMITTED).exists():
        return False
    with _locked(root):
        return (root / COMMITTED).exists()


def require_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise Failure(
            f"{nearest} is read-only, or no folder. Make it writable, or work on a copy with --root."
        )


def commit(root: Path, files: Mapping[Path, Content]) -> None:
    """Call this inside `writing`."""
    if not files:
        return
    for path in files:
        require_writable(path.resolve().parent)
        if path.is_dir():
            raise Failure(f"{path} is a folder, where a file belongs. Move it away.")
    require_writable(root)
    try:
        for path, content in files.items():
            staged = root / STAGING / f"{path.relative_to(root)}{_DELETED if content is None else ''}"
            staged.parent.mkdir(parents=True, exist_ok=True)
            with staged.open("wb") as file:
                with io.BytesIO(content or b"") if isinstance(content, bytes | None) else content as origin:
                    shutil.copyfileobj(origin, file)
                file.flush()
                os.fsync(file.fileno())
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        (root / STAGING).rename(root / COMMITTED)
    except OSError as error:
        # A command may have stored other files before these, so the message names them.
        first, others = next(iter(files)).relative_to(root), len(files) - 1
        which = f"{first} and {plural(others, 'other file')} were" if others else f"{first} was"
        raise OSError(error.errno, f"{error.strerror}, so {which} not stored", str(root)) from None
    finally:
        shutil.rmtree(root / STAGING, ignore_errors=True)
    _finish(root)


def _finish(root: Path) -> None:
    committed = root / COMMITTED
    if committed.is_dir():
        for staged in [path for path in committed.rglob("*") if path.is_file()]:
            place = root / staged.relative_to(committed)
            if place.name.endswith(_DELETED):
                place.with_name(place.name.removesuffix(_DELETED)).unlink(missing_ok=True)
            else:
                shutil.move(staged, place.resolve())  # A link stays, and what it leads to is replaced.
        shutil.rmtree(committed)
