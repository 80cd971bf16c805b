"""Whole folders: the shared cases, files that have nothing to do with a query, and other languages."""

import json
import random
import textwrap

import pytest
import yaml

from fixturegen.queries.finding.files import Files
from fixturegen.queries.finding.mentions import vocabulary_of
from fixturegen.queries.judging.options import judge_queries, names_of
from fixturegen.queries.judging.results import Options
from fixturegen.root.root import Root
from tests.queries.support import GONE, KEPT, SUCCESSOR, dashboard, rule_file
from tests.support import fixturegen, put

UPGRADE = ("--from=1.33", "--to=1.34")
WATCHES = "apiserver_watch_events_total"  # It loses the label `kind` in 1.34.
# With whether the upgrade fails each, and its state on 1.34.
EXPRESSIONS = {
    f'sum by (queue) ({KEPT}{{job="kube-scheduler"}}) > 5': (False, "holds"),
    f'max({GONE}{{type="pods"}})': (True, "breaks"),
    f"sum({GONE}) or sum({SUCCESSOR})": (False, "holds"),
    f"sum by (kind) (rate({WATCHES}[5m]))": (True, "breaks"),
    f'sum by (kind) (rate({WATCHES}{{env="prod"}}[5m]))': (True, "breaks"),
    f'rate({WATCHES}{{kind!="Pod"}}[5m])': (True, "unknown"),
    'rate(etcd_requests_total{type=~"pods|deployments\\\\.apps"}[5m])': (True, "breaks"),
    'rate(apiserver_flowcontrol_work_estimated_seats_bucket{le="10"}[5m])': (True, "breaks"),
    'rate(apiserver_request_duration_seconds_bucket{le="1"}[5m])': (False, "breaks"),
    f'{KEPT}{{env="prod"}}\n* on (instance) group_left () {GONE}': (True, "breaks"),
    f'{KEPT}{{env="prod"}} > 1': (False, "unknown"),
    "rate(scheduler_invented_total[5m])": (False, "unknown"),
}


@pytest.fixture(autouse=True)
def outside_any_root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_shared_folder_has_its_result(shared, tmp_path, monkeypatch):
    cases, wrong = yaml.safe_load((shared / "cases/folders.yml").read_text()), {}
    for name, case in cases.items():
        rules = {file: rule_file(expr) for file, expr in case.get("rules", {}).items()}
        for file, text in {"healthy.yml": rule_file(KEPT), **rules, **case.get("files", {})}.items():
            put(tmp_path / name / file, text)
        monkeypatch.chdir(tmp_path / name)
        result = fixturegen("queries", *case["args"], ".")
        queries = (
            fixturegen("queries", *case["args"], ".", "--format=json").json["queries"]
            if "never" in case
            else []
        )
        states = {each["state"] for query in queries for each in query["versions"].values()}
        if (
            result.code != case["exit"]
            or case.get("says", "") not in result.out
            or case.get("never") in states
        ):
            wrong[name] = result
    assert wrong == {}
    assert len(cases) >= 29


