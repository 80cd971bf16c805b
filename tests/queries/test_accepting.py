"""`--accept` and `--accepted`, and that `queries` and `diff` give one verdict."""

import shutil

import pytest

from tests.collectors.support import script
from tests.queries.support import GONE, KEPT, SUCCESSOR, dashboard, panel, rule_file
from tests.support import SCHEDULER, edit, fixturegen, put, without_family

UPGRADE = ("--from=1.33", "--to=1.34")
ACCEPTED = "_meta/accepted.yml"
DEAD = [panel(f"sum({GONE}) > {number % 30}", f"Panel {number % 10}") for number in range(40)]


@pytest.fixture(autouse=True)
def outside_any_root(tmp_path, monkeypatch):
    (tmp_path / "team").mkdir()
    monkeypatch.chdir(tmp_path / "team")


@pytest.mark.parametrize("versions", [UPGRADE, ["--version=1.34"], []], ids=["upgrade", "version", "newest"])
def test_forty_dead_panels_pass_after_one_command_and_one_more_fails(tmp_path, versions):
    board = put(tmp_path / "team/board.json", dashboard(*DEAD))
    assert fixturegen("queries", ".", *versions).code == 1
    assert fixturegen("queries", ".", *versions, "--accept").code == 0
    written = (tmp_path / "team" / ACCEPTED).read_text()
    put(board, dashboard(panel(KEPT), *reversed(DEAD)))
    result = fixturegen("queries", ".", *versions, "--accept")
    assert (result.code, result.err, (tmp_path / "team" / ACCEPTED).read_text()) == (0, "", written)
    assert "41 queries" in result.out
    assert "0 break, 1 holds, 40 accepted." in result.out
    for more in (DEAD[0], panel(f"max({GONE})", "Panel 0"), panel(f"sum({GONE}) > 0", "Other")):
        put(board, dashboard(*DEAD, more))
        result = fixturegen("queries", ".", *versions, "--format=json")
        assert (result.code, [each["fails"] for each in result.json["queries"]]) == (1, [False] * 40 + [True])


def test_a_line_covers_one_version_and_keeps_its_reason_and_is_named_once_it_matches_nothing(tmp_path):
    rules, file = (
        put(tmp_path / "team/rules.yml", rule_file(("Größe: 'a'\u2028", GONE))),
        tmp_path / "known.yml",
    )
    options = ["queries", "rules.yml", f"--accepted={file}"]
    assert "no such file" in fixturegen(*options).err
    assert fixturegen(*options, "--version=1.34", "--accept").code == 0
    edit(file, "}\n", ", reason: We drop it in March}  # Ask Kim.\n")
    assert "accepted: " in (said := fixturegen(*options, "--version=1.34", "--all").out)
    assert "We drop it in March" in said
    assert (later := fixturegen(*options, "--version=1.35")).code == 1
    assert later.err == ""
    assert fixturegen(*options, "--version=1.35", "--accept").code == 0
    assert "# Ask Kim." in file.read_text()
    put(rules, rule_file(SUCCESSOR))
    result = fixturegen(*options, "--version=1.34")
    assert (result.code, result.err.count("matches nothing now")) == (0, 1)


@pytest.mark.parametrize(
    "text",
    ["", "# Mine", "[]", "{}", "accept: ~", "accept: []\n", "accept:\n  - {consumer: a, version: 1.2}\r\n"],
)
def test_lines_are_added_to_a_file_of_any_form(tmp_path, text):
    put(tmp_path / "team" / ACCEPTED, text)
    put(tmp_path / "team/rules.yml", rule_file(GONE, f"sum({GONE})"))
    assert fixturegen("queries", "rules.yml", "--accept").code == 0
    assert fixturegen("queries", "rules.yml").code == 0


def test_a_file_that_cannot_take_more_lines_is_left_as_it_is(tmp_path):
    file = put(tmp_path / "team" / ACCEPTED, text := "- {consumer: a, version: 1.2}\n...\n")
    result = fixturegen("queries", put(tmp_path / "team/rules.yml", rule_file(GONE)), "--accept")
    assert (result.code, "was not changed" in result.err, file.read_text()) == (2, True, text)


