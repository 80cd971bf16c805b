import pytest

from fixturegen.cluster.local import host
from fixturegen.version import Version
from tests.support import fixturegen


@pytest.fixture
def containerd(monkeypatch, tmp_path):
    """On a machine that has all else, puts a containerd of that version on PATH."""
    monkeypatch.setattr(host, "node_obstacle", lambda: None)
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(version):
        (tmp_path / "containerd").write_text(f"#!/bin/sh\necho containerd containerd.io {version} 0a1b2c")
        (tmp_path / "containerd").chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("version", "minor", "needs"),
    [
        ("1.5.9", 25, None),
        ("1.5.9", 26, "1.6"),
        ("1.5.9", 38, "2.0"),
        ("1.6.20~ds1", 37, None),
        ("v1.7.28", 38, "2.0"),
        ("v2.0.0", 38, None),
        ("unknown", 38, None),
    ],
)
def test_a_kubelet_is_refused_only_with_a_containerd_known_to_be_too_old(containerd, version, minor, needs):
    containerd(version)
    obstacle = host.component_obstacle("kubelet", Version(1, minor))
    assert f"needs containerd {needs} or newer" in obstacle if needs else obstacle is None
    assert host.component_obstacle("kube-scheduler", Version(1, minor)) is None


def test_doctor_names_the_first_version_that_containerd_is_too_old_for(containerd, own_cache):
    containerd("1.6.20")
    assert "the kubelet of 1.38 needs containerd 2.0 or newer" in fixturegen("doctor").out
