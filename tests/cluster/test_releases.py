"""A release that the channel lacks, from a mirror that has the real binaries, by hand and by the workflow."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from fixturegen.mapping.schema import KUBERNETES_COMPONENTS
from tests.cluster.mirror import empty_channel, mirror, release_files
from tests.support import REPOSITORY, fixturegen, frozen, put

pytestmark = pytest.mark.cluster

WORKFLOW = yaml.safe_load((REPOSITORY / ".github/workflows/capture.yml").read_text())
STEPS = {
    step["name"]: step["run"] for job in WORKFLOW["jobs"].values() for step in job["steps"] if "name" in step
}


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
    assert (result.code, "Downloading kubernetes-release-1.34" in result.err) == (0, True), result.err
    assert fixturegen("verify", root=user.root).out == "4 fixtures checked: 0 errors, 0 warnings.\n"
    records = json.loads((user.root / "_meta/captures/1.34.json").read_text())["files"]
    assert {record["binaries"] for record in records.values()} == {release}
    assert user.run("outdated").code == 0
    shutil.rmtree(user.cache / "tools")


def test_the_workflows_steps_propose_a_new_release_from_below_the_top_folder(user, release):
    """GitHub's own parts are stood in for: a folder for the artifacts, a bare repository, and scripts."""
    temp, said = user.folder / "runner", user.folder / "gh-was-given"
    put(user.bin / "sudo", '#!/bin/sh\nshift\nexec "$@"\n').chmod(0o755)
    put(user.bin / "gh", f'#!/bin/sh\necho "$@" >> "{said}"\n').chmod(0o755)
    user.environment |= {"ROOT": "module/k 8s", "VERSIONS": "missing", "PROVIDER": "local", "VERSION": "1.34"}
    user.environment |= {name: str(temp / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    user.environment |= {"RUNNER_TEMP": str(temp), "MODULES": "scheduler etcd"}
    user.environment["PATH"] += os.pathsep + str(Path(sys.executable).parent)
    temp.mkdir()

    def step(script):
        return user.command("bash", "-e", "-c", STEPS.get(script, script))

    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.33"), root=user.root / "module/k 8s")
    commit = "git -c user.name=a -c user.email=a@example.com commit -qm start"
    assert (
        step(
            f"git init -qb main; git add .; {commit}; "
            "git init -q --bare ../origin; git remote add origin ../origin"
        ).code
        == 0
    )
    assert (step("Plan").code, (temp / "GITHUB_OUTPUT").read_text()) == (0, 'versions=["1.34"]\n')
    assert step("Gather").code == 2  # No capture has succeeded.
    for _ in range(2):  # The next day, the pull request is still open.
        for name in ("Capture", "Gather", "Open the pull request", "Verify"):
            assert (
                step("git switch -qf main; git clean -qfd" if name in ("Capture", "Gather") else ":").code
                == 0
            )
            assert (result := step(name)).code == 0, result
    assert (
        said.read_text().count("pr create --head fixturegen/1.34 --title Add fixtures of Kubernetes 1.34")
        == 1
    )
    assert "### scheduler 1.33 to 1.34" in (temp / "result/changes.md").read_text()
    assert (
        "module/k 8s/modules/etcd/module.yml" in step("git ls-tree -r --name-only origin/fixturegen/1.34").out
    )
    assert (
        step('git reset -q --hard; git apply "$RUNNER_TEMP/result/fixtures.patch"').code + step("Verify").code
        == 0
    )
    user.replace(user.server("kube-scheduler"), "exit 1")
    assert step("Capture").code == 2
