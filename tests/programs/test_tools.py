import pytest

from fixturegen.programs.tools import etcd_origin, find_kind, find_kubectl
from fixturegen.runs.cache import cache_folder
from fixturegen.version import Release, Version
from tests.rig.engine import quiet_run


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


def test_an_etcd_of_the_users_is_described_by_the_file_beside_it_and_never_by_its_path(tmp_path):
    assert etcd_origin(cache_folder() / "tools/etcd/bin/etcd") == "conda-forge"
    assert etcd_origin(tmp_path / "etcd") == "a program of this machine"
    (tmp_path / "etcd.origin").write_bytes(b"\xef\xbb\xbfour own\r\nbuild\r\n")
    assert etcd_origin(tmp_path / "etcd") == "our own build"
