"""On Beats, a metricset whose Go cannot be followed is still known to its module."""

from fixturegen.root.layout import BEATS, OWN
from fixturegen.root.root import Root
from tests.support import put

UNREADABLE = "package p\n\nvar mapping = built()\n"


def test_a_skipped_metricset_keeps_its_reason_its_versions_and_its_files(beats):
    put(beats / "scheduler/scheduler.go", UNREADABLE)
    module = Root(beats).modules["scheduler"]
    (skipped,) = module.skipped_metricsets
    assert skipped.name == "scheduler"
    assert skipped.source == "metrics"
    assert "scheduler" in skipped.reason
    assert module.fixtures() == []
    assert list(map(str, module.versions())) == ["1.33", "1.34"]
    assert {path.name: fixture.path.name for path, fixture in module.skipped_files().items()} == {
        f"metrics.{version}{end}": f"metrics.{version}"
        for version in ("1.33", "1.34")
        for end in ("", ".expected")
    }


def test_a_golden_whose_raw_file_is_gone_makes_no_version(beats):
    put(beats / "scheduler/scheduler.go", UNREADABLE)
    (beats / "scheduler/_meta/test/metrics.1.33").unlink()
    assert list(map(str, Root(beats).modules["scheduler"].versions())) == ["1.34"]


def test_both_kinds_of_golden_of_a_skipped_metricset_are_found(corpus):
    goldens = set((corpus / "state_job").rglob("*expected*"))
    assert {path.parent.name for path in goldens} == {"test", "testdata"}
    put(corpus / "state_job/state_job.go", UNREADABLE)
    module = Root(corpus).modules["kube-state-metrics"]
    assert {path for path in module.skipped_files() if "expected" in path.name} == goldens
    assert goldens.isdisjoint(module.stored_goldens())


def test_go_of_any_name_marks_beats_folder_unless_it_lies_in_a_module_of_ours(beats, root):
    put(beats / "_meta/captures/1.34.json", "{}")
    assert Root(beats).layout is OWN
    put(beats / "scheduler/metricset.go", UNREADABLE)
    assert Root(beats).layout is BEATS
    put((root / "modules/scheduler").rename(root / "scheduler") / "collector.go", UNREADABLE)
    assert Root(root).layout is OWN
