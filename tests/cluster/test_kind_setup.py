import json

import pytest

from fixturegen.cluster.engine import engine_obstacle
from fixturegen.cluster.kind import Kind, configuration
from fixturegen.programs.images import Archives
from fixturegen.version import Version, parse_release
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


def test_the_engine_that_the_user_chose_for_kind_is_kept(monkeypatch, tmp_path):
    monkeypatch.setenv("KIND_EXPERIMENTAL_PROVIDER", "podman")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert engine_obstacle() == "KIND_EXPERIMENTAL_PROVIDER names podman, which is not on PATH"
    (tmp_path / "podman").touch(0o755)
    assert engine_obstacle() is None
