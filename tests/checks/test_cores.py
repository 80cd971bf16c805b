"""A root gives the same result on any number of cores, and each raw file is parsed once."""

import os
import shutil
import threading
from collections import Counter

import pytest

from fixturegen.formats import parallel
from fixturegen.formats.exposition import Scrape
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


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize(
    ("command", "times"),
    # The report comes back to the newest file, for the lines that map a new family.
    [(["verify"], [1, 1]), (["report", "--output=report.html"], [1, 2])],
)
def test_a_raw_file_is_parsed_once(root, tmp_path, monkeypatch, forks, cores, command, times):
    use_cores(monkeypatch, cores)
    monkeypatch.chdir(tmp_path)
    names = {path.read_text(): path.name for path in (root / SCHEDULER).glob("metrics.1.3?")}
    parse, log = Scrape.__init__, tmp_path / "log"

    def logged(scrape, text):
        with log.open("a") as file:  # Another core has a memory of its own.
            print(names.get(text), file=file)
        parse(scrape, text)

    monkeypatch.setattr(Scrape, "__init__", logged)
    assert fixturegen(*command, root=root).code == 0
    parsed = Counter(log.read_text().split())
    assert [parsed["metrics.1.33"], parsed["metrics.1.34"]] == times
