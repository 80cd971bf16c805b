"""What each kind of expression needs, on the fixtures of a released root."""

import re
import shutil

import pytest

from fixturegen.queries.judging.bounds import spellings_of
from tests.queries.support import (
    GONE,
    KEPT,
    SUCCESSOR,
    UNSEEN,
    found_in,
    judged,
    on,
    released,
    rule_file,
    upgrade,
)

EVENTS = "scheduler_queue_incoming_pods_total"  # Its event PodAdd is UnschedulablePodAdd from 1.32.
BUCKETS = "scheduler_scheduling_attempt_duration_seconds_bucket"
REQUESTS = "apiserver_request_duration_seconds"
CACHE = "apiserver_cache_list_total"  # 1.34 has `group` and `resource` in place of `resource_prefix`.
QUEUED = "kubeproxy_sync_proxy_rules_last_queued_timestamp_seconds"  # Both gain `ip_family` in 1.33.
SYNCED = "kubeproxy_sync_proxy_rules_last_timestamp_seconds"
START = 'process_start_time_seconds{job="kube-proxy"}'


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
        f"{KEPT} > 1000 or {GONE} > 5000",
        f"{GONE} or {UNSEEN}",
        f"{GONE} or node_load1",
        f'{{__name__=~"{GONE}|{KEPT}"}}',
        '{__name__=~"scheduler_(scheduler_cache_size|pending_pods)"}',
        f"(sum({GONE}) default 0) == 0",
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
        f"{SUCCESSOR} or {GONE}",
        f"{GONE} or {UNSEEN} or {SUCCESSOR} or vector(0)",
        f"absent({GONE} or {SUCCESSOR})",
        f"{KEPT} or scheduler_binding_duration_seconds_count",
        f"sum by (resource_prefix) ({CACHE}) or sum by (resource) ({CACHE})",
        f'{EVENTS}{{event="PodAdd"}} or {EVENTS}{{event="UnschedulablePodAdd"}}',
        f'{EVENTS}{{event=~".*PodAdd"}}',
        f"absent({GONE}) and absent({KEPT})",
        f"{KEPT} unless {UNSEEN}",
        '{__name__=~"scheduler_.*"}',
        f'{{__name__=~"{GONE}|{SUCCESSOR}"}}',
        f'{KEPT}{{job="x", instance="y", cluster="z", node="n", namespace="kube-system", pod=~"a.+"}}',
        f'{KEPT}{{queue!="nothing", other!="x", another="", third=~".*"}}',
        f'{KEPT}{{queue=~"(?i)ACTIVE"}}',
        f"{KEPT}{{queue=~`[[:alpha:]]\\w+`}}",
        f"{KEPT} # of {GONE} `\\`",
        f"holt_winters({KEPT}[1h], 0.5, 0.5)",
        f"sum without (resource_prefix) ({CACHE})",
        f"sum by (resource, resource_prefix) ({CACHE})",
        f'sum by (resource) (label_replace({CACHE}, "resource", "$1", "resource_prefix", "/(.+)"))',
        f'sum by (index) (label_replace({CACHE}, "a", "$1", "resource_prefix", "(.*)"))',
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
        f"histogram_quantile(0.9, {BUCKETS}) >= 16.384",
        f"histogram_quantile(0.9, {BUCKETS}) < 60",
        f"1000 * histogram_quantile(0.9, {BUCKETS}) > 60",
        f"sum(histogram_quantile(0.9, {BUCKETS})) > 60",
        f"histogram_quantile(0.9, {BUCKETS} > 60)",
        f'{BUCKETS}{{le="+Inf"}}',
        f'{BUCKETS}{{le="0.001"}}',
        f'{REQUESTS}_bucket{{le="1.0"}} / ignoring (le) {REQUESTS}_count',
        f"histogram_quantile(0.9, {REQUESTS}_bucket) > {REQUESTS}_sum / {REQUESTS}_count",
        'go_gc_duration_seconds{quantile="0.5"}',
        "container_memory_rss / container_spec_memory_limit_bytes",
    ],
)
def test_a_healthy_query_holds(expr):
    assert on("1.34", expr)["state"] == "holds"


