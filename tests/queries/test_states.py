import re

import pytest
import yaml

from fixturegen.queries.bounds import spellings_of
from tests.queries.support import GONE, KEPT, UNSEEN, found_in, judged, on, released, rule_file
from tests.support import SCHEDULER, edit, fixturegen, frozen, put

EVENTS = "scheduler_queue_incoming_pods_total"  # Its event PodAdd is UnschedulablePodAdd from 1.32.
BUCKETS = "scheduler_scheduling_attempt_duration_seconds_bucket"
REQUESTS = "apiserver_request_duration_seconds"
CACHE = "apiserver_cache_list_total"  # 1.34 has `group` and `resource` in place of `resource_prefix`.


def test_every_shared_case_has_its_states(shared, tmp_path):
    cases = yaml.safe_load((shared / "cases/queries.yml").read_text())
    for name, case in cases.items():
        put(tmp_path / f"{name}.yml", rule_file((name, case["expr"]), records=case.get("record", {}).items()))
    found = fixturegen("queries", tmp_path, "--format=json", root=released()).json["queries"]
    states = {
        query["name"]: {
            version: query["versions"][version]["state"] for version in cases[query["name"]]["states"]
        }
        for query in found
        if query["kind"] == "alert"
    }
    assert states == {name: case["states"] for name, case in cases.items()}


@pytest.mark.parametrize(
    "expr",
    [
        f"{KEPT} and {GONE}",
        f"{KEPT} unless {GONE}",
        f"{GONE} unless {KEPT}",
        f"{GONE} * on () group_left node_load1",
        f"{GONE} + on () {UNSEEN}",
        f"-max_over_time(sum({GONE})[1h:5m] offset 1d)",
        f"topk(scalar(sum({GONE})), {KEPT})",
        f"clamp_max({KEPT}, scalar({GONE}))",
        f"vector(scalar({GONE}))",
        f"vector(0) or {GONE}",
        f"sum({GONE}) or on () (vector(0) + time())",
        f'{GONE} or label_replace(vector(0), "a", "b", "", "")',
        f"{GONE} or 0 * {KEPT}",
        f"{GONE} or sum(up * 0) + 1",
        f"{GONE} or (vector(0) and on () {KEPT})",
        f"absent({GONE}) or {KEPT} > 1 or {KEPT} < 0",
        f'label_replace({CACHE}, "resource", "$1", "resource_prefix", "(.*)")',
        f"{GONE} > 5 or absent(up)",
        f"absent({GONE}) or absent({KEPT})",
        f"absent_over_time({GONE}[1h]) == 1 or {KEPT}",
        f'{{__name__="{GONE}"}}',
        f'{{"{GONE}"}}',
        '{__name__=~"scheduler_scheduler_cache.*"}',
        '{__name__=~"scheduler_.*cache_size", __name__!="scheduler_cache_size"}',
        f'{GONE}{{job="mine"}}',
        f'{CACHE}{{resource_prefix="/pods"}}',
        f'{CACHE}{{resource_prefix!=""}}',
        f"sum by (resource_prefix) (rate({CACHE}[5m]))",
        f"sum by (resource_prefix) (sum without (index) ({CACHE}))",
        f"sum by (resource_prefix) (topk(3, {CACHE}))",
        f"up * on (resource_prefix) {CACHE}",
        f"up * on (instance) group_left (resource_prefix) {CACHE}",
        f"sum by (resource_prefix) (up * on (instance) group_right {CACHE})",
        f'label_replace({CACHE}, "a", "$1", "resource_prefix", "(.*)")',
        f'label_join({CACHE}, "a", "-", "index", "resource_prefix")',
    ],
)
def test_it_breaks_where_its_need_goes(expr):
    assert on("1.33", expr)["state"] != "breaks"
    assert on("1.34", expr)["state"] == "breaks"


