import json
import textwrap

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from fixturegen.formats.text import FormatError
from fixturegen.queries.finding.documents import read_documents
from fixturegen.queries.finding.extraction import queries_in
from fixturegen.queries.finding.files import Files
from fixturegen.queries.query import Skip
from tests.queries.support import GONE, KEPT, dashboard, found_in, judged, panel
from tests.support import put

RULES = """\
groups:
- name: one
  rules:
  - alert: First
    expr: up == 0
  - record: a:b
    expr: |
      sum(up)
"""


def places(text):
    return [(query.name, query.line) for query in found_in(text)]


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


def state(expr, *variables):
    return judged(found_in(dashboard(panel(expr), variables=variables)))[-1]["versions"]["1.34"]["state"]


def test_rules_are_found_in_each_document_and_wrapper():
    rule = "kind: PrometheusRule\nspec:\n" + textwrap.indent(RULES, "  ")
    listed = "kind: List\nitems:\n- kind: Service\n-\n" + textwrap.indent(rule, "  ")
    assert places(f"---\n{RULES}---\n# empty\n---\n{listed}") == [
        ("First", 6),
        ("a:b", 8),
        ("First", 23),
        ("a:b", 25),
    ]


def test_a_rule_with_no_expression_is_not_lost():
    assert places(RULES.replace("expr: up", "exp: up")) == [("First", 4), ("a:b", 7)]


def test_files_in_a_config_map_keep_their_lines():
    board = dashboard(panel("up > 7"))
    text = "kind: ConfigMap\ndata:\n  other.yml: 'a: ['\n  board.json: |-\n" + textwrap.indent(board, "    ")
    text += "\n  alerts.rules: |\n" + textwrap.indent(RULES, "    ")
    assert places(text)[:2] == [("Panel", line_of(text, "up > 7")), ("First", line_of(text, "up == 0"))]
    assert places(json.dumps(yaml.safe_load(text), indent=1))[0] == ("Panel", 5)


def test_a_dashboard_is_read_in_all_its_parts():
    board = dashboard(
        {"type": "row", "title": "Row", "datasource": {"type": "loki"}, "panels": [panel("a", "Nested")]},
        {"title": "Empty", "targets": [{"refId": "A", "expr": ""}, {"refId": "B"}]},
        rows=[{"title": "Old row", "panels": [panel("b", "Old")]}],
        variables=[
            {"name": "x", "type": "query", "query": {"query": "label_values(c, job)"}},
            {"name": "y", "type": "query", "datasource": {"type": "prometheus"}, "query": "d"},
            {"name": "z", "type": "custom", "query": "e,f"},
        ],
        annotations={"list": [{"name": "Deploys", "expr": "g"}]},
        __elements={"uid": {"model": panel("h", "Library")}},
    )
    found = found_in(json.dumps({"meta": {}, "dashboard": json.loads(board)}))
    assert {query.name: query.expr for query in found} == {
        "$x": "label_values(c, job)",
        "$y": "d",
        "Deploys": "g",
        "Nested": "a",
        "Old": "b",
        "Library": "h",
    }


def test_the_second_schema_of_dashboards_is_read():
    def element(title, group):
        query = {"kind": "DataQuery", "group": group, "spec": {"expr": "up"}}
        return {
            "kind": "Panel",
            "spec": {"title": title, "data": {"spec": {"queries": [{"spec": {"query": query}}]}}},
        }

    elements = {"a": element("Metrics", "prometheus"), "b": element("Logs", "loki")}
    text = json.dumps({"kind": "Dashboard", "spec": {"elements": elements, "layout": {}}})
    assert places(text) == [("Metrics", 1)]


def test_the_second_schema_has_variables_in_rows_and_tabs_and_annotations_of_any_source():
    def data_query(group, **spec):
        return {"kind": "DataQuery", "group": group, "spec": spec}

    def annotation(group):
        return {"spec": {"name": group, "query": data_query(group), "legacyOptions": {"expr": "a"}}}

    legacy = data_query("prometheus", __legacyStringValue="label_values(b, c)")
    variables = [
        {"kind": "QueryVariable", "spec": {"name": "x", "query": legacy}},
        {"kind": "CustomVariable", "spec": {"name": "m", "query": "d,e"}},
    ]
    rows = {"kind": "RowsLayout", "spec": {"rows": [{"spec": {"variables": variables}}]}}
    layout = {"kind": "TabsLayout", "spec": {"tabs": [{"spec": {"layout": rows}}]}}
    board = {"elements": {}, "layout": layout, "annotations": [annotation("loki"), annotation("prometheus")]}
    found = found_in(json.dumps(board))
    assert [(query.name, query.expr) for query in found] == [
        ("$x", "label_values(b, c)"),
        ("prometheus", "a"),
    ]
    assert found[0].variables == {"m": ["d", "e"]}