@pytest.mark.parametrize(
    ("expr", "state", "code"),
    [
        (f"{UNSEEN} / node_load1", "unknown", "no_evidence"),
        (f"{KEPT} unless node_load1", "outside", "not_ours"),
        ("scheduler_invented_total", "unknown", "unknown_name"),
        (f"histogram_quantile(0.9, {BUCKETS}) > 16.384", "breaks", "past_top_bound"),
        (
            f"20 <= max(histogram_quantile(0.9, sum by (le) (rate({BUCKETS}[5m]))))",
            "breaks",
            "past_top_bound",
        ),
        (f'{KEPT}{{env="prod"}}', "unknown", "unknown_label"),
        (f"rate({REQUESTS}[5m])", "breaks", "no_suffix"),
        (f"histogram_count({REQUESTS})", "unknown", "no_suffix"),
        (f'{REQUESTS}_bucket{{le="1"}}', "breaks", "bound_spelling"),
        (f'{REQUESTS}_bucket{{le=~"0.4|1"}}', "breaks", "bound_spelling"),
        (f'{REQUESTS}_bucket{{le="1.00"}}', "breaks", "fixed_bounds"),
        (f'{REQUESTS}_bucket{{le=~"0.77|0.78"}}', "breaks", "fixed_bounds"),
        ('go_gc_duration_seconds{quantile="0.99"}', "breaks", "fixed_bounds"),
        (f'{REQUESTS}_count{{le="1"}}', "breaks", "other_type"),
        (f"histogram_quantile(0.9, rate({REQUESTS}_sum[5m]))", "breaks", "other_type"),
        ("histogram_quantile(0.9, go_gc_duration_seconds_bucket)", "breaks", "other_type"),
        (f'{EVENTS}{{event=~"PodAdd|ScheduleAttemptFailure"}}', "breaks", "respelt"),
        (f'{EVENTS}{{event=~"Pod.+|Schedule.+"}}', "breaks", "respelt"),
        (
            f'{EVENTS}{{event="PodAdd"}} > 1 or {EVENTS}{{event="ScheduleAttemptFailure"}}',
            "breaks",
            "respelt",
        ),
        ("job:requests:rate5m", "outside", "not_ours"),
        ('process_open_fds{shop="a"}', "outside", "not_ours"),
        ('rest_client_request_latency_seconds_count{job="my-operator"}', "outside", "not_ours"),
        ('{job="apiserver"}', "outside", "not_ours"),
        (f'{KEPT}{{queue=~"("}}', "unknown", "unreadable"),
        (f'{KEPT}{{queue="a" or queue="b"}}', "unknown", "unreadable"),
        (f"rate({KEPT}[$__interval])", "unknown", "unreadable"),
        ("sum(node_load1", "outside", "unreadable"),
        pytest.param("(" * 20_000 + KEPT + ")" * 20_000, "unknown", "unreadable", id="brackets"),
        pytest.param(KEPT + "+up" * 200, "unknown", "unreadable", id="depth"),
        pytest.param(KEPT + " " * 70_000, "unknown", "unreadable", id="length"),
    ],
)
def test_the_code_says_what_is_known(expr, state, code):
    found = on("1.34", expr)
    assert (found["state"], found["codes"][0]) == (state, code)


@pytest.mark.parametrize(
    ("expr", "hint"),
    [
        ('container_memory_rss{pod_name="web"}', "It has pod."),
        ('container_memory_rss{container_name="web"}', "It has container."),
        (f'{KEPT}{{qeue="active"}}', "It has queue."),
        (f'{KEPT}{{env="prod"}}', "name it as a scraper label."),
        (f'{KEPT}{{queue="Active"}}', 'Did you mean queue="active"?'),
        (f"{KEPT}_total", f"Did you mean {KEPT}?"),
        ("apiserver_reqest_duration_seconds_bucket", f"Did you mean {REQUESTS}_bucket?"),
        (f'{REQUESTS}_bucket{{le="0.77"}}', "The nearest are 0.6, 0.8."),
        (f'{REQUESTS}_bucket{{le="1"}}', 'Use le=~"1(\\\\.0)?".'),
    ],
)
def test_the_hint_is_right(expr, hint):
    assert on("1.34", expr)["reason"].endswith(hint)


def test_a_name_that_differs_by_a_word_is_no_hint():
    assert (
        "Did you mean" not in on("1.34", "apiserver_admission_hook_admission_duration_seconds_sum")["reason"]
    )


@pytest.mark.parametrize(("le", "two", "three"), [("1", "holds", "breaks"), ("1.0", "breaks", "holds")])
def test_a_whole_bound_is_spelt_as_that_prometheus_stores_it(le, two, three):
    expr = f'{REQUESTS}_bucket{{le="{le}"}}'
    assert [on("1.34", expr, prometheus=number)["state"] for number in (2, 3)] == [two, three]


