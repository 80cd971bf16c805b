"""Captures from real processes."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from msgspec import structs

from fixturegen.root.declared import declared_for
from fixturegen.root.root import Root
from fixturegen.runs.cache import cache_folder
from tests.cluster.user import User
from tests.support import REPOSITORY, SCHEDULER, edit, files_in, findings, fixturegen, frozen, peer, put

pytestmark = pytest.mark.cluster

MODULES = ("scheduler", "kubelet", "controllermanager", "apiserver", "proxy", "cadvisor", "etcd", "coredns")
ALL = [f"--module={name}" for name in MODULES]
SECRET = re.compile(rb"PRIVATE KEY|eyJ[\w-]{20}")


def declared_in(root):
    """The families of each fixture that has a list, with those that module.yml declares."""
    fixtures = (fixture for module in Root(root).select() for fixture in module.fixtures())
    return {fixture.id: found for fixture in fixtures if (found := declared_for(fixture, ()))}


def verdicts_of_diff(root):
    verdicts = fixturegen("diff", "1.33", "1.34", "--format=json", root=root).json["verdicts"]
    return [found["verdict"] for found in verdicts]


def where_both_know(one, other):
    """What is proved of an idle family depends on which families were served, and on Go's collector."""
    keys = [key for key in ("type", "bounds", "help") if not (getattr(one, key) and getattr(other, key))]
    return tuple(structs.replace(entry, **dict.fromkeys(keys)) for entry in (one, other))


def has_the_shipped_lists(root):
    """The flags and the runtime decide whether a few families are registered. All else must be the same."""
    ours, shipped = declared_in(root), declared_in(REPOSITORY)
    assert len(ours) == 13  # The Summary has none.
    for name, families in ours.items():
        assert families.keys() == shipped[name].keys(), name
        pairs = {family: where_both_know(entry, shipped[name][family]) for family, entry in families.items()}
        differing = {family: pair for family, pair in pairs.items() if pair[0] != pair[1]}
        assert len(differing) <= 0.05 * len(pairs), differing
        assert all(one.registered != other.registered for one, other in differing.values()), differing


def test_all_modules_come_from_one_cluster_that_keeps_its_secrets(user, coredns):
    capture = user.start("capture", "1.34", *ALL, coredns)
    capture.until_it_says("Running the workload")
    processes = user.processes()
    assert not any(SECRET.search(" ".join(process.info["cmdline"]).encode()) for process in processes)
    pids = {process.pid for process in processes}
    assert [socket for socket in psutil.net_connections() if socket.pid in pids] == []
    (run,) = user.cache.glob("runs/*")
    assert {path.stat().st_mode & 0o077 for path in (run, *run.glob("keys/*"))} == {0}
    assert not any(map(SECRET.search, files_in(run / "logs").values()))
    code, output = capture.finish()
    assert code == 0, output
    assert "Using the local provider, because Docker is not running" in output
    assert fixturegen("verify", root=user.root).out == "14 fixtures checked: 0 errors, 0 warnings.\n"
    assert "still lacks" not in output
    assert "gets no list" not in output
    lists = declared_in(user.root)
    has_the_shipped_lists(user.root)
    for content in files_in(user.root).values():
        assert not SECRET.search(content)
        assert str(user.folder).encode() not in content

    stored = files_in(user.root)
    again = user.run("capture", "1.34", *ALL, coredns, "--if-changed")
    assert again.code == 0, again.out
    # A family can appear by chance, as when the pod collector's round meets a pod that is being deleted.
    by_chance = re.findall(r"(?m)^(\S+)/\S+ differs in shape", again.out)
    assert len(by_chance) <= 2, again.out
    assert again.out.count("has the same shape") == 14 - len(by_chance), again.out
    assert "gets no list" not in again.err
    assert declared_in(user.root) == lists
    assert not re.search(r"(lost|gained) \w+ values", again.out)
    changed = {name for name, _ in files_in(user.root).items() ^ stored.items()}
    may_change = (*(f"modules/{name}/" for name in by_chance), *["_meta/captures/"] * len(by_chance))
    assert {name for name in changed if not name.startswith(may_change)} == set()

    # New manifests are noticed, and a capture that finds the same shape settles that.
    put(user.root / "kubernetes.yml", (REPOSITORY / "kubernetes.yml").read_text().replace("[get]", '["get"]'))
    (finding,) = findings(user.root, "--module=scheduler")
    assert "since the capture of scheduler/metrics.1.34" in finding["cause"]
    assert user.run(*shlex.split(finding["remedy"].partition("fixturegen ")[2])).code == 0
    assert findings(user.root, "--module=scheduler") == []


