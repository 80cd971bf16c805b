import os
import shutil

import pytest
from hypothesis import settings

from tests.support import SHARED, fixturegen, frozen, frozen_root, put

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", f"Skipped, which --no-skips forbids: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)


def pytest_configure():
    """No test reaches a release site or an image registry. One that needs a mirror starts its own."""
    for name in ("RELEASES", "KIND_RELEASES", "ETCD_RELEASES", "REGISTRY"):
        os.environ[f"FIXTUREGEN_{name}"] = "http://127.0.0.1:9"


@pytest.fixture
def own_cache(monkeypatch, tmp_path, tmp_path_factory):
    """A cache of the test's own and no Docker engine, so that it meets none of the user's clusters."""
    monkeypatch.setenv("FIXTUREGEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no.sock")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("temporary")))  # `clean` looks there.
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def _clean_root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    for version in ("1.33", "1.34"):
        assert (
            fixturegen("import", "scheduler", frozen("scheduler", f"metrics.{version}"), root=folder).code
            == 0
        )
    return folder


@pytest.fixture
def root(_clean_root, tmp_path):
    """A root with the scheduler's 1.33 and 1.34, in a folder whose name needs quoting."""
    return shutil.copytree(_clean_root, tmp_path / "my root $x")


@pytest.fixture
def beats(root, tmp_path):
    """The same fixtures, laid out as Beats has them, beside files that are none of our business."""
    folder = tmp_path / "module/kubernetes"
    shutil.copytree(root / "modules/scheduler/_meta/test", folder / "scheduler/_meta/test")
    assert fixturegen("verify", "--data", root=folder).code == 0
    (folder / "module.yml").write_text("dashboards: []\n")
    (folder / "kubernetes.yml").write_text("not for fixturegen to apply\n")
    put(folder / "volume/_meta/test/metrics.1.34.expected", "[]")
    return folder


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("other projects' files are not in ../shared")
    return SHARED


@pytest.fixture
def corpus(shared, tmp_path):
    """A copy of Beats' own files that can be written to."""
    copy = shutil.copytree(shared / "corpus/beats", tmp_path / "corpus", copy_function=shutil.copyfile)
    for folder in (copy, *copy.rglob("*/")):
        folder.chmod(0o755)
    return copy


@pytest.fixture
def released(tmp_path):
    """A root as commit 8a03306 wrote it."""
    return shutil.copytree(frozen_root(), tmp_path / "released")
