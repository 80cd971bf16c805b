"""A metricset, a collector and an alert that read the same thing get the same verdict."""

import re
import shutil
from functools import cache

import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from fixturegen.catalog.catalog import Catalog
from fixturegen.consumers import Judge
from fixturegen.formats.exposition import Scrape
from fixturegen.root.declared import DeclaredFamily
from fixturegen.root.root import Root
from fixturegen.version import Version
from tests.collectors.support import script
from tests.render.conftest import data_in, report_of
from tests.support import SCHEDULER, SHARED, edit, fixturegen, frozen_root, put, shipped
from tests.verdicts.boxes import add_alert, add_collector, box, define_box
from tests.verdicts.edits import paste

CASES = yaml.safe_load((SHARED / "cases/one-judge.yml").read_text()) if SHARED.is_dir() else {}
KINDS = ("metricset", "collector", "queries")


def verdicts_of(root, *versions):
    result = fixturegen("diff", *versions, "--format=json", root=root)
    verdicts = result.json["verdicts"]
    assert result.code == any(verdict["verdict"] != "holds" for verdict in verdicts)
    return verdicts


def by_kind(verdicts):
    return {verdict["kind"]: verdict["verdict"] for verdict in verdicts}


@pytest.mark.parametrize("name", CASES)
def test_the_shared_cases_and_that_their_lines_accept_them(name, tmp_path):
    case = CASES[name]
    versions = box(tmp_path, case["mapping"], case["old"], case["new"])
    collector = str(SHARED / "cases/one-line-collector.py")
    add_collector(tmp_path, "{python}", "-S", collector, "{url}/metrics", case["prints"])
    add_alert(tmp_path, case["expr"])
    verdicts = verdicts_of(tmp_path, *versions)
    assert by_kind(verdicts) == dict.fromkeys(KINDS, case["verdict"])
    if case["verdict"] != "holds":
        assert len({verdict["losses"][0]["code"] for verdict in verdicts}) == 1
        paste(tmp_path, *(loss["accept"] for found in verdicts for loss in found["losses"] if loss["accept"]))
        assert by_kind(verdicts_of(tmp_path, *versions)) == dict.fromkeys(KINDS, "holds")


@pytest.mark.parametrize(("kept", "verdict"), [("a", "unknown"), ("ab", "holds")])
def test_a_gauge_that_no_longer_has_its_rows_of_zero_is_unknown_to_all(tmp_path, kept, verdict):
    def scrape_of(pods):
        rows = "".join(f'box_evicted{{pod="{pod}"}} {int(pod == "a")}\n' for pod in pods)
        return f"# TYPE box_evicted gauge\n{rows}"

    mapping = {"labels": {"pod": {}}, "families": {"box_evicted": {"type": "gauge", "field": "evicted"}}}
    versions = box(tmp_path, mapping, scrape_of("abcd"), scrape_of(kept))
    script(tmp_path, "print('some are 0' if any(line.endswith(' 0') for line in lines) else '')")
    add_alert(tmp_path, "box_evicted == 0")
    assert by_kind(verdicts_of(tmp_path, *versions)) == dict.fromkeys(KINDS, verdict)


@cache
def scrape():
    """The scheduler's own families, which name no version."""
    lines = shipped("scheduler", "metrics.1.34").read_text().splitlines(keepends=True)
    return "".join(line for line in lines if re.match(r"(# \w+ )?(scheduler|workqueue)_", line))


def parts():
    return sorted(
        (family.name, label, value)
        for family in Scrape(scrape()).values()
        if family.type in ("counter", "gauge")
        for series in family.series
        for label, value in series.labels.items()
        if value.isidentifier()
    )


DAMAGES = {
    "none": lambda family, label, value: ("^$", ""),
    "the family goes": lambda family, label, value: (rf"^(# \w+ )?{family}[ {{].*\n", ""),
    "its samples go": lambda family, label, value: (rf"^{family}{{.*\n", ""),
    "the label is renamed": lambda family, label, value: (rf"^({family}{{(.*,)?){label}=", r"\1other="),
    "the value goes": lambda family, label, value: (rf'^{family}{{(.*,)?{label}="{value}".*\n', ""),
    "the value is respelt": lambda family, label, value: (
        rf'^({family}{{(.*,)?{label}="{value})"',
        r'\1_now"',
    ),
    "the value is replaced": lambda family, label, value: (
        rf'^({family}{{(.*,)?{label}="){value}"',
        r'\1new"',
    ),
}