def unrelated_file(chance):
    names = [
        GONE,
        SUCCESSOR,
        KEPT,
        WATCHES,
        "etcd_requests_total",
        "apiserver_request_total",
        "kubelet_running_pods",
    ]
    name, other = chance.sample(names, 2)
    job = chance.choice(["kube-scheduler", "apiserver", "etcd", "shop"])
    pattern = chance.choice([name, f"{name}|{other}", "scheduler_.*", ".*"])
    relabel = {"source_labels": ["__name__"], "regex": pattern, "action": chance.choice(["keep", "drop"])}
    return chance.choice(
        [
            ("yml", json.dumps({"scrape_configs": [{"job_name": job, "metric_relabel_configs": [relabel]}]})),
            ("yml", rule_file(f'{name}{{env="prod"}}', 'up{env="prod", kind="a"}')),
            ("yml", rule_file(records=[(f"other:rule_{chance.randrange(9)}", f"sum({name})")])),
            ("yml", f"[{name}, {other}]"),
            ("go", f'package a\n\n// {name}\nvar b = []string{{"{name}", `sum by (env) ({other})`}}\n'),
            ("md", f"We moved from {name} to {other}."),
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_unrelated_files_never_change_whether_an_upgrade_fails_a_query(tmp_path, seed):
    chance = random.Random(seed)
    put(tmp_path / "own/rules.yml", rule_file(*EXPRESSIONS))
    put(tmp_path / "own/list.yml", f"[{GONE}, {KEPT}]")
    for number in range(chance.randint(3, 25)):
        suffix, text = unrelated_file(chance)
        put(tmp_path / chance.choice(["own", "a", "z/deep"]) / f"{number}.{suffix}", text)
    put(
        tmp_path / "a/drop.yml",
        "- {job_name: apiserver, rules: [{source_labels: [__name__], regex: .*, action: drop}]}",
    )

    def fails(*options):
        queries = fixturegen("queries", *UPGRADE, ".", "--format=json", *options).json["queries"]
        return [query["fails"] for query in queries if query["file"] in ("own/list.yml", "own/rules.yml")]

    expected = [True, False, *(fails for fails, _ in EXPRESSIONS.values())]
    assert fails() == expected
    # A filter that is named may drop a successor. It excuses nothing.
    assert all(found for found, wanted in zip(fails("--filters-from=."), expected, strict=True) if wanted)


REQUESTS, LISTS = "etcd_requests_total", "apiserver_storage_list_total"
VARIABLE = {"name": "a", "type": "query", "query": f"query_result({REQUESTS})", "regex": '/type="([^"]+)"/'}
KEEP = {"source_labels": ["__name__"], "action": "keep", "regex": f"{GONE}|up"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yml", rule_file(f'{REQUESTS}{{type="pods"}} > 5 or {REQUESTS}{{operation="create"}} > 9')),
        ("a.yml", rule_file(f'{WATCHES}{{kind="Pod"}} > 5 or {WATCHES}{{resource="secrets"}} > 5')),
        ("a.yml", rule_file(f'{GONE}{{type="nodes"}} > 5 or {SUCCESSOR}{{type="pods"}} > 9')),
        ("a.yml", rule_file(f'{{__name__=~"{GONE}|scheduler_pending_.*"}}')),
        ("a.yml", rule_file(f'{LISTS}{{resource!="widgets.example.com"}}')),
        ("a.yml", f"- alert: A\n  expr: sum by ({{{{ if .Values.a }}}}a,{{{{ end }}}}type) ({REQUESTS})"),
        ("a.yml", f"- alert: A\n  expr: up\n  annotations: {{a: '{{{{ query \"sum({GONE})\" }}}}'}}"),
        ("a.yml", f"metric: {REQUESTS}{{job='a'}}\ngrouping: [type]"),
        ("a.json", dashboard(variables=[VARIABLE])),
        ("a.go", f'var q = fmt.Sprintf("sum by (%s) (rate({WATCHES}[5m]))", "kind")'),
        ("a.go", f'var q = fmt.Sprintf(`{LISTS}{{resource="%s"}}`, "deployments.apps")'),
        ("a.py", f'Target(expr="rate({REQUESTS}[5m])", legend="{{{{type}}}}")'),
        ("a.py", f'get("/query?query=sum%28{GONE}%29")'),
    ],
    ids=range(13),
)
def test_a_loss_that_is_hard_to_see_fails_the_upgrade(tmp_path, name, text):
    assert fixturegen("queries", *UPGRADE, put(tmp_path / name, text)).code == 1


def test_a_fallback_that_asks_the_same_holds_unless_a_named_filter_drops_it(tmp_path):
    same = [f'{WATCHES}{{kind="Pod"}} or {WATCHES}{{resource="pods"}}', f"{GONE} or {SUCCESSOR}"]
    rules = put(tmp_path / "a.yml", rule_file(*same))
    config = put(tmp_path / "b.yml", json.dumps({"job_name": "kube-scheduler", "rules": [KEEP]}))
    assert fixturegen("queries", *UPGRADE, rules).code == 0
    assert fixturegen("queries", *UPGRADE, rules, f"--filters-from={config}").code == 1
    older = put(tmp_path / "c.yml", rule_file(same[1]))
    assert fixturegen("queries", "--version=1.33", older, f"--filters-from={config}").code == 0


def in_each_language(expr):
    quoted, block = json.dumps(expr), textwrap.indent(expr, "      ")
    rule = f"groups:\n- name: a\n  rules:\n  - alert: A\n    expr: |\n{block}\n"
    joined = quoted.replace("(", '(" +\n\t"', 1)
    braced = json.dumps(expr.replace("{", "{{").replace("}", "}}"))
    return {
        "rules.yml": rule,
        "helm.yaml": f"{{{{- if .Values.on }}}}\n{rule}    for: {{{{ .Values.wait }}}}\n{{{{- end }}}}\n",
        "raw.go": f"package a\n\nconst q = `{expr}`\n",
        "joined.go": f"package a\n\nvar q = fmt.Sprintf({joined})\n",
        "plain.py": f"Q = {expr!r}\n",
        "triple.py": f'Q = (\n    r"""{expr} """\n)\n',
        "formatted.py": f'Q = f{braced[:-1]} != {{limit:.1f}}"\n',
        "string.tf": f'resource "a" "b" {{\n  query = {quoted[:-1]} != ${{var.limit}}"\n}}\n',
        "heredoc.tf": f'resource "a" "b" {{\n  query = <<-EOT\n{block}\n  EOT\n}}\n',
        "block.jsonnet": f"{{\n  alert: 'A',\n  expr: |||\n{block}\n      != %(limit)s\n  ||| % c,\n}}\n",
        "string.libsonnet": f"{{ expr: {quoted} }}\n",
        "a.ts": f"export const q = {quoted};\n",
        "a.promql": f"{expr}\n",
    }


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
def test_an_expression_has_one_state_in_every_language(tmp_path, expr):
    files = in_each_language(expr)
    for name, text in files.items():
        put(tmp_path / name, text)
    queries = fixturegen("queries", *UPGRADE, ".", "--format=json").json["queries"]
    found = [(query["file"], query["fails"], query["versions"]["1.34"]["state"]) for query in queries]
    assert found == [(name, *EXPRESSIONS[expr]) for name in sorted(files)]


def shared_cases(shared):
    """Yield the name and the files of each shared case of queries."""
    for file in ("queries", "names", "expressions", "next-releases", "files", "folders"):
        for name, case in yaml.safe_load((shared / f"cases/{file}.yml").read_text()).items():
            rules = case.get("rules") or ({"rules.yml": case["expr"]} if "expr" in case else {})
            files = {
                path: rule_file(expr, records=case.get("record", {}).items()) for path, expr in rules.items()
            }
            files |= case.get("files", {}) | ({case["file"]: case["text"]} if "file" in case else {})
            yield f"{file}-{name}", {"healthy.yml": rule_file(KEPT), **files}


def test_queries_and_diff_agree_on_every_shared_case(shared, tmp_path):
    root = tmp_path / "root"
    assert fixturegen("init", "1.29", "1.33", "1.34", "1.36", root=root).code == 0
    for name, files in (cases := dict(shared_cases(shared))).items():
        put(root / f"queries/{name}/queries.yml", f"files: [files/{name}]")
        for path, text in files.items():
            put(root / "files" / name / path, text)
    seen, opened = set(), Root(root)
    for old, new in (("1.29", "1.33"), ("1.33", "1.34"), ("1.34", "1.36")):
        verdicts = fixturegen("diff", old, new, "--format=json", root=root).json["verdicts"]
        of_diff = {each["consumer"]: each["verdict"] for each in verdicts if each["kind"] == "queries"}
        of_queries = {}
        for name in cases:
            found = Files([root / "files" / name], vocabulary=vocabulary_of(names_of(opened))).queries
            of_queries[name] = judge_queries(found, opened, Options(old=old, new=new)).verdict.result
        assert of_diff == of_queries
        seen.update(of_diff.values())
    assert seen == {"holds", "unknown", "breaks"}
