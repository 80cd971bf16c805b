"""Faults put into real captures. After each, the old fixtures are whole and nothing is left."""

import functools
import hashlib
import json
import re
import shutil
import signal
import socket
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path

import pytest

from tests.cluster.mirror import ErrorPage, mirror
from tests.support import REPOSITORY, SCHEDULER, edit, files_in, findings, fixturegen, frozen, until

pytestmark = pytest.mark.cluster

CAPTURE = ("capture", "1.34")
STAGES = ["fetch", "start", "apply", "workload", "sample"]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


@pytest.fixture
def old(user):
    for module in ("scheduler", "kubelet"):
        fixturegen("import", module, frozen(module, "metrics.1.34"), root=user.root)
    return files_in(user.root)


def fails(user, *options):
    before = files_in(user.root)
    result = user.run(*CAPTURE, *options)
    assert result.code == 2, result.err
    assert "Traceback" not in result.err
    assert files_in(user.root) == before
    return result.err


def ended_by(number, user, code, output):
    """Check how a capture ended, and clean up after one that could not."""
    if number == signal.SIGKILL:
        assert code == -number, output
        assert user.run("clean").code == 0
        until(lambda: not user.processes(), "the last of them to die")
    else:
        assert code == 128 + number, output
        assert "Interrupted" in output
        assert "Traceback" not in output


