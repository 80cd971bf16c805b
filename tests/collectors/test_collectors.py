import json
import shutil
from pathlib import Path

import psutil
import pytest

from fixturegen.collectors.output import fields_of, parse_output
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
    until,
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
    assert (code, said in output) == (1, True), output


def test_diff_and_the_report_say_which_field_it_loses_and_why(example, tmp_path):
    result = fixturegen("diff", "1.33", "1.34", "--format=json", root=example)
    (lost,) = result.json["collectors"]
    assert (result.code, lost["collector"], lost["field"], lost["change"]) == (
        1,
        "scheduler-watch",
        "scheduler.scheduler_cache_size",
        "removed",
    )
    why = "scheduler_scheduler_cache_size: removed. It was deprecated in 1.33, hidden from 1.34."
    assert (
        f"BREAKS scheduler.scheduler_cache_size: lost ({why})"
        in fixturegen("diff", "1.33", "1.34", root=example).out
    )
    assert "**Breaks:** lost" in fixturegen("diff", "1.33", "1.34", "--format=markdown", root=example).out
    fixturegen("report", f"--output={tmp_path / 'page'}", root=example)
    assert why in (tmp_path / "page").read_text()


def test_a_version_comes_and_goes_with_its_collectors_goldens(example):
    golden = "collectors/scheduler-watch/1.32.expected"
    assert (
        f"stored {golden}"
        in fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=example).out
    )
    (example / golden).rename(example / "aside")
    assert "not compared, as it has no golden of 1.32" in fixturegen("diff", "1.32", "1.33", root=example).out
    (example / "aside").rename(example / golden)
    assert f"deleted {golden}" in fixturegen("retire", "1.32", root=example).out
    assert findings(example) == []


def test_a_field_whose_family_was_only_not_seen_is_not_called_lost(root):
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.30"), root=root)
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=root)
    collector(
        root, FETCH + "[print(one.split()[2]) for one in text.splitlines() if 'TYPE scheduler_' in one]"
    )
    assert findings(root, "--data") == []
    result = fixturegen("diff", "1.30", "1.32", "--all", root=root)
    assert (result.code, "    scheduler_plugin_execution_duration_seconds: not seen (" in result.out) == (
        0,
        True,
    ), result.out


def test_the_replays_address_and_ignored_fields_stay_out_of_the_golden(root):
    item = "{'from': url, 'tags': ['host:' + url.split('/')[2]], 'port': int(url[17:-8]), "
    item += "'at': {'timestamp': id(url)}}"
    collector(root, FETCH + f"print(json.dumps({item}))", "ignore: [timestamp]")
    assert (findings(root, "--data"), findings(root)) == ([], [])
    golden = json.loads((root / "collectors/mine/1.34.expected").read_text())
    assert golden == [{"from": "{url}/metrics", "port": "{port}", "tags": ["host:{address}"]}]


def test_lines_of_text_may_come_in_any_order(root):
    collector(root, FETCH + "import random; print(*random.sample(text.splitlines()[:20], 20), sep='\\n')")
    assert (findings(root, "--data"), findings(root)) == ([], [])


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            '{"a": {"b": 1, "bucket": {"0.5": 1, "+Inf": 2}}}\n{"a": {"b": "x"}}',
            {"a.b": "number or text", "a.bucket.*": "number"},
        ),
        ('[{"name": "up", "value": NaN, "type": "gauge"}]', {"up": "gauge"}),
        ('{"metrics": [{"metric": "up", "value": true}]}', {"up": "boolean"}),
        ('[INFO] started\nup{job="a"} 1\n# a comment', {"[INFO]": "text", "up": "text"}),
    ],
)
def test_the_fields_of_each_form_of_output(text, fields):
    assert fields_of(parse_output(text, 1234, "", [])) == fields


MARK = "import subprocess as s; s.Popen(['sleep', '600.0417'], start_new_session=True); "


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
        ("print(1)", "/metrics", "never got /metrics. It made no request"),
        (FETCH + "print(text)", "/healthz", "never got /metrics. It asked for GET /healthz (200)"),
    ],
    ids=[
        "fails",
        "hangs",
        "is silent",
        "prints no item",
        "prints without end",
        "asks nothing",
        "asks elsewhere",
    ],
)
def test_a_command_that_misbehaves_is_a_finding_writes_no_golden_and_leaves_no_process(
    root, code, path, cause
):
    collector(root, MARK + code, "since: 1.34\ntimeout: 3", path)
    before = files_in(root)
    (said,) = messages(root, "collector", "--data")
    assert (cause in said, files_in(root)) == (True, before), said
    until(
        lambda: (
            not any("600.0417" in (one.info["cmdline"] or ()) for one in psutil.process_iter(["cmdline"]))
        ),
        "its child to end",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("module: scheduler\ncommand: ./collect {url}", "give a list"),
        ("module: schedular\ncommand: [x]", "no module schedular"),
        ("module: scheduler\ncommand: [x]\nmetricset: pod", "has only scheduler, metrics"),
        ("module: scheduler\ncommand: [./nowhere]", "cannot be started from the root"),
        ("module: scheduler\ncommand: [x]\nsince: 1.43", "it runs on no version"),
    ],
)
def test_a_mistake_in_collector_yml_never_passes(root, text, cause):
    put(root / "collectors/mine/collector.yml", text)
    result = fixturegen("verify", root=root)
    assert (result.code > 0, cause in result.out + result.err) == (True, True), result


def test_a_command_can_be_held_against_a_metricsets_events(root):
    relay = (
        FETCH
        + "import subprocess as s; "
        + "s.run([sys.executable, '-m', 'fixturegen', 'events', 'scheduler', '/dev/stdin'], "
        + "input=text.encode())"
    )
    collector(root, relay, "metricset: scheduler\nsince: 1.34")
    assert (findings(root, "--data"), list(root.glob("collectors/*/*.expected"))) == ([], [])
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
    assert (
        sorted(path.stem for path in tmp_path.glob("collectors/datadog/*.expected")),
        findings(tmp_path),
    ) == (VERSIONS, [])
    assert (
        "BREAKS kube.scheduler_scheduler_cache_size: lost"
        in fixturegen("diff", "1.33", "1.34", root=tmp_path).out
    )
