"""What every good capture shows, held against the repository's own fixtures."""

import json
import re
from itertools import pairwise

import pytest

from fixturegen.capture.scraper import undocumented_lacks
from fixturegen.catalog.catalog import Catalog
from fixturegen.checks.manifests import check_manifests
from fixturegen.formats.exposition import Scrape
from fixturegen.mapping.reading import Reading
from fixturegen.root.declared import declared_for
from fixturegen.root.provenance import record_of
from fixturegen.root.root import Root
from fixturegen.root.versions import all_kubernetes_versions, fixtures_for
from fixturegen.version import parse_version
from tests.support import REPOSITORY, VERSIONS, fixturegen, shipped


@pytest.mark.parametrize("version", VERSIONS)
def test_the_scheduler_was_busy_and_served_all_21_families(version):
    families = Scrape(shipped("scheduler", f"metrics.{version}").read_text())
    documented = Root(REPOSITORY).modules["scheduler"].definition.metricsets[0].families
    assert len([name for name in documented if name in families]) == 21
    attempts = families["scheduler_scheduling_attempt_duration_seconds"].series
    assert {series.labels["result"] for series in attempts if series.count} >= {"scheduled", "unschedulable"}
    assert families["scheduler_preemption_victims"].series[0].sum >= 1


@pytest.mark.parametrize("version", VERSIONS)
def test_the_series_holds_the_spinners_limit_and_a_restart_without_a_spike(version):
    series = shipped("kubelet", f"summary.{version}")
    rates = fixturegen("cpu", series, "--format=json").json["rates"]
    assert next(rate["cores"] for rate in rates if rate["pod"] == "spinner") == pytest.approx(0.2, rel=0.25)
    text = series.read_text()
    starts = re.findall(r'"name": ?"restarter".*?"name": ?"main",\s*"startTime": ?"(.*?)"', text, re.S)
    assert len(set(starts)) >= 2
    windowed = fixturegen("cpu", series, "--window=3s", "--format=json").json["rates"]
    restarter = [rate["cores"] for rate in windowed if rate["pod"] == "restarter"]
    assert restarter
    assert all(0 <= cores <= 0.2 for cores in restarter)  # Its limit is 0.1, and stamps are whole seconds.
    assert '"name": "init"' in text
    assert '"name": "scratch"' in text


def test_every_fixture_was_captured_and_none_was_imported():
    records = {}
    for path in REPOSITORY.glob("_meta/captures/*.json"):
        records |= json.loads(path.read_text())["files"]
    for module in Root(REPOSITORY).select():
        for fixture in module.fixtures():
            assert records[fixture.id]["provider"] in ("local", "kind")


def test_every_fixture_has_the_families_that_a_capture_waits_for():
    for module in Root(REPOSITORY).select():
        for fixture in module.fixtures():
            reading = Reading(fixture.source, fixture.path.read_text())
            assert undocumented_lacks(reading, fixture.version) == [], fixture.id


def test_a_capture_waits_for_a_series_of_the_workload_though_its_family_is_served():
    fixture = Root(REPOSITORY).modules["cadvisor"].fixtures()[-1]
    early = Reading(fixture.source, fixture.path.read_text().replace('pod="spinner"', 'pod="another"'))
    assert undocumented_lacks(early, fixture.version) == [
        'container_cpu_cfs_throttled_periods_total{pod="spinner"}'
    ]


@pytest.mark.parametrize(
    "name", ["apiserver", "cadvisor", "controllermanager", "coredns", "etcd", "kubelet", "proxy", "scheduler"]
)
def test_a_module_has_every_version(name):
    assert list(map(str, all_kubernetes_versions(Root(REPOSITORY).modules[name]))) == VERSIONS


def test_no_fixture_predates_a_manifest():
    root = Root(REPOSITORY)
    assert [
        fixture.id
        for module in root.select()
        for fixture in module.fixtures()
        if not record_of(fixture).manifests
    ] == []
    assert list(check_manifests(root, root.select())) == []


@pytest.mark.parametrize("version", VERSIONS)
def test_the_kubelet_serves_what_alerts_on_volumes_certificates_and_probes_read(version):
    families = Scrape(shipped("kubelet", f"metrics.{version}").read_text())
    volume = ("available_bytes", "capacity_bytes", "used_bytes", "inodes", "inodes_free", "inodes_used")
    certificate = ("client_ttl_seconds", "server_ttl_seconds", "client_expiration_renew_errors")
    for name in (
        *(f"volume_stats_{end}" for end in volume),
        *(f"certificate_manager_{end}" for end in certificate),
    ):
        assert families[f"kubelet_{name}"].series, name
    probes = Scrape(shipped("kubelet", f"probes.{version}").read_text())["prober_probe_total"].series
    assert {series.labels["probe_type"] for series in probes} == {"Liveness", "Readiness", "Startup"}
    assert {series.labels["result"] for series in probes} >= {"successful", "failed"}


def test_no_key_in_a_golden_has_a_dot_that_elasticsearch_would_nest():
    for golden in REPOSITORY.glob("modules/*/_meta/test/*.expected"):
        assert not re.findall(r'"[^"\n]*\.[^"\n]*":', golden.read_text()), golden


