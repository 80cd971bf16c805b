import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile

import pytest

from fixturegen.collectors import command
from fixturegen.collectors.stop_timing import StopTiming
from tests.collectors.support import is_running, verdict_of
from tests.support import files_in, findings, frozen_root, messages, put, until

SERVICE = """import os, signal, sys, time, urllib.request
def fetch(url): return urllib.request.urlopen(url).read().decode()
def forever(*urls):
    while True:
        for url in urls:
            print(fetch(url).splitlines()[-1].split("{")[0], time.time(), flush=True)
        time.sleep(0.05)
"""


def service(root, code, keys="module: scheduler\nsince: 1.34", *arguments):
    words = ["{python}", "-S", "-c", SERVICE + code, *(arguments or ["{url}/metrics", "{work}"]), "a-service"]
    put(root / "collectors/mine/collector.yml", f"{keys}\nstop_after: 2\ncommand: {json.dumps(words)}\n")


def golden(root, version="1.34"):
    return json.loads((root / f"collectors/mine/{version}.expected").read_text())


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder in which a run makes its own."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_a_service_gets_its_files_and_environment_and_is_read_afterwards(root, temporary):
    put(root / "collectors/mine/etc/config", "\ufefftarget {url}/metrics {other} ${HOME}\r\n")
    keys = """module: scheduler
env: {TARGET: "{url.scheduler}/metrics", PORT: 8080}
files: [etc/config]
output: [cat, "{work}/etc/config"]"""
    code = "print(os.environ['PORT'], sys.argv[2], file=open(sys.argv[2] + '/etc/config', 'a'), flush=True)\n"
    service(root, code + "forever(os.environ['TARGET'])", keys)
    assert findings(root, "--data") == []
    assert golden(root) == ["8080 {work}", "target {url}/metrics {other} ${HOME}"]
    assert list(temporary.iterdir()) == []


def test_neither_the_time_nor_the_number_of_scrapes_is_in_a_golden(root):
    service(root, "forever(sys.argv[1])")
    assert findings(root, "--data") == []
    (line,) = golden(root)
    assert line.endswith(" {time}")


def test_a_source_with_its_own_version_joins_on_the_kubernetes_that_ran_it(tmp_path):
    others = shutil.ignore_patterns("collectors", "api*", "cadvisor", "controller*", "kube*", "proxy")
    root = shutil.copytree(frozen_root("8947a73"), tmp_path / "root", ignore=others)
    code = "print(*sys.argv[1:3]); forever(*sys.argv[1:3])"
    keys = "modules: [coredns, scheduler]\nsince: 1.33"
    service(root, code, keys, "{url.coredns}/metrics", "{url.scheduler}/metrics")
    assert messages(root, "collector", "--data", "--module=coredns") == []
    assert sorted(path.stem for path in root.glob("collectors/mine/*.expected")) == ["1.33", "1.34"]
    assert "{url.coredns}/metrics {url.scheduler}/metrics" in golden(root)
    assert verdict_of(root, "1.33", "1.34")["verdict"] == "holds"


@pytest.mark.parametrize("offset", [0.0, 0.1, 0.35, 1.0, 1.7, 1.95])
def test_it_is_stopped_well_away_from_any_scrape(offset):
    scrapes = sorted(
        (start + 2 * count, path) for start, path in ((0, "/a"), (offset, "/b")) for count in range(5)
    )
    timing = StopTiming()
    for now in (tick / 20 for tick in range(200)):
        timing.note([path for moment, path in scrapes if moment <= now], now)
        if now >= offset + 2 and timing.is_time_to_stop(now):
            break
    assert now < offset + 4
    assert min(abs(now - moment) for moment, _ in scrapes) > 0.25


def test_the_versions_run_side_by_side(root):
    meet = "open('met-{version}', 'w')\n"
    meet += "while sum(name.startswith('met-') for name in os.listdir()) < 2: time.sleep(0.01)\n"
    service(root, meet + "forever(sys.argv[1])", "module: scheduler")
    assert findings(root, "--data") == []


