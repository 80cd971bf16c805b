"""What the records of real captures let `verify` say."""

import shlex
import shutil

import pytest

from tests.support import REPOSITORY, SCHEDULER, edit, findings, fixturegen, frozen, frozen_root

WORKLOAD, COREDNS = "_meta/workload.yml", "modules/coredns/manifests.yml"


@pytest.fixture
def captured(tmp_path):
    """The shipped CoreDNS module, with its records and its manifests."""
    for name in ("modules/coredns", "_meta/captures"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    for name in ("kubernetes.yml", WORKLOAD, "modules/shared.yml"):
        shutil.copy(REPOSITORY / name, tmp_path / name)
    return tmp_path


def on_manifests(root):
    return [found for found in findings(root, "--module=coredns") if found["file"].endswith(".yml")]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("kubernetes.yml", "[/metrics", "[/livez, /metrics"),
        (WORKLOAD, "200m", "300m"),
        (COREDNS, "9153", "9154"),
    ],
)
def test_a_fixture_that_predates_a_manifest_is_named(captured, name, old, new):
    edit(captured / name, old, new)
    (finding,) = on_manifests(captured)
    assert finding["file"] == name
    assert finding["severity"] == "warning"
    assert "since the capture of coredns/metrics.v1.8.4" in finding["cause"]


def test_a_comment_and_the_way_that_a_manifest_is_saved_are_no_change(captured):
    text = (captured / WORKLOAD).read_text()
    (captured / WORKLOAD).write_text(f"\ufeff# Ours.\n\n{text}".replace("\n", " \r\n"))
    assert on_manifests(captured) == []


def test_a_record_with_no_checksums_says_nothing_of_the_manifests(tmp_path):
    root = shutil.copytree(frozen_root("8947a73"), tmp_path / "released")
    edit(root / COREDNS, "9153", "9154")
    assert on_manifests(root) == []


def test_the_advice_for_a_scrape_beside_the_ordinary_one_leaves_that_alone(root, monkeypatch):
    monkeypatch.chdir(root)
    ordinary = (root / SCHEDULER / "metrics.1.34").read_bytes()
    shutil.copy(frozen("scheduler", "metrics.1.34"), gated := root / SCHEDULER / "metrics.gated.1.34")
    gated.write_text(gated.read_text() + "# TYPE scheduler_gated gauge\nscheduler_gated 1\n")
    (remedy,) = (found["remedy"] for found in findings(root) if found["check"] == "provenance")
    assert fixturegen(*shlex.split(remedy.removeprefix("Record it: fixturegen"))).code == 0
    assert (root / SCHEDULER / "metrics.1.34").read_bytes() == ordinary
    assert findings(root) == []
