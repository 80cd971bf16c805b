"""Small made-up scrapes, since no real component changes on request."""

import json

import pytest
import yaml

from fixturegen.catalog.catalog import Catalog
from fixturegen.consumers import Judge
from fixturegen.root.declared import DeclaredFamily
from fixturegen.root.root import Root
from fixturegen.version import Version
from tests.support import SHARED, findings, fixturegen, put
from tests.verdicts.boxes import box, gauge
from tests.verdicts.edits import paste

CASES = yaml.safe_load((SHARED / "cases/drift.yml").read_text()) if SHARED.is_dir() else {}


def summary(*lines):
    return "# TYPE s summary\n" + "".join(f"s{line}\n" for line in lines)


def judged(folder, versions):
    result = fixturegen("diff", *versions, "--format=json", root=folder)
    (verdict,) = result.json["verdicts"]
    assert result.code == (verdict["verdict"] != "holds")
    return verdict, result.json["changes"]


def assert_that_its_lines_accept_it(folder, versions):
    verdict, _ = judged(folder, versions)
    text = fixturegen("diff", *versions, root=folder).out
    for edit in {json.dumps(loss["accept"]) for loss in verdict["losses"] if loss["accept"]}:
        assert all(line in text for line in json.loads(edit)["lines"].splitlines())
        paste(folder, json.loads(edit))
    accepted, changes = judged(folder, versions)
    assert accepted["verdict"] == "holds"
    assert accepted["fields"]
    assert not any(change["breaking"] for change in changes)


@pytest.mark.parametrize("name", CASES)
def test_the_shared_cases(name, tmp_path):
    case = CASES[name]
    versions = box(tmp_path, case["mapping"], case["old"], case["new"])
    verdict, changes = judged(tmp_path, versions)
    assert verdict["verdict"] in ([case["verdict"]] if isinstance(case["verdict"], str) else case["verdict"])
    text = fixturegen("diff", *versions, root=tmp_path).out
    assert text.split()[:2] == [verdict["verdict"], "box"]
    assert case.get("names", "") in verdict["reason"]
    if "change" in case:
        assert [change["change"] for change in changes] == [case["change"]] * (case["change"] != "none")
    if verdict["verdict"] != "holds":
        assert_that_its_lines_accept_it(tmp_path, versions)


PLAIN = {"type": "gauge", "field": "f"}
BY = {"type": "gauge", "by": {"label": "unit", "fields": {"cpu": "cores", "ram": "bytes"}}}
STATE = {"type": "gauge", "read": "keyword", "keyword": "up", "field": "f"}
OWNER = {"type": "gauge", "read": "label", "label": "owner", "field": "f"}
INFO = {"type": "info", "other_labels": "about"}
SUMMARY = {"s": {"type": "summary", "field": "f"}}
WHOLE_SUMMARY = summary('{quantile="0.5"} 1', "_sum 2", "_count 3")
BOTH_UNITS = gauge("a", '{unit="cpu"} 1', '{unit="ram"} 2')
OWN_CASES = {
    "every number is NaN": ({"a": PLAIN}, gauge("a", " 1"), gauge("a", " NaN"), "unknown", ["f"]),
    "the type line goes": ({"a": PLAIN}, gauge("a", " 1"), "a 1\n", "breaks", ["f"]),
    "the type changes": ({"a": PLAIN}, gauge("a", " 1"), "# TYPE a counter\na 1\n", "breaks", ["f"]),
    "the family goes": ({"a": PLAIN}, gauge("a", " 1"), "", "unknown", ["f"]),
    "the quantiles go": (SUMMARY, WHOLE_SUMMARY, summary("_sum 2", "_count 3"), "breaks", ["f.percentile"]),
    "the quantiles are NaN": (
        SUMMARY,
        WHOLE_SUMMARY,
        WHOLE_SUMMARY.replace("} 1", "} NaN"),
        "unknown",
        ["f.percentile"],
    ),
    "the sum goes": (SUMMARY, WHOLE_SUMMARY, WHOLE_SUMMARY.replace("s_sum 2\n", ""), "breaks", ["f.sum"]),
    "a choosing value goes": ({"a": BY}, BOTH_UNITS, gauge("a", '{unit="cpu"} 1'), "unknown", ["bytes"]),
    "the choosing label is renamed": (
        {"a": BY},
        BOTH_UNITS,
        BOTH_UNITS.replace("unit", "kind"),
        "breaks",
        ["bytes", "cores"],
    ),
    "a label that is read goes empty": (
        {"a": OWNER},
        gauge("a", '{owner="shop"} 1'),
        gauge("a", '{owner=""} 1'),
        "unknown",
        ["f"],
    ),
    "one family loses a label that another keeps": (
        {"a": PLAIN | {"labels": ["queue"]}},
        gauge("a", '{queue="x"} 1'),
        gauge("a", " 1"),
        "breaks",
        ["queue"],
    ),
    "an info family joins no event": (
        {"a": INFO},
        gauge("a", '{queue="x",os="linux"} 1'),
        gauge("a", '{queue="/x",os="linux"} 1'),
        "unknown",
        ["about.os"],
    ),
    "an old label gets a second value": (
        {"a": PLAIN},
        gauge("a", '{zone="a"} 1'),
        gauge("a", '{zone="a"} 1', '{zone="b"} 2'),
        "unknown",
        ["f"],
    ),
    "a state does not occur": ({"a": STATE}, gauge("a", " 1"), gauge("a", " 0"), "unknown", ["f"]),
    "a new label splits nothing": ({"a": PLAIN}, gauge("a", " 1"), gauge("a", '{zone="a"} 1'), "holds", []),
    "an optional family goes": ({"a": PLAIN | {"optional": True}}, gauge("a", " 1"), "", "holds", ["f"]),
}


