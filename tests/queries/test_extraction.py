"""Files that are neither rules nor dashboards. What is read from them needs no fixture."""

import base64
import gzip
import json
import textwrap

import pytest

from fixturegen.formats.text import FormatError
from fixturegen.queries.finding.extraction import queries_in
from fixturegen.queries.finding.files import Files
from fixturegen.queries.finding.mentions import Vocabulary
from fixturegen.queries.needs.patterns import spellings
from fixturegen.queries.query import Filter, Query, Unparsed
from tests.support import put

A, B, OURS = "box_items", "box_items_total", "box_never_served"
WORDS = Vocabulary({A, B}, ["box_"], lambda word: word.startswith("box_"))
BOARD = json.dumps({"title": "Board", "panels": [{"title": "Items", "targets": [{"expr": A}]}]})


def read(text, name="file.yml"):
    found = queries_in(name, text, WORDS, is_named=False)
    return [(item.kind, item.expr, item.line) for item in found if isinstance(item, Query)]


def filters(text):
    return [item for item in queries_in("file.yml", text, WORDS) if isinstance(item, Filter)]


@pytest.mark.parametrize(
    "expr",
    [
        f"sum(rate({A}[{{{{.window}}}}]))",
        f"sum by (<<.GroupBy>>) ({A}{{<<.LabelMatchers>>,a='b'}})",
        f"{A}{{{{{{ .selector }}}}}} > {{{{ args.limit }}}}",
        f'{A}{{%(selector)s, pod="%s"}} > ${{limit}}',
        f"rate({OURS}[5m])",
        "max(level:box_items:rate5m)",
        f'{{__name__="{A}"}}',
    ],
)
def test_any_string_that_is_promql_and_names_a_metric_is_a_query(expr):
    assert read(json.dumps({"spec": [{"anything": expr}]})) == [("query", expr, 1)]


def test_a_name_alone_is_a_query_only_where_its_key_says_so():
    assert read(f"query: {A}\nmetric: {B}\n") == [("query", A, 1), ("mention", B, 2)]


def test_what_lies_beside_a_list_of_rules_is_read_too():
    assert read(f"rules: [{{alert: A, expr: up}}]\nslo: sum({A})\n") == [
        ("alert", "up", 1),
        ("query", f"sum({A})", 2),
    ]


def test_files_inside_files_have_a_limit():
    text = f"expr: sum({A})"
    for _ in range(3):
        text = json.dumps({"inner.yml": text})
    assert read(text) == [("query", f"sum({A})", 1)]
    with pytest.raises(FormatError, match="limit of 3 levels"):
        read(json.dumps({"inner.yml": text}))


def test_rules_and_panels_of_other_products_are_queries():
    rules = {"rules": [{"record": "a:b", "expression": f"sum({A})"}]}
    rows = {"title": "Board", "rows": [{"widgets": [{"promql": {"value": f"max({A})"}}]}]}
    panels = {"panels": [{"title": "Items", "targets": [{"query": f"min({A})"}]}]}
    assert [expr[:3] for _, expr, _ in read(json.dumps([rules, rows, panels]))] == ["sum", "max", "min"]


@pytest.mark.parametrize(
    "text",
    [
        "path: '{{ box_config_dir }}/conf'\nwhen: box_enabled and other_thing\nvars: [box_one, box_two]\n",
        "validations: [{expr: 'object.spec.replicas <= 5'}]\n",
        f"exclude: {{match_type: strict, names: [{A}]}}\n",
        f"tests: [{{input_series: [{{series: '{A}{{a=\"b\"}}'}}], promql_expr_test: [{{expr: {A}}}]}}]\n",
        f"- {{kind: queries, version: 1.34, causes: [{A}], query: {A}}}\n",
        f"# - {A}\nmetrics: []\n",
        f"exclude_metrics: [{A}, {B}]\nmetricDenylist: {A},{B}\n",
        f"rule: {{action: drop, source_labels: [__name__, le], regex: '{A};1'}}\n",
        f"name: my_{A}\nother: level:{A}:rate\n",
    ],
)
def test_what_reads_no_metric_gives_nothing(text):
    assert read(text) == []


