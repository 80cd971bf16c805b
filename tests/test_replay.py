"""The pytest fixture, in a pytest of its own."""

import re
import shutil

import pytest

from tests.support import REPOSITORY, SCHEDULER, put, run_pytest

TESTS = """
import ssl
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

@pytest.mark.replay("scheduler")
def test_plain(replay):
    assert f'git_version="v{replay.version}.' in urlopen(replay.url + "/metrics?a=b").read().decode()
    assert [(one.method, one.path, one.status) for one in replay.requests] == [("GET", "/metrics?a=b", 200)]
    assert {"name": "kube-scheduler", "leader": {"is_master": True}} in replay.events

@pytest.mark.replay("scheduler", since="1.34", tls=True, token="secret")
def test_guarded(replay):
    request = Request(replay.url + "/metrics", headers={"Authorization": f"Bearer {replay.token}"})
    context = ssl.create_default_context(cafile=replay.ca_file)
    replay.fault("500", times=1)
    with pytest.raises(HTTPError, match="500"):
        urlopen(request, context=context)
    assert urlopen(request, context=context).status == 200
"""


def passed(output):
    return sorted(re.findall(r"PASSED \S+::(test_\S+)", output))


@pytest.mark.parametrize("more", [[], ["-n2"]], ids=["beside the other plugin", "under xdist"])
def test_each_version_is_a_test_with_the_version_in_its_id(root, more):
    put(root / "tests/test_mine.py", TESTS)
    code, output = run_pytest(root, "-p", "fixturegen.replay", "--strict-markers", "-rA", *more)
    assert (code, passed(output)) == (0, ["test_guarded[1.34]", "test_plain[1.33]", "test_plain[1.34]"]), (
        output
    )


@pytest.mark.parametrize("way", ["option", "setting", "marker"])
def test_the_root_can_lie_elsewhere_and_the_project_keeps_its_data_option(root, tmp_path, way):
    project = tmp_path / "project"
    put(project / "conftest.py", "def pytest_addoption(parser): parser.addoption('--data')")
    put(project / "pytest.ini", "[pytest]\n" + f"replay_root = ../{root.name}" * (way == "setting"))
    marker = f'"scheduler", root={str(root)!r}' if way == "marker" else '"scheduler"'
    put(project / "test_mine.py", TESTS.replace('"scheduler"', marker))
    code, output = run_pytest(
        project, "-p", "fixturegen.replay", "--data=x", *[f"--replay-root={root}"] * (way == "option")
    )
    assert (code, "3 passed" in output) == (0, True), output


@pytest.mark.parametrize(
    ("marker", "cause"),
    [
        ('@pytest.mark.replay("scheduler", since="1.40")', "no version to replay here. It has 1.33, 1.34"),
        ('@pytest.mark.replay("scheduler", until=1.30)', "in quotes"),
        ('@pytest.mark.replay("schedular")', "has no module 'schedular'"),
        ('@pytest.mark.replay("scheduler", since="1.34")', "not 1.34"),
        ("", "Name the module to replay"),
    ],
)
def test_a_test_with_nothing_sound_to_replay_fails_and_is_not_skipped(root, marker, cause):
    shutil.copy(root / SCHEDULER / "metrics.1.33", root / SCHEDULER / "metrics.1.34")
    put(root / "test_mine.py", f"import pytest\n{marker}\ndef test_it(replay): pass\n")
    code, output = run_pytest(root, "-p", "fixturegen.replay", "test_mine.py")
    assert (code, cause in output) == (1, True), output


def test_the_example_passes_on_the_repositorys_own_fixtures():
    code, output = run_pytest(REPOSITORY, "examples")
    assert (code, len(re.findall(r"\d+ passed in", output))) == (0, 1), output
