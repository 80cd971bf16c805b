"""What `fixturegen queries` prints, in each format."""

import re
import shlex
import shutil
from datetime import date

import pytest

from fixturegen.queries.causes import REMEDIES
from fixturegen.render.capture_advice import capture_advice, likely_newest
from tests.queries.support import (
    GONE,
    KEPT,
    SUCCESSOR,
    dashboard,
    found_in,
    panel,
    released,
    results,
    rule_file,
)
from tests.support import REPOSITORY, fixturegen, put

FORMATS = ("text", "markdown", "json", "github", "sarif")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)

    def run(text, *arguments, name="rules.yml"):
        put(tmp_path / name, text)
        return fixturegen("queries", ".", "--from=1.33", "--to=1.34", *arguments, root=released())

    return run


def test_the_text_has_the_versions_each_cause_with_its_places_and_the_counts(run, tmp_path):
    put(tmp_path / "board.json", dashboard(panel(GONE, "Cache"), panel("{a='b'}", datasource="Loki")))
    put(tmp_path / "chart.yaml", f"{{{{- if .Values.on }}}}\n[{GONE}\n")
    put(tmp_path / ".github/rules.yml", rule_file(GONE))
    put(tmp_path / "big.json", "version https://git-lfs.github.com/spec/v1\noid sha256:0a\nsize 9\n")
    put(tmp_path / "README.md", GONE)
    alerts = [("Fine", KEPT), ("Other", "up"), ("Large", f"{GONE} > 5"), ("Large", f"{GONE} > 9")]
    top, causes, counts = run(rule_file(*alerts)).out.split("\n\n")
    assert top.splitlines()[0] == "Judged the upgrade from Kubernetes 1.33 to 1.34."
    cause, *places, doubt, mention = causes.splitlines()
    assert (doubt.startswith(f"unknown on 1.34: {GONE} "), mention) == (True, "    chart.yaml:2: mention")
    assert cause.startswith(f"breaks on 1.34: {GONE} ")
    assert cause.endswith(f" Use {SUCCESSOR}.")
    assert places == [
        '    board.json:9: Cache, in dashboard "Board"',
        "    rules.yml:16: Large (also line 20)",
    ]
    assert counts.splitlines() == [
        "5 queries and 1 mention on 1.34: 3 break, 1 unknown, 1 holds, 1 outside.",
        "Skipped 1 query of other data sources: loki.",
        "1 template could be read only as code: chart.yaml.",
        "1 file named no metric: README.md.",
        "Did not read 2 files or folders, as hidden, vendored or not text: big.json, .github/.",
    ]


def test_what_was_broken_before_is_counted_and_listed_on_request(run):
    rules = rule_file('scheduler_pod_scheduling_attempts_bucket{le="1"}')
    result = run(rules)
    assert (result.code, "rules.yml" in result.out) == (0, False)
    assert "1 did not hold before either" in result.out
    assert "breaks on 1.33 to 1.34: " in run(rules, "--all").out


