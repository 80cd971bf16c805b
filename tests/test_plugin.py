import subprocess
import sys

import pytest

from tests.support import SCHEDULER, edit, files_in


def run_pytest(folder, *arguments):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:hypothesispytest",
        *arguments,
    ]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize("inside", ["", "modules/scheduler"])
def test_an_altered_value_fails_by_name_and_data_restores_it(root, inside):
    clean = files_in(root)
    edit(root / SCHEDULER / "metrics.1.34.expected", '"is_master": true', '"is_master": false')
    code, output = run_pytest(root / inside)
    assert code == 1
    assert 'event {name="kube-scheduler"}: leader.is_master is false in the golden, now true' in output
    assert "::scheduler/metrics.1.34" in output
    assert "2 fixtures checked: 1 error, 0 warnings." in output
    assert run_pytest(root / inside, "--data")[0] == 0
    assert files_in(root) == clean


def test_selecting_one_fixture_makes_no_orphan_of_the_others(root):
    clean = files_in(root)
    code, output = run_pytest(root, "--data", "-k", "scheduler/metrics.1.33")
    assert (code, "1 fixture checked: 0 errors" in output) == (0, True)
    assert files_in(root) == clean


def test_findings_and_regeneration_are_right_under_xdist(root):
    clean = files_in(root)
    for golden in (root / SCHEDULER).glob("*.expected"):
        golden.rename(golden.with_name(golden.name.replace("1.3", "1.1")))
    assert "2 fixtures checked: 4 errors, 0 warnings." in run_pytest(root, "-n2")[1]
    assert "0 errors, 0 warnings, 4 files updated." in run_pytest(root, "-n2", "--data")[1]
    assert files_in(root) == clean


def test_on_beats_one_types_the_flag_and_warnings_are_shown(borrowed):
    edit(borrowed / "scheduler/_meta/test/metrics.1.34", "workqueue_depth [ALPHA]", "workqueue_depth [BETA]")
    code, output = run_pytest(borrowed, "-p", "fixturegen.plugin")
    assert (code, "2 passed" in output, "workqueue_depth is beta" in output) == (0, True, True)


def test_a_broken_module_yml_fails_without_a_traceback(root):
    edit(root / "modules/scheduler/module.yml", "port:", "prot:")
    code, output = run_pytest(root)
    assert (code, "Did you mean port?" in output, "Traceback" in output) == (1, True, False)


def test_being_installed_changes_nothing_in_another_projects_pytest(tmp_path):
    (tmp_path / "conftest.py").write_text("def pytest_addoption(parser): parser.addoption('--data')")
    (tmp_path / "test_it.py").write_text("import sys\ndef test_it(): assert 'fixturegen' not in sys.modules")
    assert run_pytest(tmp_path, "--data=theirs")[0] == 0