# SIGTERM has the handler of SIGINT, so one stage is enough for it.
@pytest.mark.parametrize(
    ("stage", "number"),
    [*product(STAGES, [signal.SIGINT, signal.SIGKILL]), ("workload", signal.SIGTERM)],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_signal_before_the_store_leaves_the_old_fixtures(user, old, stage, number):
    if stage == "fetch":
        shutil.rmtree(user.cache / "tools/kubernetes-server-1.34")
    capture = user.start(*CAPTURE)
    if word := {"fetch": "programs.conda", "start": "kube-apiserver"}.get(stage):
        capture.until(lambda: user.processes(word), word)
    else:
        capture.until_it_says({"apply": "Starting", "workload": "Applying", "sample": "Running"}[stage])
    capture.signal(number)
    ended_by(number, user, *capture.finish())
    assert files_in(user.root) == old


# fixturegen, which gets a signal when the first of its new files is in place and the second is not.
SIGNALLED_IN_THE_STORE = """
import os, runpy, sys, time
number, moves = int(sys.argv.pop(1)), []
def hook(event, arguments):
    if event == "shutil.move" and ".fixturegen-committed" in str(arguments[0]):
        moves.append(arguments)
        if len(moves) == 2:
            os.kill(os.getpid(), number)
            time.sleep(0.5)
sys.addaudithook(hook)
runpy.run_module("fixturegen", run_name="__main__")
"""


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_a_signal_in_the_middle_of_the_store_leaves_all_the_new_fixtures(user, old, number):
    signalled = [sys.executable, "-c", SIGNALLED_IN_THE_STORE, int(number)]
    result = user.command(*signalled, *CAPTURE, "--module=scheduler")
    ended_by(number, user, result.code, result.err)
    stored = files_in(user.root)
    resources = {f"{SCHEDULER}/resources.1.34", f"{SCHEDULER}/resources.1.34.expected"}
    assert stored.keys() - old.keys() == {"_meta/objects/1.34.json", "_meta/declared/1.34.json", *resources}
    changed = {name for name in old if stored[name] != old[name]}
    scrape = f"{SCHEDULER}/metrics.1.34"
    assert changed >= {scrape, f"{scrape}.expected", "_meta/captures/1.34.json"}
    # The generated docs are written after the fixtures, so a kill leaves them for `verify --data`.
    stale = {"docs"} if number == signal.SIGKILL else set()
    assert {finding["check"] for finding in findings(user.root)} == stale


def test_a_component_that_crashes_shows_its_exit_code_and_log_and_the_logs_are_kept(user, old):
    user.replace(user.server("kube-scheduler"), 'exec "$real" "$@" --no-such-flag')
    said = fails(user)
    assert "kube-scheduler exited with code 1" in said
    assert "unknown flag: --no-such-flag" in said
    logs = Path(re.search("The logs are in (.*)", said)[1])
    assert (logs / "kube-apiserver.log").stat().st_size > 0


def test_a_cluster_that_never_gets_ready_says_what_was_awaited(user, old):
    user.replace(user.server("kubelet"), "exec sleep 600")
    assert "waiting for the node 'node' to be ready" in fails(user, "--timeout=20")


def test_401(user, old):
    user.replace(user.bin / "kubectl", '[[ $* == *"create token"* ]] && echo forged || exec "$real" "$@"')
    said = fails(user, "--module=scheduler", "--timeout=30")
    assert re.search("answered 401.*\nIt did not accept the token", said)


def test_403(user, old):
    shutil.copy(REPOSITORY / "kubernetes.yml", user.root)
    edit(user.root / "kubernetes.yml", "nonResourceURLs: [/metrics,", "nonResourceURLs: [/other,")
    assert re.search("answered 403.*\n.*kubernetes.yml", fails(user, "--module=scheduler", "--timeout=30"))


def test_a_server_of_another_version(user, old):
    user.replace(user.server("kube-apiserver"), 'exec "${real/1.34/1.33}" "$@"')
    assert re.search(r"The server is Kubernetes v1\.33\.\d+, not 1\.34", fails(user))


def test_one_component_of_another_version_keeps_the_others_from_being_stored(user, old):
    user.replace(user.server("kube-scheduler"), 'exec "${real/1.34/1.33}" "$@"')
    assert "scheduler/metrics.1.34: this scrape is from Kubernetes v1.33" in fails(user, "--timeout=45")


def test_another_component_on_the_port(user, old):
    edit(user.root / "modules/scheduler/module.yml", "10259", "10250", 1)
    assert "a scrape of kubelet /metrics, not kube-scheduler" in fails(
        user, "--module=scheduler", "--timeout=30"
    )


def test_no_network_on_first_use(user, old):
    shutil.rmtree(user.cache / "tools")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        user.environment["FIXTUREGEN_CHANNEL"] = f"http://127.0.0.1:{closed.getsockname()[1]}/channel"
        assert re.search("(?s)Could not fetch kubernetes-server.*Check the network", fails(user))


def test_a_half_finished_download_is_never_used(user, old):
    shutil.rmtree(user.cache / "tools/etcd")
    name, whole = "etcd-3.4.16-0.tar.bz2", b"BZh9" + bytes(1000)
    record = {"name": "etcd", "version": "3.4.16", "build": "0", "build_number": 0, "depends": []}
    record |= {"subdir": "noarch", "size": len(whole), "sha256": hashlib.sha256(whole).hexdigest()}
    (folder := user.folder / "channel/noarch").mkdir(parents=True)
    (folder / "repodata.json").write_text(json.dumps({"packages": {name: record}}))
    (folder / name).write_bytes(whole[:500])
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        user.environment["FIXTUREGEN_CHANNEL"] = f"http://127.0.0.1:{server.server_port}"
        try:
            assert re.search("(?s)Could not fetch etcd.*etcd-3.4.16.*try again", fails(user))
        finally:
            server.shutdown()
    del user.environment["FIXTUREGEN_CHANNEL"]
    assert user.run(*CAPTURE, "--module=scheduler").code == 0


@pytest.mark.parametrize(("status", "cause"), [(403, "answered 403 Forbidden"), (200, "with a web page")])
def test_a_registrys_error_page_is_told_by_its_status(user, status, cause):
    with mirror(dict.fromkeys(["v2/", "v2/coredns/coredns/manifests/v1.12.1"], ErrorPage(status))) as url:
        user.environment["FIXTUREGEN_REGISTRY"] = url
        result = user.run(*CAPTURE, "--module=coredns")
    assert result.code == 2
    assert cause in result.err
    assert "</html>" not in result.err


def test_a_containerd_too_old_for_the_kubelet_is_refused_at_once_and_costs_only_the_kubelet(user, old):
    (containerd := user.bin / "containerd").touch()
    user.replace(containerd, "echo containerd github.com/containerd/containerd 1.4.13~ds1 1.4.13~ds1-1")
    refused = fails(user, "--module=kubelet")
    assert "the kubelet of 1.34 needs containerd 1.6 or newer, and the one on PATH is 1.4.13" in refused
    assert "Starting" not in refused
    result = user.run(*CAPTURE)
    assert result.code == 0, result.err
    assert "Skipping kubelet" in result.err
    assert f"stored {SCHEDULER}/metrics.1.34" in result.out


def in_own_mounts(user, script):
    """Run a script in which `capture` is the capture, where mounts are private."""
    capture = f'capture() {{ "$0" -m fixturegen {" ".join(CAPTURE)} --module=scheduler "$@"; }}; '
    return user.command("unshare", "--mount", "bash", "-c", capture + script, sys.executable)


def test_a_read_only_root_is_refused_before_a_cluster_starts(user, old):
    result = in_own_mounts(user, 'mount --bind -o ro "$PWD" "$PWD" && capture --root="$PWD"')
    assert result.code == 2
    assert "read-only" in result.err
    assert "Starting" not in result.err


def test_a_full_disk_under_the_root_leaves_the_old_fixtures(user, old):
    script = """mkdir ../small && mount -t tmpfs -o size=2m small ../small && cp -r . ../small || exit
        head --bytes=2M /dev/zero > ../small/filler 2> /dev/null; truncate --size=-50K ../small/filler
        capture --root=../small; echo "$?"; diff -r --exclude=filler . ../small"""
    result = in_own_mounts(user, script)
    assert result.code == 0, result.out
    assert result.out == "2\n"
    assert "No space left on device" in result.err
    assert "were not stored. Free some disk space" in result.err


def test_a_full_disk_under_the_cache_leaves_nothing_running(user, old):
    script = (
        "runs=../cache/runs; mkdir $runs && mount -t tmpfs -o size=32k small $runs && capture; ls -A $runs"
    )
    result = in_own_mounts(user, script)
    assert result.out == ""
    assert "Free some disk space" in result.err
    assert files_in(user.root) == old