@pytest.mark.parametrize("module", ["scheduler", "kubelet"])
def test_no_confirmed_removal_is_of_a_family_that_a_later_fixture_serves(module):
    for old, new in pairwise(VERSIONS):
        changes = fixturegen("diff", old, new, f"--module={module}", "--format=json", root=REPOSITORY).json[
            "changes"
        ]
        for change in (found for found in changes if found["change"] == "removed" and found["confirmed"]):
            later = [
                shipped(module, f"{change['endpoint']}.{version}")
                for version in VERSIONS[VERSIONS.index(new) :]
            ]
            assert not any(f"# TYPE {change['family']} " in path.read_text() for path in later)


def test_the_schedulers_cache_size_is_a_confirmed_removal_in_1_34():
    text = fixturegen("diff", "1.33", "1.34", "--module=scheduler", "--all", root=REPOSITORY).out
    assert "  scheduler_scheduler_cache_size: removed" in text


ADD_ONS = {
    "coredns": ["v1.8.4", "v1.12.1", "v1.13.1", "v1.14.2"],
    "etcd": ["v3.4.16", "v3.5.30", "v3.6.14"],
    "kube-state-metrics": ["v2.14.0", "v2.15.0", "v2.18.0", "v2.20.0"],
}


def facts_of(module, version):
    return Catalog(Root(REPOSITORY)).sources(Root(REPOSITORY).modules[module])[0].at(parse_version(version))


@pytest.mark.parametrize(("name", "versions"), ADD_ONS.items())
def test_an_add_on_has_its_list_and_names_its_build_in_each_version(name, versions):
    module = Root(REPOSITORY).modules[name]
    for source in module.definition.sources:
        assert list(map(str, module.history(source))) == versions
    for fixture in module.fixtures():
        assert declared_for(fixture, Scrape(fixture.path.read_text())), fixture.id
        record = record_of(fixture)
        assert re.search("not the official|conda-forge", record.image or record.binaries or ""), fixture.id


@pytest.mark.parametrize(
    ("name", "versions"),
    [
        ("coredns", ["v1.8.4", *["v1.12.1"] * 6, "v1.13.1", "v1.14.2"]),
        ("etcd", [*["v3.5.30"] * 6, *["v3.6.14"] * 3]),
        ("kube-state-metrics", ["v2.20.0"] * 9),
    ],
)
def test_each_kubernetes_version_replays_the_add_on_that_ran_on_it(name, versions):
    module = Root(REPOSITORY).modules[name]
    replayed = [str(fixtures_for(module, parse_version(version))[0].version) for version in VERSIONS]
    assert replayed == versions


@pytest.mark.parametrize(
    ("old", "new"), [pair for versions in ADD_ONS.values() for pair in pairwise(versions)]
)
def test_the_built_in_mappings_hold_from_each_version_of_an_add_on_to_the_next(old, new):
    result = fixturegen("diff", old, new, root=REPOSITORY)
    assert result.code == 0, result.out
    assert re.search(rf"holds .*{old} to {new}", result.out)


@pytest.mark.parametrize(
    ("module", "version", "family", "presence"),
    [
        ("etcd", "v3.4.16", "etcd_debugging_mvcc_txn_total", "served"),
        ("etcd", "v3.5.30", "etcd_debugging_mvcc_txn_total", "absent"),
        ("etcd", "v3.6.14", "etcd_debugging_mvcc_txn_total", "absent"),
        ("etcd", "v3.6.14", "etcd_network_peer_round_trip_time_seconds", "idle"),
        ("coredns", "v1.8.4", "coredns_forward_requests_total", "served"),
        ("coredns", "v1.12.1", "coredns_forward_requests_total", "absent"),
        ("coredns", "v1.12.1", "coredns_proxy_request_duration_seconds", "served"),
        ("coredns", "v1.12.1", "coredns_acl_blocked_requests_total", "idle"),
        ("kube-state-metrics", "v2.20.0", "kube_pod_status_reason", "served"),
        ("kube-state-metrics", "v2.20.0", "kube_secret_info", "idle"),
        (
            "kube-state-metrics",
            "v2.20.0",
            "kube_mutatingadmissionpolicy_info",
            "idle",
        ),  # 1.34 has no such API.
        ("kube-state-metrics", "v2.20.0", "kube_role_info", "off"),
        ("kube-state-metrics", "v2.20.0", "kube_pod_nodeselectors", "off"),  # One must opt in.
        ("kube-state-metrics", "v2.15.0", "kube_endpoint_info", "idle"),
        ("kube-state-metrics", "v2.15.0", "kube_endpointslice_info", "off"),
        ("kube-state-metrics", "v2.14.0", "kube_endpoint_address_available", "absent"),
    ],
)
def test_what_an_add_on_has(module, version, family, presence):
    assert facts_of(module, version).family(family).presence == presence


@pytest.mark.parametrize("version", VERSIONS)
def test_the_scheduler_reports_what_a_placed_and_a_pending_pod_request(version):
    series = Scrape(shipped("scheduler", f"resources.{version}").read_text())[
        "kube_pod_resource_request"
    ].series
    assert {found.labels["pod"]: "node" in found.labels for found in series}.items() >= {
        ("spinner", True),
        ("unschedulable", False),
    }
