import shutil

import pytest

from tests.support import SCHEDULER, edit, files_in, fixturegen, frozen, put, run_pytest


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
    assert code == 0
    assert "1 fixture checked: 0 errors" in output
    assert files_in(root) == clean


def test_findings_and_regeneration_are_right_under_xdist(root):
    clean = files_in(root)
    for golden in (root / SCHEDULER).glob("*.expected"):
        golden.rename(golden.with_name(golden.name.replace("1.3", "1.1")))
    assert "2 fixtures checked: 4 errors, 0 warnings." in run_pytest(root, "-n2")[1]
    assert "0 errors, 0 warnings, 4 files updated." in run_pytest(root, "-n2", "--data")[1]
    assert files_in(root) == clean


def test_on_beats_one_types_the_flag_and_warnings_are_shown(beats):
    edit(beats / "scheduler/_meta/test/metrics.1.34", "pending_pods [STABLE]", "pending_pods [BETA]")
    code, output = run_pytest(beats, "-p", "fixturegen.plugin")
    assert code == 0
    assert "3 passed" in output
    assert "pending_pods is beta" in output
    assert "volume: skipped" in output


def test_a_broken_module_yml_fails_without_a_traceback(root):
    edit(root / "modules/scheduler/module.yml", "port:", "prot:")
    code, output = run_pytest(root)
    assert code == 1
    assert "Did you mean port?" in output
    assert "Traceback" not in output


def test_being_installed_changes_nothing_in_another_projects_pytest(tmp_path):
    (tmp_path / "conftest.py").write_text("def pytest_addoption(parser): parser.addoption('--data')")
    (tmp_path / "test_it.py").write_text("import sys\ndef test_it(): assert 'fixturegen' not in sys.modules")
    assert run_pytest(tmp_path, "--data=theirs")[0] == 0


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_testpaths_that_leave_the_modules_out_hide_no_fixture(root, workers):
    edit(root / "pytest.ini", "[pytest]", "[pytest]\ntestpaths = tests")
    put(root / "tests/test_theirs.py", "def test_it(): pass")
    (root / SCHEDULER / "metrics.1.34.expected").unlink()
    code, output = run_pytest(root, *workers)
    assert code == 1, output
    assert "2 fixtures checked: 1 error" in output
    assert "fixtures checked" not in run_pytest(root, "tests")[1]


@pytest.mark.parametrize("place", ["conftest.py", "tests/conftest.py"])
def test_a_projects_own_data_option_stays_its_own(root, place):
    put(
        root / place,
        "def pytest_addoption(parser): parser.addoption('--data', action='store_true', dest='theirs')",
    )
    (root / SCHEDULER / "metrics.1.34.expected").unlink()
    assert run_pytest(root)[0] == 1
    code, output = run_pytest(root, "--data")
    assert code == 1, output
    assert "pytest --fixturegen-data" in output
    assert run_pytest(root, "--fixturegen-data")[0] == 0


@pytest.mark.parametrize("inside", ["", "modules"])
def test_checksums_are_checked_through_a_modules_folder_that_is_a_link(root, tmp_path, inside):
    (root / "modules").rename(tmp_path / "elsewhere")
    (root / "modules").symlink_to(tmp_path / "elsewhere")
    edit(root / SCHEDULER / "metrics.1.34", "\ngo_goroutines ", "\ngo_goroutines 1")
    code, output = run_pytest(root, *filter(None, [inside]))
    assert code == 1, output
    assert "changed since its capture" in output


def test_a_lost_module_fails_though_no_file_of_it_is_left(root):
    (root / "modules/scheduler").rename(root.parent / "gone")
    code, output = run_pytest(root)
    assert code == 1, output
    assert "there is no module scheduler" in output


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['tests']\n"),
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-ra"\n'),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = [\n  '-ra',\n]\n"),
        ("setup.cfg", "[tool:pytest]\naddopts = -ra\n"),
        ("pytest.ini", "[pytest]\n"),
    ],
)
def test_the_advice_for_a_projects_own_settings_works_as_typed(tmp_path, name, settings):
    path = put(tmp_path / name, settings)
    said = fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34"), root=tmp_path).err
    assert path.read_text() == settings
    heading, *rest = settings.splitlines()
    kept = rest[1:] if "Replace the line" in said else rest
    path.write_text("\n".join([heading, said.splitlines()[-1], *kept]))
    code, output = run_pytest(tmp_path)
    assert code == 0, output
    assert "1 fixture checked" in output


@pytest.mark.parametrize(
    ("damaged", "named"),
    [
        (f"{SCHEDULER}/metrics.1.34.expected", f"{SCHEDULER}/metrics.1.34.expected"),
        ("modules/scheduler/_meta/fields.yml", "modules/scheduler/_meta"),
        ("modules/scheduler/_meta/data.json", "modules/scheduler/_meta/data.json"),
    ],
)
@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_a_path_selects_the_check_of_each_file_under_it(root, damaged, named, workers):
    (root / damaged).write_text("[]")
    code, output = run_pytest(root, named, *workers)
    assert code == 1, output
    assert "1 error, 0 warnings." in output


def test_the_path_of_provenance_selects_the_fixtures_that_it_records(root):
    edit(root / SCHEDULER / "metrics.1.34", "\ngo_goroutines ", "\ngo_goroutines 1")
    code, output = run_pytest(root, "_meta/captures/1.34.json")
    assert code == 1, output
    assert "1 fixture checked: 1 error" in output


def test_overlapping_paths_check_a_fixture_once_and_an_ignored_one_not_at_all(root):
    both = run_pytest(root, f"{SCHEDULER}/metrics.1.34.expected", f"{SCHEDULER}/metrics.1.34", "_meta")[1]
    assert "2 fixtures checked" in both, both
    assert "1 fixture checked" in run_pytest(root, "modules", f"--ignore={SCHEDULER}/metrics.1.33")[1]


@pytest.mark.parametrize("flags", [["-k", "1.34"], ["--collect-only"], ["--setup-only"], ["-x"]])
def test_no_golden_is_written_for_an_item_that_pytest_does_not_run(root, flags):
    shutil.copy(root / SCHEDULER / "metrics.1.34", root / SCHEDULER / "metrics.1.20")
    (golden := root / SCHEDULER / "metrics.1.33.expected").unlink()
    run_pytest(root, "--data", *flags)
    assert not golden.exists()
    run_pytest(root, "--data")
    assert golden.exists()
