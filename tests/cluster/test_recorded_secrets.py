"""What a capture of a user's cluster stores of the text in it."""

import json
import sys
from pathlib import Path

import pytest
import yaml

from tests.cluster.test_replayed import OBJECTS, kept_cluster
from tests.serving.support import fetch, replaying
from tests.serving.test_kubectl import kubectl_for
from tests.support import findings, put, until

pytestmark = pytest.mark.cluster


def test_a_users_cluster_is_recorded_only_on_request_and_without_its_secrets(user, tmp_path):
    listed = yaml.safe_load(Path(__file__).with_name("objects_with_secrets.yml").read_text())
    items = [{"apiVersion": "v1", "metadata": listed["parts"][0], **thing} for thing in listed["items"]]
    manifest = put(tmp_path / "mine.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    (theirs := tmp_path / "theirs").mkdir()
    with kept_cluster(user, "scheduler") as (enter, words):
        kubectl = [*words, f"--cache-dir={tmp_path / 'kubectl'}"]
        applied = user.command(*kubectl, "apply", "-f", manifest)
        assert applied.code == 0, applied.err
        state = [*kubectl, "get", "--raw=/api/v1/nodes/node/proxy/stats/summary"]
        until(lambda: '"mine"' in user.command(*state).out, "the kubelet to report on the pod")
        capture = [*enter, sys.executable, "-m", "fixturegen", "capture", f"--root={theirs}"]
        capture += ["--provider=existing", words[-1], f"--context={user.runs()[0]}"]
        result = user.command(*capture, "--module=apiserver")
        assert (theirs / "modules/apiserver/_meta/test/metrics.1.34").exists(), result.err
        assert not (theirs / OBJECTS).exists()
        result = user.command(*capture, "--module=kubelet", "--module=cadvisor", "--objects")
        assert (theirs / OBJECTS).exists(), result.err

    files = [path for path in theirs.rglob("*") if path.is_file()]
    assert [path for path in files if b"hunter2" in path.read_bytes()] == []
    assert 'pod="running"' in (theirs / "modules/cadvisor/_meta/test/metrics.1.34").read_text()
    assert [finding for finding in findings(theirs) if "_meta/objects" in str(finding)] == []

    kinds = {thing["kind"] for thing in items} - {"ServiceAccount", "Secret", "ConfigMap"}
    with replaying(theirs, "kubelet") as served:
        replayed = kubectl_for(served.kubeconfig, tmp_path / "replayed")
        found = replayed("get", ",".join(kinds), "-A", "--selector=app=mine", "--output=json")
        assert found.code == 0, found.err
        assert {thing["kind"] for thing in found.json["items"]} == kinds
        pods = {thing["metadata"]["name"] for thing in found.json["items"] if thing["kind"] == "Pod"}
        assert pods == {"mine", "running"}
        assert b'"name":"running"' in fetch(served.kubelet.url, "/pods").body
