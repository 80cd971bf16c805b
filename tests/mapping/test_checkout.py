"""A metricset's whole Go package is followed or refused. All Go here was written for these tests."""

import pytest

from fixturegen.mapping.checkout import UnreadableMapping, mapping_place, metricset_from_go
from tests.support import put

HEAD = """package state_widget
import (
	k "github.com/elastic/beats/v7/metricbeat/helper/kubernetes"
	p "github.com/elastic/beats/v7/metricbeat/helper/prometheus"
	"github.com/elastic/beats/v7/metricbeat/mb"
	"example.test/other"
)
"""
LITERAL = '&p.MetricsMapping{Metrics: map[string]p.MetricMap{"kube_widget_size": p.Metric(FIELD)}}'
PLAIN = 'var mapping = LITERAL\nconst FIELD = "size"\nfunc init() { k.Init("widget", mapping) }'
HELD = """
const FIELD = "size"
type Set struct { mapping *p.MetricsMapping }
var mapping = LITERAL
func New() *Set { return &Set{mapping: mapping} }
func (m *Set) Fetch() { events, _ := m.client.GetProcessedMetrics(m.mapping); report(events) }
"""
CHANGED = "the mapping may be changed here"


@pytest.fixture
def read(tmp_path):
    """Writes each file under its keyword, and gives the field of the one family."""

    def read(**files):
        for name, text in files.items():
            whole = text.replace("HEAD", HEAD) if "HEAD" in text else HEAD + text
            put(tmp_path / f"state_widget/{name}.go", whole.replace("LITERAL", LITERAL))
        (family,) = metricset_from_go(tmp_path / "state_widget", "metrics", None).families.values()
        return family.field

    return read


def holding(expression):
    return {"a": PLAIN.replace("var mapping = LITERAL", f"var mapping = {expression}")}


def mapped_by(call):
    return holding(LITERAL.replace("p.Metric(FIELD)", call))


def beside(sibling, main=PLAIN):
    return {"a": main, "b": sibling}


FOLLOWED = {
    "any file name": {"data": PLAIN},
    "a struct's field": {"a": HELD},
    "a constant of a sibling": beside('const FIELD = "si" + end\nconst x, end = 1, "ze"', "var m = LITERAL"),
    "a constant of another function": beside('func f() { const FIELD = "wrong" }'),
    "a local constant in force": {
        "a": 'const FIELD = "wrong"\nfunc init() { const FIELD = "size"; k.Init("w", LITERAL) }'
    },
    "a local constant that comes later": {
        "a": 'const FIELD = "size"\nfunc init() { m := LITERAL; const FIELD = "wrong"; k.Init("w", m) }'
    },
    "a local constant of a closed block": {
        "a": 'const FIELD = "size"\nfunc init() { { const FIELD = "wrong" }; k.Init("w", LITERAL) }'
    },
    "a local constant made of the outer one": {
        "a": 'const FIELD = "si"\nfunc init() { const FIELD = FIELD + "ze"; k.Init("w", LITERAL) }'
    },
    "a function that only returns it": {
        "a": 'const FIELD = "size"\nfunc build() any { return LITERAL }\nfunc init() { k.Init("w", build()) }'
    },
    "an unrelated variable of the same name": beside("func f(mapping T) { mapping.Metrics = nil }"),
    "an unrelated field called Labels": beside("func f(pod Pod) { pod.Labels = nil }"),
    "reading its keys": beside("func f() { for name := range mapping.Metrics { use(len(mapping.Labels)) } }"),
    "a test that hands it to Beats": {
        "a": PLAIN,
        "a_test": "func TestIt(t T) { k.TestFamilies(t, mapping) }",
    },
    "a test with a mapping of its own": {"a": PLAIN, "a_test": "var sample = LITERAL"},
    "a file that is never built": beside("// Note.\n\n//go:build ignore\n\nHEAD var mapping = LITERAL"),
    "a file that Go passes over": {"a": PLAIN, "_old": PLAIN, ".#a": "not Go"},
    "a byte-order mark and CRLF": {"a": "\ufeffHEAD" + PLAIN.replace("\n", "\r\n")},
}


@pytest.mark.parametrize("files", FOLLOWED.values(), ids=FOLLOWED)
def test_a_package_that_leaves_its_literal_alone_is_followed(read, files):
    assert read(**files) == "size"


@pytest.mark.parametrize("name", ["b", "b_linux", "b_test"])
@pytest.mark.parametrize(
    "statement",
    [
        'mapping.Metrics["kube_widget_size"] = p.Metric("other")',
        'delete(mapping.Metrics, "kube_widget_size")',
        "clear(mapping.Labels)",
        'mapping.Namespace = "x"',
        "mapping = other.Mapping",
        "*mapping = *other.Mapping",
        "(*mapping).Metrics = nil",
        "alias := mapping; alias.Metrics = nil",
        "var n, alias = 1, (mapping); alias.Metrics = nil",
        "var alias any; alias = mapping",
        "mapping := mapping; mapping.Metrics = nil",
        "if mapping := 1; true {}; mapping.Metrics = nil",
        "var f func(mapping int); mapping.Metrics = nil",
        "switch mapping := any(mapping).(type) {}",
        "for _, mapping = range others {}",
        "for _, metric := range mapping.Metrics { spoil(metric) }",
        "metrics := mapping.Metrics",
        "pointer := &mapping; *pointer = nil",
        "extend(mapping)",
        "other.Extend(mapping)",
        'other.Init("widget", mapping)',
        'k := wrapper; k.Init("widget", mapping)',
        "len := spoil; len(mapping.Metrics)",
        "maps.Copy(mapping.Metrics, more)",
        "all := []any{mapping}",
        "all := map[string]any{key: mapping}",
        "all := other.Holder{m: mapping}",
        "get := func() any { return mapping }",
        "changes <- mapping",
    ],
)
def test_a_statement_that_may_change_the_mapping_is_refused_with_its_place(read, name, statement):
    with pytest.raises(UnreadableMapping, match=f"state_widget/{name}.go:8: {CHANGED}"):
        read(**{"a": PLAIN, name: f"func init() {{ {statement} }}"})


