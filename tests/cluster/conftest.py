import os
import shutil
import sys
import time

import pytest

from fixturegen.cluster.local.host import component_obstacle
from fixturegen.runs.cache import cache_folder
from fixturegen.version import parse_release
from tests.cluster.user import User, host_state
from tests.rig.engine import coredns_archive, fetch_programs, kind_rig, quiet_run


def record(event):
    """On the disk at once, so that after a crash of the machine the last line names the test."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    with (cache_folder() / "cluster-tests.log").open("a") as log:
        print(time.strftime("%F %T"), event, file=log, flush=True)
        os.fsync(log.fileno())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("cluster"):
        record(f"starts {item.nodeid}")
    return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    try:
        return (yield)
    finally:
        if item.get_closest_marker("cluster"):
            record(f"ends   {item.nodeid}")


@pytest.fixture(scope="session")
def programs():
    if obstacle := component_obstacle("kube-proxy"):
        pytest.skip(obstacle)
    with quiet_run() as run:
        fetch_programs(run, parse_release("1.33"))
        return fetch_programs(run)


@pytest.fixture
def user(programs, tmp_path):
    """Every test on a real cluster also shows that it left the host as it was."""
    before = host_state()
    user = User(tmp_path, cache_folder() / "tools", programs["kubectl"])
    yield user
    left = user.leftovers()
    for name in user.runs():
        user.run("clean", name)
    assert left == []
    assert host_state() == before
    assert list(user.home.iterdir()) == [user.home / ".kube"]
    assert [path.read_text() for path in (user.home / ".kube").iterdir()] == [User.KUBECONFIG]


@pytest.fixture(scope="session")
def rig(programs):
    if not (
        shutil.which("dockerd")
        and shutil.which("mmdebstrap")
        and sys.platform == "linux"
        and os.geteuid() == 0
    ):
        pytest.skip("real kind needs root, dockerd and mmdebstrap")
    with kind_rig() as rig:
        yield rig


@pytest.fixture
def kind_user(rig, user):
    user.inside = rig.inside
    yield user
    assert user.command("docker", "ps", "--all", "--quiet").out == ""
    assert user.command("docker", "volume", "ls", "--quiet").out == ""


@pytest.fixture(scope="session")
def coredns(programs, tmp_path_factory):
    """The option that gives conda-forge's CoreDNS in place of the official image."""
    path = tmp_path_factory.mktemp("images") / "coredns.tar"
    path.write_bytes(coredns_archive(programs))
    return f"--image-archive={path}"
