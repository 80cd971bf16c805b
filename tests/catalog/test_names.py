"""Whose a name is, on the fixtures that ship."""

import pytest

from fixturegen.catalog.names import is_users_own
from fixturegen.queries.judging.options import names_of


@pytest.mark.parametrize(
    ("name", "jobs", "modules"),
    [
        ("scheduler_pending_pods", [], {"scheduler"}),
        ("scheduler_pending_pods", ["kubelet"], {"scheduler"}),
        ("scheduler_permit_wait_duration_seconds_sum", [], {"scheduler"}),
        ("apiserver_audit_event_total", [], {"apiserver"}),
        ("apiserver_audit_event_total", ["kube-proxy"], {"proxy"}),
        ("etcd_request_duration_seconds_bucket", [], {"apiserver"}),
        ("container_fs_reads_bytes_total", [], {"cadvisor"}),
        ("kube_pod_resource_request", [], {"scheduler"}),
        ("workqueue_depth", ["kubernetes-apiservers"], {"apiserver"}),
        ("scheduler_invented", [], {"scheduler"}),
        ("kubeproxy_invented", [], {"proxy"}),
        ("etcd_server_invented", [], {"etcd"}),
        ("kube_pod_invented", [], {"kube-state-metrics", "scheduler"}),
        ("invented", ["kube-scheduler"], {"scheduler"}),
        ("invented", ["kube-scheduler", "shop"], set()),
        ("up", ["kube-scheduler"], set()),
        ("scrape_duration_seconds", ["kubelet"], set()),
        ("scheduler_a:b:c", [], set()),
        ("kube_customresource_widget_info", ["kube-state-metrics"], set()),
        ("etcd_backup_latest_attempt", [], set()),
        ("node_cpu_seconds_total", [], set()),
        ("process_cpu_usage", [], set()),
        ("proxy_requests_total", [], set()),
    ],
)
def test_a_name_belongs_to_the_source_with_the_best_claim(name, jobs, modules):
    assert {source.module.name for source in names_of(None).owners(name, jobs)} == modules


def test_a_pattern_marks_a_users_own_family_with_its_suffixes():
    assert is_users_own("scheduler_job_seconds_bucket", ["other", "scheduler_job_seconds"])
    assert is_users_own("scheduler_jobs", ["scheduler_job*"])
    assert not is_users_own("scheduler_pending_pods", ["scheduler_job*"])