def own_box(folder, families, *scrapes):
    mapping = {"labels": {"queue": {}}, "families": {"z": {"type": "gauge", "field": "z"}} | families}
    texts = [gauge("z", f'{{queue="x"}} {number}') + text for number, text in enumerate(scrapes)]
    return box(folder, mapping, *texts, own_versions=False)


@pytest.mark.parametrize("name", OWN_CASES)
def test_each_kind_of_loss(name, tmp_path):
    families, old, new, answer, fields = OWN_CASES[name]
    versions = own_box(tmp_path, families, old, new)
    verdict, _ = judged(tmp_path, versions)
    assert verdict["verdict"] == answer, verdict["reason"]
    assert verdict["fields"] == fields
    if answer != "holds":
        assert_that_its_lines_accept_it(tmp_path, versions)


def test_a_value_that_a_later_version_has_is_only_not_seen(tmp_path):
    versions = own_box(tmp_path, {"a": BY}, BOTH_UNITS, gauge("a", '{unit="cpu"} 1'), BOTH_UNITS)
    verdict, _ = judged(tmp_path, versions)
    assert verdict["verdict"] == "holds"
    assert [(loss["fields"], loss["code"]) for loss in verdict["losses"]] == [(["bytes"], "served_later")]


def test_a_state_that_a_later_version_has_is_only_not_seen(tmp_path):
    texts = [gauge("a", f" {number}") for number in (1, 0, 1)]
    assert judged(tmp_path, own_box(tmp_path, {"a": STATE}, *texts))[0]["verdict"] == "holds"


@pytest.mark.parametrize(("key", "answer"), [({"optional": True}, "breaks"), ({"until": "1.33"}, "holds")])
def test_only_until_accepts_a_confirmed_removal(key, answer, tmp_path):
    old = "# HELP a [ALPHA] (Deprecated since 1.33.0) A\n" + gauge("a", " 1")
    assert judged(tmp_path, own_box(tmp_path, {"a": PLAIN | key}, old, ""))[0]["verdict"] == answer


@pytest.mark.parametrize(
    ("entries", "code"),
    [({}, "not_defined"), ({"a": DeclaredFamily(registered=True, labels=("line",))}, "not_a_label")],
)
def test_a_mapped_family_that_was_only_idle_can_be_lost_too(entries, code, tmp_path):
    own_box(tmp_path, {"a": PLAIN | {"optional": True, "labels": ["queue"]}}, "", "")
    idle = DeclaredFamily(registered=True, labels=("queue",))
    lists = {"box/metrics.1.33": {"z": idle, "a": idle}, "box/metrics.1.34": {"z": idle} | entries}
    root = Root(tmp_path)
    judgement = Judge(Catalog(root, lists)).between(root.select(), Version(1, 33), Version(1, 34))
    assert [(loss.proof, loss.code) for loss in judgement.verdicts[0].losses] == [("confirmed", code)]
    assert [change.breaking for change in judgement.comparisons[0].changes] == [True]


