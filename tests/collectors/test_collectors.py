import json
import shutil
from pathlib import Path

import pytest

from tests.collectors.support import is_running, verdict_of
from tests.support import (
    REPOSITORY,
    VERSIONS,
    edit,
    files_in,
    findings,
    fixturegen,
    frozen,
    messages,
    peer,
    put,
    run_pytest,
    shipped,
)

FETCH = "import json, sys, urllib.request as r; url = sys.argv[1]; text = r.urlopen(url).read().decode(); "


def collector(root, code, more="", path="/metrics"):
    command = json.dumps(["{python}", "-c", code, "{url}" + path])
    put(root / "collectors/mine/collector.yml", f"module: scheduler\ncommand: {command}\n{more}")


@pytest.fixture
def example(root):
    shutil.copytree(REPOSITORY / "examples/collectors", root / "collectors")
    assert run_pytest(root, "--data")[0] == 0
    return root


def test_the_example_gets_a_golden_for_each_version_and_a_change_in_it_is_named(example):
    assert findings(example) == []
    edit(
        example / "collectors/scheduler-watch/collect.py",
        '"value": sample.value',
        '"value": sample.value + 1',
    )
    code, output = run_pytest(example, "-k", "scheduler-watch/1.34")
    said = 'item {labels.queue="gated", name="scheduler.pending_pods"}: value is 0 in the golden, now 1'
    assert code == 1
    assert said in output


def test_a_version_comes_and_goes_with_its_collectors_goldens(example):
    golden = "collectors/scheduler-watch/1.32.expected"
    assert (
        f"stored {golden}"
        in fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=example).out
    )
    assert f"deleted {golden}" in fixturegen("retire", "1.32", root=example).out
    assert findings(example) == []


def test_the_replays_address_and_ignored_fields_stay_out_of_the_golden(root):
    item = "{'from': url, 'tags': ['host:' + url.split('/')[2]], 'port': int(url[17:-8]), "
    item += "'at': {'timestamp': id(url)}}"
    collector(root, FETCH + f"print(json.dumps({item}))", "ignore: [timestamp]")
    assert findings(root, "--data") == []
    assert findings(root) == []
    golden = json.loads((root / "collectors/mine/1.34.expected").read_text())
    assert golden == [{"from": "{url}/metrics", "port": "{port}", "tags": ["host:{address}"]}]


def test_lines_of_text_may_come_in_any_order(root):
    collector(root, FETCH + "import random; print(*random.sample(text.splitlines()[:20], 20), sep='\\n')")
    assert findings(root, "--data") == []
    assert findings(root) == []


DAEMON = "import os; os.system('env -i setsid --fork sleep 600.0417'); "