@pytest.mark.parametrize(
    ("expr", "code"),
    [
        (f"100 * {QUEUED} / {START}", "matches_nothing"),
        (f"{START} and abs({QUEUED}) > 0", "matches_nothing"),
        (f"{START} unless {QUEUED}", "matches_nothing"),
        (f"sum without (node) ({QUEUED}) - sum without (node) ({START})", "matches_nothing"),
        (f'label_replace({QUEUED}, "a", "b", "", "") - ignoring (a) {START}', "matches_nothing"),
        (f"a:queued - {START}", "matches_nothing"),
        (f"{QUEUED} - on (instance) {SYNCED}", "matches_many"),
        (f"{QUEUED} - ignoring (ip_family) {START}", "matches_many"),
        (f"{START} - on (instance) group_left {QUEUED}", "matches_many"),
        ("up * on (instance) group_left () (a:queued > 0)", "matches_many"),
        (f"{QUEUED} - {SYNCED}", None),
        (f"{QUEUED} - on (instance) group_left {START}", None),
        (f"{START} - ignoring (ip_family) group_right {QUEUED}", None),
        (f"max without (ip_family) ({QUEUED}) - {START}", None),
        (f"max by (instance) ({QUEUED}) - on (instance) {START}", None),
        (f"topk by (instance) (1, {QUEUED}) - on (instance) {START}", None),
        (f'{QUEUED}{{ip_family!="IPv6"}} - on (instance) {START}', None),
        (f'label_replace({QUEUED}, "ip_family", "", "", "") and {START}', None),
        (f"{START} and on (instance) {QUEUED}", None),
        (f"{QUEUED} - scalar({START})", None),
    ],
)
def test_a_join_breaks_where_a_new_label_keeps_it_from_matching(expr, code):
    records = [("a:queued", f"{QUEUED} * 1000")]
    assert on("1.32", expr, records)["state"] in ("holds", "outside")
    assert on("1.33", expr, records)["codes"] == ([code] if code else [])


def test_a_break_names_the_need_the_evidence_and_the_replacement():
    found = on("1.34", f"sum({GONE})")
    assert found["missing"] == [GONE]
    assert "deprecated in 1.33, hidden from 1.34" in found["reason"]
    assert found["replacements"] == {GONE: "scheduler_cache_size"}


def test_a_respelt_value_names_its_successor():
    old = f'{EVENTS}{{event="PodAdd"}}'
    assert on("1.34", old)["replacements"] == {old: 'event="UnschedulablePodAdd"'}