def test_versions_run_side_by_side_and_one_that_fails_costs_no_other(user):
    result = user.run("capture", "1.33", "1.34", "1.99", "--jobs=3", "--module=scheduler")
    assert result.code == 2
    assert "1.99 failed: Could not fetch kubernetes-server 1.99" in result.err
    assert "version_info: added" in fixturegen("diff", "1.33", "1.34", "--all", root=user.root).out
    assert fixturegen("diff", "1.33", "1.34", root=user.root).out.splitlines()[0] in result.out
    assert sorted(path.name for path in user.root.glob("_meta/captures/*")) == ["1.33.json", "1.34.json"]
    assert findings(user.root) == []


def test_two_captures_at_once_keep_each_others_records(user):
    for module in ("scheduler", "kubelet"):
        fixturegen("import", module, frozen(module, "metrics.1.34"), root=user.root)
    started = [user.start("capture", "all", f"--module={module}") for module in ("scheduler", "kubelet")]
    started[0].until(lambda: len(user.runs()) == 2, "both")
    assert user.run("clean").out.count("is in use") == 2
    assert [capture.finish()[0] for capture in started] == [0, 0]
    records = json.loads((user.root / "_meta/captures/1.34.json").read_text())["files"]
    assert {name.partition("/")[0] for name in records} == {"scheduler", "kubelet", "_meta"}
    assert {record["provider"] for record in records.values()} == {"local"}
    assert findings(user.root) == []


def test_a_dropped_family_is_reported_and_the_files_are_stored(user):
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.33"), root=user.root)
    user.replace(user.server("kube-scheduler"), 'exec "$real" "$@" --disabled-metrics=scheduler_pending_pods')
    result = user.run("capture", "1.34", "--timeout=30")
    assert result.code == 1
    assert "scheduler_pending_pods is documented but absent" in result.out
    # The program behind the script still defines it, so it is not said to be gone.
    assert not declared_in(user.root)["scheduler/metrics.1.34"]["scheduler_pending_pods"].registered
    assert verdicts_of_diff(user.root) == ["unknown"]
    assert (user.root / SCHEDULER / "metrics.1.34.expected").exists()


def test_a_capture_that_prints_breaks_exits_as_diff_does_and_says_how_a_stored_shape_changed(user, tmp_path):
    for version in ("1.33", "1.34"):
        scrape = (
            frozen("scheduler", f"metrics.{version}")
            .read_text()
            .replace("pods{queue=", 'pods{event="a",queue=')
        )
        fixturegen("import", "scheduler", put(tmp_path / "scrape", scrape), root=user.root)
    result = user.run("capture", "1.34", "--if-changed")
    assert result.code == 1
    assert findings(user.root) == []
    assert fixturegen("diff", "1.33", "1.34", root=user.root).code == 1
    assert re.search("(?s)breaks scheduler .*scheduler_pending_pods lost the label event", result.out)
    assert re.search(
        r"(?s)differs in shape from the stored capture:.* scheduler_pending_pods: lost labels event",
        result.out,
    )


def test_on_containerd_2_a_node_with_no_probe_costs_the_kubelet_only_that_source(user):
    user.environment["PATH"] = f"{peer('containerd-2/usr/bin')}:{user.environment['PATH']}"
    put(user.root / "_meta/kubelet.yml", "{apiVersion: v1, kind: List, items: []}")
    fixturegen("import", "kubelet", frozen("kubelet", "metrics.1.34"), root=user.root)
    definition = user.root / "modules/kubelet/module.yml"
    awaited = r"(?m)^ *(kubelet_volume_stats_used_bytes:|kubelet_evictions:|wait_for: \{prober.*)\n"
    definition.write_text(re.sub(awaited, "", definition.read_text()))
    result = user.run("capture", "1.34")
    assert result.code == 0, result
    assert "Leaving out kubelet /metrics/probes" in result.err
    stored = {path.stem for path in user.root.glob("modules/kubelet/_meta/test/*.1.34.expected")}
    assert stored == {"metrics.1.34", "resource.1.34", "summary.1.34", "slis.1.34"}
    assert "containerd://2." in (user.root / "_meta/objects/1.34.json").read_text()


def test_a_folder_of_binaries_says_its_own_version(user):
    (build := user.folder / "build").mkdir()
    for name in ("kube-apiserver", "kube-scheduler"):
        (build / name).symlink_to(user.server(name))
    assert "not 1.33" in user.run("capture", "1.33", f"--binaries={build}").err
    result = user.run("capture", f"--binaries={build}")
    assert result.code == 0, result.err
    assert "has no kubelet" in result.err
    record = json.loads((user.root / "_meta/captures/1.34.json").read_text())["files"][
        "scheduler/metrics.1.34"
    ]
    assert record["binaries"] == "a folder given with --binaries"