@pytest.mark.parametrize(
    "text",
    [
        f"keep: [{A}, {OURS}, node_load1]",
        f"keep: {A}, {OURS}, node_load1",
        f"keep: '{A}|{OURS}'",
        "keep: box_(items|never_served)",
    ],
)
def test_a_list_mentions_its_known_names_and_each_stands_alone(text):
    assert [(item.expr, item.is_alone) for item in queries_in("file.yml", text, WORDS)] == [(A, True)]


def test_a_key_that_only_contains_such_a_word_hides_no_name():
    assert read(f"dropped_packets: {{metric: {A}}}\ndropwizard: [{B}]") == [
        ("mention", A, 1),
        ("mention", B, 2),
    ]


def test_a_key_is_a_mention_on_its_own_line():
    mapping = {"metrics": {"other_one": 1, A: {"as": "items"}, B: True}}
    assert read(json.dumps(mapping, indent=1), "file.json") == [("mention", A, 4), ("mention", B, 7)]
    assert read(f"metrics:\n- {A}: items\n") == [("mention", A, 2)]


def test_code_mentions_known_names_but_not_in_comments():
    code = f"""\
        // {A} is next.
        box_local := "{A}"
        run() /* Not
        {B} */
        log("we could not read {B} today")
        query = "up\\n{B}" + "avg:{A}{{*}}"
        {A} := fmt.Sprintf("rate({B}%s[5m])", end)
        """
    found = [(item.expr, item.line, item.is_alone) for item in queries_in("main.go", code, WORDS)]
    assert found == [(A, 2, True), (B, 5, False), (B, 6, False), (A, 6, False), (B, 7, False), (A, 7, False)]


@pytest.mark.parametrize(
    ("name", "code", "expr"),
    [
        ("a.py", f"""q = 'sum({A}{{{{a="{{}}"}}}})'.format(a)""", f'sum({A}{{a="${{blank}}"}})'),
        ("a.py", f"""q = (f'sum({A}{{{{a="{{b["c"]}}"}}}})'\n  ' > 1')""", f'sum({A}{{a="${{blank}}"}}) > 1'),
        ("a.ts", f"q = `rate({A}[${{window()}}])`", f"rate({A}[${{blank}}])"),
        ("a.go", f'q := "sum({A}{{a=%q}}) > %[2]v"', f"sum({A}{{a=%q}}) > %[2]v"),
        ("a.sh", f"promtool query instant here 'sum({A})'", f"sum({A})"),
    ],
)
def test_a_literal_is_a_query_once_its_blanks_are_filled(name, code, expr):
    assert read(code, name) == [("query", expr, 1)]


def test_rules_in_a_string_of_code_are_read_as_rules():
    code = f"data = <<EOT\ngroups:\n- rules:\n  - alert: A\n    expr: {A} > ${{var.limit}}\nEOT\n"
    assert read(code, "main.tf") == [("alert", f"{A} > ${{var.limit}}", 5)]


def test_a_template_may_print_its_expression_or_take_all_of_it_from_elsewhere():
    printed = f'{{{{ printf "sum({A}{{a=\\"%s\\"}})" .Values.a }}}}'
    template = f"- alert: A\n  expr: {printed}\n- alert: B\n  expr: {{{{ .Values.expr }}}}\n"
    assert read(template) == [("alert", f'sum({A}{{a="%s"}})', 2)]


def test_a_dashboard_in_a_template_may_have_a_blank_for_a_value():
    board = "{{`" + BOARD[:-1] + ', "editable":`}}{{ .Values.editable }}{{`}`}}'
    assert read(f"{{{{- if .Values.on }}}}\ndata:\n  a.json: |-\n    {board}\n{{{{- end }}}}\n") == [
        ("panel", A, 4)
    ]


