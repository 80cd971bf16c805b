"""Small made-up scrapes, since no real component changes on request."""

import json

import pytest

from fixturegen.catalog.deprecation import deprecation_of
from fixturegen.formats.families import Shape
from fixturegen.version import Version
from tests.support import edit, findings, fixturegen, messages, put

GAUGE = '# HELP a [ALPHA] A\n# TYPE a gauge\na{queue="x"} 1\n'
HISTOGRAM = (
    '# HELP a [ALPHA] A\n# TYPE a histogram\na_bucket{queue="x",le="1"} 1\n'
    'a_bucket{queue="x",le="+Inf"} 1\na_count{queue="x"} 1\n'
)
DEPRECATED = GAUGE.replace("] ", "] (Deprecated since 1.33.0) ")


@pytest.fixture
def history(tmp_path):
    """Makes a root whose versions from 1.33 on serve these texts. `searches` is what 1.34's capture found."""

    def make(*texts, entry="a: {type: gauge, field: f, labels: [queue]}", labels="{queue}", searches=None):
        put(
            tmp_path / "modules/m/module.yml",
            "endpoints:\n  metrics:\n    component: x\n    build_info: false\n"
            f"    labels: {labels}\n    families:\n      z: {{type: gauge, field: z}}\n      {entry}\n",
        )
        for minor, text in enumerate(texts, 33):
            scrape = put(tmp_path / "scrape", f"# TYPE z gauge\nz {minor}\n{text}")
            assert fixturegen("import", "m", scrape, f"--version=1.{minor}", root=tmp_path).code < 2
        if searches:
            edit(
                tmp_path / "_meta/captures/1.34.json", '"time"', f'"searches": {json.dumps(searches)}, "time"'
            )
        return tmp_path

    return make


def changes(root, *keys, versions=("1.33", "1.34")):
    result = fixturegen("diff", *versions, "--format=json", root=root)
    assert result.code == any(change["breaking"] for change in result.json["changes"])
    keys = keys or ("family", "change", "old", "new", "fields", "breaking")
    return [tuple(change[key] for key in keys) for change in result.json["changes"]]


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        (GAUGE, HISTOGRAM, ("a", "type", "gauge", "histogram", ["f"], True)),
        (GAUGE, GAUGE.replace("queue", "line"), ("a", "labels", ["queue"], ["line"], ["f", "queue"], True)),
        (
            GAUGE,
            GAUGE.replace("{", '{more="1",'),
            ("a", "labels", ["queue"], ["more", "queue"], ["f"], False),
        ),
        (GAUGE, GAUGE.replace('"x"', '"y"'), ("a", "values", ["x"], ["y"], ["f"], False)),
        (GAUGE, GAUGE.partition("a{")[0], ("a", "empty", "has samples", "has none", ["f"], True)),
        (GAUGE, "", ("a", "removed", "gauge", None, ["f"], True)),
        ("b 1\n", "", ("b", "removed", "untyped", None, [], False)),
        ("", GAUGE, ("a", "added", None, "gauge", ["f"], False)),
        (
            HISTOGRAM,
            HISTOGRAM.replace('"1"', '"2"'),
            ("a", "buckets", ["1", "+Inf"], ["2", "+Inf"], ["f"], False),
        ),
        (GAUGE, GAUGE.replace("ALPHA", "BETA"), ("a", "stability", "alpha", "beta", ["f"], False)),
        (GAUGE, DEPRECATED, ("a", "deprecated", None, "1.33.0", ["f"], False)),
    ],
)
def test_each_kind_of_change(history, old, new, change):
    assert changes(history(old, new)) == [change]


def test_other_numbers_are_no_change(history):
    assert changes(history(GAUGE, GAUGE.replace("} 1", "} 7"))) == []


def test_a_family_that_is_declared_and_empty_is_no_fault_of_its_fixture(history):
    assert findings(history(GAUGE, GAUGE.partition("a{")[0])) == []


