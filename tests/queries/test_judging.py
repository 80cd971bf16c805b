import pytest
from msgspec import structs

from fixturegen.drift.changes import compare, histories_of
from fixturegen.queries.judge import judge
from fixturegen.queries.readers import readers
from fixturegen.root.root import Root
from fixturegen.verdicts import Judge
from fixturegen.version import Version
from tests.queries.support import GONE, KEPT, UNSEEN, rule_file
from tests.support import SCHEDULER, fixturegen, frozen, messages, put, without_family

DEFINITION = "queries/alerts/queries.yml"


def with_alerts(root, *alerts, records=()):
    put(root / "rules/alerts.yml", rule_file(*alerts, records=records))
    return put(root / DEFINITION, "files: [rules/*.yml]\n")


def verdict(root, old="1.33", new="1.34"):
    verdicts = fixturegen("diff", old, new, "--format=json", root=root).json["verdicts"]
    (found,) = (verdict for verdict in verdicts if verdict["kind"] == "queries")
    return found


def test_a_set_breaks_with_a_line_that_accepts_it(root):
    path = with_alerts(root, ("Fine", KEPT), ("Cache", "a:b > 5"), records=[("a:b", f"sum({GONE})")])
    found = verdict(root)
    assert found["consumer"] == "alerts"
    assert found["verdict"] == "breaks"
    assert found["fields"] == ["a:b", "Cache"]
    result = fixturegen("diff", "1.33", "1.34", root=root)
    assert result.code == 1
    line = f'accept: ["{GONE}"]'
    assert line in result.out
    path.write_text(f"{path.read_text()}{line}\n")
    assert verdict(root)["verdict"] == "holds"
    assert "accepted: a:b, Cache" in verdict(root)["reason"]


@pytest.mark.parametrize(
    ("value", "old", "new"), [("PodAdd", "1.31", "1.32"), ("UnschedulablePodAdd", "1.32", "1.31")]
)
def test_a_renamed_value_breaks_a_set_on_the_way_up_or_down(root, value, old, new):
    for version in (old, new):
        scrape = frozen("scheduler", f"metrics.{version}", "8947a73")
        assert fixturegen("import", "scheduler", scrape, root=root).code == 0
    with_alerts(root, f'scheduler_queue_incoming_pods_total{{event="{value}"}}')
    assert verdict(root, old, new)["verdict"] == "breaks"


def test_an_accepted_query_hides_no_other(root):
    path = with_alerts(root, ("Old", GONE), ("New", GONE))
    path.write_text(f"{path.read_text()}accept: [Old]\n")
    (broken, accepted) = verdict(root)["losses"]
    assert broken["fields"] == ["New"]
    assert broken["accept"]["lines"] == f'accept: ["Old", "{GONE}"]'
    assert accepted["proof"] == "accepted"


def test_what_was_never_seen_or_lies_outside_is_only_counted(root):
    with_alerts(root, KEPT, UNSEEN, "up")
    found = verdict(root)
    assert found["verdict"] == "holds"
    assert "1 not seen on either version and 1 outside" in found["reason"]


@pytest.mark.parametrize("expr", [f"{GONE} * on () up", f"{GONE} + on () {UNSEEN}"])
def test_a_break_counts_though_another_part_cannot_be_judged(root, expr):
    with_alerts(root, expr)
    assert verdict(root)["verdict"] == "breaks"


@pytest.mark.parametrize(
    "expr",
    [f"{GONE} > 5 or up == 0", f"({GONE} or up) or node_load1", f"({GONE} * {KEPT} or up) or node_load1"],
)
def test_a_loss_that_only_another_exporter_could_make_up_for_is_unknown(root, expr):
    path = with_alerts(root, ("Cache", expr))
    found = verdict(root)
    assert found["verdict"] == "unknown"
    assert found["fields"] == ["Cache"]
    assert "What is left of its `or` cannot be judged" in found["reason"]
    assert f"{GONE} is not served" in fixturegen("queries", root / "rules", root=root).out
    path.write_text(f"{path.read_text()}{found['losses'][0]['accept']['lines']}\n")
    assert verdict(root)["verdict"] == "holds"


