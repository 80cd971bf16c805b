import shutil

import pytest

from fixturegen.mapping.builtin import BUILTIN
from fixturegen.root.layout import OWN
from fixturegen.root.root import Root, find_root
from tests.support import SCHEDULER, files_in, findings, fixturegen, frozen, messages, put


@pytest.mark.parametrize("inside", ["", "modules", "modules/scheduler", SCHEDULER])
def test_the_root_is_found_from_inside_it(root, inside):
    assert find_root(root / inside, search_above=True).path == root


def test_a_named_folder_that_is_no_root_is_refused(root):
    result = fixturegen("verify", root=root / "_meta")
    assert result.code == 2
    assert "no module" in result.err


def test_of_beats_folders_only_the_built_in_names_are_modules(beats):
    assert list(Root(beats).modules) == ["scheduler"]
    assert find_root(beats.parent, search_above=False) is None


def test_another_projects_kubernetes_yml_is_never_applied(root, beats):
    assert Root(beats).manifest("kubernetes.yml") == BUILTIN / "kubernetes.yml"
    (root / "kubernetes.yml").write_text("kind: Deployment")
    assert Root(root).manifest("kubernetes.yml") == BUILTIN / "kubernetes.yml"
    (root / "kubernetes.yml").write_bytes((BUILTIN / "kubernetes.yml").read_bytes())
    assert Root(root).manifest("kubernetes.yml") == root / "kubernetes.yml"


def test_beats_gets_raw_and_expected_files_without_extensions_and_nothing_else(beats):
    before = files_in(beats)
    assert fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=beats).code == 0
    assert fixturegen("verify", "--data", root=beats).code == 0
    after = files_in(beats)
    assert after.keys() - before.keys() == {
        f"scheduler/_meta/test/metrics.1.32{end}" for end in ("", ".expected")
    }
    assert before.items() <= after.items()
    assert b'"ns"' not in after["scheduler/_meta/test/metrics.1.32.expected"]


@pytest.mark.parametrize("name", ["metrics.2.0", "metrics.2.1.30", "metrics.sample"])
def test_a_fixture_with_no_version_gets_the_checks_that_need_none(beats, name):
    (beats / "scheduler/_meta/test" / name).write_text(
        "# TYPE scheduler_pending_pods gauge\nscheduler_pending_pods 1"
    )
    assert [finding["check"] for finding in findings(beats)] == ["golden"]


@pytest.mark.parametrize("stray", ["proxy/_meta/test", "state_pod/_meta/test", "_meta/test/KSM"])
def test_a_stray_folder_does_not_make_a_root_beats(root, stray):
    (root / stray).mkdir(parents=True)
    assert Root(root).layout is OWN
    assert list(Root(root).modules) == ["scheduler"]


@pytest.mark.parametrize("inside", ["", "modules"])
@pytest.mark.parametrize("has_provenance", [True, False])
def test_a_missing_module_yml_is_an_error_and_no_other_layout(root, inside, has_provenance):
    (root / "modules/scheduler/module.yml").rename(root / "modules/scheduler/module.yaml")
    if not has_provenance:
        shutil.rmtree(root / "_meta")
    (said,) = messages(root / inside, "layout", "--data")
    assert said.startswith("error modules/scheduler it has fixtures and no module.yml")
    assert "Rename module.yaml to module.yml" in said


@pytest.mark.parametrize(
    "end", ["1.35.0", "1.33.txt", "1.33.bak", "1.33~", "1.33 (1)", "1.33.expected.orig", "bak"]
)
@pytest.mark.parametrize("layout", ["root", "beats"])
def test_a_name_that_is_nearly_a_fixtures_is_an_error_and_gets_no_golden(request, layout, end):
    folder = request.getfixturevalue(layout)
    tests = next(folder.glob("**/scheduler/_meta/test"))
    shutil.copy(tests / "metrics.1.33", tests / f"metrics.{end}")
    before = files_in(folder)
    (said,) = messages(folder, "layout", "--data")
    assert said[:5] == "error"
    assert f"metrics.{end} its name" in said
    assert files_in(folder) == before


def test_a_name_with_a_garbled_version_is_a_warning(root):
    shutil.copy(root / SCHEDULER / "metrics.1.33", root / SCHEDULER / "metrics.1_33")
    assert "rename it to metrics.1_33.1.33" in messages(root, "identity")[0]
    (root / SCHEDULER / "metrics.1.33").unlink()
    assert "import it as metrics.1.33" in messages(root, "identity")[0]


def test_a_variant_is_checked_and_never_stands_in_for_its_version(beats):
    tests = beats / "scheduler/_meta/test"
    (tests / "metrics.1.34").rename(tests / "metrics.eks.1.34")
    shutil.copy(tests / "metrics.1.33", tests / "metrics.gke.1.34")
    assert "not 1.34" in messages(beats, "identity")[0]
    assert "scheduler has 1.33." in fixturegen("diff", "1.33", "1.34", root=beats).err


def test_verify_lists_what_it_does_not_check(root, beats):
    put(root / SCHEDULER / "notes", "mine")
    put(beats / "_meta/test/stats_summary.json", "{}")
    for folder, paths in (
        (root, [f"{SCHEDULER}/notes"]),
        (beats, ["_meta/test/stats_summary.json", "volume"]),
    ):
        result = fixturegen("verify", "--format=json", root=folder)
        assert result.code == 0
        assert [skipped["path"] for skipped in result.json["skipped"]] == paths
