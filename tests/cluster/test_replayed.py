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
from tests.support import REPOSITORY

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
