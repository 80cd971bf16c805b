"""Working through many raw files on every core.

The helpers are forks, so neither the work nor its input has to be pickled or imported again. A pool from the
standard library takes longer to import and start than a small root takes to check.
"""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from fixturegen.formats.text import MAX_BYTES, MIB

BYTES_FOR_A_CORE = MIB  # With less to read, a fork costs about what it saves.

Job = TypeVar("Job")
Result = TypeVar("Result")

_TICKETS = 256  # Each is one byte in a pipe, and stands for every 256th job.


def spread(work: Callable[[Job], Result], jobs: Sequence[Job], size: Callable[[Job], int]) -> list[Result]:
    """`[work(job) for job in jobs]`, where `size` gives the bytes that a job reads.

    A result must be fit to pickle, and whatever else `work` keeps in memory may be lost. A job that raises or
    whose helper dies is done again here, so the error is the one that a plain loop gives.
    """
    sizes = list(map(size, jobs))
    done: dict[int, Result] = {}
    if (cores := _cores_for(sizes)) > 1:
        largest_first = sorted(range(len(jobs)), key=lambda index: -sizes[index])
        with ExitStack() as stack:
            tickets = stack.enter_context(_tickets())

            def take_jobs(is_wanted: Callable[[], bool]) -> dict[int, Result]:
                results = {}
                with suppress(Exception):
                    while is_wanted() and (ticket := tickets.read(1)):
                        for index in largest_first[ticket[0] :: _TICKETS]:
                            results[index] = work(jobs[index])
                return results

            replies = [stack.enter_context(_helper(take_jobs)) for _ in range(cores - 1)]
            done = take_jobs(lambda: True)
            for reply in replies:
                with suppress(EOFError, pickle.UnpicklingError):
                    done |= pickle.load(reply)
    return [done[index] if index in done else work(job) for index, job in enumerate(jobs)]


def size_of(*paths: Path) -> int:
    return sum(path.stat().st_size for path in paths if os.path.isfile(path))  # noqa: PTH113 (It never raises.)


def _cores_for(sizes: Sequence[int]) -> int:
    if threading.active_count() > 1 or not any(sizes):
        return 1  # A fork would copy the locks that other threads hold.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # All cores together hold no more in memory than the largest raw file that is allowed needs alone.
    return min(cores, 1 + (sum(sizes) - max(sizes)) // BYTES_FOR_A_CORE, MAX_BYTES // max(sizes))


def _tickets() -> IO[bytes]:
    read_end, write_end = os.pipe()
    os.write(write_end, bytes(range(_TICKETS)))
    os.close(write_end)
    return os.fdopen(read_end, "rb", buffering=0)


@contextmanager
def _helper(take_jobs: Callable[[Callable[[], bool]], object]) -> Iterator[IO[bytes]]:
    """Fork, and give the pipe on which the results will come. Leaving the block ends the helper."""
    parent, (read_end, write_end) = os.getpid(), os.pipe()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    try:
        helper = os.fork()
    except OSError:
        helper = None  # The pipe stays empty, and the others do the work.
    if helper == 0:
        try:
            os.close(read_end)
            # Ctrl-C is the parent's to handle. Its SIGTERM raises here, so that a write is undone.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            with os.fdopen(write_end, "wb") as pipe:
                pipe.write(pickle.dumps(take_jobs(lambda: os.getppid() == parent)))
        finally:
            os._exit(0)
    os.close(write_end)
    try:
        with os.fdopen(read_end, "rb") as reply:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            yield reply
    finally:
        if helper:
            os.kill(helper, signal.SIGTERM)
            os.waitpid(helper, 0)