REFUSED = {
    "a helper around the literal": (holding("extend(LITERAL)"), CHANGED),
    "a second := in its scope": (
        {"a": 'const FIELD = "size"\nfunc init() { m := LITERAL; m, err := load(); k.Init("w", m) }'},
        CHANGED,
    ),
    "a function with two results to choose from": (
        {"a": 'const FIELD = "size"\nfunc build() any { if old { return nil }; return LITERAL }'},
        CHANGED,
    ),
    "a change through a getter": (
        beside("func get() any { return mapping }\nfunc init() { get().Metrics = nil }"),
        CHANGED,
    ),
    "a change through a field": (beside("func (s *Set) f() { s.mapping.Metrics = nil }", HELD), CHANGED),
    "a field that is set again": (beside("func (s *Set) f() { s.mapping = nil }", HELD), CHANGED),
    "a field that is filled by position": (beside("var s = Set{other.Mapping}", HELD), CHANGED),
    "a field with another mapping": (beside("var s = Set{mapping: other.M}", HELD), "may be another mapping"),
    "a method named like Beats'": (beside("func (c C) GetProcessedMetrics(m M) {}", HELD), CHANGED),
    "a decoy": ({"a": PLAIN.replace('", mapping)', '", other.Mapping)')}, "may be another mapping"),
    "a decoy beside another package's metricset": (
        {
            "a": PLAIN.replace(
                'k.Init("widget", mapping)', 'mb.Registry.MustAddMetricSet("k", "w", other.New)'
            )
        },
        "the metricset is made by other.New",
    ),
    "an exported mapping": ({"a": PLAIN.replace("mapping", "Mapping")}, "Mapping is exported"),
    "an edit of an event": (
        {"a": HELD.replace("report(events)", 'events[0]["size"] = 1')},
        "an event may be changed here",
    ),
    "a helper that edits events": (beside('func report(e M) { e.Put("a", 1) }', HELD), "an event may be"),
    "a literal for each platform": ({"a_linux": PLAIN, "a_windows": PLAIN}, "has 2 MetricsMapping literals"),
    "a variable for each platform": (
        beside("var mapping = other.Mapping"),
        "mapping is also declared in a.go",
    ),
    "a constant for each build tag": (
        beside('//go:build fips\n\nHEAD const FIELD = "other"'),
        "FIELD is also declared in a.go",
    ),
    "a variable for a field": ({"a": PLAIN.replace("const", "var")}, "does not know FIELD"),
    "a variable that hides the constant": (
        {"a": 'const FIELD = "size"\nfunc f(FIELD string) { k.Init("w", LITERAL) }'},
        "does not know FIELD",
    ),
    "a constant that repeats the one above": (
        {"a": 'var m = LITERAL\nconst (\nfirst = "size"\nFIELD\n)'},
        "does not know FIELD",
    ),
    "a constant made of itself": ({"a": "var m = LITERAL\nconst FIELD = FIELD"}, "does not know"),
    "constants that double": (
        {
            "a": 'var m = LITERAL\nconst FIELD = c99\nconst c0 = ""\n'
            + "".join(f"const c{n + 1} = c{n} + c{n}\n" for n in range(99))
        },
        "'' is no field",
    ),
    "another package's Metric": (mapped_by("other.Metric(FIELD)"), "does not know other.Metric"),
    "another package's key": (
        mapped_by('p.Metric(other.ModuleDataKey + ".a")'),
        "does not know other.Module",
    ),
    "a field that Metricbeat reserves": (mapped_by('p.Metric("_namespace")'), "'_namespace' is no field"),
    "a field with our own mark": (mapped_by('p.Metric("^size")'), "'\\^size' is no field"),
    "a module field after a field": (
        mapped_by('p.Metric("a", p.OpFilterMap("b", M{"c": mb.ModuleDataKey + ".d"}))'),
        "does not know p.OpFilterMap",
    ),
    "a prefix that Beats would keep": (
        mapped_by('p.InfoMetric(p.OpLabelKeyPrefixRemover("annotation_"))'),
        "only a prefix of 6 characters",
    ),
    "a family twice": (mapped_by('p.Metric("a"), "kube_widget_size": p.Metric("b")'), "is there twice"),
    "a sibling that is not Go": (beside("func {"), r"b.go:\d+: it is not valid Go"),
    "no literal": ({"doc": ""}, "No Go file of state_widget has a MetricsMapping literal"),
}


@pytest.mark.parametrize(("files", "reason"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_followed_is_refused_with_the_reason(read, files, reason):
    with pytest.raises(UnreadableMapping, match=reason):
        read(**files)


def test_a_literal_of_another_helper_package_is_refused(tmp_path):
    source = HEAD.replace("/prometheus", "/openmetrics") + PLAIN.replace("LITERAL", LITERAL)
    put(tmp_path / "a.go", source)
    with pytest.raises(UnreadableMapping, match=r"does not know the mappings of .*/openmetrics"):
        metricset_from_go(tmp_path, "metrics", None)


def test_the_place_of_a_mapping_has_its_file_and_its_name_for_the_helper(read, tmp_path):
    assert mapping_place(tmp_path / "state_widget") is None
    read(data=PLAIN)
    place = mapping_place(tmp_path / "state_widget")
    assert place.path == tmp_path / "state_widget/data.go"
    assert place.line == 8
    assert place.alias == "p"
