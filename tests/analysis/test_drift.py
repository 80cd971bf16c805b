import pytest

from fixturegen.analysis.drift import drift
from fixturegen.formats.exposition import Scrape
from fixturegen.mapping.schema import Endpoint, FamilySpec, LabelSpec
from fixturegen.version import Version

GAUGE = '# HELP a [ALPHA] A\n# TYPE a gauge\na{queue="x"} 1\n'
HISTOGRAM = '# HELP a [ALPHA] A\n# TYPE a histogram\na_bucket{queue="x",le="1"} 1\n'


def changes(old, new, labels=None, name="a", **spec):
    families = {name: FamilySpec(type="gauge", field="f", **spec)}
    endpoint = Endpoint(component="x", labels=labels or {"queue": LabelSpec()}, families=families)
    found = drift("m", "metrics", endpoint, Scrape(old + "z 1"), Scrape(new + "z 2"), Version(1, 34))
    return [(one.family, one.change, one.old, one.new, one.fields, one.breaking) for one in found]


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
        (GAUGE, "", ("a", "removed", "gauge", None, ["f"], True)),
        ("b 1\n", "", ("b", "removed", "untyped", None, [], False)),
        ("", GAUGE, ("a", "added", None, "gauge", ["f"], False)),
        (HISTOGRAM, HISTOGRAM.replace('"1"', '"2"'), ("a", "buckets", ["1"], ["2"], ["f"], False)),
        (GAUGE, GAUGE.replace("ALPHA", "BETA"), ("a", "stability", "alpha", "beta", ["f"], False)),
        (
            GAUGE,
            GAUGE.replace("] ", "] (Deprecated since 1.34.0) "),
            ("a", "deprecated", None, "1.34.0", ["f"], False),
        ),
    ],
)
def test_each_kind_of_change(old, new, change):
    assert changes(old, new) == [change]


def test_values_are_never_drift():
    assert changes(GAUGE, GAUGE.replace('"x"} 1', '"y"} 7')) == []


@pytest.mark.parametrize("spec", [{"optional": True}, {"until": Version(1, 33)}])
def test_an_absence_that_module_yml_expects_breaks_nothing(spec):
    assert changes(GAUGE, "", **spec) == [("a", "removed", "gauge", None, ["f"], False)]


def test_a_label_that_is_mapped_under_both_spellings_breaks_nothing():
    labels = {"queue": LabelSpec(), "line": LabelSpec(field="queue")}
    assert [change[-1] for change in changes(GAUGE, GAUGE.replace("queue", "line"), labels)] == [False]


def test_a_rename_is_one_only_where_it_is_declared():
    old, new = "# TYPE a gauge\na 1\n", "# TYPE b gauge\nb 1\n"
    assert [change[1] for change in changes(old, new)] == ["removed", "added"]
    assert changes(old, new, name="b", renamed_from="a") == [("b", "renamed", "a", "b", ["f"], False)]