@pytest.mark.parametrize(
    ("version", "expr", "note"),
    [
        ("1.33", GONE, "deprecated in 1.33, hidden from 1.34"),
        ("1.34", f"{GONE} or {SUCCESSOR}", f"does not rest on {GONE} alone"),
        ("1.34", f'{REQUESTS}_bucket{{le="1.0"}}', 'Prometheus 2 stores "1"'),
        ("1.34", f'{EVENTS}{{event!="PodAdd"}}', 'has no event="PodAdd"'),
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


@pytest.mark.parametrize(
    ("old", "new", "expr", "state"),
    [
        (
            r'(?m)^(scheduler_pending_pods)\{queue="\w+"\} .*\n(\1.*\n)*',
            r'\1{queue=""} 1\n',
            f"sum by (queue) ({KEPT})",
            "unknown",
        ),
        (r"(?m)^scheduler_pending_pods.*\n", "", KEPT, "unknown"),
        (r'(?m)^scheduler_pending_pods\{queue="gated".*\n', "", f'{KEPT}{{queue="gated"}}', "unknown"),
        (
            r'(?m)^\w+_victims_bucket\{le="2".*\n',
            "",
            'scheduler_preemption_victims_bucket{le="2.0"}',
            "breaks",
        ),
        (
            r'(?m)^\w+_victims_bucket\{le="2".*\n',
            "",
            'scheduler_preemption_victims_bucket{le=~"1.0|2.0"}',
            "breaks",
        ),
        (
            r"(?m)^.*_victims_bucket.*\n|(?<=TYPE scheduler_preemption_victims )histogram",
            lambda found: "summary" * (found[0] == "histogram"),
            "scheduler_preemption_victims_bucket",
            "breaks",
        ),
        (
            r'code="(\d)(\d\d)"',
            r'code="\1x\2"',
            'rest_client_requests_total{job="scheduler", code=~"2.."}',
            "breaks",
        ),
        (
            r'(?m)^(scheduler_cache_size)\{type="pods"',
            r'\1{shard="a",type="pods"',
            f"{SUCCESSOR} / ignoring (type) group_left () go_goroutines",
            "unknown",
        ),
    ],
    ids=["empty label", "no sample", "value", "bound", "listed bound", "type", "codes become words", "join"],
)
def test_a_change_that_no_release_has_made_yet(tmp_path, old, new, expr, state):
    modules = tmp_path / "modules"
    shutil.copytree(released() / "modules/scheduler", modules / "scheduler")
    shutil.copy(released() / "modules/shared.yml", modules)
    path = modules / "scheduler/_meta/test/metrics.1.34"
    text, count = re.subn(old, new, path.read_text())
    assert count
    path.write_text(text)
    judged = upgrade("1.33", "1.34", expr, folder=tmp_path)
    assert ([each.state for each in judged.versions.values()], judged.fails) == (["holds", state], True)


def test_a_source_that_never_had_a_value_does_not_make_up_for_one_that_lost_it(tmp_path):
    expr = 'leader_election_master_status{name="kube-scheduler"}'
    for module in ("scheduler", "controllermanager"):
        shutil.copytree(released() / "modules" / module, tmp_path / "modules" / module)
    shutil.copy(released() / "modules/shared.yml", tmp_path / "modules")
    path = tmp_path / "modules/scheduler/_meta/test/metrics.1.34"
    path.write_text(path.read_text().replace('name="kube-scheduler"', 'name="kube-scheduler-main"'))
    assert [on(each, expr, folder=tmp_path)["state"] for each in ("1.33", "1.34")] == ["holds", "breaks"]


def test_a_source_with_no_fixture_of_the_version_is_unknown():
    found = on("1.29", "apiserver_request_total")
    assert (found["state"], found["codes"]) == ("unknown", ["no_fixture"])
    assert found["reason"].endswith("fixturegen capture 1.29 --module apiserver")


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
        ([("a:b", f"histogram_quantile(0.9, {BUCKETS})")], "a:b > 60", "breaks"),
        ([("a:b", f"1000 * histogram_quantile(0.9, {BUCKETS})")], "a:b > 60", "holds"),
        ([("a:b", CACHE)], "sum by (resource_prefix) (a:b)", "breaks"),
        ([("a:b", KEPT, {"team": "x"})], 'sum by (team) (a:b{team="x"})', "holds"),
        ([("a:b", KEPT, {"of": "new"}), ("a:b", GONE, {"of": "old"})], 'a:b{of="old"}', "breaks"),
        ([("a:b", KEPT, {"of": "new"}), ("a:b", GONE, {"of": "old"})], 'a:b{of="new"}', "holds"),
        ([("a:b", KEPT, {"of": "new"})], 'a:b{of="other"}', "outside"),
        ([("a:b", f"sum({GONE})")], '{__name__=~"a:.+"}', "breaks"),
        ([("a:b", "vector(0)")], f"sum({GONE}) or a:b", "breaks"),
        ([(GONE, "scheduler_cache_size")], GONE, "holds"),
        ([(KEPT, f"{KEPT} * 1")], KEPT, "holds"),
        ([("a:b", "c:d"), ("c:d", "a:b")], "a:b", "outside"),
        ([("a:b", f"{KEPT} + (a:b offset 1m or vector(0))")], "a:b", "holds"),
        ([("a:b", KEPT, {"of": "new"}), ("a:b", GONE, {"of": "old"})], "a:b", "breaks"),
        ([("a:b", SUCCESSOR), ("a:b", GONE)], "a:b", "holds"),
        ([("a:b", f"c:d + {GONE}"), ("c:d", "a:b")], "c:d", "breaks"),
        ([("a:b", f"c:d or {KEPT}"), ("c:d", "a:b")], "c:d", "holds"),
        ([("a:b", f"{GONE} or a:b offset 1m")], "a:b", "breaks"),
        ([("a:b", f"sum({KEPT}")], "a:b", "unknown"),
        ([("a:b", f"sum({GONE}")], "a:b", "breaks"),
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


def test_the_limit_counts_rules_that_were_already_followed():
    records = [("r:0", KEPT), *((f"r:{step + 1}", f"r:{step}") for step in range(150))]
    assert on("1.34", "r:150", records)["codes"] == ["hidden_names"]


def test_a_pattern_that_backtracks_is_judged():
    assert on("1.34", '{__name__=~"(\\\\w+_?)+!"}')["state"] == "outside"