@pytest.mark.parametrize("key", ["optional: true", "until: 1.33"])
def test_an_absence_that_module_yml_expects_breaks_nothing(history, key):
    assert changes(history(GAUGE, "", entry=f"a: {{type: gauge, field: f, {key}}}"), "breaking") == [(False,)]


def test_a_label_that_is_mapped_under_both_spellings_breaks_nothing(history):
    root = history(GAUGE, GAUGE.replace("queue", "line"), labels="{queue, line: {field: queue}}")
    assert changes(root, "breaking") == [(False,)]


def test_a_fixture_is_not_said_to_be_unchanged_from_itself(history):
    result = fixturegen("diff", "1.33", "1.33", root=history(GAUGE))
    assert result.code == 2
    assert "m has one fixture, 1.33, for both" in result.err


@pytest.mark.parametrize("entry", ["b: {renamed_from: a,", "a: {changes: {1.34: {name: b}},"])
def test_a_rename_is_one_only_where_it_is_declared(history, entry):
    root = history(
        GAUGE, GAUGE.replace(" a ", " b ").replace("a{", "b{"), entry=f"{entry} type: gauge, field: f}}"
    )
    assert changes(root) == [("b", "renamed", "a", "b", ["f"], False)]
    assert findings(root) == []


@pytest.mark.parametrize("new", [HISTOGRAM, GAUGE.replace('{queue="x"}', ""), GAUGE.replace("ALPHA", "BETA")])
def test_following_the_advice_on_a_changed_family_leaves_every_version_right(history, new):
    root = history(GAUGE, new, entry="a: {type: gauge, stability: alpha, field: f, labels: [queue]}")
    (said,) = messages(root, "coverage")
    edit(root / "modules/m/module.yml", "field: f,", f"field: f, {said.split('`')[1]},")
    assert findings(root, "--data") == []
    assert changes(root, "breaking") == [(False,)]


def test_a_label_that_one_family_has_lost_is_still_checked_in_the_others(history):
    entry = "a: {type: gauge, field: f, labels: [queue], changes: {1.34: {labels: []}}}"
    entry += "\n      b: {type: gauge, field: g, labels: [queue]}"
    root = history(
        GAUGE + '# TYPE b gauge\nb{queue="x"} 1\n', "# TYPE a gauge\na 1\n# TYPE b gauge\nb 1\n", entry=entry
    )
    (said,) = messages(root, "coverage")
    assert "b has no label queue" in said


LACKS, HAS = {"1.34": {"lacks": ["a"]}}, {"1.34": {"has": ["a"]}}


@pytest.mark.parametrize(
    ("texts", "searches", "proof", "code", "verdict"),
    [
        ([GAUGE, ""], None, "unproven", "no_evidence", "Either Kubernetes dropped it, or"),
        ([GAUGE, ""], LACKS, "confirmed", "not_in_binary", "Kubernetes dropped it. "),
        ([GAUGE, ""], HAS, "unproven", "no_evidence", "Either"),
        ([GAUGE, "", GAUGE], LACKS, "not seen", "served_later", "the workload missed it"),
        ([GAUGE, ""], LACKS | {"1.33": {"lacks": ["a"]}}, "unproven", "no_evidence", "Either"),
        ([DEPRECATED, ""], HAS, "confirmed", "hidden", "Kubernetes dropped it. "),
    ],
)
def test_a_removal_is_confirmed_only_by_evidence(history, texts, searches, proof, code, verdict):
    root = history(*texts, searches=searches)
    assert changes(root, "proof", "code", "breaking") == [(proof, code, proof != "not seen")]
    assert changes(root, "confirmed", "is_there") == [(proof == "confirmed", proof == "not seen")]
    for form in ("text", "markdown"):
        said = fixturegen("diff", "1.33", "1.34", "--all", f"--format={form}", root=root).out
        assert ("removed" in said) == (proof == "confirmed")
    assert any(
        "a is documented but absent" in message and verdict in message
        for message in messages(root, "coverage")
    )