@pytest.mark.parametrize(
    ("source", "is_read"),
    [
        ({"type": "Prometheus"}, True),
        ({"type": "grafana-amazonprometheus-datasource", "uid": "loki"}, True),
        ("Prometheus-Temporal", True),
        ({"uid": "mysql-metrics"}, True),
        ({"type": "LOKI", "uid": "prometheus"}, False),
        ({"type": "camptocamp-prometheus-alertmanager-datasource"}, False),
    ],
)
def test_a_data_source_is_known_by_its_type(source, is_read):
    assert bool(found_in(dashboard(panel("up", datasource=source)))) == is_read


def test_a_group_gives_its_labels_and_its_language():
    groups = [
        {"labels": {"a": "1", "b": "1"}, "rules": [{"record": "r", "expr": "up", "labels": {"b": "2"}}]},
        {"type": "vlogs", "rules": [{"alert": "Logs", "expr": "error | stats count()"}]},
    ]
    rule, skip = queries_in("file", json.dumps({"kind": "VMRule", "spec": {"groups": groups}}))
    assert (rule.labels, skip) == ({"a": "1", "b": "2"}, Skip("file", "Logs", "vlogs"))


def test_the_labels_that_an_alert_or_a_legend_prints_are_found():
    annotations = {"summary": '{{ $labels.a }} {{ index $labels "b" }} {{ $externalLabels.no }} {{ $value }}'}
    alert = {"alert": "A", "expr": "up", "annotations": annotations, "labels": {"team": "{{ .Labels.c }}"}}
    target = {"expr": "up", "legendFormat": "{{d}} of {{ e }} {{__name__}} {{$variable}}"}
    found = found_in(json.dumps([alert, {"title": "Panel", "targets": [target]}]))
    assert [query.printed for query in found] == [("c", "a", "b"), ("d", "e")]


def test_other_data_sources_are_skipped():
    logs = '{app="a"} |= "error"'
    mixed = [
        {"datasource": {"type": "loki"}, "expr": logs},
        {"datasource": {"type": "prometheus"}, "expr": "up"},
    ]
    board = dashboard(
        panel(logs, "By type", datasource={"type": "loki", "uid": "x"}),
        panel(logs, "By name", datasource="Loki"),
        panel(logs, "By variable", datasource="$logs"),
        panel(logs, "By input", datasource="${DS_1}"),
        {"title": "SQL", "datasource": {"type": "mysql"}, "targets": [{"rawSql": "select 1"}]},
        {"title": "Mixed", "datasource": {"type": "datasource", "uid": "-- Mixed --"}, "targets": mixed},
        panel("up", "Default", datasource=None),
        panel("up", "Thanos", datasource="Thanos"),
        variables=[{"name": "logs", "type": "datasource", "query": "loki"}],
        __inputs=[{"name": "DS_1", "type": "datasource", "pluginId": "loki"}],
    )
    skipped = [item.name for item in queries_in("file", board) if isinstance(item, Skip)]
    assert skipped == ["By type", "By name", "By variable", "By input", "SQL", "Mixed"]
    assert [query.name for query in found_in(board)] == ["Mixed", "Default", "Thanos"]


@pytest.mark.parametrize(
    "expr",
    [
        'NAME{type="$x", job=~"${y:regex}", pod=~"[[z]]-.*", node="${a.b}"}',
        "rate(NAME[$__rate_interval]) + rate(NAME[${__range_s}s]) + rate(NAME[[[step]]])",
        "max_over_time(NAME[$range:$step]) + max_over_time(NAME[$range:]) + max_over_time(NAME[1h:${step}])",
        "NAME offset $shift + NAME offset -$shift + NAME @ ${__to:date:seconds}",
        "sum by ($group) (NAME) + sum(NAME) without (type, ${other:csv})",
        "sum by (type) (NAME) / on ([[label]]) group_left ($more) NAME",
        'NAME{$filter} + NAME{type="pods", $filter} + NAME{type="pods"$filter} + NAME{$label="a", type=$b}',
        'NAME{type$operator"nothing"} + NAME{job="a", type $operator "$b"}',
        "topk($count, NAME) > $limit * $__interval_ms / 1e+3",
        "$aggregate(NAME) + $aggregate by (type) (NAME) + $function(NAME[5m])",
        "NAME $operator 5",
        "sum(NAME $offset)",
        'label_replace(NAME, "a", "$1-${2}", "type", "(.*)$") # $comment\n + $b',
    ],
)
def test_a_variable_hides_nothing_wherever_it_stands(expr):
    assert state(expr.replace("NAME", "scheduler_cache_size")) == "holds"
    assert state(expr.replace("NAME", GONE)) == "breaks"


@pytest.mark.parametrize(
    "expr",
    ["$metric", "$metric * 2", "sum(rate(${prefix}_total[5m]))", "sum by (a) ($metric)", '{__name__="$m"}'],
)
def test_a_name_that_only_the_viewer_knows_never_holds(expr):
    assert state(expr) == "unknown"


def test_the_start_of_a_name_may_show_that_it_is_another_exporters():
    assert state("vault_route_${mount}_count") == "outside"
    assert state("scheduler_${what}_count") == "unknown"


