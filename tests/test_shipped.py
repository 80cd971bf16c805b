"""What the repository's own fixtures must show, beyond passing the checks."""

import json
import re

import pytest

from fixturegen.formats.exposition import Scrape
from fixturegen.golden.root import Root
from tests.support import REPOSITORY, VERSIONS, fixturegen, shipped


@pytest.mark.parametrize("version", VERSIONS)
def test_the_scheduler_was_busy_and_served_all_21_families(version):
    families = Scrape(shipped("scheduler", f"metrics.{version}").read_text())
    documented = Root(REPOSITORY).modules["scheduler"].definition.endpoints["metrics"].families
    assert len([name for name in documented if name in families]) == 21
    attempts = families["scheduler_scheduling_attempt_duration_seconds"].series
    assert {series.labels["result"] for series in attempts if series.count} >= {"scheduled", "unschedulable"}
    assert families["scheduler_preemption_victims"].series[0].sum >= 1


@pytest.mark.parametrize("version", VERSIONS)
def test_the_series_holds_the_spinners_limit_and_a_restart_without_a_spike(version):
    series = shipped("kubelet", f"summary.{version}")
    rates = fixturegen("cpu", series, "--format=json").json["rates"]
    assert next(rate["cores"] for rate in rates if rate["pod"] == "spinner") == pytest.approx(0.2, rel=0.25)
    text = series.read_text()
    assert (
        len(set(re.findall(r'"name": ?"restarter".*?"name": ?"main",\s*"startTime": ?"(.*?)"', text, re.S)))
        == 2
    )
    windowed = fixturegen("cpu", series, "--window=3s", "--format=json").json["rates"]
    restarter = [rate["cores"] for rate in windowed if rate["pod"] == "restarter"]
    assert restarter
    assert all(0 <= cores <= 0.15 for cores in restarter)  # Its limit is 0.1, and stamps are whole seconds.


def test_every_fixture_was_captured_and_none_was_imported():
    records = {}
    for path in REPOSITORY.glob("_meta/captures/*.json"):
        records |= json.loads(path.read_text())["files"]
    for module in Root(REPOSITORY).select():
        for fixture in module.fixtures():
            assert records[fixture.id]["provider"] in ("local", "kind")


def test_no_key_in_a_golden_has_a_dot_that_elasticsearch_would_nest():
    for golden in REPOSITORY.glob("modules/*/_meta/test/*.expected"):
        assert not re.findall(r'"[^"\n]*\.[^"\n]*":', golden.read_text()), golden
