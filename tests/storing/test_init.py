"""`fixturegen init`."""

import json
import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.support import REPOSITORY, SCHEDULER, edit, files_in, findings, fixturegen, put, shipped

# It is imported when Python starts.
NO_NETWORK = """
import sys

def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("the network was used")

sys.addaudithook(refuse)
"""


def test_the_wheel_alone_gives_a_root_that_passes_and_answers_for_every_module(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 6_000_000
    with ZipFile(wheel) as archive:
        archive.extractall(installed := tmp_path / "installed")
    put(installed / "sitecustomize.py", NO_NETWORK)
    (folder := tmp_path / "empty").mkdir()

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed), "PWD": str(folder)}
        done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True)
        assert done.returncode == 0, done
        return done.stdout.decode()

    builtin = run("-c", "from fixturegen.mapping.builtin import BUILTIN; print(BUILTIN)").strip()
    assert builtin == str(installed / "fixturegen/builtin")
    run("-m", "fixturegen", "init")
    for name in ("modules", "_meta/captures", "_meta/objects"):
        assert files_in(folder / name) == files_in(REPOSITORY / name)
        assert files_in(installed / "fixturegen/builtin" / name) == files_in(REPOSITORY / name)
    assert "checked: 0 errors" in run("-m", "pytest")
    diff = json.loads(run("-m", "fixturegen", "diff", "1.29", "1.34", "--format=json"))
    assert diff["not_compared"] == []
    assert {verdict["consumer"] for verdict in diff["verdicts"]} >= {"apiserver", "etcd", "state_pod"}


def test_only_the_named_modules_are_written_and_others_can_follow(tmp_path):
    assert fixturegen("init", "--module=scheduler", root=tmp_path).code == 0
    assert {path.name for path in (tmp_path / "modules").iterdir()} == {"scheduler", "shared.yml"}
    assert findings(tmp_path) == []
    assert fixturegen("init", "--module=etcd", root=tmp_path).code == 0
    assert files_in(tmp_path / "modules/etcd") == files_in(REPOSITORY / "modules/etcd")
    assert findings(tmp_path) == []


def test_a_second_run_keeps_every_edit(tmp_path):
    fixturegen("init", "--module=scheduler", root=tmp_path)
    for name in ("pytest.ini", "modules/scheduler/module.yml", "modules/scheduler/README.md"):
        (tmp_path / name).write_text((tmp_path / name).read_text() + "# Mine.\n")
    put(tmp_path / SCHEDULER / "metrics.1.33", "edited")
    put(tmp_path / SCHEDULER / "metrics.1.34.expected", "edited")
    before = files_in(tmp_path)
    assert "none was added" in fixturegen("init", "--module=scheduler", root=tmp_path).out
    assert files_in(tmp_path) == before


def test_a_root_keeps_its_own_fixtures_and_gets_the_rest_in_its_own_mapping(root):
    edit(root / "modules/scheduler/module.yml", "scheduling.pending.pods.count", "waiting")
    fixturegen("verify", "--data", root=root)
    before = files_in(root)
    assert fixturegen("init", "--module=scheduler", root=root).code == 0
    after = files_in(root)
    assert all(
        after[name] == before[name] for name in before if "/test/" in name or name.endswith("module.yml")
    )
    assert after[f"{SCHEDULER}/metrics.1.29"] == shipped("scheduler", "metrics.1.29").read_bytes()
    assert b'"waiting"' in after[f"{SCHEDULER}/metrics.1.29.expected"]
    assert findings(root) == []


def test_a_module_of_the_users_own_with_a_shipped_name_gets_no_fixture(tmp_path):
    scrape = put(tmp_path / "scrape", "# TYPE x_a gauge\nx_a 1\n")
    fixturegen("new", "etcd", f"--from={scrape}", "--version=v1.0.0", root=tmp_path / "root")
    before = files_in(tmp_path / "root/modules")
    assert "Left out etcd/" in fixturegen("init", "--module=etcd", root=tmp_path / "root").out
    assert files_in(tmp_path / "root/modules") == before


@pytest.mark.parametrize(
    ("place", "option", "cause"),
    [
        ("new", "--module=kublet", "No module 'kublet'"),
        ("module/kubernetes", "--module=etcd", "Beats' folder"),
        ("module/kubernetes/scheduler", "--module=etcd", "Beats' folder"),
        ("mine/modules", "--module=etcd", "among the modules"),
        ("mine/modules/scheduler/_meta", "--module=etcd", "among the modules"),
        ("mine/pytest.ini", "--module=etcd", "no folder"),
    ],
)
def test_a_wrong_module_or_place_writes_nothing(root, beats, tmp_path, place, option, cause):
    shutil.copytree(root, tmp_path / "mine")
    before = files_in(tmp_path)
    result = fixturegen("init", option, root=tmp_path / place)
    assert result.code == 2
    assert cause in result.err
    assert files_in(tmp_path) == before