def test_two_new_labels_can_both_be_mapped(tmp_path):
    old = gauge("a", " 1") + gauge("b", " 1")
    new = "".join(gauge(name, '{zone="x",ip="4"} 1', '{zone="y",ip="6"} 2') for name in "ab")
    versions = own_box(tmp_path, {"a": PLAIN, "b": PLAIN | {"field": "g"}}, old, new)
    advice = fixturegen("diff", *versions, "--format=json", root=tmp_path).json["advice"]
    assert len(advice) == 2
    paste(tmp_path, *(edit for item in advice for edit in item["edits"]))
    assert judged(tmp_path, versions)[0]["verdict"] == "holds"
    assert findings(tmp_path, "--data") == []


def test_one_summary_in_place_of_a_series_loses_no_rate(released, tmp_path):
    text = (released / "modules/kubelet/_meta/test/summary.1.34").read_text()
    reply = json.dumps(json.JSONDecoder().raw_decode(text)[0])
    (released / "modules/kubelet/_meta/test/summary.1.34").unlink()
    filed = fixturegen("import", "kubelet", put(tmp_path / "reply", reply), "--version=1.34", root=released)
    assert filed.code == 1, filed.err
    verdict, _ = judged(released, ["1.33", "1.34", "--module=kubelet"])
    rates = [loss for loss in verdict["losses"] if ".rate." in loss["family"]]
    assert {(loss["proof"], loss["code"]) for loss in rates} == {("not seen", "computed")}


def test_a_loss_that_is_accepted_for_one_version_is_not_accepted_for_the_next(tmp_path):
    texts = [gauge("a", f" {number}") for number in ("1", "NaN", "2", "NaN")]
    assert_that_its_lines_accept_it(tmp_path, own_box(tmp_path, {"a": PLAIN}, *texts))
    assert judged(tmp_path, ["1.35", "1.36"])[0]["verdict"] == "unknown"


def test_a_mistake_in_accepted_yml_is_named_and_accepts_nothing(tmp_path):
    versions = own_box(tmp_path, {"a": PLAIN}, gauge("a", " 1"), gauge("a", " NaN"))
    put(tmp_path / "_meta/accepted.yml", "accept:\n- {consumer: box, version: 1.34, feilds: [f]}\n")
    result = fixturegen("diff", *versions, root=tmp_path)
    assert result.code == 2
    assert "accepted.yml:2: accept.feilds: unknown key. Did you mean fields?" in result.err


def test_verify_finds_a_mistake_in_accepted_yml(tmp_path):
    own_box(tmp_path, {"a": PLAIN}, gauge("a", " 1"))
    assert findings(tmp_path, "--data") == []
    put(tmp_path / "_meta/accepted.yml", "accept:\n- {consumer: box, version: 1.34, feilds: [f]}\n")
    result = fixturegen("verify", root=tmp_path)
    assert result.code == 1
    assert "_meta/accepted.yml:2: accept.feilds: unknown key. Did you mean fields?" in result.out


@pytest.mark.parametrize(
    ("label", "old", "new", "is_change"),
    [
        ("event", ["Add", "Drop"], ["Added", "Drop"], True),
        ("event", ["Add", "Drop"], ["Drop"], False),
        ("event", ["Drop"], ["Add", "Drop"], False),
        ("code", ["200", "409"], ["200", "429", "<error>"], False),
        ("code", ["200", "404"], ["ok", "missing"], True),
        ("method", ["GET", "PUT"], ["get", "put"], True),
        ("verb", ["GET", "PUT"], ["GET", "UPDATE"], True),
        ("version", ["v1beta1"], ["v1"], True),
        ("version", ["v1.33.4"], ["v1.34.3"], False),
        ("node_name", ["alpha"], ["beta"], False),
        ("name", ["3f2a9c0d41be77aa"], ["90ee1c2b7d3a5f61"], False),
        ("name", ["web-7k2xq"], ["web-m4z9d"], False),
        ("name", ["deployment"], ["deployment_controller"], True),
    ],
)
def test_values_change_only_where_words_are_both_lost_and_gained(label, old, new, is_change, tmp_path):
    texts = [gauge("b", *(f'{{{label}="{value}"}} 1' for value in values)) for values in (old, new)]
    _, changes = judged(tmp_path, own_box(tmp_path, {}, *texts))
    assert [(change["change"], change["label"]) for change in changes] == [("values", label)] * is_change
