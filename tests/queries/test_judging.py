"""The verdict of `diff` on a root's sets of queries."""

import shutil

import pytest

from fixturegen.catalog.catalog import Catalog
from fixturegen.changes import upgrades
from fixturegen.queries.judging.version import VersionJudge
from fixturegen.queries.sets.judge import judge
from fixturegen.queries.sets.readers import readers
from fixturegen.root.root import Root
from fixturegen.version import Version
from tests.queries.support import GONE, KEPT, SUCCESSOR, UNSEEN, released, rule_file
from tests.support import SCHEDULER, edit, fixturegen, frozen, messages, put, without_family

DEFINITION = "queries/alerts/queries.yml"


def with_alerts(root, *alerts, records=(), more=""):
    put(root / "rules/alerts.yml", rule_file(*alerts, records=records))
    return put(root / DEFINITION, f"files: [rules/*.yml]\n{more}\n")


def verdict(root, old="1.33", new="1.34"):
    verdicts = fixturegen("diff", old, new, "--format=json", root=root).json["verdicts"]
    (found,) = (verdict for verdict in verdicts if verdict["kind"] == "queries")
    return found


def judged_in(folder, old, new):
    catalog = Catalog(Root(folder))
    return list(
        judge(upgrades.between(catalog, dict.fromkeys(catalog.root.select(), Version(*new)), Version(*old)))
    )


def test_a_loss_keeps_each_query_that_it_kills_and_can_be_accepted(root):
    with_alerts(root, ("Fine", KEPT), ("Cache", "a:b > 5"), ("Cache", "a:b > 9"), records=[("a:b", GONE)])
    found = verdict(root)
    assert (found["consumer"], found["verdict"], found["fields"]) == ("alerts", "breaks", ["a:b", "Cache"])
    (loss,) = found["losses"]
    assert (loss["family"], loss["code"], loss["successor"]) == (GONE, "hidden", SUCCESSOR)
    assert [tuple(place.values())[:4] for place in loss["places"]] == [
        ("record", "a:b", "rules/alerts.yml", 8),
        ("alert", "Cache", "rules/alerts.yml", 16),
        ("alert", "Cache", "rules/alerts.yml", 20),
    ]
    put(root / loss["accept"]["file"], loss["accept"]["lines"])
    assert verdict(root)["verdict"] == "holds"


@pytest.mark.parametrize(("name", "old", "new"), [(GONE, "1.33", "1.34"), (SUCCESSOR, "1.33", "1.32")])
def test_a_family_is_lost_on_the_way_up_or_down(root, name, old, new):
    assert fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=root).code == 0
    with_alerts(root, name)
    assert verdict(root, old, new)["verdict"] == "breaks"
    assert verdict(root, new, old)["verdict"] == "holds"


def test_an_accepted_query_hides_no_other(root):
    with_alerts(root, ("Old", GONE), ("New", GONE), more="accept: [Old]")
    assert [(loss["fields"], loss["proof"]) for loss in verdict(root)["losses"]] == [
        (["New"], "confirmed"),
        (["Old"], "accepted"),
    ]


def test_what_was_dead_before_is_listed_and_does_not_count(root):
    with_alerts(root, KEPT, UNSEEN, "up", ("Binding", "scheduler_binding_duration_seconds_count"))
    found = verdict(root)
    assert found["verdict"] == "holds"
    assert [loss["fields"] for loss in found["dead"]] == [["Binding"]]


@pytest.mark.parametrize("expr", [f"{GONE} * on () up", f"{GONE} + on () {UNSEEN}", f"{GONE} > 5 or up == 0"])
def test_a_break_counts_though_another_part_cannot_be_judged(root, expr):
    with_alerts(root, expr)
    assert verdict(root)["verdict"] == "breaks"


def test_a_loss_with_no_evidence_is_unknown_and_fails_the_command(root):
    with_alerts(root, "scheduler_goroutines")
    shutil.rmtree(root / "_meta/captures")
    path = root / SCHEDULER / "metrics.1.34"
    path.write_text(without_family(path.read_text(), "scheduler_goroutines"))
    assert [loss["proof"] for loss in verdict(root)["losses"]] == ["unproven"]
    assert fixturegen("queries", root / "rules", root=root).code == 1


def test_an_edited_fixture_is_distrusted(root):
    with_alerts(root, GONE)
    edit(root / SCHEDULER / "metrics.1.34", SUCCESSOR, GONE)
    assert verdict(root)["verdict"] == "unknown"
    result = fixturegen("queries", root / "rules", "--format=json", root=root)
    assert (result.code, result.json["queries"][0]["versions"]["1.34"]["codes"]) == (2, ["unsound"])


def test_a_module_that_lacks_a_version_makes_its_readers_unknown(root):
    for version in ("1.33", "1.34"):
        assert (
            fixturegen("import", "proxy", frozen("proxy", f"metrics.{version}", "26b7be3"), root=root).code
            == 0
        )
    (root / SCHEDULER / "metrics.1.34").unlink()
    with_alerts(root, GONE)
    found = verdict(root)
    assert found["verdict"] == "unknown"
    assert "fixturegen capture 1.34 --module scheduler" in found["reason"]


def test_the_package_answers_for_a_module_that_the_root_lacks(root):
    with_alerts(root, "sum by (resource_prefix) (apiserver_cache_list_total)")
    found = verdict(root)
    assert found["verdict"] == "breaks"
    assert "The root lacks apiserver" in found["reason"]
    result = fixturegen("queries", root / "rules", "--format=json", root=root)
    assert (result.code, result.json["from_package"]) == (1, ["apiserver"])


