"""From one version to another, past the newest fixture, and with an add-on's own versions."""

import pytest

from fixturegen.errors import Failure
from fixturegen.queries.judging.options import judge_queries
from fixturegen.queries.judging.results import Options
from fixturegen.queries.query import Filter, Query
from fixturegen.version import Version
from tests.queries.support import GONE, KEPT, SUCCESSOR, UNSEEN, found_in, on, results, rule_file, upgrade

CACHE = "apiserver_cache_list_total"  # 1.34 has `group` and `resource` in place of `resource_prefix`.
LISTS = "apiserver_storage_list_total"  # From 1.34 it has `group`, and `resource` has no dot.
OBJECTS = "apiserver_storage_objects"  # It keeps its dots.
OLD_VALUE = 'scheduler_queue_incoming_pods_total{event="PodAdd"}'  # It is respelt in 1.32.


def codes(judged):
    return [cause.code for cause in judged.outcome.causes]


def query(expr, kind="alert", file="file", **more):
    return Query(file=file, line=1, kind=kind, name="Name", expr=expr, **more)


def test_only_what_is_new_fails():
    new, old, both = (upgrade("1.33", "1.34", expr) for expr in (GONE, OLD_VALUE, f"{OLD_VALUE} or {GONE}"))
    assert [(each.fails, each.broken_before) for each in (new, old, both)] == [(1, 0), (0, 1), (1, 0)]
    assert [cause.need for cause in both.outcome.causes] == [GONE]


def test_what_neither_version_shows_is_unknown_and_fails_no_upgrade():
    queries = found_in(rule_file(UNSEEN))
    assert [results(queries, **each).exit_code for each in ({}, {"old": "1.33"})] == [1, 0]


@pytest.mark.parametrize(
    ("expr", "code"),
    [
        (f"{GONE} or scheduler_preemption_goroutines_execution_total", "hidden"),
        ('go_memstats_lookups_total{job="my-operator"}', None),
        (f'label_replace({LISTS}, "group", "$1", "resource", "[a-z]+[.](.*)")', "changed"),
        (f"{LISTS} / on (resource) group_left () my_quota", "changed"),
        (f"{CACHE} / my_quota", "changed"),
        (f"sum({CACHE}) / sum(my_quota)", None),
        (f"sum by (exported_resource_prefix) ({CACHE})", "fixed_labels"),
    ],
)
def test_what_cannot_be_followed_through_a_query_is_never_passed(expr, code):
    judged = upgrade("1.33", "1.34", expr)
    assert [cause.code for cause in judged.failing] == [code] * bool(code)


@pytest.mark.parametrize(
    ("more", "name", "state"),
    [
        ({}, CACHE, "holds"),
        ({"is_in_code": True}, CACHE, "unknown"),
        ({"is_alone": False}, CACHE, "unknown"),
        ({"is_in_code": True}, GONE, "breaks"),
        ({"is_alone": False}, GONE, "unknown"),
        ({"is_alone": False}, KEPT, "holds"),
    ],
)
def test_a_mention_breaks_only_if_it_stands_alone(more, name, state):
    assert results([query(name, "mention", **more)], old="1.33").queries[0].outcome.state == state


def test_a_dead_name_beside_a_living_one_that_is_only_alike_is_unknown():
    dead, alike = "apiserver_request_slo_duration_seconds", "apiserver_request_sli_duration_seconds"
    for other, state in ((alike, "unknown"), (KEPT, "breaks")):
        queries = [query(name, "mention") for name in (dead, other)]
        assert judge_queries(queries, None, Options()).queries[0].outcome.state == state


def test_only_a_successor_that_stands_alone_clears_a_name():
    others = [query(SUCCESSOR, "mention", is_alone=False), query(f"{SUCCESSOR} > 1")]
    assert results([query(GONE, "mention"), *others]).queries[0].outcome.state == "breaks"


@pytest.mark.parametrize(
    ("name", "state"), [(KEPT, "holds"), (CACHE, "unknown"), (GONE, "breaks"), ("node_load1", "outside")]
)
def test_a_query_that_cannot_be_read_holds_if_nothing_that_it_names_changes(name, state):
    judged = upgrade("1.33", "1.34", f"sum({name}) default 0")
    assert (judged.outcome.state, judged.fails) == (state, state in ("unknown", "breaks"))