@pytest.mark.parametrize(
    "expr",
    [
        "vector(1)",
        f"{KEPT} or {GONE}",
        f"{GONE} or {UNSEEN} or {KEPT} or vector(0)",
        f"absent({GONE} or {KEPT})",
        f"absent({GONE}) and absent({KEPT})",
        f"{KEPT} unless {UNSEEN}",
        '{__name__=~"scheduler_.*"}',
        f'{{__name__=~"{GONE}|{KEPT}"}}',
        f'{KEPT}{{job="x", instance="y", cluster="z", node="n", namespace="kube-system", pod=~"a.+"}}',
        f'{KEPT}{{queue!="nothing", other!="x", another="", third=~".*"}}',
        f'{KEPT}{{queue=~"(?i)ACTIVE"}}',
        f"{KEPT}{{queue=~`[[:alpha:]]\\w+`}}",
        f"{KEPT} # of {GONE} `\\`",
        f"holt_winters({KEPT}[1h], 0.5, 0.5)",
        f"sum without (resource_prefix) ({CACHE})",
        f"sum by (resource, resource_prefix) ({CACHE})",
        f'sum by (resource) (label_replace({CACHE}, "resource", "$1", "resource_prefix", "/(.+)"))',
        f"sum by (le, verb) ({REQUESTS}_count)",
        f'{CACHE}{{resource_prefix!="/pods"}}',
        f'sum by (made) (label_replace({KEPT}, "made", "$1", "queue", "(.*)"))',
        f'sum by (made) (count_values("made", {KEPT}))',
        f"sum by (git_version) ({KEPT} * on (instance) group_left (git_version) kubernetes_build_info)",
        'container_cpu_usage_seconds_total{namespace="shop", container="web", image=~".*/web:.*"}',
        'rest_client_requests_total{code="418"}',
        'apiserver_request_total{resource="widgets", group="example.com"}',
        'scheduler_schedule_attempts_total{result="error"}',
        'workqueue_depth{name="mine"}',
        f"histogram_quantile(0.9, sum by (le) (rate({BUCKETS}[5m])))",
        f'{BUCKETS}{{le="+Inf"}}',
        f'{BUCKETS}{{le="0.001"}}',
        f'{REQUESTS}_bucket{{le="1"}} / ignoring (le) {REQUESTS}_count',
        f"histogram_quantile(0.9, {REQUESTS}_bucket) > {REQUESTS}_sum / {REQUESTS}_count",
        'go_gc_duration_seconds{quantile="0.5"}',
        "container_memory_rss / container_spec_memory_limit_bytes",
    ],
)
def test_a_healthy_query_holds(expr):
    assert on("1.34", expr)["state"] == "holds"