def test_each_branch_of_a_template_is_read_on_its_own_line():
    template = f"""\
        {{{{- /* Not {B}. */ -}}}}
        {{{{- $old := "{B}" }}}}
        metadata:
          labels: {{{{- include "labels" . | nindent 4 }}}}
        rules:
        - alert: A
        {{{{- if .Values.a }}}}
          expr: sum by ({{{{ range .Values.labels }}}}{{{{ . }}}},{{{{ end }}}}a) ({A})
        {{{{- else if .Values.b }}}}
          expr: max({A}) > {{{{ .Values.limit }}}}
        {{{{- else }}}}
          expr: min({A})
        {{{{- end }}}}
          annotations: {{summary: 'In {{{{`{{{{`}}}} $labels.b {{{{`}}}}`}}}}'}}
        """
    found = queries_in("a.yaml", textwrap.dedent(template), WORDS)
    assert [(item.expr, item.line, item.printed) for item in found] == [
        (f"sum by ($blank,a) ({A})", 8, ("b",)),
        (f"max({A}) > $blank", 10, ("b",)),
        (f"min({A})", 12, ("b",)),
        (B, 2, ()),
    ]


@pytest.mark.parametrize(
    "line", [f"{{alert: Large, expr: {A} > 1", f"select {A} from metrics", f"promtool query instant here {A}"]
)
def test_a_run_of_words_that_is_no_sentence_hides_no_name(line):
    assert read(line, "script") == [("mention", A, 1)]


@pytest.mark.parametrize(
    ("name", "text"), [("notes.md", A), ("CHANGELOG", A), ("saved.txt", f"# HELP {A} Items.\n{A} 1\n")]
)
def test_prose_and_a_saved_scrape_read_no_metric(name, text):
    assert read(text, name) == []


def test_a_template_that_gives_no_yaml_is_read_as_code_and_a_broken_rule_file_is_refused():
    rules = f"rules:\n- alert: A\n  expr: {A} > 1\n  summary: {{{{ $labels.pod }}}} is full\n"
    assert read("{{- if .Values.on }}\n" + rules) == [("alert", f"{A} > 1", 4)]
    mention, unparsed = queries_in("a.yaml", "{{- if .Values.on }}[\n" + rules, WORDS)
    assert (mention.kind, mention.line, unparsed) == ("mention", 4, Unparsed("a.yaml"))
    with pytest.raises(FormatError, match="line 4 is not valid YAML"):
        read(rules)


def test_broken_data_that_names_a_metric_is_refused_as_its_labels_would_go_unjudged():
    with pytest.raises(FormatError, match="Indent with spaces"):
        read(f"slo:\n\tquery: sum by (a) ({A})\n")
    assert read("other:\n\tkey: box_unknown\n") == []
    assert read(f"query: {{{{ function }}}}({A})\n") == [("query", f"$blank({A})", 1)]


def packed(text):
    return base64.b64encode(gzip.compress(text.encode())).decode()


@pytest.mark.parametrize(
    "text",
    [
        f"spec:\n  gzipJson: {packed(BOARD)}\n",
        f"binaryData:\n  board.json.gz: {packed(BOARD)}\n",
        f"binaryData:\n  board.json: {base64.b64encode(BOARD.encode()).decode()}\n",
        f"data:\n  any-key: '{BOARD}'\n",
    ],
    ids=range(4),
)
def test_a_dashboard_is_read_however_it_is_packed(text):
    assert read(text) == [("panel", A, 2)]


@pytest.mark.parametrize(
    ("content", "said"),
    [(packed(BOARD)[:-24], "damaged"), (packed(BOARD)[:41], "cut short"), (packed(" " * 2**25), "16 MiB")],
    ids=range(3),
)
def test_packed_data_that_cannot_be_read_says_why(content, said):
    with pytest.raises(FormatError, match=said):
        read(f"gzipJson: {content}")


