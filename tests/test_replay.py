"""The pytest fixture, in a pytest of its own."""

import re
import shutil

import pytest

from tests.serving.support import whole_root
from tests.support import REPOSITORY, SCHEDULER, put, run_pytest

TESTS = """
import ssl
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

@pytest.mark.replay("scheduler")
def test_plain(replay):
    assert f'git_version="v{replay.version}.' in urlopen(replay.url + "/metrics?a=b").read().decode()
    (request,) = replay.requests
    assert (request.method, request.path, request.status) == ("GET", "/metrics?a=b", 200)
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

SEVERAL = """
import json
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

@pytest.mark.replay("coredns", "scheduler", "kubelet", since="1.33", clock="live")
def test_several(replay):
    assert list(replay.urls) == ["coredns", "scheduler", "kubelet"]
    replay.fault("500", module="scheduler")
    with pytest.raises(HTTPError, match="500"):
        urlopen(replay.urls["scheduler"] + "/metrics")
    assert b"coredns_build_info" in urlopen(replay.url + "/metrics").read()
    server = json.loads(replay.kubeconfig.read_text())["clusters"][0]["cluster"]["server"]
    assert json.load(urlopen(server + "/version"))["minor"] == "34"
    assert [request.status for request in replay.requests] == [500, 200, 200]
"""


def passed(output):
    return sorted(re.findall(r"PASSED \S+::(test_\S+)", output))


@pytest.mark.parametrize("more", [[], ["-n2"]], ids=["beside the other plugin", "under xdist"])
def test_each_version_is_a_test_with_the_version_in_its_id(root, more):
    put(root / "tests/test_mine.py", TESTS)
    code, output = run_pytest(root, "-p", "fixturegen.replay", "--strict-markers", "-rA", *more)
    assert code == 0, output
    assert passed(output) == ["test_guarded[1.34]", "test_plain[1.33]", "test_plain[1.34]"]


def test_several_modules_share_a_kubeconfig_and_a_version_with_no_objects_says_what_to_capture(tmp_path):
    root = whole_root(tmp_path / "root")
    put(root / "test_mine.py", SEVERAL)
    _, output = run_pytest(root, "-p", "fixturegen.replay", "-rA", "test_mine.py")
    assert passed(output) == ["test_several[1.34]"], output
    assert "The root has no API objects of 1.33. Record them: fixturegen capture 1.33" in output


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
    assert code == 0, output
    assert "3 passed" in output


@pytest.mark.parametrize(
    ("marker", "cause"),
    [
        ('@pytest.mark.replay("scheduler", since="1.40")', "no version to replay here. It has 1.33, 1.34"),
        ('@pytest.mark.replay("scheduler", until=1.30)', "in quotes"),
        ('@pytest.mark.replay("schedular")', "has no module 'schedular'"),
        ('@pytest.mark.replay("scheduler", since="1.34")', "not 1.34"),
        ('@pytest.mark.replay(["scheduler"])', "Name each module on its own"),
        ('@pytest.mark.replay("scheduler", anonymous=403)', "together with a token"),
        ("", "Name the module to replay"),
    ],
)
def test_a_test_with_nothing_sound_to_replay_fails_and_is_not_skipped(root, marker, cause):
    shutil.copy(root / SCHEDULER / "metrics.1.33", root / SCHEDULER / "metrics.1.34")
    put(root / "test_mine.py", f"import pytest\n{marker}\ndef test_it(replay): pass\n")
    code, output = run_pytest(root, "-p", "fixturegen.replay", "test_mine.py")
    assert code == 1
    assert cause in output


def test_the_example_passes_on_the_repositorys_own_fixtures():
    code, output = run_pytest(REPOSITORY, "examples")
    assert code == 0, output
    assert re.search(r"\d+ passed in", output)
