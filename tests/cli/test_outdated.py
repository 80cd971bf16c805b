import pytest

from tests.cluster.mirror import mirror
from tests.support import fixturegen, frozen, put


@pytest.fixture
def announce(monkeypatch):
    with mirror(files := {}) as url:
        monkeypatch.setenv("FIXTUREGEN_RELEASES", url)
        yield lambda release: files.update({"release/stable.txt": release.encode()})


@pytest.mark.parametrize("release", ["v1.33.9", "v1.34.2"])
@pytest.mark.parametrize("command", [["outdated"], ["outdated", "--format=json"], ["ci", "plan", "missing"]])
def test_a_site_that_is_behind_the_root_gives_no_all_clear(root, announce, release, command):
    announce(release)
    result = fixturegen(*command, root=root)
    assert result.code == 2
    assert "already has 1.34.3" in result.err
    assert result.out == ""


@pytest.mark.parametrize(("release", "missing"), [("v1.34.3", []), ("v1.35.0", ["1.35"])])
def test_a_pre_release_in_the_root_does_not_stand_for_its_minor(root, announce, tmp_path, release, missing):
    text = frozen("scheduler", "metrics.1.34").read_text().replace("v1.34.3", "v1.35.0-rc.1")
    fixturegen("import", "scheduler", put(tmp_path / "candidate", text), root=root)
    announce(release)
    assert fixturegen("outdated", "--format=json", root=root).json["missing"] == missing
