"""Each snippet of the report is pasted where it says that it belongs."""

import shutil

import pytest

from fixturegen.root.root import Root
from tests.render.conftest import data_in, report_of
from tests.support import findings, fixturegen, frozen, put
from tests.verdicts.edits import paste

GO = """package scheduler

import (
	prom "github.com/elastic/beats/v7/metricbeat/helper/prometheus"
)

var mapping = &prom.MetricsMapping{
	Metrics: map[string]prom.MetricMap{
		"scheduler_scheduler_cache_size": prom.Metric("cache.size"),
		"scheduler_goroutines": prom.Metric("goroutines"),
		"process_open_fds": prom.Metric("process.fds"),
	},
	Labels: map[string]prom.LabelMap{
		"type": prom.KeyLabel("type"),
		"operation": prom.KeyLabel("operation"),
	},
}
"""


def snippets(report):
    return [item for item in data_in(report)["pool"] if item["edits"]]


def pasted(item, root, folder):
    copy = shutil.copytree(root, folder, copy_function=shutil.copyfile)
    paste(copy, *item["edits"])
    return copy


def test_each_line_of_a_verdict_makes_it_hold(troubled, tmp_path):
    root, report = troubled
    data = data_in(report)
    copy = shutil.copytree(root, tmp_path / "root")
    text = fixturegen("diff", "1.33", "1.34", root=root).out
    edits = [
        edit for index in data["pairs"]["1.33 1.34"]["verdicts"] for edit in data["pool"][index]["edits"]
    ]
    assert len(edits) == 3
    for edit in edits:
        assert all(line in text for line in edit["lines"].splitlines())
        paste(copy, edit)
    assert fixturegen("diff", "1.33", "1.34", root=copy).code == 0
    (ending,) = [item for item in snippets(report) if item.get("urgency") == "will break"]
    said = [
        finding["message"] for finding in findings(pasted(ending, copy, tmp_path / "expecting"), "--data")
    ]
    assert not any("is deprecated" in message for message in said)
    assert any("is deprecated" in finding["message"] for finding in findings(copy, "--data"))


def test_all_families_that_are_worth_mapping_can_be_pasted_into_module_yml_together(second_release, tmp_path):
    root, report = second_release
    advice = {
        item["family"] + item["module"]: item for item in snippets(report) if item.get("urgency") == "new"
    }
    assert len(advice) > 20
    root = pasted(
        {"edits": [edit for item in advice.values() for edit in item["edits"]]}, root, tmp_path / "all"
    )
    for item in advice.values():
        metricsets = Root(root).modules[item["module"]].definition.metricsets
        assert any(item["family"] in metricset.families for metricset in metricsets)
    assert [
        finding["message"] for finding in findings(root, "--data") if finding["severity"] == "error"
    ] == []


@pytest.fixture
def in_go(tmp_path):
    root = tmp_path / "kubernetes"
    put(root / "scheduler/mapping.go", GO)
    for version in ("1.29", "1.32", "1.34"):
        put(
            root / f"scheduler/_meta/test/metrics.{version}",
            frozen("scheduler", f"metrics.{version}", "8947a73").read_text(),
        )
    return root


def test_each_go_snippet_is_read_with_no_skip_and_no_collision(in_go, tmp_path, shared):
    shutil.copyfile(
        shared / "corpus/beats/scheduler/_meta/test/metrics.1.36", in_go / "scheduler/_meta/test/metrics.1.36"
    )
    advice = [item for item in snippets(report_of(in_go, tmp_path / "report.html")) if "urgency" in item]
    assert len(advice) > 5
    for number, item in enumerate(advice):
        assert {edit["file"] for edit in item["edits"]} == {"scheduler/mapping.go"}
        copy = pasted(item, in_go, tmp_path / str(number))
        result = fixturegen("verify", "--data", "--format=json", root=copy).json
        assert result["skipped"] == []
        assert [finding for finding in result["findings"] if finding["check"] == "collision"] == [], item


def test_on_beats_a_break_comes_with_the_family_that_takes_its_place(in_go, tmp_path):
    raw = in_go / "scheduler/_meta/test/metrics.1.34"
    raw.write_text(raw.read_text().replace("scheduler_goroutines", "scheduler_workers"))
    result = fixturegen("diff", "1.32", "1.34", "--format=json", root=in_go).json
    assert "goroutines" in result["verdicts"][0]["fields"]
    (mend,) = [item for item in result["advice"] if item["family"] == "scheduler_workers"]
    assert mend["edits"][-1]["lines"] == '\t\t"scheduler_workers": prom.Metric("goroutines"),'
    assert mend["edits"][-1]["lines"].strip() in fixturegen("diff", "1.32", "1.34", root=in_go).out
    after = fixturegen(
        "diff", "1.32", "1.34", "--format=json", root=pasted(mend, in_go, tmp_path / "mended")
    ).json
    assert "goroutines" not in after["verdicts"][0]["fields"]
