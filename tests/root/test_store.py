import os
import shutil
import subprocess
import sys

import pytest

from tests.support import SCHEDULER, edit, files_in, findings, fixturegen, frozen

pytestmark = pytest.mark.usefixtures("own_cache")

KILLED_AT = """
import os, shutil, sys
from fixturegen.cli import main

owner, name, survive = {"os": os, "shutil": shutil}[sys.argv[1]], sys.argv[2], [1]
real = getattr(owner, name)
setattr(owner, name, lambda *args: real(*args) if survive and survive.pop() else os.kill(os.getpid(), 9))
main(sys.argv[3:])
"""


def killed_import(root, *function):
    """Killed at the second call of the function."""
    command = ["import", "scheduler", frozen("scheduler", "metrics.1.32"), f"--root={root}"]
    assert subprocess.run([sys.executable, "-c", KILLED_AT, *function, *command]).returncode == -9


def test_a_kill_before_the_commit_changes_nothing(root):
    before = files_in(root)
    killed_import(root, "os", "fsync")
    assert findings(root) == []
    assert fixturegen("clean", root=root).code == 0
    assert files_in(root) == before


@pytest.mark.parametrize("remedy", [["clean"], ["verify", "--data"]])
def test_a_kill_after_the_commit_is_reported_and_then_finished(root, remedy):
    killed_import(root, "shutil", "move")
    assert "fixturegen clean" in findings(root)[0]["message"]
    fixturegen(*remedy, root=root)
    assert {finding["check"] for finding in findings(root)} == ({"docs"} if remedy == ["clean"] else set())
    assert {f"{SCHEDULER}/metrics.1.32.expected", "_meta/captures/1.32.json"} <= files_in(root).keys()


def test_a_write_that_fails_stores_nothing(root, monkeypatch):
    before, calls = files_in(root), []

    def fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == 2:
            raise OSError(28, os.strerror(28))

    monkeypatch.setattr(os, "fsync", fsync)
    result = fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34"), root=root)
    assert result.code == 2
    assert "Free some disk space" in result.err
    assert files_in(root) == before


def test_provenance_from_a_later_release_is_never_overwritten(root):
    edit(root / "_meta/captures/1.34.json", '"format": 1', '"format": 2')
    result = fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34"), root=root)
    assert result.code == 2
    assert "Upgrade fixturegen" in result.err


def test_a_new_version_writes_only_files_of_its_own(root):
    for path in root.glob("**/*1.34*"):
        shutil.move(path, root.parent / path.name)
    assert fixturegen("verify", "--data", root=root).code == 0
    before = files_in(root)
    assert fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34"), root=root).code == 0
    assert all("1.34" in name for name, _ in files_in(root).items() - before.items())


def test_regenerating_writes_through_a_link(root, tmp_path):
    readme = root / "modules/scheduler/README.md"
    readme.rename(tmp_path / "page.md")
    readme.symlink_to(tmp_path / "page.md")
    edit(readme, "victims", "winners")
    assert findings(root, "--data") == []
    assert readme.is_symlink()
    assert "winners" not in (tmp_path / "page.md").read_text()


def test_a_new_module_on_a_full_disk_leaves_no_folder(root, monkeypatch):
    before = sorted(root.rglob("*"))
    monkeypatch.setattr(os, "fsync", lambda _: os.write(os.open("/dev/full", os.O_WRONLY), b"x"))
    assert fixturegen("new", "mine", f"--from={frozen('proxy', 'metrics.1.34')}", root=root).code == 2
    assert sorted(root.rglob("*")) == before
