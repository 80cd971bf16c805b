"""A module whose metricsets have the names of Beats' folders, as kube-state-metrics has, is no root."""

import shutil

import pytest

from fixturegen.root.layout import BEATS
from fixturegen.root.root import find_root
from tests.support import fixturegen, frozen, messages, put, run_pytest

MODULE = """\
endpoints:
  metrics:
    component: kube-scheduler
    signature: [scheduler_*]
    metricsets:
      NAME:
        labels: {queue: {}}
        families: {scheduler_pending_pods: {type: gauge, field: pending}}
"""


def module_in(root, place, metricset):
    put(root / "pytest.ini", "[pytest]\naddopts = -p fixturegen.plugin\n")
    folder = put(root / place / "module.yml", MODULE.replace("NAME", metricset)).parent
    imported = fixturegen("import", folder.name, frozen("scheduler", "metrics.1.34"), root=root)
    assert imported.code == 0, imported
    return folder


@pytest.mark.parametrize(("place", "metricset"), [("modules/queues", "state_queue"), ("queues", "scheduler")])
def test_a_wrong_golden_fails_wherever_the_check_starts(tmp_path, place, metricset):
    folder = module_in(tmp_path, place, metricset)
    assert "1 fixture checked: 0 errors, 0 warnings.\n" in run_pytest(tmp_path)[1]
    (folder / metricset / "_meta/test/metrics.1.34.expected").write_text("[]")
    for start in (place, f"{place}/{metricset}"):
        for code, output in (run_pytest(tmp_path, start), run_pytest(tmp_path / start)):
            assert code == 1, output
            assert "1 fixture checked: 1 error, 0 warnings.\n" in output
    assert find_root(folder / metricset, search_above=True).path == tmp_path


@pytest.mark.parametrize("has_provenance", [True, False])
def test_without_its_module_yml_it_is_an_error_of_the_root_around_it(tmp_path, has_provenance):
    folder = module_in(tmp_path, "modules/queues", "state_queue")
    (folder / "module.yml").unlink()
    if not has_provenance:
        shutil.rmtree(tmp_path / "_meta")
    assert find_root(folder, search_above=True).path == tmp_path
    assert "it has fixtures and no module.yml" in messages(tmp_path, "layout")[0]


def test_beats_folder_is_a_root_even_in_a_folder_named_modules(beats):
    moved = beats.parent.rename(beats.parent.with_name("modules")) / beats.name
    found = find_root(moved, search_above=True)
    assert found.path == moved
    assert found.layout is BEATS
