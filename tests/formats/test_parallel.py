import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from fixturegen.errors import Failure
from fixturegen.formats.parallel import BYTES_FOR_A_CORE, spread
from fixturegen.formats.text import MAX_BYTES
from tests.support import REPOSITORY, until


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(threading, "active_count", lambda: 1)  # Other tests leave threads.


def large(job):
    return BYTES_FOR_A_CORE + job


def meet(folder):
    """Return once two processes are at work."""
    (folder / str(os.getpid())).touch()
    until(lambda: len(list(folder.iterdir())) == 2, "a second process")


def test_two_processes_share_the_jobs_and_the_results_keep_their_order(tmp_path):
    results = spread(lambda job: meet(tmp_path) or (job, os.getpid()), range(600), large)
    assert [job for job, _ in results] == list(range(600))
    assert len({process for _, process in results}) == 2


@pytest.mark.parametrize("sizes", [[], [0, 0], [1000] * 50, [10 * BYTES_FOR_A_CORE, 1], [MAX_BYTES] * 2])
def test_there_is_no_fork_for_little_work_or_where_memory_would_double(monkeypatch, sizes):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("it forked"))
    assert spread(str, sizes, int) == list(map(str, sizes))


def test_the_error_is_that_of_the_first_job_that_fails():
    def work(job):
        if job in (3, 7):
            raise Failure(f"job {job}")

    with pytest.raises(Failure, match="job 3"):
        spread(work, range(9), large)


def test_the_jobs_of_a_helper_that_is_killed_are_done_again(tmp_path):
    parent = os.getpid()

    def work(job):
        meet(tmp_path)
        return job if os.getpid() == parent else os.kill(os.getpid(), signal.SIGKILL)

    assert spread(work, range(5), large) == list(range(5))


def test_the_work_is_done_where_no_process_can_be_started(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert spread(str, range(3), large) == ["0", "1", "2"]


STUCK = """
import os, pathlib, signal, sys, time
from fixturegen.formats.parallel import spread
os.sched_getaffinity = lambda _: {0, 1}
signal.signal(signal.SIGINT, signal.default_int_handler)
def work(job):
    mark = pathlib.Path(sys.argv[1], str(os.getpid()))
    try:
        mark.touch()
        time.sleep(600)
    finally:
        mark.unlink()
try:
    spread(work, range(4), lambda job: 2**22)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_ctrl_c_ends_every_process_quietly_and_lets_each_clean_up(tmp_path, send):
    argv = [sys.executable, "-c", STUCK, tmp_path]
    with subprocess.Popen(argv, cwd=REPOSITORY, stderr=subprocess.PIPE, start_new_session=True) as process:
        until(lambda: len(list(tmp_path.iterdir())) == 2, "both processes")
        marks = list(tmp_path.iterdir())
        send(process.pid, signal.SIGINT)
        assert process.stderr.read() == b""
    assert process.returncode == 130
    assert [mark for mark in marks if mark.exists() or Path("/proc", mark.name).exists()] == []