@pytest.mark.parametrize(
    "expr",
    [f"{GONE} > 5 or {KEPT} > 1", f"({GONE} or {KEPT}) / up", f"{GONE} * on () up or {KEPT} * on () up"],
)
def test_a_set_that_loses_one_side_of_an_or_holds_and_says_so(root, expr):
    with_alerts(root, ("Cache", expr))
    found = verdict(root)
    assert found["verdict"] == "holds"
    assert f"without {GONE}, only the other side of an `or` is left to Cache" in found["reason"]


def test_a_side_that_was_never_seen_is_no_loss(root):
    with_alerts(root, f"{UNSEEN} or up")
    assert verdict(root)["verdict"] == "holds"


def test_a_loss_with_no_evidence_is_unknown(root):
    with_alerts(root, "scheduler_goroutines")
    path = root / SCHEDULER / "metrics.1.34"
    path.write_text(without_family(path.read_text(), "scheduler_goroutines"))
    assert verdict(root)["verdict"] == "unknown"


def test_a_replaced_fixture_is_compared_with_what_it_held(root):
    with_alerts(root, ("Queue", f"sum by (line) ({KEPT})"))
    held = (root / SCHEDULER / "metrics.1.34").read_bytes().replace(b'pods{queue="', b'pods{line="')
    opened = Root(root)
    fixture = opened.modules["scheduler"].fixture("metrics", Version(1, 34))
    (found,) = (
        found for found in Judge(opened).replacing({fixture: held}).verdicts if found.kind == "queries"
    )
    assert found.answer == "breaks", found.reason
    assert "Use the label queue" in found.reason


def test_a_deprecated_family_is_announced_and_its_end_can_be_forecast(root):
    assert fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=root).code == 0
    with_alerts(root, ("Cache", GONE))
    found = verdict(root, "1.32", "1.33")
    assert found["verdict"] == "holds"
    assert f"Cache needs {GONE}, which is deprecated in 1.33, hidden from 1.34" in found["reason"]
    opened = Root(root)
    same, later = (compare(opened.modules["scheduler"], Version(1, 33), Version(1, new)) for new in (33, 34))
    step = structs.replace(
        same.steps[0], changes=[change for change in later.changes if change.family == GONE]
    )
    (forecast,) = judge(opened, [structs.replace(same, steps=[step])])
    assert forecast.answer == "breaks"


def test_each_family_knows_its_readers(root):
    buckets = "scheduler_scheduling_attempt_duration_seconds"
    with_alerts(root, ("Slow", "a:b"), ("Other", "up"), records=[("a:b", f"{buckets}_bucket")])
    opened = Root(root)
    found = readers(opened, histories_of(opened.modules["scheduler"]))
    assert list(found) == [("scheduler", "metrics", buckets)]
    assert [reader.query.name for reader in found["scheduler", "metrics", buckets]] == ["a:b", "Slow"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (DEFINITION, "file: [rules]\n", "Did you mean files?"),
        (DEFINITION, "files: []\n", "name at least one file"),
        (DEFINITION, "files: [rules, rule/*.yml]\n", "rule/*.yml matches no file"),
        (DEFINITION, "files: [rules, modules/scheduler/module.yml]\n", "holds no rule"),
        ("rules/more.yml", "groups: [", "rules/more.yml: line 2 is not valid YAML"),
        ("rules/alerts.yml", "groups: []\n", "None of the files"),
        ("rules/alerts.yml", rule_file("sum("), "rules/alerts.yml:8"),
    ],
    ids=range(7),
)
def test_a_set_that_cannot_be_read_is_unknown_and_verify_says_why(root, name, text, said):
    with_alerts(root, KEPT)
    put(root / name, text)
    found = verdict(root)
    assert found["verdict"] == "unknown"
    assert said in found["reason"]
    assert said in messages(root, "queries")[0]


def test_verify_reports_a_file_that_no_set_reads(root):
    path = with_alerts(root, KEPT)
    assert messages(root, "queries") == []
    put(root / "queries/alerts/more.yml", rule_file(GONE))
    assert "error queries/alerts/more.yml no query set reads it" in messages(root, "queries")[0]
    path.rename(path.with_suffix(".yaml"))
    assert "queries.yml is missing" in messages(root, "queries")[0]