@pytest.mark.parametrize(
    ("expr", "state", "code"),
    [
        (f'{CACHE}{{resource_prefix!="/pods"}}', "unknown", "excludes_nothing"),
        (f'{CACHE}{{resource_prefix!="/pods", resource!="pods"}}', "holds", None),
        (f'{LISTS}{{resource!="deployments.apps"}}', "unknown", "excludes_nothing"),
        (f'{LISTS}{{resource!~"deployments.apps|deployments"}}', "holds", None),
        (f"{LISTS}{{resource=~`widgets\\.example\\.com|pods`}}", "breaks", "respelt"),
        (f"{LISTS}{{resource=~`.+\\.example\\.com`}}", "breaks", "respelt"),
        (f'{LISTS}{{resource=~"widgets.*"}}', "holds", None),
        (f"sum by (resource) ({LISTS}) / sum by (resource) ({OBJECTS})", "unknown", "matches_nothing"),
        (f'{LISTS}{{resource=~"deploy.+"}} / on (resource) {OBJECTS}', "breaks", "matches_nothing"),
        (f'{LISTS}{{resource="pods"}} / on (resource) {OBJECTS}{{resource="pods"}}', "holds", None),
        (f'{LISTS}{{resource="pods"}} / on (resource) {OBJECTS}', "holds", None),
        (f'apiserver_storage_list_fetched_objects_total{{resource="pods"}} / {LISTS}', "holds", None),
    ],
)
def test_a_resource_that_is_split_over_a_new_label(expr, state, code):
    judged = upgrade("1.33", "1.34", expr)
    assert (judged.outcome.state, codes(judged), judged.fails) == (state, [code] * bool(code), bool(code))


def test_a_name_from_a_variable_is_never_signed_off():
    (judged,) = results([query("rate($metric[5m])", "panel", variables={})], old="1.33").queries
    assert (judged.fails, codes(judged)) == (True, ["hidden_names"])


def test_an_old_version_with_no_fixture_leaves_nothing_to_compare_with():
    judged = upgrade("1.29", "1.34", "apiserver_request_total")
    assert (judged.fails, judged.outcome.state, codes(judged)) == (True, "unknown", ["no_fixture"])


def test_past_the_newest_fixture_what_will_be_hidden_breaks_and_all_else_is_unknown(root):
    (root / "modules/scheduler/_meta/test/metrics.1.34").unlink()
    queries = found_in(rule_file(GONE, KEPT, "scheduler_invented_total", "kube_pod_info"))
    found = results(queries, root, old="1.33", new="1.99")
    assert list(map(codes, found.queries)) == [["will_be_hidden"], ["no_fixture"], ["no_fixture"], []]
    assert found.uncaptured == [Version(1, 99)]


def test_an_add_on_is_judged_on_its_newest_fixture_or_the_one_that_is_chosen():
    assert on("1.25", "kube_pod_info")["sources"] == {"kube-state-metrics": "v2.15.0"}
    chosen = on("1.34", "kube_pod_info", add_ons=["kube-state-metrics=2.14.0"])
    assert chosen["sources"] == {"kube-state-metrics": "v2.14.0"}


def test_a_source_that_the_root_lacks_is_named_with_its_own_version():
    found = results(found_in(rule_file("kube_pod_info", "kube_state_metrics_list_total")))
    assert found.from_package == ["kube-state-metrics telemetry"]
    assert found.add_ons["kube-state-metrics"] == [Version(2, 15, 0)] != found.add_ons[found.from_package[0]]


def test_a_name_that_went_before_the_roots_oldest_fixture_is_still_ours():
    assert on("1.34", "etcd_db_total_size_in_bytes")["state"] == "breaks"


