"""A root gives the same result on any number of cores, and each raw file is read once."""

import os
import shutil
import threading
from collections import Counter
from pathlib import Path

import pytest

from fixturegen.formats import parallel
from tests.support import SCHEDULER, edit, files_in, fixturegen


@pytest.fixture
def forks(monkeypatch):
    """Every root counts as large. The list grows with each fork."""
    made, fork = [], os.fork
    monkeypatch.setattr(parallel, "BYTES_FOR_A_CORE", 1)
    monkeypatch.setattr(threading, "active_count", lambda: 1)  # Other tests leave threads.
    monkeypatch.setattr(os, "fork", lambda: made.append(1) or fork())
    return made


def use_cores(monkeypatch, count):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(count)), raising=False)


@pytest.mark.parametrize("flags", [[], ["--data"]])
def test_three_cores_print_and_write_what_one_does(released, tmp_path, monkeypatch, forks, flags):
    for path in [
        *released.glob("modules/*/_meta/test/*.1.3[14].expected"),
        *released.glob("modules/*/_meta/data.json"),
    ]:
        path.unlink()
    edit(released / SCHEDULER / "metrics.1.30", "scheduler_pending_pods", "scheduler_waiting_pods")
    (released / SCHEDULER / "metrics.1.25").write_text("Unauthorized\n")
    copy = shutil.copytree(released, tmp_path / "copy")
    use_cores(monkeypatch, 1)
    monkeypatch.chdir(released)  # Some remedies have a path from here.
    alone = fixturegen("verify", *flags)
    assert alone.code == 1
    use_cores(monkeypatch, 3)
    monkeypatch.chdir(copy)
    together = fixturegen("verify", *flags)
    assert together.out.splitlines() == alone.out.splitlines()
    assert together.code == alone.code
    assert len(forks) == 2
    assert files_in(copy) == files_in(released)


def reads_of(arguments, root, tmp_path, monkeypatch):
    read_bytes, log = Path.read_bytes, tmp_path / "log"

    def logged(path):
        with log.open("a") as file:
            print(path.name, file=file)
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", logged)
    assert fixturegen(*arguments, root=root).code == 0
    return Counter(log.read_text().split())


@pytest.mark.parametrize("cores", [1, 2])
def test_verify_reads_each_raw_file_once(root, tmp_path, monkeypatch, forks, cores):
    use_cores(monkeypatch, cores)
    reads = reads_of(["verify"], root, tmp_path, monkeypatch)
    assert [reads["metrics.1.33"], reads["metrics.1.34"]] == [1, 1]


@pytest.mark.parametrize("cores", [1, 2])
def test_the_report_reads_a_file_again_only_to_cut_out_what_the_newest_version_deprecates(
    root, tmp_path, monkeypatch, forks, cores
):
    use_cores(monkeypatch, cores)
    reads = reads_of(["report", f"--output={tmp_path}/report.html"], root, tmp_path, monkeypatch)
    assert [reads["metrics.1.33"], reads["metrics.1.34"]] == [1, 2]