def test_the_sandboxs_script_does_nothing_unless_it_is_process_1(user):
    script = REPOSITORY / "fixturegen/cluster/local/sandbox.sh"
    result = user.command(
        "unshare", "--mount", "--net", "bash", "-c", 'bash "$0" a b; findmnt /sys/fs/cgroup', script
    )
    assert result.code == 0
    assert "only as process 1" in result.err


def test_beats_folder_gains_two_files_and_nothing_else(user, beats):
    for path in beats.glob("scheduler/_meta/test/*1.34*"):
        path.unlink()
    before = files_in(beats)
    assert user.run("capture", "1.34", f"--root={beats}").code == 0
    written = {name for name, _ in files_in(beats).items() ^ before.items()}
    assert written == {"scheduler/_meta/test/metrics.1.34", "scheduler/_meta/test/metrics.1.34.expected"}
    assert findings(beats) == []


def test_a_user_who_is_not_root_gets_the_scheduler_and_is_told_about_the_kubelet(programs):
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder), cache_folder() / "tools", programs["kubectl"])
        for path in (Path(folder), *Path(folder).rglob("*/")):
            os.chown(path, 65534, 65534, follow_symlinks=False)
        # The one capability lets it read a Python and a checkout that lie in root's home.
        reader = [f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")]
        user.inside = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", *reader]
        capture = user.start("capture", "1.34")
        capture.until_it_says("Applying")
        pids = {process.pid for process in user.processes()}
        sockets = [socket for socket in psutil.net_connections() if socket.pid in pids]
        assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
        code, output = capture.finish()
        assert code == 0, output
        assert "Skipping kubelet: kubelet needs root" in output
        assert [(found["module"], found["severity"]) for found in findings(user.root)] == [
            ("kubelet", "warning")
        ]
        scrape = (user.root / SCHEDULER / "metrics.1.34").read_text()
        assert 'result="unschedulable"' in scrape
        assert "scheduler/metrics.1.34" in declared_in(user.root)
        assert re.search('host="127.0.0.1:64.3"', scrape)
        assert user.run("capture", "1.34", "--module=kubelet").code == 2
        assert user.leftovers() == []


def test_a_kept_cluster_can_be_reached_drafted_from_and_removed_as_it_says(user):
    kept = user.run("capture", "1.34", "--module=scheduler", "--keep").err
    reach, remove = (shlex.split(re.search(f"{word} it: +(.*)", kept)[1]) for word in ("Reach", "Remove"))
    assert "is kept" in user.run("clean").out
    assert "spinner" in user.command(*reach, f"--cache-dir={user.folder}/kubectl").out

    # A new module, from a real etcd.
    fetch = "import urllib.request as r; print(r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:2381/metrics').read().decode())"
    (user.folder / "etcd.txt").write_text(user.command(*reach[:3], sys.executable, "-c", fetch).out)
    assert user.run(*remove[1:]).code == 0
    options = ["--component=etcd", "--version=1.34", "--port=2381", "--scheme=http"]
    assert user.run("new", "store", f"--from={user.folder / 'etcd.txt'}", *options).code == 0
    assert findings(user.root, "--data") == []
    assert [path.name for path in user.root.glob("modules/store/_meta/test/*[0-9]")] == ["metrics.v3.4.16"]

    # A module that would file etcd under Kubernetes' version is not captured.
    edit(
        user.root / "modules/store/module.yml",
        "version: {family: etcd_server_version, label: server_version}",
        "build_info: false",
    )
    refused = user.run("capture", "1.33", "--module=store")
    assert refused.code == 2
    assert "etcd is not part of Kubernetes" in refused.err


def test_the_wheel_captures_in_an_empty_folder(user):
    venv = user.folder / "venv"
    for command in (
        [sys.executable, "-m", "pip", "wheel", "--no-deps", f"--wheel-dir={user.folder}", REPOSITORY],
        [sys.executable, "-m", "venv", venv],
        ["sh", "-c", '"$0/venv/bin/pip" install --no-compile "$0"/fixturegen-*.whl', user.folder],
    ):
        assert user.command("env", f"HOME={Path.home()}", *command).code == 0
    assert next(user.folder.glob("fixturegen-*.whl")).stat().st_size < 8_000_000
    (package,) = venv.glob("lib/*/site-packages/fixturegen")
    assert (package / "builtin/modules/coredns/manifests.yml").exists()
    captured = user.command(venv / "bin/fixturegen", "capture", "1.34")
    assert captured.code == 0, captured
    tested = user.command(venv / "bin/pytest")
    assert tested.code == 0, tested.out
    assert "7 fixtures checked: 0 errors, 0 warnings." in tested.out, captured.err + tested.out
    edit(user.root / SCHEDULER / "metrics.1.34.expected", '"is_master": true', '"is_master": false')
    assert user.command(venv / "bin/pytest").code == 1
    shutil.rmtree(venv)
