"""Beats' layout, with Go source written for these tests."""

import json

import pytest

from tests.support import edit, files_in, findings, fixturegen, messages, put

WIDGET = """package state_widget

import (
	p "github.com/elastic/beats/v7/metricbeat/helper/prometheus"
	"github.com/elastic/beats/v7/metricbeat/mb"
)

const thousand = 1_000

var (
	// decoy = &p.MetricsMapping{}
	mapping = &p.MetricsMapping{
		Metrics: map[string]p.MetricMap{
			"kube_widget_info": p.ExtendedInfoMetric(p.Configuration{
				ExtraFields:              mapstr.M{"kind": "widget"},
				StoreNonMappedLabels:     true,
				NonMappedLabelsPlacement: mb.ModuleDataKey + ".labels",
				MetricProcessingOptions:  []p.MetricOption{p.OpLabelKeyPrefixRemover("label_")},
			}),
			"kube_widget_created": p.Metric("created", p.OpUnixTimestampValue()), // "a": p.Metric("b"),
			"kube_widget_phase":   p.LabelMetric(`phase`, /* the label: */ "phase", p.OpLowercaseValue()),
			"kube_widget_on":      p.KeywordMetric("power", "on"),
			"kube_widget_ready":   p.BooleanMetric("ready"),
			"kube_widget_limit": p.Metric("", p.OpFilterMap(
				"resource", map[string]string{"cpu": "cpu.cores"},
			)),
			"kube_widget_wait":  p.Metric("wait.ms", p.OpMultiplyBuckets(thousand)),
			"kube_widget_turns": p.Metric("turns", p.OpMultiplyBuckets(1e3)),
		},
		Labels: map[string]p.LabelMap{
			"widget":    p.KeyLabel("name"),
			"namespace": p.KeyLabel(mb.ModuleDataKey + ".namespace"),
			"colour":    p.Label("colour"),
		},
	}
)
"""
SAMPLES = {
    "info gauge": ['{KEYS,colour="red",label_app="shop"} 1'],
    "created gauge": ["{KEYS} 1783935437"],
    "phase gauge": ['{KEYS,phase="Spinning"} 1', '{KEYS,phase="Idle"} 0'],
    "on gauge": ["{KEYS} 1"],
    "ready gauge": ["{KEYS} 0"],
    "limit gauge": ['{KEYS,resource="cpu"} 0.5', '{KEYS,resource="gpu"} 1'],
    "turns counter": ["{KEYS} 7"],
    "wait histogram": [
        '_bucket{KEYS,le="0.5"} 1',
        '_bucket{KEYS,le="+Inf"} 1',
        "_sum{KEYS} 0.25",
        "_count{KEYS} 1",
    ],
}
SCHEDULER = """package scheduler

var mapping = &prometheus.MetricsMapping{
	Metrics: map[string]prometheus.MetricMap{
		"scheduler_pending_pods": prometheus.Metric("waiting.count"),
		"workqueue_work_duration_seconds": prometheus.Metric(
			"work.us", prometheus.OpMultiplyBuckets(1000000),
		),
	},
	Labels: map[string]prometheus.LabelMap{
		"queue": prometheus.KeyLabel("queue"),
		"name":  prometheus.KeyLabel("name"),
	},
}
"""


@pytest.fixture
def widgets(beats, tmp_path):
    put(beats / "state_widget/state_widget.go", WIDGET)
    put(beats / "state_widget/_meta/testdata/config.yml", 'suffix: plain\npath: "../_meta/test/KSM"\n')
    lines = []
    for header, samples in SAMPLES.items():
        lines += [
            f"# TYPE kube_widget_{header}",
            *(f"kube_widget_{header.split()[0]}{sample}" for sample in samples),
        ]
    scrape = put(tmp_path / "scrape", "\n".join(lines).replace("KEYS", 'namespace="demo",widget="w"'))
    assert fixturegen("import", "kube-state-metrics", scrape, "--version=v2.1.0", root=beats).code == 0
    return beats