def test_a_place_names_its_template_its_object_and_its_dashboard(tmp_path):
    config_map = f"kind: ConfigMap\nmetadata: {{name: boards}}\ndata:\n  a.json: '{BOARD}'\n"
    text = f"---\n# Source: chart/templates/a.yaml\n{config_map}---\n# Source: chart/b.yaml\nquery: {B}\n"
    assert [query.within for query in Files([put(tmp_path / "a.yml", text)], vocabulary=WORDS).queries] == [
        ("chart/templates/a.yaml", "ConfigMap boards", 'dashboard "Board"'),
        ("chart/b.yaml",),
    ]


def test_a_filter_knows_its_job_its_path_and_its_scrape():
    config = """\
        scrape_configs:
        - job_name: nodes
          relabel_configs: [{target_label: __metrics_path__, replacement: /metrics/cadvisor}]
          metric_relabel_configs:
          - {action: drop, source_labels: [__name__], regex: a}
          - {action: keep, source_labels: [__name__], regex: b}
          - {action: drop, source_labels: [__name__, image], regex: c}
          - {action: drop, source_labels: [__name__], regex: "("}
        """
    monitor = (
        "kind: PodMonitor\nmetadata: {name: box}\nspec: {endpoints: [{path: /x, metricRelabelings: [RULE]}]}"
    )
    text = "kind: ConfigMap\nmetadata: {name: config}\ndata:\n  prometheus.yml: |\n"
    text += textwrap.indent(textwrap.dedent(config), "    ")
    found = filters(
        f"{text}---\n" + monitor.replace("RULE", "{action: Drop, sourceLabels: [__name__], regex: d}")
    )
    assert [(each.action, each.pattern, each.job, each.path, each.line) for each in found] == [
        ("drop", "a", "nodes", "/metrics/cadvisor", 9),
        ("keep", "b", "nodes", "/metrics/cadvisor", 10),
        ("drop", "d", "box", "/x", 16),
    ]
    assert found[0].endpoint == found[1].endpoint != found[2].endpoint


def test_a_keep_rule_mentions_what_it_spells():
    pattern = "(up|box_(items(_total)?|jobs|jobs_.*|it.*)|node_.*)"
    text = f"- {{action: keep, source_labels: [__name__], regex: '{pattern}'}}"
    assert [expr for _, expr, _ in read(text)] == [B, A, '{__name__=~"box_it.*"}']


def test_a_pattern_with_too_many_spellings_is_refused():
    assert spellings("^(?:a|b)_(c|d)$") == ["a_c", "a_d", "b_c", "b_d"]
    with pytest.raises(FormatError, match="limit of 20000"):
        spellings("(a|b)" * 40)


def test_every_file_of_a_folder_is_read_or_counted(tmp_path):
    put(tmp_path / "elsewhere/main.py", f'NAME = "{A}"')
    tree = put(tmp_path / "tree/vendor/lib.py", f'NAME = "{A}"').parents[1]
    (tree / "linked").symlink_to(tmp_path / "elsewhere")
    (tree / "board.json.gz").write_bytes(gzip.compress(BOARD.encode()))
    (tree / "latin.c").write_bytes(f'/* Größe */\nchar *name = "{B}";'.encode("latin-1"))
    (tree / "logo.png").write_bytes(b"\x89PNG\0" + A.encode())
    put(tree / "tsconfig.json", '{"a": 1, // No JSON.\n}')
    put(tree / "go/vendor/modules.txt", A)
    files = Files([tree], tree, vocabulary=WORDS, excluded=["tree/vendor"])
    assert [query.place for query in files.queries] == ["board.json.gz:1", "latin.c:2", "linked/main.py:1"]
    assert (files.without_metrics, files.errors) == (["tsconfig.json"], [])
    assert files.not_read == ["logo.png", "go/vendor/"]
