"""`fixturegen init`."""

import json
import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from fixturegen.root.root import Root
from fixturegen.root.shipped import adding_command
from fixturegen.root.versions import fixtures_for
from fixturegen.version import Version, parse_version
from tests.support import (
    REPOSITORY,
    SCHEDULER,
    edit,
    files_in,
    findings,
    fixturegen,
    frozen,
    frozen_root,
    put,
    room_for,
)

NEWEST = str(Root(REPOSITORY).modules["scheduler"].versions()[-1])

# It is imported when Python starts.
NO_NETWORK = """
import sys

def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("the network was used")

sys.addaudithook(refuse)
"""


def errors_in(root):
    return [finding for finding in findings(root) if finding["severity"] == "error"]


def test_the_wheel_alone_gives_a_root_that_passes_and_answers_for_every_module(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 8_000_000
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
    for name in ("modules", "_meta/captures", "_meta/objects", "_meta/declared"):
        assert files_in(folder / name) == files_in(REPOSITORY / name)
        shipped = {
            path: data for path, data in files_in(REPOSITORY / name).items() if not path.endswith(".expected")
        }
        assert files_in(installed / "fixturegen/builtin" / name) == shipped
    assert "checked: 0 errors" in run("-m", "pytest")
    diff = json.loads(run("-m", "fixturegen", "diff", "1.29", "1.34", "--format=json"))
    assert {verdict["consumer"] for verdict in diff["verdicts"]} >= {"apiserver", "cadvisor", "proxy"}
    assert all("has one fixture" in sentence for sentence in diff["not_compared"])


def test_only_the_named_modules_are_written_and_others_can_follow(tmp_path):
    assert fixturegen("init", "--module=scheduler", root=tmp_path).code == 0
    assert {path.name for path in (tmp_path / "modules").iterdir()} == {"scheduler", "shared.yml"}
    assert errors_in(tmp_path) == []
    assert fixturegen("init", "--module=etcd", root=tmp_path).code == 0
    assert files_in(tmp_path / "modules/etcd") == files_in(REPOSITORY / "modules/etcd")
    assert errors_in(tmp_path) == []


def test_a_second_run_keeps_every_edit(tmp_path):
    fixturegen("init", "--module=scheduler", root=tmp_path)
    for name in ("pytest.ini", "modules/scheduler/module.yml", "modules/scheduler/README.md"):
        (tmp_path / name).write_text((tmp_path / name).read_text() + "# Mine.\n")
    put(tmp_path / SCHEDULER / "metrics.1.33", "edited")
    put(tmp_path / SCHEDULER / "metrics.1.34.expected", "edited")
    before = files_in(tmp_path)
    assert "none was added" in fixturegen("init", "--module=scheduler", root=tmp_path).out
    assert files_in(tmp_path) == before


def versions_of(root, module):
    return list(map(str, Root(root).modules[module].versions()))


def test_an_update_adds_only_newer_versions_to_the_modules_that_are_there(tmp_path):
    assert fixturegen("init", "1.30", "1.32", "--module=scheduler", root=tmp_path).code == 0
    assert fixturegen("init", root=tmp_path).code == 0
    assert list(Root(tmp_path).modules) == ["scheduler"]
    assert versions_of(tmp_path, "scheduler")[:4] == ["1.30", "1.32", "1.33", "1.34"]
    for path in REPOSITORY.glob("_meta/*/1.33.json"):
        assert (tmp_path / path.relative_to(REPOSITORY)).exists()
    assert list(tmp_path.rglob("*1.31*")) == []
    assert errors_in(tmp_path) == []


@pytest.mark.parametrize("version", ["1.32", "1.33", NEWEST])
def test_a_retired_version_comes_back_only_by_its_name(tmp_path, version):
    fixturegen("init", "1.32", "1.33", NEWEST, "--module=scheduler", "--module=etcd", root=tmp_path)
    assert fixturegen("retire", version, root=tmp_path).code == 0
    assert fixturegen("init", root=tmp_path).code == 0
    assert fixturegen("init", "--module=proxy", "--module=coredns", root=tmp_path).code == 0
    assert list(tmp_path.rglob(f"*{version}*")) == []
    assert not any(f'"{version}"' in path.read_text() for path in tmp_path.glob("_meta/captures/v*"))
    assert versions_of(tmp_path, "proxy") == versions_of(tmp_path, "scheduler")
    assert fixturegen("init", version, root=tmp_path).code == 0
    assert all(fixtures_for(module, parse_version(version)) for module in Root(tmp_path).select())
    assert errors_in(tmp_path) == []


def test_a_newer_add_on_stands_for_no_version_of_another_cluster(tmp_path):
    root = shutil.copytree(frozen_root("8947a73"), tmp_path / "root")
    assert fixturegen("init", "--module=etcd", root=root).code == 0
    assert versions_of(root, "etcd") == versions_of(REPOSITORY, "etcd")
    (standing,) = fixtures_for(Root(root).modules["etcd"], Version(1, 34))
    assert str(standing.version) == "v3.4.16"
    assert errors_in(root) == []


def test_a_retired_release_of_an_add_on_stays_away(tmp_path):
    *older, newest = versions_of(REPOSITORY, "etcd")
    fixturegen("init", "--module=etcd", root=tmp_path)
    assert fixturegen("retire", older[0], newest, root=tmp_path).code == 0
    assert fixturegen("init", root=tmp_path).code == 0
    assert versions_of(tmp_path, "etcd") == older[1:]
    assert fixturegen("init", newest, root=tmp_path).code == 0
    assert versions_of(tmp_path, "etcd") == [*older[1:], newest]
    assert errors_in(tmp_path) == []


def test_an_add_ons_release_alone_starts_a_root_of_that_add_on(tmp_path):
    assert fixturegen("init", "v3.4.16", root=tmp_path).code == 0
    assert list(Root(tmp_path).modules) == ["etcd"]
    assert versions_of(tmp_path, "etcd") == ["v3.4.16"]


def test_a_version_that_does_not_ship_is_refused(tmp_path):
    result = fixturegen("init", "1.34", "1.3", root=tmp_path / "new")
    assert result.code == 2
    assert "No fixture of 1.3 comes" in result.err
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("named", [[], ["1.33", "1.34"]])
def test_nothing_is_put_beside_a_file_of_another_cluster(tmp_path, named, has_record):
    root, summary = tmp_path / "root", frozen("kubelet", "summary.1.33")
    assert fixturegen("import", "kubelet", summary, "--version=1.33", root=root).code == 0
    if not has_record:
        (root / "_meta/captures/1.33.json").unlink()
    before = set(root.rglob("*1.33*"))
    result = fixturegen("init", *named, "--module=kubelet", "--module=cadvisor", "--module=etcd", root=root)
    assert "Left out 1.33 of cadvisor, etcd" in result.out
    assert set(root.rglob("*1.33*")) == before
    assert fixtures_for(Root(root).modules["etcd"], Version(1, 33)) == []
    assert "1.34" in versions_of(root, "cadvisor")
    assert adding_command(root, "cadvisor", Version(1, 33)) == "fixturegen capture 1.33 --module cadvisor"
    assert adding_command(root, "proxy", Version(1, 34)) == "fixturegen init 1.34 --module proxy"
    assert errors_in(root) == []
    assert not any("another cluster" in finding["cause"] for finding in findings(root))


def test_newer_fixtures_get_the_roots_own_mapping_and_its_differences_are_listed(tmp_path):
    fixturegen("init", "1.33", "--module=scheduler", root=tmp_path)
    definition = tmp_path / "modules/scheduler/module.yml"
    definition.write_text(f"# Mine.\n{definition.read_text()}")
    assert "built-in" not in fixturegen("init", "1.33", root=tmp_path).out
    edit(definition, "scheduling.pending.pods.count", "waiting")
    edit(definition, "scheduler_preemption_victims:", "scheduler_victims:")
    before = definition.read_bytes()
    result = fixturegen("init", root=tmp_path)
    families = "endpoints.metrics.families"
    assert {
        f"  changes {families}.scheduler_pending_pods.field from waiting to scheduling.pending.pods.count",
        f"  adds {families}.scheduler_preemption_victims",
        f"  lacks {families}.scheduler_victims",
    } == {line for line in result.out.splitlines() if families in line}
    assert definition.read_bytes() == before
    assert '"waiting"' in (tmp_path / SCHEDULER / "metrics.1.34.expected").read_text()


def test_an_update_of_a_released_root_replaces_no_fixture_and_it_still_verifies(released):
    before = files_in(released)
    assert fixturegen("init", root=released).code == 0
    after = files_in(released)
    assert all(
        after[name] == before[name] for name in before if "/test/" in name or name.endswith("module.yml")
    )
    assert {name for name in after if name.endswith("module.yml")} <= before.keys()
    assert errors_in(released) == []


def test_on_a_full_disk_nothing_is_left(tmp_path):
    with room_for(20_000):  # Every file of the layout fits, and the scrapes do not.
        result = fixturegen("init", "1.34", "--module=scheduler", root=tmp_path)
    assert result.code == 2
    assert "not stored" in result.err
    assert list(tmp_path.iterdir()) == []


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


def test_a_released_root_can_trade_a_version_for_the_shipped_one(released):
    assert "Left out 1.34 of cadvisor" in fixturegen("init", "--module=cadvisor", root=released).out
    assert fixturegen("retire", "1.34", root=released).code == 0
    assert fixturegen("init", "1.34", root=released).code == 0
    assert files_in(released / "modules/cadvisor")["_meta/test/metrics.1.34"]
    assert (released / "_meta/declared/1.34.json").exists()
    assert {finding["check"] for finding in errors_in(released)} <= {"coverage"}
