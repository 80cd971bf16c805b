"""What a signal leaves of the folders of a replay and of a collector."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import put, until

WAITING_TEST = """import pytest, time
@pytest.mark.replay("scheduler", since="1.34")
def test_it(replay):
    open("started", "w").close()
    time.sleep(100)
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch, own_cache):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@contextmanager
def waiting(root, *arguments, keys=""):
    """Run Python with these arguments, until a collector or a test has started."""
    command = json.dumps(["sh", "-c", "touch {work}/file started; exec sleep 100"])
    put(
        root / "collectors/mine/collector.yml", f"module: scheduler\ntimeout: 100\ncommand: {command}\n{keys}"
    )
    put(root / "test_waiting.py", WAITING_TEST)
    with subprocess.Popen([sys.executable, "-m", *arguments], cwd=root, stdout=subprocess.DEVNULL) as process:
        try:
            until((root / "started").exists, "it to start")
            yield process
        finally:
            process.kill()


def clean(root):
    return subprocess.check_output([sys.executable, "-m", "fixturegen", "clean"], cwd=root, text=True)


@pytest.mark.parametrize(
    ("arguments", "keys", "number"),
    [
        ("fixturegen verify --data", "", signal.SIGHUP),
        ("fixturegen verify --data", "stop_after: 2", signal.SIGTERM),
        ("pytest -p fixturegen.replay test_waiting.py", "", signal.SIGTERM),
    ],
)
def test_a_signal_ends_the_process_and_leaves_no_folder(root, temporary, arguments, keys, number):
    with waiting(root, *arguments.split(), keys=keys) as process:
        assert list(temporary.glob("fixturegen-replay-*"))
        process.send_signal(number)
        assert process.wait(30) == -number
    assert list(temporary.iterdir()) == []


def test_clean_removes_the_folders_of_a_killed_run_and_no_others(root, temporary):
    mine = put(temporary / "fixturegen-replay-notes/file", "").parent
    with waiting(root, "fixturegen", "verify", "--data") as process:
        assert clean(root) == "Nothing was removed.\n"
        left = sorted(set(temporary.iterdir()) - {mine})
        os.kill(process.pid, signal.SIGKILL)
        process.wait()
    assert [path.name.split("-")[1] for path in left] == ["collector", "replay"]
    assert clean(root).splitlines() == [f"removed {path}" for path in left]
    assert list(temporary.iterdir()) == [mine]
