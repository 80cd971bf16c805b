import shlex
import shutil

import pytest
import yaml
from click.testing import CliRunner

from fixturegen.cli import main
from tests.queries.support import GONE, KEPT, UNSEEN, dashboard, panel, released, rule_file
from tests.support import REPOSITORY, SCHEDULER, fixturegen, frozen, put


@pytest.fixture
def run(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments):
        put(tmp_path / "rules.yml", text)
        return fixturegen("queries", "rules.yml", *arguments, root=root)

    return run


def test_every_case_of_a_file_has_its_result(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = yaml.safe_load((shared / "cases/files.yml").read_text())
    for name, case in cases.items():
        put(tmp_path / name / "healthy.yml", rule_file(KEPT))
        put(tmp_path / name / case["file"], case["text"])
        result = fixturegen("queries", name, "--format=json", "--version=1.34")
        own = [query for query in result.json["queries"] if query["file"] == f"{name}/{case['file']}"]
        breaks = any(query["versions"]["1.34"]["state"] == "breaks" for query in own)
        assert (result.code, breaks) == (int(case["fails"]), case["fails"]), name
    assert len(cases) >= 14


@pytest.mark.parametrize(
    ("expr", "arguments", "code"),
    [
        (KEPT, ["--strict"], 0),
        ("up", ["--strict"], 0),
        (UNSEEN, [], 1),
        (f'{KEPT}{{queue="activ"}}', [], 0),
        (f'{KEPT}{{queue="activ"}}', ["--strict"], 1),
        (f"sum({KEPT}", [], 1),
        (f"sum({KEPT}", ["--from=1.33"], 0),
        (GONE, ["--from=1.33", "--to=1.34"], 1),
        (GONE, ["--from=1.34", "--to=1.34"], 2),
        (GONE, ["--from=1.33", "--version=1.34"], 2),
        ("scheduler_my_own", [], 1),
        ("scheduler_my_own", ["--outside=scheduler_my_*"], 0),
        (KEPT, ["--from=1.34", "--to=1.36"], 1),
        (KEPT, ["--with=nothing=v1.0.0"], 2),
        ('scheduler_pod_scheduling_attempts_bucket{le="1"}', [], 1),
        ('scheduler_pod_scheduling_attempts_bucket{le="1"}', ["--prometheus=2"], 0),
        (GONE, ["--version=1.33"], 0),
        (GONE, ["--version=1.33", "--version=v1.34.2"], 1),
        (GONE, ["--version=one"], 2),
        (f'{KEPT}{{env="prod"}}', [], 1),
        (f'{KEPT}{{env="prod"}}', ["--scraper-label=env"], 0),
    ],
)
def test_exit_codes(run, expr, arguments, code):
    assert run(rule_file(expr), *arguments).code == code


def test_a_break_on_an_older_version_is_listed_on_request(tmp_path):
    rules = put(
        tmp_path / "rules.yml",
        rule_file('kubeproxy_sync_proxy_rules_last_timestamp_seconds{ip_family="IPv4"}'),
    )
    result = fixturegen("queries", rules, "--all", root=released())
    assert result.code == 0
    assert "breaks on 1.25 to 1.32: " in result.out


def test_a_newer_fixture_of_another_source_hides_no_break(run, root):
    newer = frozen("proxy", "metrics.1.34", "8947a73").read_text().replace("v1.34.", "v1.35.")
    shutil.copytree(released() / "modules/proxy", root / "modules/proxy")
    put(root / "modules/proxy/_meta/test/metrics.1.35", newer)
    result = run(rule_file(GONE))
    assert result.code == 1
    assert "breaks on 1.34" in result.out


@pytest.mark.parametrize(
    "content", ["", frozen("scheduler", "metrics.1.33").read_text()], ids=["empty", "older"]
)
def test_a_wrong_fixture_gives_no_all_clear(run, root, content):
    put(root / SCHEDULER / "metrics.1.34", content)
    result = run(rule_file(GONE), "--format=json")
    assert result.code == 2
    assert result.json["queries"][0]["versions"]["1.34"]["state"] == "unknown"
    assert "metrics.1.34" in result.err


def test_outside_a_root_it_reads_standard_input_with_its_own_fixtures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["queries", "-"], input=rule_file(GONE))
    assert result.exit_code == 1
    assert "\n    -:8: Alert\n" in result.stdout


def test_a_bad_file_costs_the_others_nothing(run, tmp_path):
    put(tmp_path / "bad.yml", "groups: [")
    result = run(rule_file(GONE), "bad.yml", "lost.yml")
    assert result.code == 2
    assert "rules.yml:8: Alert" in result.out
    assert "2 files could not be read" in result.out
    assert "bad.yml: line 2 is not valid YAML" in result.err
    assert "lost.yml: No such file" in result.err


@pytest.mark.parametrize(
    "text", ["kind: Service\n", dashboard(panel("{a='b'}", datasource="Loki"))], ids=range(2)
)
def test_no_query_is_no_all_clear(run, tmp_path, text):
    assert run(text).code == 2
    (tmp_path / "empty").mkdir()
    assert fixturegen("queries", "empty").code == 2


def test_the_pre_commit_hook_passes_other_files_and_follows_rules_outside_the_commit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = shlex.split(hook["entry"])
    put(tmp_path / "old/records.yml", rule_file(GONE, records=[("gone:sum", f"sum({GONE})")]))
    put(tmp_path / "old/broken.yml", "rules: [{record: a, expr: ")
    other = put(tmp_path / "ci.yml", "on: push\n")
    healthy, broken = (
        put(tmp_path / "a.yml", rule_file(KEPT)),
        put(tmp_path / "b.yml", rule_file("gone:sum > 1")),
    )
    assert program == "fixturegen"
    assert fixturegen(*arguments, other).code == 0
    assert fixturegen(*arguments, other, healthy).code == 0
    result = fixturegen(*arguments, other, broken)
    assert result.code == 1
    assert "through gone:sum" in result.out
    assert "not followed: old/broken.yml" in result.err