def test_an_accepted_mention_fails_again_when_its_line_is_edited(tmp_path):
    script = put(tmp_path / "team/a.sh", 'curl -d "query=sum(etcd_requests_total)"\n')
    assert fixturegen("queries", "a.sh", *UPGRADE, "--accept").code == 0
    edit(script, "sum", "sum by (type) ")
    assert fixturegen("queries", "a.sh", *UPGRADE).code == 1


def test_an_accepted_lack_of_a_fixture_does_not_hide_what_the_fixture_then_shows(root):
    rules, new = put(root / "rules.yml", rule_file(KEPT)), root / SCHEDULER / "metrics.1.34"
    text = new.read_text()
    new.unlink()
    assert fixturegen("queries", rules, *UPGRADE, "--accept", root=root).code == 0
    shutil.rmtree(root / "_meta/captures")
    put(new, without_family(text, KEPT))
    assert fixturegen("queries", rules, *UPGRADE, root=root).code == 1


def test_diff_accepts_the_losses_of_every_kind_of_consumer(root):
    put(root / "rules.yml", rule_file(GONE))
    put(root / "queries/alerts/queries.yml", "files: [rules.yml]")
    put(root / "queries/lost/queries.yml", "files: [nowhere.yml]")
    reading = f"print(total('{GONE}'))"
    script(root, reading, "module: scheduler")
    before = fixturegen("diff", "1.33", "1.34", "--format=json", root=root).json["verdicts"]
    assert {each["kind"] for each in before if each["verdict"] != "holds"} == {"collector", "queries"}
    assert fixturegen("diff", "1.33", "1.34", "--accept", root=root).code == 0
    result = fixturegen("diff", "1.33", "1.34", root=root)
    assert (result.code, result.err) == (0, "")
    assert fixturegen("queries", root / "rules.yml", *UPGRADE, root=root).code == 0

    (root / ACCEPTED).rename(elsewhere := root / "known.yml")
    assert fixturegen("diff", "1.33", "1.34", root=root).code == 1
    assert fixturegen("diff", "1.33", "1.34", f"--accepted={elsewhere}", root=root).code == 0
    put(root / "rules.yml", rule_file(KEPT))
    result = fixturegen("diff", "1.33", "1.34", f"--accepted={elsewhere}", root=root)
    assert (result.code, result.err.count("matches nothing now")) == (0, 1)


@pytest.mark.parametrize(
    ("expr", "more", "accepted", "verdict"),
    [
        (f"sum({KEPT}", "", "", "holds"),
        (f"sum({GONE}", "", "", "breaks"),
        (GONE, f"accept: [{GONE}]", "", "holds"),
        (GONE, "accept: [Alert]", "", "holds"),
        (GONE, "", f"- {{consumer: alerts, kind: queries, version: 1.34, causes: [{GONE}]}}", "holds"),
        (GONE, "", f"- {{consumer: others, kind: queries, version: 1.34, causes: [{GONE}]}}", "breaks"),
        (GONE, "", f"- {{consumer: alerts, kind: queries, version: 1.35, causes: [{GONE}]}}", "breaks"),
    ],
    ids=range(7),
)
def test_queries_and_diff_agree_on_what_is_accepted_or_unreadable(root, expr, more, accepted, verdict):
    put(root / "rules/alerts.yml", rule_file(expr))
    put(root / "queries/alerts/queries.yml", f"files: [rules]\n{more}")
    put(root / ACCEPTED, accepted)
    verdicts = fixturegen("diff", "1.33", "1.34", "--format=json", root=root).json["verdicts"]
    assert [each["verdict"] for each in verdicts if each["kind"] == "queries"] == [verdict]
    result = fixturegen("queries", root / "rules", *UPGRADE, "--format=json", root=root)
    assert (result.json["verdict"], result.code) == (verdict, int(verdict != "holds"))