def test_the_package_does_not_answer_for_a_family_that_the_root_has(root):
    (root / "modules/scheduler").rename(root / "modules/box")
    shutil.rmtree(root / "_meta/captures")
    edit(root / "modules/box/module.yml", "component: kube-scheduler", "component: box")
    path = root / "modules/box/_meta/test/metrics.1.34"
    path.write_text(without_family(path.read_text(), KEPT))
    with_alerts(root, KEPT)
    assert [found.result for found in judged_in(root, (1, 33), (1, 34))] == ["unknown"]


def test_a_set_that_reads_only_what_was_not_compared_gets_no_verdict(root):
    with_alerts(root, "kube_pod_info")
    assert judged_in(root, (1, 33), (1, 34)) == []


def test_a_set_is_judged_on_the_etcd_that_each_release_comes_with(root):
    with_alerts(root, "etcd_debugging_mvcc_range_total")
    assert [found.result for found in judged_in(root, (1, 33), (1, 34))] == ["breaks"]


@pytest.mark.parametrize(
    ("more", "expr", "result"),
    [
        ("outside: [scheduler_scheduler_*]", GONE, "holds"),
        ("with: {etcd: v3.4.16}", f"{KEPT} + on () etcd_debugging_mvcc_txn_total", "holds"),
        ("with: [etcd=v3.4.16]", KEPT, "holds"),
        ("with: [etcd=v9.9.9]", KEPT, "unknown"),
        ("prometheus: 2", 'scheduler_preemption_victims_bucket{le="2"}', "holds"),
    ],
)
def test_a_set_takes_the_options_of_the_command(root, more, expr, result):
    with_alerts(root, expr, more=more)
    (found,) = judged_in(root, (1, 33), (1, 34))
    assert (found.result, found.dead) == (result, []), found.reason


def test_a_replaced_fixture_is_compared_with_what_it_held(root):
    with_alerts(root, ("Queue", f"sum by (line) ({KEPT})"))
    held = (root / SCHEDULER / "metrics.1.34").read_bytes().replace(b'pods{queue="', b'pods{line="')
    catalog = Catalog(Root(root))
    fixture = catalog.root.modules["scheduler"].fixture("metrics", Version(1, 34))
    with upgrades.replacing(catalog, {fixture: held}) as upgrade:
        (found,) = judge(upgrade)
    assert (found.result, found.losses[0].successor) == ("breaks", "the label queue")


def test_a_deprecated_family_is_announced_and_its_end_can_be_forecast(root):
    assert fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=root).code == 0
    with_alerts(root, ("Cache", GONE))
    found = verdict(root, "1.32", "1.33")
    assert found["verdict"] == "holds"
    assert f"{GONE} is deprecated in 1.33, hidden from 1.34. Cache needs it." in found["reason"]
    catalog = Catalog(Root(root))
    (forecast,) = judge(upgrades.forecast(catalog, {catalog.root.modules["scheduler"]: Version(1, 33)}))
    assert forecast.result == "breaks"


def test_many_pairs_of_versions_judge_each_version_once(tmp_path, monkeypatch):
    for name in ("modules/scheduler", "queries", "rules"):
        shutil.copytree(released() / name, tmp_path / name)
    shutil.copy(released() / "modules/shared.yml", tmp_path / "modules")
    judged, in_source = [], VersionJudge._in_source
    monkeypatch.setattr(
        VersionJudge, "_in_source", lambda *given: judged.append(given[1:]) or in_source(*given)
    )
    catalog = Catalog(Root(tmp_path))
    versions = catalog.root.modules["scheduler"].versions()
    for place, new in enumerate(versions):
        for old in versions[:place]:
            assert list(judge(upgrades.between(catalog, dict.fromkeys(catalog.root.select(), new), old)))
    assert len(judged) <= len(set(judged)) * len(versions) * 2  # With the user's setup, and without.


def test_each_family_knows_its_readers(root):
    buckets = "scheduler_scheduling_attempt_duration_seconds"
    with_alerts(root, ("Slow", "a:b"), ("Other", "up"), records=[("a:b", f"{buckets}_bucket")])
    found = readers(Catalog(Root(root)))
    assert list(found) == [("scheduler", "metrics", buckets)]
    assert [reader.query.name for reader in found["scheduler", "metrics", buckets]] == ["a:b", "Slow"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (DEFINITION, "file: [rules]\n", "Did you mean files?"),
        (DEFINITION, "files: []\n", "name at least one file"),
        (DEFINITION, "files: [rules, rule/*.yml]\n", "rule/*.yml matches no file"),
        (DEFINITION, f"files: [rules, {DEFINITION}]\n", "holds no rule"),
        ("rules/more.yml", "groups: [", "rules/more.yml: line 2 is not valid YAML"),
        ("rules/alerts.yml", "groups: []\n", "None of the files"),
        (DEFINITION, "files: [rules]\nfilters: [rules]\n", "no rule that keeps or drops"),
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


def test_verify_warns_of_a_query_that_cannot_be_read(root):
    with_alerts(root, f"sum({KEPT}")
    assert "is not PromQL" in messages(root, "queries")[0]


def test_verify_reports_a_file_that_no_set_reads(root):
    path = with_alerts(root, KEPT)
    assert messages(root, "queries") == []
    put(root / "queries/alerts/more.yml", rule_file(GONE))
    assert "error queries/alerts/more.yml no query set reads it" in messages(root, "queries")[0]
    path.rename(path.with_suffix(".yaml"))
    assert "queries.yml is missing" in messages(root, "queries")[0]
