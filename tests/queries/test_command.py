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


def test_the_text_leads_with_what_breaks_and_ends_with_the_counts(run):
    result = run(rule_file(("Fine", KEPT), ("Unseen", UNSEEN), ("Other", "up"), ("Cache", f"{GONE} > 5")))
    assert result.code == 1
    assert result.out.splitlines() == [
        "rules.yml:20: Cache: breaks on 1.34",
        f"    {GONE} is not served. It was deprecated in 1.33, hidden from 1.34. Use scheduler_cache_size.",
        "rules.yml:12: Unseen: not seen on 1.33 to 1.34",
        f"    No fixture serves {UNSEEN}.",
        "",
        "4 queries on 1.34: 1 breaks, 1 not seen, 1 holds, 1 outside.",
    ]


@pytest.mark.parametrize(
    ("expr", "arguments", "code"),
    [
        (KEPT, ["--strict"], 0),
        ("up", ["--strict"], 0),
        (UNSEEN, [], 0),
        (UNSEEN, ["--strict"], 1),
        ("sum(", [], 0),
        ("sum(", ["--strict"], 1),
        (GONE, ["--version=1.33"], 0),
        (GONE, ["--version=1.33", "--version=v1.34.2"], 1),
        (GONE, ["--version=1.12"], 2),
        (f'{KEPT}{{env="prod"}}', ["--strict"], 1),
        (f'{KEPT}{{env="prod"}}', ["--strict", "--scraper-label=env"], 0),
    ],
)
def test_exit_codes(run, expr, arguments, code):
    assert run(rule_file(expr), *arguments).code == code


def test_a_break_on_an_older_version_is_counted_and_listed_on_request(tmp_path):
    rules = put(
        tmp_path / "rules.yml", rule_file('scheduler_queue_incoming_pods_total{event="UnschedulablePodAdd"}')
    )
    result = fixturegen("queries", rules, "--all", root=released())
    assert result.code == 0
    assert "Alert: breaks on 1.25 to 1.31\n" in result.out
    assert "1 breaks only on older versions" in result.out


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
    assert result.stdout.startswith("-:8: Alert: breaks on 1.34")


def test_a_bad_file_costs_the_others_nothing(run, tmp_path):
    put(tmp_path / "bad.yml", "groups: [")
    result = run(rule_file(GONE), "bad.yml", "lost.yml")
    assert result.code == 2
    assert "Alert: breaks" in result.out
    assert "2 files could not be read" in result.out
    assert "bad.yml: line 2 is not valid YAML" in result.err
    assert "lost.yml: No such file" in result.err


def test_a_file_with_no_query_is_no_all_clear(run):
    result = run("kind: Service\n")
    assert result.code == 2
    assert "holds no rule" in result.err


def test_skipped_panels_are_counted(run):
    result = run(dashboard(panel(KEPT), panel('{a="b"}', datasource={"type": "loki"})))
    assert result.out == "1 query on 1.34: 0 break, 1 holds. Skipped 1 query of other data sources.\n"


def test_a_title_and_an_expression_stay_text(run):
    board = dashboard(panel(f'{GONE}{{a="<b>|`"}}', "<img src=x> | [a](b) @all\n\x1b[2J\ud800"))
    header, _, row, *_ = run(board, "--format=markdown").out.splitlines()
    assert "<" not in row
    assert "[a](b)" not in row
    assert row.replace("\\|", "").count("|") == header.count("|")
    assert "\x1b" not in run(board).out
    assert run(board, "--format=json").json["queries"][0]["name"].startswith("<img src=x>")


def test_the_pre_commit_hook_passes_other_files_and_stops_a_break(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = shlex.split(hook["entry"])
    other, rules = put(tmp_path / "ci.yml", "on: push\n"), put(tmp_path / "rules.yml", rule_file(GONE))
    assert program == "fixturegen"
    assert fixturegen(*arguments, other).code == 0
    assert fixturegen(*arguments, other, rules).code == 1