def test_the_old_rules_of_kube_prometheus_fit_on_a_screen(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = fixturegen("queries", shared / "corpus/kube-prometheus/rules-0.14.yaml")
    assert result.code == 1
    assert "scheduler_binding_duration_seconds" in result.out
    assert len((result.out + result.err).splitlines()) <= 40


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_starts_with_the_versions_and_those_of_the_add_ons(run, form):
    start = run(rule_file("etcd_server_has_leader"), f"--format={form}", "--with=etcd=v3.4.16").out[:320]
    assert all(word in start for word in ("1.33", "1.34", "etcd", "v3.4.16"))


def test_json_keeps_its_documented_keys(run):
    found = run(rule_file(GONE, "etcd_server_has_leader"), "--format=json").json
    gone, etcd = found["queries"]
    new = gone["versions"]["1.34"]
    assert found.keys() >= {"queries", "skipped", "errors"}
    assert [gone[key] for key in ("file", "line", "kind", "name", "expr")] == [
        "rules.yml",
        8,
        "alert",
        "Alert",
        GONE,
    ]
    assert (new["state"], new["missing"], new["replacements"], new["notes"]) == (
        "breaks",
        [GONE],
        {GONE: SUCCESSOR},
        [],
    )
    assert GONE in new["reason"]
    assert etcd["versions"]["1.34"]["sources"] == {"etcd": "v3.4.16"}


def test_sarif_has_each_key_that_its_schema_requires(run, tmp_path):
    put(tmp_path / "bad.yml", "expr: [")
    log = run(rule_file(("[a](b)", GONE)), "--format=sarif", name="my rules.yml").json
    (only,) = log["runs"]
    (result,), (invocation,), driver = only["results"], only["invocations"], only["tool"]["driver"]
    assert (log["version"], driver["name"], invocation["executionSuccessful"]) == (
        "2.1.0",
        "fixturegen",
        False,
    )
    assert all(note["message"]["text"] for note in invocation["toolExecutionNotifications"])
    assert [rule["id"] for rule in driver["rules"]] == [result["ruleId"]]
    assert all(driver["rules"][0][key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert result["level"] == "error"
    assert result["message"]["text"].startswith(rf"\[a\](b): breaks on 1.34: {GONE}")
    assert result["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "my%20rules.yml"}, "region": {"startLine": 8}}}
    ]


def test_a_fingerprint_stays_when_its_query_moves_and_differs_between_twins(run):
    def fingerprints(*alerts):
        found = run(rule_file(*alerts), "--format=sarif").json["runs"][0]["results"]
        return [result["partialFingerprints"] for result in found]

    first, second = fingerprints(GONE, GONE)
    assert fingerprints(KEPT, GONE) == [first] != [second]


def test_what_github_would_drop_is_told_in_the_last_annotation_or_result(run, monkeypatch):
    rules = rule_file(*((f"Alert{number}", GONE) for number in range(30)))
    errors = [line for line in run(rules, "--format=github").out.splitlines() if line.startswith("::error")]
    assert len(errors) == 10
    assert errors[-1].startswith("::error title=21 more::rules.yml:44: Alert9: breaks")
    assert all(f"Alert{number}:" in "".join(errors) for number in range(30))
    monkeypatch.setattr("fixturegen.render.query_formats.MAX_RESULTS", 25)
    found = run(rules, "--format=sarif").json["runs"][0]["results"]
    assert len(found) == 25
    assert "5 more results are left out" in found[-1]["message"]["text"]


def test_every_code_of_a_query_is_documented():
    page = (REPOSITORY / "docs/query-states.md").read_text()
    documented = set(re.findall(r"(?m)^\| `(\w+)` \|", page.partition("## Codes")[2]))
    assert documented == REMEDIES.keys()
    source = "".join(path.read_text() for path in REPOSITORY.glob("fixturegen/queries/**/*.py"))
    used = set(re.findall(r'[cC]ause\(\s*(?:"\w+"|state),\s*"(\w+)"', source))
    assert {"fixed_bounds", "no_evidence"} == used - REMEDIES.keys()  # Those are the catalog's.


def test_an_annotation_names_its_file_from_the_checkout(run, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    last = run(rule_file(("100%", GONE)), "--format=github", name="a,b.yml").out.splitlines()[-1]
    assert last.startswith(f"::error file={tmp_path.name}/a%2Cb.yml,line=8,title=breaks on 1.34::100%25: ")


def test_a_title_stays_text(run):
    board = dashboard(panel(GONE, "<img src=x> | [a](b) @all\n::stop-commands::x\r\x1b[2J\ud800"))
    header, _, row = (
        line for line in run(board, "--format=markdown").out.splitlines() if line.startswith("|")
    )
    assert "<" not in row
    assert "[a](b)" not in row
    assert row.replace("\\|", "").count("|") == header.count("|")
    for form in ("text", "github"):
        out = run(board, f"--format={form}").out
        assert not any(sign in out for sign in ("\x1b", "\r", "\n::stop"))
    assert run(board, "--format=json").json["queries"][0]["name"].startswith("<img src=x>")


def test_the_calendar_says_when_the_newest_fixture_is_old():
    found = results(found_in(rule_file(KEPT)), versions=["1.34"])
    assert capture_advice(found, None, date(2026, 7, 1)) is None
    assert capture_advice(found, None, date(2026, 9, 15)).commands[-1] == "fixturegen capture latest"
    assert [str(likely_newest(date(2025, month, 1))) for month in (1, 6, 10)] == ["1.32", "1.33", "1.34"]


@pytest.mark.parametrize("in_root", [False, True])
def test_the_commands_that_capture_a_version_work_in_an_empty_folder(tmp_path, monkeypatch, in_root):
    """They run as far as the start of a cluster. tests/cluster has the captures themselves."""
    monkeypatch.chdir(tmp_path)
    root = shutil.copytree(released(), tmp_path / "my root") if in_root else None
    rules = put(tmp_path / "rules.yml", rule_file(KEPT))
    result = fixturegen("queries", rules, "--from=1.34", "--to=1.99", "--format=json", root=root)
    queued = []
    monkeypatch.setattr("fixturegen.cli.capture._run", lambda queue, *_: queued.extend(queue) or [])
    (empty := tmp_path / "empty").mkdir()
    monkeypatch.chdir(empty)
    for program, *words in map(shlex.split, result.json["capture"]):
        assert program == "fixturegen"
        fixturegen(*words)
    (job,) = queued
    assert (str(job.release), job.root.path) == ("1.99", root or empty)
    assert {"scheduler", "apiserver", "kubelet"} <= {module.name for module in job.modules}
