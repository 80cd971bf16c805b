"""Recorded API objects and their replay, against the real cluster that they came from."""

import json
import platform
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.cluster.side_by_side import PORTS
from tests.support import REPOSITORY, findings, put

pytestmark = pytest.mark.cluster

OBJECTS = "_meta/objects/1.34.json"


@contextmanager
def kept_cluster(user, *modules):
    """The words that enter its network, and those that run kubectl on it."""
    result = user.run("capture", "1.34", "--keep", *(f"--module={name}" for name in modules))
    assert result.code == 0, result.out + result.err
    try:
        words = shlex.split(re.search(r"Reach it: +(.*) get pods", result.err)[1])
        yield words[:-2], words
    finally:
        user.run("clean", *user.runs())


def token_of(user, kubectl, account, role):
    for words in (
        ["serviceaccount", account],
        ["clusterrolebinding", account, f"--clusterrole={role}", f"--serviceaccount=default:{account}"],
        ["token", account],
    ):
        result = user.command(*kubectl, f"--cache-dir={user.folder / 'kubectl'}", "create", *words)
        assert result.code == 0, result.err
    return result.out.strip()


def test_the_replay_answers_each_request_as_the_live_cluster_does(user):
    with kept_cluster(user, *PORTS, "cadvisor") as (enter, kubectl):
        tokens = {
            "admin": token_of(user, kubectl, "admin", "cluster-admin"),
            "reader": token_of(user, kubectl, "reader", "view"),
        }
        asked = subprocess.run(
            [*enter, sys.executable, "-m", "tests.cluster.side_by_side", user.root],
            cwd=REPOSITORY,
            input=json.dumps(tokens),
            capture_output=True,
            text=True,
        )
    assert asked.returncode == 0, asked.stderr
    answers = list(map(json.loads, asked.stdout.splitlines()))
    assert len(answers) > 150
    wrong = [f"{request}\n  {live}\n  {replayed}" for request, live, replayed in answers if live != replayed]
    assert not wrong, "\n".join(wrong)

    text = (user.root / OBJECTS).read_text()
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    assert [trace for trace in (str(user.folder), platform.release(), boot) if trace in text] == []
    assert set(re.findall(r"\b([0-9]+)(?:\.[0-9]+){3}\b", text)) == {"127", "0"}


def test_a_cluster_of_the_users_is_recorded_only_on_request_and_without_its_secrets(user, tmp_path):
    container = {"name": "a", "image": "a", "env": [{"name": "A", "value": "hunter2"}]}
    things = [
        {"kind": "Secret", "stringData": {"a": "hunter2"}},
        {"kind": "ConfigMap", "data": {"a": "hunter2"}},
        {"kind": "Pod", "spec": {"schedulerName": "none", "containers": [container]}},
    ]
    items = [{"apiVersion": "v1", "metadata": {"name": "mine"}, **thing} for thing in things]
    manifest = put(tmp_path / "mine.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    with kept_cluster(user, "scheduler") as (enter, kubectl):
        applied = user.command(*kubectl, f"--cache-dir={tmp_path / 'kubectl'}", "apply", "-f", manifest)
        assert applied.code == 0, applied.err
        (theirs := tmp_path / "theirs").mkdir()
        capture = [*enter, sys.executable, "-m", "fixturegen", "capture", f"--root={theirs}"]
        capture += ["--provider=existing", kubectl[-1], f"--context={user.runs()[0]}", "--module=apiserver"]
        result = user.command(*capture)
        assert (theirs / "modules/apiserver/_meta/test/metrics.1.34").exists(), result.err
        assert not (theirs / OBJECTS).exists()
        user.command(*capture, "--objects")
    text = (theirs / OBJECTS).read_text()
    assert '"name": "mine"' in text
    assert "hunter2" not in text
    assert [finding for finding in findings(theirs) if "_meta/objects" in str(finding)] == []
