import shutil

import pytest

from tests.support import SCHEDULER, edit, files_in, findings, fixturegen, frozen_root, put


@pytest.fixture
def whole(tmp_path):
    return shutil.copytree(frozen_root("8947a73"), tmp_path / "root")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("1.33 --module scheduler --module kublet", "no module 'kublet'"),
        ("1.33 --module=", "no module ''"),
        ("1.34 --module scheduler --module _meta", "no module '_meta'"),
        ("1.25 --module scheduler --module proxy", "nothing of 1.25 in proxy"),
        ("1.33 1.43", "nothing of 1.43"),
        ("v1.33.99", "are from v1.33.4"),
        ("1.33.0", "are from v1.33.4"),
        ("1.34 v1.33.99", "are from v1.33.4"),
        ("v1.33.4-rc.1", "are from v1.33.4"),
        ("1.33-rc.1", "not a Kubernetes version"),
        ("v1.33.4 --module etcd", "No fixture is known to be from it"),
        ("v3.4.16-rc.1", "name it as v3.4.16"),
        ("v3.4.17", "nothing of v3.4.17"),
        ("3.4", "nothing of 3.4"),
    ],
)
def test_what_names_anything_that_is_not_stored_removes_nothing(whole, words, cause):
    before = files_in(whole)
    result = fixturegen("retire", *words.split(), root=whole)
    assert result.code == 2
    assert cause in result.err
    assert files_in(whole) == before


@pytest.mark.parametrize("typed", ["1.33", "v1.33", "v1.33.4"])
def test_a_version_goes_with_its_records_and_its_collectors_goldens(whole, typed):
    put(whole / "_meta/objects/1.33.json", "{}")
    assert fixturegen("retire", typed, root=whole).code == 0
    assert [name for name in files_in(whole) if "1.33" in name] == []
    assert "1.33" not in (whole / "_meta/captures/v3.4.16.json").read_text()


def test_the_api_objects_stay_when_only_a_module_is_retired(root):
    objects = put(root / "_meta/objects/1.33.json", "{}")
    assert fixturegen("retire", "1.33", "--module=scheduler", root=root).code == 0
    assert objects.exists()
    assert fixturegen("retire", "1.33", root=root).code == 0
    assert findings(root) == []


def test_a_patch_release_is_refused_if_one_module_has_another(whole):
    edit(whole / "_meta/captures/1.33.json", "v1.33.4", "v1.33.5", 1)
    result = fixturegen("retire", "v1.33.4", root=whole)
    assert "are from v1.33.4 and v1.33.5" in result.err
    assert (whole / SCHEDULER / "metrics.1.33").exists()


def test_on_beats_the_scrape_itself_says_which_release_it_is(beats):
    assert fixturegen("retire", "v1.34.99", root=beats).code == 2
    assert fixturegen("retire", "v1.34.3", root=beats).code == 0


@pytest.mark.parametrize(("metricset", "version"), [("state_pod", "v2.19.1"), ("scheduler", "1.36")])
def test_the_files_of_a_skipped_metricset_go_too(corpus, metricset, version):
    (corpus / metricset / f"{metricset}.go").write_text("this is not Go {")
    assert f"{metricset}: skipped" in fixturegen("verify", root=corpus).out
    assert [name for name in files_in(corpus / metricset) if version in name] != []
    assert fixturegen("retire", version, root=corpus).code == 0
    assert [name for name in files_in(corpus) if version in name] == []