@settings(max_examples=30, phases=[Phase.generate])
@given(
    data=st.data(),
    damage=st.sampled_from(sorted(DAMAGES)),
    evidence=st.sampled_from(["none", "a later fixture", "a list of what is served", "the old list"]),
)
def test_the_three_never_disagree_on_a_damaged_scrape(tmp_path_factory, data, damage, evidence):
    family, label, value = data.draw(st.sampled_from(parts()))
    folder, whole = tmp_path_factory.mktemp("damaged"), Scrape(scrape())
    damaged = re.sub(*DAMAGES[damage](family, label, value), scrape(), flags=re.MULTILINE)
    entry = {"type": whole[family].type, "by": {"label": label, "fields": {value: "it"}}, "last_wins": True}
    define_box(folder, {"families": {family: entry}}, own_versions=False)
    for minor, text in enumerate([scrape(), damaged, *[scrape()] * (evidence == "a later fixture")], 33):
        put(
            folder / f"modules/box/_meta/test/metrics.1.{minor}",
            f"{text}# TYPE box_up gauge\nbox_up {minor}\n",
        )
    script(
        folder,
        f"""print([line.split()[-1] for line in having("{family}{{") if '{label}="{value}"' in line])""",
    )
    add_alert(folder, f'{family}{{{label}="{value}"}} >= 0')
    listed = {"a list of what is served": Scrape(damaged), "the old list": whole}.get(evidence, ())
    declared = {name: DeclaredFamily(registered=True) for name in (*listed, "box_up")}
    root = Root(folder)
    catalog = Catalog(root, {"box/metrics.1.34": declared} if listed else {})
    verdicts = Judge(catalog).between(root.select(), Version(1, 33), Version(1, 34)).verdicts
    assert {verdict.kind for verdict in verdicts} == {*KINDS}
    assert len({verdict.result for verdict in verdicts}) == 1, [verdict.reason for verdict in verdicts]
    assert damage != "none" or verdicts[0].result == "holds"


@pytest.fixture
def watched(root):
    """The scheduler's 1.33 and 1.34, with a collector and an alert that lose nothing between them."""
    script(root, 'print(having("scheduler_pending_pods"))', "module: scheduler")
    add_alert(root, "scheduler_pending_pods > 9")
    return root


def test_an_edited_fixture_is_distrusted_by_diff_queries_and_the_report(watched, tmp_path):
    queries = ("queries", watched / "rules.yml", "--version=1.34")
    assert by_kind(verdicts_of(watched, "1.33", "1.34")) == dict.fromkeys(KINDS, "holds")
    assert fixturegen(*queries, root=watched).code == 0
    edit(watched / SCHEDULER / "metrics.1.34", "\ngo_goroutines ", "\ngo_goroutines 1")
    assert by_kind(verdicts_of(watched, "1.33", "1.34")) == dict.fromkeys(KINDS, "unknown")
    asked = fixturegen(*queries, root=watched)
    assert asked.code != 0
    assert "metrics.1.34" in asked.out + asked.err
    page = data_in(report_of(watched, tmp_path / "report.html"))
    shown = [page["pool"][index] for index in page["pairs"]["1.33 1.34"]["verdicts"]]
    assert by_kind(shown) == dict.fromkeys(KINDS, "unknown")
    assert page["sources"][0]["versions"] == ["1.33"]


def test_what_reads_a_module_that_lacks_a_version_is_unknown_and_is_told_the_command(released):
    script(released, 'print(having("kubeproxy_sync"))', "module: proxy")
    add_alert(released, "kubeproxy_sync_proxy_rules_last_timestamp_seconds > 0")
    mine = [verdict for verdict in verdicts_of(released, "1.33", "1.34") if verdict["kind"] != "metricset"]
    assert by_kind(mine) == {"collector": "unknown", "queries": "unknown"}
    assert all("1.33 --module proxy" in verdict["reason"] for verdict in mine)


def test_one_fixture_of_an_add_on_for_both_versions_gives_no_verdict(tmp_path):
    root = shutil.copytree(frozen_root("26b7be3"), tmp_path / "root")
    result = fixturegen("diff", "1.25", "1.34", "--module=etcd", "--module=proxy", "--format=json", root=root)
    assert [verdict["consumer"] for verdict in result.json["verdicts"] if verdict["kind"] == "metricset"] == [
        "proxy"
    ]
    assert result.json["not_compared"] == ["etcd has one fixture, v3.4.16, for both"]
    assert fixturegen("diff", "1.25", "1.34", "--module=etcd", root=root).code == 2