def test_an_add_on_has_upgrades_of_its_own():
    found = results(
        found_in(rule_file("kube_pod_info", GONE)), add_ons=["kube-state-metrics=v2.14.0..v2.15.0"]
    )
    assert found.add_ons == {"kube-state-metrics": [Version(2, 14, 0), Version(2, 15, 0)]}
    assert (found.is_upgrade, found.exit_code, found.queries[1].broken_before) == (True, 0, True)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"add_ons": ["etcd"]}, "The add-ons are coredns, etcd, kube-state-metrics"),
        ({"add_ons": ["scheduler=1.33"]}, "names no version of an add-on"),
        ({"add_ons": ["etcd=v3.9.0"]}, "fixturegen import etcd FILE --version v3.9.0"),
        ({"add_ons": ["etcd=v3.4.16", "etcd=v3.4.16"]}, "given twice"),
        ({"add_ons": ["etcd=v3.4.16.."]}, "is not a Kubernetes version"),
        ({"versions": ["1.33"], "old": "1.32"}, "either --version, or --from"),
        ({"old": "1.34", "new": "1.33"}, "--from 1.34 is newer than 1.33"),
        ({"old": "1.34.1", "new": "1.34.3"}, "nothing to compare"),
        ({"old": "1.34"}, "nothing to compare"),
        ({"versions": ["v9.9.9"]}, "There is no fixture of v9.9.9"),
        ({"old": "1.33", "new": "v3.4.16"}, "not versions of one program"),
    ],
)
def test_a_wrong_option_says_what_to_write(options, said):
    with pytest.raises(Failure, match=said):
        results([], **options)


@pytest.mark.parametrize(
    ("expr", "printed", "state"),
    [
        (CACHE, ["resource_prefix"], "breaks"),
        (f"100 * rate({CACHE}[5m]) > 1", ["resource_prefix"], "breaks"),
        (CACHE, ["resource_prefix", "resource"], "holds"),
        (f"sum by (index) ({CACHE})", ["resource_prefix"], "holds"),
        (CACHE, ["instance", "team"], "holds"),
    ],
)
def test_a_label_that_is_printed_is_needed(expr, printed, state):
    assert results([query(expr, printed=tuple(printed))]).queries[0].outcome.state == state


def test_a_mention_breaks_unless_its_file_names_the_successor():
    named = [
        (GONE, "old"),
        (GONE, "both"),
        (SUCCESSOR, "both"),
        ("apiserver_request_duration_seconds", "old"),
    ]
    found = results([query(name, "mention", file) for name, file in named])
    assert [judged.outcome.state for judged in found.queries] == ["breaks", "holds", "holds", "holds"]


@pytest.mark.parametrize(
    ("rules", "state"),
    [
        ([("drop", "container_memory_.*", "kubelet", "/metrics/cadvisor", 0)], "breaks"),
        ([("keep", "container_cpu_.*", "kubernetes-cadvisor", "", 0)], "breaks"),
        ([("drop", ".*", "nodes", "/api/v1/nodes/a/proxy/metrics/cadvisor", 0)], "breaks"),
        ([("keep", "container_memory_.*", "cadvisor", "", 0)], "holds"),
        ([("drop", "container_memory_.*", "kubelet", "", 0)], "holds"),
        ([("drop", ".*", "shop", "", 0)], "holds"),
        ([("keep", ".*_rss", "cadvisor", "", 0), ("drop", ".*_rss", "cadvisor", "", 0)], "breaks"),
        ([("keep", ".*_rss", "cadvisor", "", 0), ("drop", ".*_rss", "cadvisor", "", 1)], "holds"),
    ],
)
def test_a_filter_drops_a_family_of_the_source_that_it_names(rules, state):
    keys = ("action", "pattern", "job", "path", "endpoint")
    filters = [Filter(file="file", line=1, **dict(zip(keys, rule, strict=True))) for rule in rules]
    assert results([query("container_memory_rss")], filters=filters).queries[0].outcome.state == state


def test_a_label_that_unrelated_families_are_asked_for_is_the_scrapers():
    names = (KEPT, "apiserver_request_total", "kubelet_running_pods")
    found = results([query(f'{name}{{env="prod"}}') for name in names])
    assert (found.scraper_labels, list(map(codes, found.queries))) == (["env"], [[], [], []])
    assert results([query(f'{KEPT}{{env="prod"}}'), query('up{env="prod"}')]).scraper_labels == ["env"]


def test_a_label_that_was_renamed_long_ago_is_not_taken_for_the_scrapers():
    names = (
        "container_memory_rss",
        "container_cpu_usage_seconds_total",
        "container_network_receive_bytes_total",
    )
    found = results([query(f'{name}{{pod_name="web"}}') for name in names])
    assert (found.scraper_labels, list(map(codes, found.queries))) == ([], [["unknown_label"]] * 3)