def test_a_long_choice_that_is_used_often_is_not_written_out():
    assert state("$m " * 10_000, {"name": "m", "type": "constant", "query": f"{KEPT} " * 10**4}) == "unknown"


def test_each_fixed_choice_of_a_variable_is_judged():
    assert state("sum($m)", {"name": "m", "type": "constant", "query": KEPT}) == "holds"
    assert state("sum($m)", {"name": "m", "type": "custom", "query": f"{KEPT}, Cache : {GONE}"}) == "breaks"
    assert state(f"rate({KEPT}[$step])", {"name": "step", "type": "custom", "query": "auto,1m"}) == "holds"
    assert state(f'{KEPT}{{queue=~"$q"}}', {"name": "q", "type": "textbox", "query": ""}) == "holds"


def test_no_choice_is_passed_over_in_silence():
    def choices(*names):
        return {"name": "m", "type": "custom", "query": ",".join(names)}

    kept = [f"{KEPT} > {number}" for number in range(1000)]
    assert state("sum($m)", choices(*kept[:30], GONE)) == "breaks"
    assert state("sum($m)", choices(*kept, KEPT)) == "unknown"
    step = {"name": "step", "type": "custom", "query": "auto,1m"}
    assert state("max_over_time($m[$step])", step, choices(KEPT, GONE)) == "breaks"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f'label_values({KEPT}{{a!="b,c"}}, queue)', "holds"),
        ("label_values(apiserver_cache_list_total,resource_prefix)", "breaks"),
        (f"query_result(topk(5, {GONE}))", "breaks"),
        ("label_values(job)", "outside"),
        ("metrics(scheduler_.*)", "outside"),
    ],
)
def test_the_query_of_a_variable_is_judged(query, expected):
    (found,) = judged(found_in(dashboard(variables=[{"name": "x", "type": "query", "query": query}])))
    assert found["versions"]["1.34"]["state"] == expected


def test_anchors_and_merges_are_followed():
    text = "base: &base {for: 5m}\nrules:\n- {<<: *base, alert: A, expr: &e up}\n- {alert: B, expr: *e}\n"
    assert [(query.name, query.expr) for query in found_in(text)] == [("A", "up"), ("B", "up")]


def test_yaml_is_built_as_pyyaml_builds_it():
    text = "a: &a {x: one, y: ~}\nb: &b {x: two, z: 'null'}\nc: {<<: [*a, *b], y: own}\n---\n- ['']\n-\n"
    assert read_documents(text) == list(yaml.safe_load_all(text))


def doubling(line):
    return "a0: &a0 {k: v}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {line.replace('N', str(n))}\n" for n in range(25)
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (doubling("[*aN, *aN]"), "aliases make it larger"),
        (doubling("{<<: [*aN, *aN]}"), "aliases make it larger"),
        ("a: &a [*a]", "nests deeper"),
        ("a: " + "[" * 65 + "]" * 65, "nests deeper"),
        ('{"a":' * 10_000, "nests deeper"),
        (RULES + RULES, "`groups` is given twice"),
        ('{"panels": [], "panels": []}', "`panels` is given twice"),
        (dashboard(panel("up"))[:-20], "not whole JSON"),
        ("data:\n  a.json: '{\"panels\": ['", "in a.json, which starts on line 2"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_says_why(text, said):
    with pytest.raises(FormatError, match=said):
        found_in(text)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "big.yml").open("wb") as file:
        file.truncate(17 * 2**20)
    assert Files([path]).errors == [f"{path}: it is larger than the limit of 16 MiB."]


@pytest.mark.parametrize("text", [RULES, dashboard(panel("up", "Größe 😀"))], ids=["yaml", "json"])
def test_a_file_saved_on_windows_gives_the_same(tmp_path, text):
    clean = Files([path := put(tmp_path / "file", text)]).queries
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Files([path]).queries == clean != []
    path.write_bytes(text.encode("utf-16"))
    assert "UTF-16" in Files([path]).errors[0]


def test_a_folder_is_searched_once_and_its_other_files_are_passed_over(tmp_path):
    rules = put(tmp_path / "deep/rules.YAML", RULES)
    put(tmp_path / "template.yaml", "{{ not yaml")
    put(tmp_path / ".git/rules.yml", RULES)
    (tmp_path / "loop").symlink_to(tmp_path)
    files = Files([tmp_path, rules], tmp_path)
    assert [query.place for query in files.queries] == ["deep/rules.YAML:5", "deep/rules.YAML:7"]
    assert files.errors == []


KEYS = st.sampled_from(
    ["expr", "alert", "record", "labels", "panels", "rows", "targets", "title", "datasource"]
)
KEYS |= st.sampled_from(
    ["templating", "list", "type", "query", "name", "current", "variables", "spec", "data"]
)
WORDS = st.sampled_from(["up", "query", "custom", "constant", "datasource", "$x", "", None, 1, True])
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5)
)


@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=5))
def test_any_document_gives_queries_that_stand_in_it(document):
    text = yaml.safe_dump(document)
    for query in judged(found_in(text)):
        assert query["expr"] in text.splitlines()[query["line"] - 1].lower()
