import pytest

from fixturegen.golden.root import Root, find_root
from fixturegen.mapping.builtin import BUILTIN
from tests.support import SCHEDULER, files_in, findings, fixturegen, shipped


@pytest.mark.parametrize("inside", ["", "modules", "modules/scheduler", SCHEDULER])
def test_the_root_is_found_from_inside_it(root, inside):
    assert find_root(root / inside, search_above=True).path == root


def test_a_named_folder_that_is_no_root_is_refused(root):
    result = fixturegen("verify", root=root / "_meta")
    assert (result.code, "no module" in result.err) == (2, True)


def test_of_beats_folders_only_the_built_in_names_are_modules(borrowed):
    assert list(Root(borrowed).modules) == ["scheduler"]
    assert find_root(borrowed.parent, search_above=False) is None


def test_another_projects_kubernetes_yml_is_never_applied(root, borrowed):
    assert Root(borrowed).manifest("kubernetes.yml") == BUILTIN / "kubernetes.yml"
    (root / "kubernetes.yml").write_text("kind: Deployment")
    assert Root(root).manifest("kubernetes.yml") == BUILTIN / "kubernetes.yml"
    (root / "kubernetes.yml").write_bytes((BUILTIN / "kubernetes.yml").read_bytes())
    assert Root(root).manifest("kubernetes.yml") == root / "kubernetes.yml"


def test_beats_gets_raw_and_expected_files_without_extensions_and_nothing_else(borrowed):
    before = files_in(borrowed)
    assert fixturegen("import", "scheduler", shipped("scheduler", "metrics.1.32"), root=borrowed).code == 0
    assert fixturegen("verify", "--data", root=borrowed).code == 0
    after = files_in(borrowed)
    assert after.keys() - before.keys() == {
        f"scheduler/_meta/test/metrics.1.32{end}" for end in ("", ".expected")
    }
    assert before.items() <= after.items()
    assert b'"ns"' not in after["scheduler/_meta/test/metrics.1.32.expected"]


@pytest.mark.parametrize("name", ["metrics.2.0", "metrics.2.1.30", "metrics.sample"])
def test_a_fixture_with_no_version_gets_the_checks_that_need_none(borrowed, name):
    (borrowed / "scheduler/_meta/test" / name).write_text(
        "# TYPE scheduler_pending_pods gauge\nscheduler_pending_pods 1"
    )
    assert [finding["check"] for finding in findings(borrowed)] == ["golden"]