@pytest.mark.parametrize(
    ("expr", "state", "said"),
    [
        (f"{GONE} or {UNSEEN}", "not_seen", UNSEEN),
        (f"{UNSEEN} / node_load1", "not_seen", UNSEEN),
        (f"{GONE} or node_load1", "outside", "node_load1"),
        (f"{KEPT} unless node_load1", "outside", "node_load1"),
        (f'{KEPT}{{queue="activ"}}', "not_seen", "values here are active, backoff"),
        (f'{KEPT}{{qeue="active"}}', "not_seen", "It has queue"),
        (f'{KEPT}{{env="prod"}}', "not_seen", "scraper label"),
        (f"{KEPT}_total", "not_seen", f"There is {KEPT}."),
        (f"rate({REQUESTS}[5m])", "not_seen", "is a histogram"),
        ('{__name__=~"scheduler_binding_.*"}', "not_seen", "No fixture serves"),
        (f'{REQUESTS}_bucket{{le="0.77"}}', "breaks", "The nearest are 0.6, 0.8."),
        (f'{REQUESTS}_bucket{{le="1.00"}}', "breaks", 'no le="1.00"'),
        (f'{REQUESTS}_bucket{{le=~"0.77|0.78"}}', "breaks", "It has 0.005, 0.025"),
        (f'{REQUESTS}_count{{le="1"}}', "breaks", "has no le"),
        (f'{REQUESTS}_bucket{{le="1"}} / {REQUESTS}_count', "holds", "ignoring(le)"),
        (f"histogram_quantile(0.9, rate({REQUESTS}_sum[5m]))", "breaks", "has no le"),
        ("histogram_quantile(0.9, go_gc_duration_seconds_bucket)", "breaks", "is a summary"),
        ('go_gc_duration_seconds{quantile="0.99"}', "breaks", 'no quantile="0.99"'),
        ("node_memory_MemAvailable_bytes", "outside", "none of the sources"),
        ("job:requests:rate5m", "outside", "no rule"),
        ("scheduler_x:y:z", "outside", "no rule"),
        ('process_open_fds{shop="a"}', "outside", "another program"),
        ('grpc_server_handled_total{job=~"thanos.*", grpc_method="Series"}', "outside", "another program"),
        ('grpc_server_handled_total{job=~".*etcd.*", grpc_method="Series"}', "not_seen", "in any fixture"),
        ('rest_client_request_latency_seconds_count{job="kubernetes-nodes"}', "not_seen", "No fixture"),
        ("up", "outside", "none of the sources"),
        ('{job="apiserver"}', "outside", "names no metric"),
        ('rest_client_request_latency_seconds_count{job="my-operator"}', "outside", "library"),
        ('rest_client_request_latency_seconds_count{job="apiserver"}', "not_seen", "No fixture"),
        (f'{KEPT}{{queue=~"("}}', "unknown", "not PromQL"),
        (f'{KEPT}{{queue="a" or queue="b"}}', "unknown", "not PromQL"),
        (f"rate({KEPT}[$__interval])", "unknown", "not PromQL"),
        ("", "unknown", "not PromQL"),
        pytest.param("(" * 20_000 + "up" + ")" * 20_000, "unknown", "limit of 500", id="brackets"),
        pytest.param("up" + "+up" * 200, "unknown", "limit of 128 levels", id="depth"),
        pytest.param("up" + " " * 70_000, "unknown", "limit of 65536", id="length"),
    ],
)
def test_the_reason_says_what_is_known(expr, state, said):
    found = on("1.34", expr)
    assert found["state"] == state
    assert said in found["reason"]


def test_a_break_names_the_need_the_evidence_and_the_replacement():
    found = on("1.34", f"sum({GONE})")
    assert found["missing"] == [GONE]
    assert "deprecated in 1.33, hidden from 1.34" in found["reason"]
    assert found["replacements"] == {GONE: "scheduler_cache_size"}


def test_a_renamed_value_breaks_in_both_directions_of_time():
    old, new = f'{EVENTS}{{event="PodAdd"}}', f'{EVENTS}{{event=~"Unschedulable.*Add"}}'
    assert on("1.34", old)["replacements"] == {old: 'event="UnschedulablePodAdd"'}
    assert on("1.31", new)["state"] == "breaks"
    assert on("1.32", new)["state"] == "holds"


@pytest.mark.parametrize(
    ("version", "expr", "note"),
    [
        ("1.33", GONE, "deprecated in 1.33, hidden from 1.34"),
        ("1.34", f"{GONE} or {KEPT}", f"does not rest on {GONE} alone"),
        ("1.34", f'{REQUESTS}_bucket{{le="1"}}', 'Prometheus 3 "1.0"'),
        ("1.34", f'{REQUESTS}_bucket{{le="1.0"}}', 'Prometheus 2 stores "1"'),
        ("1.34", f'{EVENTS}{{event=~"PodAdd|ScheduleAttemptFailure"}}', 'no longer has event="PodAdd"'),
        ("1.34", f'{EVENTS}{{event!="PodAdd"}}', 'no longer has event="PodAdd"'),
        ("1.34", f'{CACHE}{{resource_prefix!="/pods"}}', "leaves nothing out"),
    ],
)
def test_it_holds_with_a_note(version, expr, note):
    found = on(version, expr)
    assert found["state"] == "holds"
    assert note in found["reason"]