def test_a_state_folder_that_no_one_has_heard_of_gets_both_goldens_from_its_go_source(widgets):
    (event,) = json.loads((widgets / "state_widget/_meta/test/ksm.v2.1.0.plain.expected").read_text())
    (document,) = json.loads(
        (widgets / "state_widget/_meta/testdata/ksm.v2.1.0.plain-expected.json").read_text()
    )
    module = {"namespace": "demo", "labels": {"app": "shop"}}
    assert event["Namespace"] == "kubernetes.widget"
    assert event["RootFields"] is None
    assert event["ModuleFields"] == module
    assert event["MetricSetFields"] == {
        "name": "w",
        "colour": "red",
        "kind": "widget",
        "created": "2026-07-13T09:37:17.000Z",
        "phase": "spinning",
        "power": "on",
        "ready": False,
        "cpu": {"cores": 0.5},
        "turns": 7,
        "wait": {"ms": {"bucket": {"500": 1, "+Inf": 1}, "count": 1, "sum": 250}},
    }
    assert document["kubernetes"] == module | {"widget": event["MetricSetFields"]}
    assert findings(widgets) == []


def test_a_field_that_is_renamed_in_go_and_in_its_goldens_is_not_turned_back(widgets):
    for path in widgets.glob("state_widget/**/*.*"):
        path.write_text(path.read_text().replace('"power"', '"mains"'))
    before = files_in(widgets)
    assert findings(widgets, "--data") == []
    assert files_in(widgets) == before


def test_a_mapping_is_read_whatever_its_file_is_called(beats):
    put(beats / "scheduler/metrics.go", SCHEDULER)
    assert findings(beats, "--data") == []
    assert '"waiting"' in (beats / "scheduler/_meta/test/metrics.1.34.expected").read_text()


def test_a_sibling_file_that_changes_the_mapping_skips_the_metricset(beats):
    put(beats / "scheduler/scheduler.go", SCHEDULER)
    put(beats / "scheduler/more.go", 'package scheduler\nfunc init() { mapping.Metrics["up"] = other }\n')
    before = files_in(beats)
    assert "scheduler/more.go:2: the mapping may be" in fixturegen("verify", "--data", root=beats).out
    assert files_in(beats) == before


def test_the_built_in_module_still_says_what_go_does_not(beats):
    put(beats / "scheduler/scheduler.go", SCHEDULER)
    assert findings(beats, "--data") == []
    assert '"waiting"' in (beats / "scheduler/_meta/test/metrics.1.34.expected").read_text()
    edit(beats / "scheduler/_meta/test/metrics.1.34", "pending_pods gauge", "pending_pods counter")
    assert "of type counter, not gauge" in messages(beats, "coverage")[0]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('p.BooleanMetric("ready")', 'p.RatioMetric("ready")', ":23: fixturegen does not know p.RatioMetric"),
        ("p.OpLowercaseValue()", 'p.OpSetNumericMetricSuffix("n")', ":21: fixturegen does not know p.OpSet"),
        ('p.Label("colour")', "p.Label(colourField)", ":33: fixturegen does not know colourField"),
        ("\t\tLabels:", '\t\tNamespace: "x",\n\t\tLabels:', ":30: fixturegen does not know Namespace"),
        (
            "\t}\n)\n",
            '\t}\n)\n\nfunc init() { delete(mapping.Metrics, "a") }\n',
            ":38: the mapping may be changed here",
        ),
        ("// decoy", "decoy", ":12: its package has 2 MetricsMapping literals"),
        ('"on"),', '"on",', ": it is not valid Go"),
        ('"power"', '"ready.power"', ":12: ready.power lies inside ready"),
    ],
)
def test_what_is_not_known_skips_the_metricset_and_touches_none_of_its_files(widgets, old, new, reason):
    edit(widgets / "state_widget/state_widget.go", old, new)
    put(widgets / "state_widget/_meta/test/ksm.v2.1.0.plain.expected", "[]")
    put(widgets / "state_widget/_meta/test/ksm.v2.0.0.plain.expected", "[]")
    before = files_in(widgets)
    skipped = fixturegen("verify", "--data", "--format=json", root=widgets).json["skipped"]
    (said,) = [entry["reason"] for entry in skipped if entry["path"] == "state_widget"]
    assert said.startswith("state_widget/state_widget.go:")
    assert reason in said
    assert files_in(widgets) == before
