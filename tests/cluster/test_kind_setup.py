import json

import pytest

from fixturegen.cluster.engine import engine_obstacle
from fixturegen.cluster.kind import Kind, configuration
from fixturegen.programs.images import Archives
from fixturegen.programs.tools import find_kind, find_kubectl
from fixturegen.runs.process import tail
from fixturegen.version import Release, Version, parse_release
from tests.rig.engine import quiet_run
from tests.support import REPOSITORY


@pytest.mark.parametrize(
    ("version", "image"),
    [
        ("1.30", "kindest/node:v1.30.2@sha256:ecfe"),
        ("v1.34.3", "kindest/node:v1.34.3@sha256:0849"),
        ("v1.34.1", "kindest/node:v1.34.1"),
        ("v1.38.0-rc.1", "kindest/node:v1.38.0-rc.1"),
        ("1.40", "kindest/node:v1.40.0"),
    ],
)
def test_a_version_gets_its_pinned_image_or_else_its_tag(version, image):
    assert (
        Kind(REPOSITORY / "_meta/versions.yml", None, [], Archives([])).node_image(parse_release(version))[
            :32
        ]
        == image
    )


@pytest.mark.parametrize(("minor", "allowed"), [(34, None), (35, False)])
def test_kubelets_from_1_35_are_allowed_onto_cgroup_v1(minor, allowed):
    (patch,) = configuration(Version(1, minor))["kubeadmConfigPatches"]
    assert json.loads(patch).get("failCgroupV1") is allowed


@pytest.mark.parametrize(
    ("find", "program", "says", "minor", "cached"),
    [
        (find_kubectl, "kubectl", "Client Version: v1.33.1", 34, None),
        (find_kubectl, "kubectl", "Client Version: v1.32.1", 34, "kubernetes-client-from-1.33-before-1.35"),
        (find_kind, "kind", "kind v0.31.0 go1.25", 36, None),
        (find_kind, "kind", "kind v0.31.0 go1.25", 37, "kubernetes-kind-from-0.32"),
    ],
)
def test_a_program_on_path_is_used_only_if_its_version_fits(
    monkeypatch, tmp_path, own_cache, find, program, says, minor, cached
):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / program).write_text(f"#!/bin/sh\necho '{says}'")
    (tmp_path / program).chmod(0o755)
    wanted = own_cache / "tools" / cached / "bin" / program if cached else tmp_path / program
    wanted.parent.mkdir(parents=True, exist_ok=True)
    wanted.touch()
    with quiet_run() as run:
        assert find(run, Release(Version(1, minor)) if find is find_kubectl else Version(1, minor)) == wanted


def test_the_cause_of_a_kubeadm_failure_is_shown_and_not_its_stack():
    frames = (
        b"k8s.io/kubernetes/cmd/kubeadm/app.Run\n\tk8s.io/kubernetes/cmd/kubeadm/app/kubeadm.go:47\n" * 300
    )
    assert (
        tail(b"error execution phase wait-control-plane\n" + frames)
        == "  | error execution phase wait-control-plane"
    )


def test_the_engine_that_the_user_chose_for_kind_is_kept(monkeypatch, tmp_path):
    monkeypatch.setenv("KIND_EXPERIMENTAL_PROVIDER", "podman")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert engine_obstacle() == "KIND_EXPERIMENTAL_PROVIDER names podman, which is not on PATH"
    (tmp_path / "podman").touch(0o755)
    assert engine_obstacle() is None