@pytest.mark.parametrize(
    "expr", [f'{REQUESTS}_bucket{{le=~"1(\\\\.0)?"}}', f'{EVENTS}{{event=~"PodAdd|UnschedulablePodAdd"}}']
)
def test_a_query_that_fits_both_has_no_note(expr):
    assert on("1.34", expr)["notes"] == []


@pytest.mark.parametrize(
    ("bound", "two", "three"),
    [
        (0.0, "0", "0.0"),
        (100000.0, "100000", "100000.0"),
        (1e6, "1e+06", "1e+06"),
        (1048576.0, "1.048576e+06", "1.048576e+06"),
        (1e10, "1e+10", "1e+10"),
        (0.0001, "0.0001", "0.0001"),
        (9.999999999999999e-06, "9.999999999999999e-06", "9.999999999999999e-06"),
    ],
)
def test_a_bound_is_spelled_as_go_spells_it(bound, two, three):
    assert spellings_of(bound) == (two, three)


def test_a_label_that_only_one_side_gains_breaks_a_join(root):
    size = "scheduler_cache_size"
    edit(root / SCHEDULER / "metrics.1.34", f"\n{size}{{", f'\n{size}{{shard="a",')
    exprs = [f"{size} / ignoring (type{more}) group_left () go_goroutines" for more in ("", ", shard")]
    plain, mended = (query["versions"] for query in judged(found_in(rule_file(*exprs)), root))
    assert plain["1.33"]["state"] == "holds"
    assert plain["1.34"]["state"] == "breaks"
    assert "ignoring(shard)" in plain["1.34"]["reason"]
    assert mended["1.34"]["state"] == "holds"


@pytest.mark.parametrize(
    ("old", "new", "expr", "state"),
    [
        (
            r'(?m)^(scheduler_pending_pods)\{queue="\w+"\} .*\n(\1.*\n)*',
            r'\1{queue=""} 1\n',
            f"sum by (queue) ({KEPT})",
            "not_seen",
        ),
        (r"(?m)^scheduler_pending_pods.*\n", "", KEPT, "not_seen"),
        (r'(?m)^scheduler_pending_pods\{queue="gated".*\n', "", f'{KEPT}{{queue="gated"}}', "holds"),
        (
            r'(?m)^scheduler_preemption_victims_bucket\{le="2".*\n',
            "",
            'scheduler_preemption_victims_bucket{le="2"}',
            "breaks",
        ),
        (
            r"(?m)^.*_victims_bucket.*\n|(?<=TYPE scheduler_preemption_victims )histogram",
            lambda found: "summary" * (found[0] == "histogram"),
            "scheduler_preemption_victims_bucket",
            "breaks",
        ),
        ('code="200"', 'code="429"', 'rest_client_requests_total{code="200"}', "holds"),
        (r'code="(\d)(\d\d)"', r'code="ok\1x\2"', 'rest_client_requests_total{code=~"2.."}', "breaks"),
    ],
    ids=["empty label", "no sample", "a loss alone", "bound", "type", "another code", "codes become words"],
)
def test_a_change_that_no_release_has_made_yet(root, old, new, expr, state):
    path = root / SCHEDULER / "metrics.1.34"
    text, count = re.subn(old, new, path.read_text())
    assert count
    path.write_text(text)
    (found,) = judged(found_in(rule_file(expr)), root)
    assert found["versions"]["1.33"]["state"] == "holds"
    assert found["versions"]["1.34"]["state"] == state