def test_an_addition_that_is_not_confirmed_is_folded_as_first_seen(history):
    root = history(GAUGE, GAUGE + "b 1\nc 1\n", searches={"1.33": {"lacks": ["b"], "has": ["c"]}})
    text = fixturegen("diff", "1.33", "1.34", root=root).out
    assert "Other changes: 1 added, 1 first seen." in text
    text = fixturegen("diff", "1.33", "1.34", "--all", root=root).out
    assert "b: added" in text
    assert "c: first seen" in text
    assert changes(root, "family", "change", "confirmed", versions=("1.34", "1.33")) == [
        ("b", "removed", True),
        ("c", "removed", False),
    ]


@pytest.mark.parametrize(
    ("texts", "confirmed"),
    [
        (['b{x="1"} 1\n', "b 1\n"], True),
        (['b{x="1"} 1\n', "b 1\n", 'b{x="1"} 1\n'], True),
        (['b{x="1"} 1\nb 2\n', "b 1\n"], False),
    ],
    ids=["every series had it", "a later fixture has it", "only some series had it"],
)
def test_a_lost_label_needs_evidence_too(history, texts, confirmed):
    assert changes(history(*(GAUGE + text for text in texts)), "change", "confirmed") == [
        ("labels", confirmed)
    ]


def test_a_source_that_only_one_version_has_is_named(released):
    fixturegen("retire", "1.33", "--module=proxy", root=released)
    (released / "modules/kubelet/_meta/test/summary.1.33").unlink()
    text = fixturegen("diff", "1.33", "1.34", "--module=kubelet", root=released).out
    assert "Not compared: kubelet: the source summary has no fixture of 1.33" in text
    assert text.startswith("holds kubelet")
    assert fixturegen("diff", "1.34", "1.33", "--module=kubelet", root=released).out.startswith(
        "unknown kubelet"
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "[STABLE] [DEPRECATED, consider using new_one instead] Objects.",
            "deprecated by 1.34, hidden from 1.37, replaced by new_one",
        ),
        ("[STABLE] (Deprecated since 1.29.0) Latency.", "deprecated in 1.29, hidden from 1.30"),
        (
            "[BETA] Size. This metric is deprecated in 1.35, use `b_c`.",
            "deprecated in 1.35, hidden from 1.36, replaced by b_c",
        ),
        (
            "[ALPHA] Size. Deprecated: replaced by b_c",
            "deprecated by 1.34, hidden from 1.35, replaced by b_c",
        ),
        ("[STABLE] (Deprecated since 1.33.0) Size.", "deprecated in 1.33, hidden from 1.34"),
        ("[ALPHA] (Deprecated since 1.35.0) Size.", "deprecated in 1.35, hidden from 1.35"),
        ("[STABLE] (Deprecated since 1.35.0) Size.", "deprecated in 1.35, hidden from 1.38"),
        ("(Deprecated since v2.6.0) Addresses.", "deprecated in v2.6.0"),
        ("[STABLE] Gauge of deprecated APIs that have been requested.", "None"),
        ("[BETA] Deprecated APIs in use, by deprecation version.", "None"),
    ],
)
def test_a_deprecation_is_read_however_it_is_worded(text, said):
    assert (
        str(deprecation_of(Shape(name="a", type="gauge", help=text), Version(1, 34), in_kubernetes=True))
        == said
    )


def test_a_deprecation_that_names_no_version_dates_from_the_first_fixture_that_has_it(history):
    text = GAUGE.replace("[ALPHA]", "[STABLE] [DEPRECATED]")
    said = messages(history(GAUGE.replace("ALPHA", "STABLE"), text, text), "coverage")
    assert ["deprecated by 1.34, hidden from 1.37" in message for message in said] == [True, True]
