"""A release that the channel lacks, from a mirror that has the real binaries, by hand and by the workflow."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fixturegen.mapping.schema import KUBERNETES_COMPONENTS
from tests.cluster.mirror import empty_channel, mirror, release_files
from tests.support import files_in, findings, fixturegen, frozen, put
from tests.workflow import ROOT, GitHub

pytestmark = pytest.mark.cluster

COLLECTOR = """
module: scheduler
command: [python, -c,
  "import sys,urllib.request as r;print(r.urlopen(sys.argv[1]).read()[0])", "{url}/metrics"]
"""


@pytest.fixture
def release(user, programs):
    said = subprocess.check_output([programs["kubelet"], "--version"], text=True).split()[-1]
    binaries = {name: programs[name] for name in (*KUBERNETES_COMPONENTS, "kubectl")}
    with mirror(empty_channel() | release_files(said, binaries)) as url:
        user.environment |= {"FIXTUREGEN_RELEASES": url, "FIXTUREGEN_CHANNEL": f"{url}/channel"}
        yield f"{url}/release/{said}"


def test_capture_latest_stores_fixtures_that_verify(user, release):
    shutil.rmtree(user.cache / "tools/kubernetes-server-1.34")
    (user.bin / "kubectl").unlink()
    result = user.run("capture", "latest")
    assert result.code == 0, result.err
    assert "Downloading kubernetes-release-1.34" in result.err
    assert findings(user.root) == []
    records = json.loads((user.root / "_meta/captures/1.34.json").read_text())["files"]
    assert {record["binaries"] for record in records.values()} == {release}
    assert user.run("outdated").code == 0
    shutil.rmtree(user.cache / "tools")


def test_release_day_ends_in_a_branch_that_verifies(user, release):
    """One real capture serves a good day, a day on which `gh` fails, and a day with a broken archive."""
    user.environment["PATH"] += os.pathsep + str(Path(sys.executable).parent)
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.33"), root=user.root / ROOT)
    put(user.root / ROOT / "collectors/count/collector.yml", COLLECTOR)
    assert fixturegen("verify", "--data", root=user.root / ROOT).code == 0
    good, unlucky, broken = (
        GitHub(user.folder / name, user.root, user.environment | {"MODULES": "scheduler etcd"})
        for name in ("good", "unlucky", "broken")
    )
    assert good.job("plan").outputs == 'versions=["1.34"]\n'
    capture = good.job("capture", VERSION="1.34")
    assert capture.code == 0, capture.log
    archive = (capture.temp / "versions/1.34.zip").read_bytes()

    unlucky.fail_once()
    assert unlucky.job("propose", {"1.34.zip": archive}).code != 0
    assert unlucky.pull_requests() == []
    for github, others in ((good, {}), (unlucky, {}), (broken, {"1.35.zip": archive[: len(archive) // 2]})):
        proposed = github.job("propose", {"1.34.zip": archive} | others)
        assert proposed.code == 0, proposed.log
        assert github.pull_requests() == ["fixturegen/1.34: Add fixtures of Kubernetes 1.34"]
        root = github.checkout("fixturegen/1.34") / ROOT
        assert findings(root) == []
        assert {"collectors/count/1.34.expected", "_meta/objects/1.34.json"} <= files_in(root).keys()
        assert fixturegen("diff", "1.33", "1.34", "--format=markdown", root=root).out in github.text()
        assert ("1.35.zip" in github.text()) == bool(others)

    user.replace(user.server("kube-scheduler"), "exit 1")
    assert good.job("capture", VERSION="1.34").code == 2