@pytest.mark.parametrize(("lacking", "state"), [([34], "breaks"), ([33, 34], "holds"), ([32, 34], "holds")])
def test_a_value_is_renamed_only_where_another_comes_as_it_first_goes(root, lacking, state):
    for minor in (31, 32, 33, 34):
        text = frozen("scheduler", f"metrics.1.{minor}", "8947a73").read_text()
        new = f'{KEPT}{{queue="held"}} 0\n' if minor == 34 else ""
        text = re.sub(f'{KEPT}{{queue="gated"}} .*\n', new, text) if minor in lacking else text
        put(root / SCHEDULER / f"metrics.1.{minor}", text)
    (found,) = judged(found_in(rule_file(f'{KEPT}{{queue="gated"}}')), root)
    assert found["versions"]["1.34"]["state"] == state


def test_a_source_with_no_fixture_of_the_version_is_outside():
    found = on("1.29", "apiserver_request_total")
    assert found["state"] == "outside"
    assert found["reason"] == "apiserver has no fixture of 1.29."


def test_a_job_chooses_among_the_sources_of_a_shared_family():
    assert on("1.34", 'go_memstats_lookups_total{job="kube-etcd"}')["state"] == "holds"
    assert on("1.34", 'go_memstats_lookups_total{job="kube-scheduler"}')["state"] != "holds"


@pytest.mark.parametrize(
    ("records", "expr", "state"),
    [
        ([("a:b", f"sum({GONE})"), ("c:d", "a:b * 2")], "c:d", "breaks"),
        ([("a:b", f"sum by (event) ({EVENTS})")], 'a:b{event="PodAdd"}', "breaks"),
        ([("a:b", f"sum by (event) ({EVENTS})")], 'a:b{event="ScheduleAttemptFailure"}', "holds"),
        ([("a:b", f"rate({REQUESTS}_bucket[5m])")], 'a:b{le="0.77"}', "breaks"),
        ([("a:b", CACHE)], "sum by (resource_prefix) (a:b)", "breaks"),
        ([("a:b", KEPT, {"team": "x"})], 'sum by (team) (a:b{team="x"})', "holds"),
        ([("a:b", KEPT, {"of": "new"}), ("a:b", GONE, {"of": "old"})], 'a:b{of="old"}', "breaks"),
        ([("a:b", KEPT, {"of": "new"}), ("a:b", GONE, {"of": "old"})], 'a:b{of="new"}', "holds"),
        ([("a:b", KEPT, {"of": "new"})], 'a:b{of="other"}', "outside"),
        ([("a:b", f"sum({GONE})")], '{__name__=~"a:.+"}', "breaks"),
        ([("a:b", "vector(0)")], f"sum({GONE}) or a:b", "breaks"),
        ([(GONE, "scheduler_cache_size")], GONE, "holds"),
        ([(KEPT, f"{KEPT} * 1")], KEPT, "holds"),
        ([("a:b", "c:d"), ("c:d", "a:b")], "a:b", "unknown"),
        ([("a:b", f"c:d + {GONE}"), ("c:d", "a:b")], "c:d", "breaks"),
        ([("a:b", f"c:d or {KEPT}"), ("c:d", "a:b")], "c:d", "holds"),
        ([("a:b", f"{GONE} or a:b offset 1m")], "a:b", "breaks"),
        ([("a:b", "sum(")], "a:b", "unknown"),
    ],
)
def test_a_recorded_name_is_followed_to_its_rules(records, expr, state):
    assert on("1.34", expr, records)["state"] == state


def test_rules_that_double_at_each_step_are_followed_once():
    records = [("r:0", GONE), *((f"r:{step + 1}", f"r:{step} + r:{step}") for step in range(50))]
    assert on("1.34", "r:50", records)["missing"] == [GONE]


def test_a_chain_past_the_limit_costs_the_other_queries_nothing():
    records = [(f"r:{step}", f"r:{step + 1}") for step in range(200)]
    first, *_, last = judged(found_in(rule_file(KEPT, records=records)))
    assert "limit of 128 levels" in first["versions"]["1.34"]["reason"]
    assert last["versions"]["1.34"]["state"] == "holds"


def test_a_pattern_that_backtracks_is_judged():
    assert on("1.34", '{__name__=~"(\\\\w+_?)+!"}')["state"] == "outside"
