"""Each component's own ways. tests/cluster/test_replayed.py holds them against the real ones."""

import re

import pytest

from fixturegen.version import Version
from tests.serving.support import fetch, replaying
from tests.support import fixturegen, frozen_root, until


@pytest.mark.parametrize(
    ("module", "minor", "paths"),
    [
        ("kubelet", 34, {"/healthz"}),
        ("controllermanager", 34, {"/healthz"}),
        ("scheduler", 30, {"/healthz"}),
        ("scheduler", 31, {"/healthz", "/livez", "/readyz"}),
        ("etcd", 34, {"/health"}),
    ],
)
def test_a_component_has_only_the_health_paths_of_its_version(recorded, module, minor, paths):
    with replaying(recorded, module, version=Version(1, minor)) as served:
        url = served.listeners[module].url
        tried = ("/health", "/healthz", "/livez", "/readyz")
        assert {path for path in tried if fetch(url, path).status == 200} == paths


@pytest.mark.parametrize("anonymous", [401, 403])
def test_only_the_control_plane_takes_a_request_with_no_token_for_an_anonymous_one(recorded, anonymous):
    with replaying(recorded, "scheduler", "kubelet", token="secret", anonymous=anonymous) as served:
        scheduler = served.listeners["scheduler"].url
        assert fetch(scheduler, "/metrics").json["code"] == anonymous
        assert fetch(scheduler, "/metrics", Authorization="Bearer wrong").status == 401
        assert fetch(scheduler, "/healthz").status == 200
        assert fetch(served.kubelet.url, "/pods").status == 401


@pytest.mark.parametrize("path", ["/livez", "/readyz"])
def test_anyone_may_learn_that_the_controller_manager_lacks_a_health_path(recorded, path):
    with replaying(recorded, "controllermanager", token="secret", anonymous=403) as served:
        assert fetch(served.listeners["controllermanager"].url, path).status == 404


def test_the_api_servers_own_listener_guards_the_objects_too(recorded):
    with replaying(recorded, "apiserver", token="secret") as served:
        url = served.listeners["apiserver"].url
        assert fetch(url, "/api/v1/pods").status == 401
        assert fetch(url, "/api/v1/nodes/node/proxy/pods").status == 401
        assert fetch(url, "/api/v1/pods", Authorization="Bearer secret").status == 200


def test_anonymous_is_refused_without_a_token(recorded):
    result = fixturegen("serve", "1.34", "--anonymous=403", root=recorded)
    assert result.code == 2
    assert "needs --token" in result.err


def test_a_summary_of_only_cpu_and_memory_has_nothing_else(recorded):
    with replaying(recorded, "kubelet") as served:
        summary = fetch(served.kubelet.url, "/stats/summary?only_cpu_and_memory=true").json
        whole = fetch(served.kubelet.url, "/stats/summary/?only_cpu_and_memory=false").json
    assert summary["node"].keys() == {"nodeName", "systemContainers", "startTime", "cpu", "memory", "swap"}
    keys = {key for pod in summary["pods"] for container in pod["containers"] or () for key in container}
    assert keys == {"name", "startTime", "cpu", "memory", "swap"}
    assert "fs" in whole["node"]


def test_other_bytes_can_stand_in_for_a_fixture(recorded):
    path = recorded / "modules/scheduler/_meta/test/metrics.1.34"
    with replaying(recorded, "scheduler", replies={path: b"other 1\n"}) as served:
        assert fetch(served.listeners["scheduler"].url, "/metrics").body == b"other 1\n"


def test_a_module_is_fetched_as_often_as_the_least_fetched_source_that_was_asked_for(recorded):
    with replaying(recorded, "kubelet") as served:
        for path in ("/metrics", "/metrics", "/metrics/resource"):
            fetch(served.kubelet.url, path)
        until(lambda: served.kubelet.component.fetched.total() == 3, "the fetches to count")
        assert served.fetches("kubelet") == 1


@pytest.mark.parametrize("minor", [31, 32, 34])
def test_the_kubelet_lists_the_checks_that_its_scrape_counts(minor):
    root = frozen_root("26b7be3")
    slis = (root / f"modules/kubelet/_meta/test/slis.1.{minor}").read_text()
    checks = re.findall(r'^kubernetes_healthcheck\{name="(.*?)"', slis, re.MULTILINE)
    with replaying(root, "scheduler", version=Version(1, minor)) as served:
        *lines, last = fetch(served.kubelet.url, "/healthz?verbose").body.decode().splitlines()
        assert fetch(served.kubelet.url, "/healthz").body == b"ok"
    assert sorted(lines) == [f"[+]{check} ok" for check in checks]
    assert last == "healthz check passed"