@pytest.mark.parametrize(
    ("code", "path", "cause"),
    [
        (FETCH + "print(1); sys.exit('it broke')", "/metrics", "exited with code 1.\n  | it broke"),
        (
            FETCH + "print(1, flush=True); import time; time.sleep(600)",
            "/metrics",
            "did not end within its `timeout` of 3 s",
        ),
        (FETCH, "/metrics", "printed nothing"),
        (FETCH + "print('[]')", "/metrics", "printed nothing"),
        (
            FETCH + "any(print('y' * 2**20) for _ in iter(int, 1))",
            "/metrics",
            "more than the limit of 32 MiB",
        ),
        (FETCH + r"print(json.dumps(['\ud800']))", "/metrics", r"\ud800, which is half of a surrogate pair"),
        (FETCH + r"sys.stdout.buffer.write(b'\xed\xa0\x80')", "/metrics", "it is not UTF-8 text"),
        (FETCH + "print('[1e999]')", "/metrics", "too large for a float"),
        ("print(1)", "/metrics", "never got /metrics. It made no request"),
        (FETCH + "print(text)", "/healthz", "never got /metrics. It asked for GET /healthz (200)"),
    ],
    ids=[
        "fails",
        "hangs",
        "is silent",
        "prints no item",
        "prints without end",
        "prints a lone surrogate",
        "prints its bytes",
        "prints 1e999",
        "asks nothing",
        "asks elsewhere",
    ],
)
def test_a_command_that_misbehaves_is_a_finding_writes_no_golden_and_leaves_no_process(
    root, code, path, cause
):
    collector(root, DAEMON + code, "since: 1.34\ntimeout: 3", path)
    before = files_in(root)
    (said,) = messages(root, "collector", "--data")
    assert cause in said
    assert files_in(root) == before
    assert not is_running("600.0417")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("module: scheduler\ncommand: ./collect {url}", "give a list"),
        ("module: schedular\ncommand: [x]", "no module schedular"),
        ("module: scheduler\ncommand: [x]\nmetricset: pod", "has only scheduler, metrics"),
        ("module: scheduler\ncommand: [./nowhere]", "cannot be started from the root"),
        ("module: scheduler\ncommand: [x]\nsince: 1.43", "it runs on no version"),
        ("command: [x]", "module: it is missing"),
        ("module: scheduler\nmodules: [scheduler]\ncommand: [x]", "give either module or modules"),
        ("modules: [scheduler, kublet]\ncommand: [x]", "no module kublet"),
        ("module: scheduler\ncommand: [x]\nfiles: [x.yml]", "there is no file x.yml"),
        ("module: scheduler\ncommand: [x]\nfiles: [../x.yml]", "outside the collector's folder"),
        ("module: scheduler\ncommand: [x]\noutput: cat {work}/x", "output: no shell runs it"),
        ("module: scheduler\ncommand: [x]\nstop_after: 0", "a number of fetches"),
        ("module: scheduler\ncommand: [x]\nanonymous: 403", "needs `token`"),
    ],
)
def test_a_mistake_in_collector_yml_never_passes(root, text, cause):
    put(root / "collectors/mine/collector.yml", text)
    result = fixturegen("verify", root=root)
    assert result.code > 0
    assert cause in result.out + result.err


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("mine.yml", "Move it to collectors/NAME/collector.yml"),
        ("collector.yml", "Move it to collectors/NAME/collector.yml"),
        ("group/mine/collector.yml", "Move it to collectors/NAME/collector.yml"),
        ("mine/config.yml", "Move it to collectors/NAME/collector.yml"),
        ("mine/collector.yaml", "Rename collector.yaml to collector.yml"),
        ("mine/Collector.yml", "Rename Collector.yml to collector.yml"),
    ],
)
def test_a_definition_under_another_name_never_passes(root, name, remedy):
    put(root / "collectors" / name, "module: scheduler\ncommand: [x]")
    result = fixturegen("verify", root=root)
    assert result.code > 0
    assert remedy in result.out + result.err


def test_the_yaml_of_other_programs_may_lie_under_collectors(root):
    put(root / "collectors/otel/config.yml", "receivers: {}")
    assert findings(root) == []


def test_a_command_can_be_held_against_a_metricsets_events(root):
    relay = (
        FETCH
        + "import subprocess as s; "
        + "s.run([sys.executable, '-m', 'fixturegen', 'events', 'scheduler', '/dev/stdin'], "
        + "input=text.encode())"
    )
    collector(root, relay, "metricset: scheduler\nsince: 1.34")
    assert findings(root, "--data") == []
    assert list(root.glob("collectors/*/*.expected")) == []
    collector(
        root,
        relay.replace("text.encode()", "text.replace('status{', 'x{').encode()"),
        "metricset: scheduler\nsince: 1.34",
    )
    assert 'event {name="kube-scheduler"}: unexpected: the mapping has' in messages(root, "collector")[0]


def test_a_datadog_check_has_goldens_for_all_seven_versions_and_loses_the_cache_size(tmp_path):
    command = [peer("datadog/bin/python"), Path(__file__).with_name("datadog_check.py"), "{url}/metrics"]
    for version in VERSIONS:
        fixturegen("import", "scheduler", shipped("scheduler", f"metrics.{version}"), root=tmp_path)
    put(
        tmp_path / "collectors/datadog/collector.yml",
        f"module: scheduler\ncommand: {json.dumps(list(map(str, command)))}",
    )
    assert findings(tmp_path, "--data") == []
    assert sorted(path.stem for path in tmp_path.glob("collectors/datadog/*.expected")) == VERSIONS
    assert findings(tmp_path) == []
    verdict = verdict_of(tmp_path, "1.33", "1.34")
    assert verdict["verdict"] == "breaks"
    assert "kube.scheduler_scheduler_cache_size" in verdict["fields"]