def test_a_service_with_a_fixed_port_runs_alone(root):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    code = f"import socket; held = socket.create_server({address}); time.sleep(0.5); forever(sys.argv[1])"
    service(root, code, "module: scheduler")
    assert findings(root, "--data") == []


MISBEHAVING = {
    "time.sleep(600)": "reached its `timeout` of 3 s, and never got /metrics. It made no request",
    "fetch(sys.argv[1]); time.sleep(600)": "had fetched scheduler only 1 time, while `stop_after` is 2",
    "signal.signal(15, signal.SIG_IGN); forever(sys.argv[1])": "did not end within 3 s of SIGTERM",
    "signal.signal(15, lambda *_: sys.exit(3)); forever(sys.argv[1])": "exited with code 3",
    "any(open(sys.argv[2] + '/x', 'ab').write(bytes(2**18)) and time.sleep(0.01) for _ in range(400))": (
        "filled its folder {work} past the limit of 1 MiB"
    ),
}


@pytest.mark.parametrize("code", MISBEHAVING)
def test_a_service_that_misbehaves_is_a_finding_and_leaves_nothing(root, temporary, monkeypatch, code):
    monkeypatch.setattr(command, "MAX_WORK", 2**20)
    litter = "import tempfile; tempfile.mkdtemp(); "
    service(root, litter + code, "module: scheduler\nsince: 1.34\ntimeout: 3")
    before = files_in(root)
    (said,) = messages(root, "collector", "--data")
    assert MISBEHAVING[code] in said
    assert files_in(root) == before
    assert list(temporary.iterdir()) == []
    assert not is_running(SERVICE + litter + code)


@pytest.mark.parametrize("number", [2, 9])
def test_no_service_outlives_a_verify_that_is_ended(root, tmp_path, number):
    code = f"os.system('setsid --fork sleep 600.{number}418'); open('started', 'w'); time.sleep(600)"
    service(root, code, "module: scheduler\ntimeout: 600")
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-m", "fixturegen", "verify"], cwd=root, env=environment
    ) as verify:
        until((root / "started").exists, "the service to start")
        verify.send_signal(number)
    until(lambda: not is_running(SERVICE + code) and not is_running(f"600.{number}418"), "all to end")


def test_one_module_of_several_that_is_never_fetched_is_named(released):
    service(released, "print(fetch(sys.argv[1])[:9])", "modules: [scheduler, proxy]\nsince: 1.34")
    (said,) = messages(released, "collector", "--module=proxy")
    assert "never got /metrics of proxy" in said


def test_a_collector_that_finds_no_objects_is_told_what_to_capture(root):
    service(root, "fetch(sys.argv[1])", "module: scheduler\nsince: 1.34", "{url.api-server}/api/v1/nodes")
    assert "fixturegen capture 1.34" in messages(root, "collector")[0]


def test_a_word_that_is_nearly_a_placeholder_is_a_warning(root):
    words = ["{url}/metrics", "{kube_config}", "{url.schedular}", "{URL}", "{name}", "${Work}", "{{ url }}"]
    service(root, "forever(sys.argv[1])", "module: scheduler\nsince: 1.34", *words)
    found = findings(root, "--data")
    assert {finding["severity"] for finding in found} == {"warning"}
    assert [finding["remedy"] for finding in found] == [
        "Did you mean {kubeconfig}?",
        "Did you mean {url.scheduler}?",
        "Did you mean {url}?",
    ]


def test_what_is_no_remote_write_is_a_finding(root):
    code = (
        "import contextlib\nwith contextlib.suppress(OSError): urllib.request.urlopen(sys.argv[2], b'up 1')\n"
    )
    service(
        root,
        code + "forever(sys.argv[1])",
        "module: scheduler\nsince: 1.34",
        "{url}/metrics",
        "{remote_write}",
    )
    assert "something other than version 1 of remote write" in messages(root, "collector")[0]
