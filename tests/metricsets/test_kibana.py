"""Dashboards of our own, laid out as Beats keeps its."""

import json

import pytest

from tests.support import fixturegen, frozen, put

FOLDER = "_meta/kibana/7"
KIND = "kubernetes.apiserver.watch.events.kind"
GO = """package apiserver

import "github.com/elastic/beats/v7/metricbeat/helper/prometheus"

var mapping = &prometheus.MetricsMapping{
	Metrics: map[string]prometheus.MetricMap{
		"apiserver_watch_events_sizes": prometheus.Metric("watch.events.size.bytes"),
		"apiserver_storage_objects": prometheus.Metric("etcd.object.count"),
	},
	Labels: map[string]prometheus.LabelMap{
		"group": prometheus.KeyLabel("request.group"),
		"version": prometheus.KeyLabel("request.version"),
		"resource": prometheus.KeyLabel("request.resource"),
		"kind": prometheus.KeyLabel("watch.events.kind"),
	},
}
"""


def lens(title, field):
    return {"embeddableConfig": {"attributes": {"title": title, "state": {"sourceField": field}}}}


PANELS = [
    lens("Sizes", f"{KIND}ness"),
    lens("Watches by kind", KIND),
    {"title": "Kinds again"} | lens("", f"{KIND}.keyword"),
    {"panelRefName": "panel_4"},
    lens("Objects", "kubernetes.apiserver.etcd.object.count"),
]
DASHBOARD = {
    "type": "dashboard",
    "id": "d",
    "attributes": {"panelsJSON": PANELS, "title": "API"},
    "references": [{"name": "4:panel_4", "type": "visualization", "id": "v"}],
}
LINKED = {"type": "visualization", "id": "v", "attributes": {"title": "Linked", "visState": f"{KIND}: Pod"}}


@pytest.fixture
def beats(tmp_path):
    put(tmp_path / "apiserver/metricset.go", GO)
    for name in ("metrics.1.33", "metrics.1.34"):
        put(tmp_path / "apiserver/_meta/test" / name, frozen("apiserver", name, "26b7be3").read_text())
    return tmp_path


def the_loss(root):
    (verdict,) = fixturegen("diff", "1.33", "1.34", "--format=json", root=root).json["verdicts"]
    (loss,) = verdict["losses"]
    return loss


def test_diff_names_each_panel_and_the_label_that_took_its_place(beats):
    put(beats / FOLDER / "dashboard/d.json", json.dumps(DASHBOARD, indent=4))
    put(beats / FOLDER / "visualization/v.json", json.dumps(LINKED, indent=4))
    places = the_loss(beats)["places"]
    assert [place["name"] for place in places] == [
        "Watches by kind of API",
        "Kinds again of API",
        "Linked of API",
    ]
    lines = [(beats / place["file"]).read_text().splitlines()[place["line"] - 1] for place in places]
    assert [line.split('"')[-2] for line in lines] == [KIND, f"{KIND}.keyword", f"{KIND}: Pod"]
    text = fixturegen("diff", "1.33", "1.34", root=beats).out
    assert (
        text.index("Use the label resource") < text.index("panel Watches by kind") < text.index("To accept")
    )
    assert text.index("hidden from 1.37") < text.index("panel Objects of API")


def test_an_export_of_kibana_names_the_same_panels(beats):
    packed = DASHBOARD | {"attributes": {"panelsJSON": json.dumps(PANELS), "title": "API"}}
    lines = map(json.dumps, (LINKED, packed, {"exportedCount": 2}))
    put(beats / FOLDER / "all.ndjson", "\ufeff" + "\r\n".join(lines))
    assert [place["line"] for place in the_loss(beats)["places"]] == [2, 2, 1]


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"attributes": 3}', json.dumps(DASHBOARD | {"references": [KIND]})]
)
def test_a_dashboard_that_cannot_be_read_is_named_and_changes_no_verdict(beats, text):
    put(beats / FOLDER / "dashboard/d.json", text)
    result = fixturegen("diff", "1.33", "1.34", root=beats)
    assert result.code == 1
    assert "dashboard/d.json cannot be read" in result.out
