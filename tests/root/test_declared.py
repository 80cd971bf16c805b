"""The lists of what each program declares: those that are shipped, and what a root does with them."""

import csv
import json
import re
import shutil
from collections import Counter

import pytest

from fixturegen.catalog.catalog import Catalog
from fixturegen.root.declared import declared_in_package, declared_path, lists_in
from fixturegen.root.root import Root
from fixturegen.version import Version, parse_version
from tests.support import REPOSITORY, VERSIONS, edit, findings, fixturegen, shipped

LISTS, RECORDS = "_meta/declared/1.34.json", "_meta/captures/1.34.json"
DEAD, IDLE = "scheduler_binding_duration_seconds", "scheduler_permit_wait_duration_seconds"
# Kubernetes documents these too. They are of the cloud controller manager and of the etcd version monitor.
OF_OTHER_PROGRAMS = ("cloud_provider_webhook_", "node_controller_", "etcd_version_info")


def sources_at(root, version):
    catalog = Catalog(root := Root(root))
    sources = (source for module in root.select() for source in catalog.sources(module))
    return [source.at(version) for source in sources if version in source.fixtures]


@pytest.fixture(scope="module")
def of_1_30():
    return sources_at(REPOSITORY, Version(1, 30))


@pytest.fixture
def documented(shared):
    with (shared / "corpus/kubernetes/metrics-1.30.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_each_documented_family_of_the_five_programs_holds(of_1_30, documented):
    names = [row["name"] for row in documented if not row["deprecated"]]
    lacking = [name for name in names if not any(facts.family(name).holds for facts in of_1_30)]
    assert len(lacking) <= 0.03 * len(names)
    assert [name for name in lacking if not name.startswith(OF_OTHER_PROGRAMS)] == []


def test_labels_stability_and_deprecation_agree_with_the_documents(of_1_30, documented):
    lists = [facts.declared for facts in of_1_30 if facts.declared]
    pairs = [(row, found[row["name"]]) for row in documented for found in lists if row["name"] in found]
    labelled = [(row, entry) for row, entry in pairs if entry.labels is not None]
    assert len({row["name"] for row, _ in labelled}) > 400
    differing = {
        row["name"]: set(entry.labels) ^ set(filter(None, row["labels"].split(",")))
        for row, entry in labelled
        if ",".join(entry.labels) != ",".join(sorted(row["labels"].split(",")))
    }
    # This is a constant label, which the documents leave out. The scrape has it.
    assert differing == {"apiserver_flowcontrol_priority_level_seat_utilization": {"phase"}}
    for row, entry in (pair for pair in pairs if pair[1].stability):
        assert (entry.stability, entry.deprecated or "") == (row["stability"], row["deprecated"]), row["name"]


def test_nearly_every_documented_family_has_its_type_and_a_help_text(of_1_30, documented):
    types = {"timingratiohistogram": "histogram"}
    wanted = {row["name"]: types.get(row["type"].lower(), row["type"].lower()) for row in documented}
    wanted = {name: kind for name, kind in wanted.items() if kind not in ("", "custom")}
    entries = [(name, entry) for facts in of_1_30 for name, entry in (facts.declared or {}).items()]
    typed = [(name, entry) for name, entry in entries if name in wanted and entry.type]
    assert [name for name, entry in typed if entry.type != wanted[name]] == []
    assert len({name for name, entry in typed if entry.help}) >= 0.95 * len(wanted) > 400


@pytest.mark.parametrize("version", VERSIONS)
def test_what_one_programs_list_says_of_a_family_is_what_another_program_serves(version):
    """Kubernetes' programs link each other's packages, so the scrape of one is an oracle for the others."""
    sources = [facts for facts in sources_at(REPOSITORY, parse_version(version)) if facts.declared]
    served = {name: facts.scrape.shape(name) for facts in sources for name in facts.scrape.served}
    compared = Counter()
    for facts in sources:
        for name, entry in facts.declared.items():
            if (
                entry.stability
                and name not in facts.scrape.served
                and (shape := served.get(name))
                and shape.stability
            ):
                said = {"type": entry.type, "labels": entry.labels, "bounds": entry.bounds}
                shown = {
                    "type": shape.type,
                    "labels": tuple(sorted(shape.label_names)),
                    "bounds": shape.bounds[:-1],
                }
                known = [key for key in said if said[key] is not None]
                assert [said[key] for key in known] == [shown[key] for key in known], name
                compared.update(known)
    assert min(compared[key] for key in ("type", "labels", "bounds")) > 20
    (server,) = (facts for facts in sources if facts.fixture.id == f"apiserver/metrics.{version}")
    assert server.bounds_of("apiserver_admission_webhook_admission_duration_seconds")[0] == 0.005


def test_the_lists_have_no_family_of_kubernetes_that_it_does_not_document(of_1_30, documented):
    """Rubbish would clear a dead name. The documents of 1.30 have missed these real families."""
    lists = [facts.declared for facts in of_1_30 if facts.declared]
    found = {name for families in lists for name, entry in families.items() if entry.stability}
    assert found - {row["name"] for row in documented} == {
        "cardinality_enforcement_unexpected_categorizations_total",
        "kubelet_first_network_pod_start_sli_duration_seconds",
        "process_start_time_seconds",
    }


@pytest.mark.parametrize("version", VERSIONS)
def test_each_shipped_scrape_has_a_list(version):
    sources = sources_at(REPOSITORY, parse_version(version))
    assert [facts.fixture.id for facts in sources if not facts.declared] == [f"kubelet/summary.{version}"]


@pytest.mark.parametrize(
    ("fixture", "family", "presence"),
    [
        ("cadvisor/metrics.1.34", "container_fs_reads_bytes_total", "idle"),
        ("cadvisor/metrics.1.33", "container_pressure_io_stalled_seconds_total", "idle"),
        ("cadvisor/metrics.1.36", "container_pressure_io_stalled_seconds_total", "idle"),
        ("cadvisor/metrics.1.32", "container_pressure_io_stalled_seconds_total", "absent"),
        ("kubelet/resource.1.34", "container_fs_reads_bytes_total", "absent"),
        ("apiserver/metrics.1.34", "apiserver_crd_conversion_webhook_duration_seconds", "idle"),
        ("apiserver/metrics.1.25", "apiserver_crd_conversion_webhook_duration_seconds", "absent"),
        ("apiserver/metrics.1.34", "apiserver_request_slo_duration_seconds", "absent"),
        ("apiserver/metrics.1.34", "apiserver_authentication_jwt_authenticator_latency_seconds", "off"),
        (
            "apiserver/metrics.1.34",
            "grpc_server_handled_total",
            "absent",
        ),  # In a registry that no path serves.
        ("etcd/metrics.v3.4.16", "etcd_network_peer_round_trip_time_seconds", "idle"),
        ("etcd/metrics.v3.4.16", "grpc_server_handling_seconds", "off"),
        ("coredns/metrics.v1.8.4", "coredns_acl_blocked_requests_total", "idle"),
    ],
)
def test_what_a_shipped_list_says(fixture, family, presence):
    sources = sources_at(REPOSITORY, parse_version(fixture.partition(".")[2]))
    (facts,) = (facts for facts in sources if facts.fixture.id == fixture)
    assert facts.family(family).presence == presence


def test_two_sources_on_one_path_get_their_own_shipped_lists():
    module = Root(REPOSITORY).modules["kube-state-metrics"]
    version = max(module.history("telemetry"))
    objects, telemetry = (
        declared_in_package(source, version) for source in module.definition.sources.values()
    )
    assert "kube_pod_info" in objects.keys() - telemetry.keys()
    assert "kube_state_metrics_build_info" in telemetry.keys() - objects.keys()


@pytest.mark.parametrize("path", sorted(REPOSITORY.glob("_meta/declared/*")), ids=lambda path: path.stem)
def test_a_list_holds_only_what_describes_families_so_no_token_key_path_or_address(path):
    for fixture, stored in json.loads(path.read_text())["lists"].items():
        assert re.fullmatch(r"[a-z-]+/[a-z]+\." + re.escape(path.stem), fixture)
        assert stored.keys() == {"program", "path", "families"}
        assert re.fullmatch(r"[a-z-]+ /metrics(/[a-z]+)?", f"{stored['program']} {stored['path']}")
        for name, family in stored["families"].items():
            assert re.fullmatch(r"[a-z]+(_([a-z]{1,40}|[a-zA-Z0-9]{1,20}))+", name)
            assert all(
                re.fullmatch(r"[a-zA-Z][a-zA-Z0-9_]{0,39}", label) for label in family.pop("labels", ())
            )
            assert re.fullmatch(r"v?\d\.\d+\.\d", family.pop("deprecated", "1.0.0"))
            assert family.pop("stability", "alpha") in ("internal", "alpha", "beta", "stable")
            assert family.pop("type", "gauge") in ("counter", "gauge", "histogram", "summary")
            assert (bounds := family.pop("bounds", [])) == sorted(set(bounds))
            assert not re.search(
                r"\ufffd|[\0-\10]|eyJ|BEGIN|/root/|/tmp/|\d+\.\d+\.\d+\.\d+", family.pop("help", "")
            )
            assert {type(value) for value in family.values()} == {bool}


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("started")
    assert fixturegen("init", "1.34", "--module=scheduler", "--module=proxy", root=folder).code == 0
    return folder


@pytest.fixture
def own(started, tmp_path):
    return shutil.copytree(started, tmp_path / "own")


def presence(root, family):
    (facts,) = (
        found for found in sources_at(root, Version(1, 34)) if found.fixture.id == "scheduler/metrics.1.34"
    )
    return facts.family(family).presence


def test_init_brings_the_lists_of_its_modules(own):
    assert {name.partition("/")[0] for name in lists_in(own / LISTS)} == {"scheduler", "proxy"}
    assert findings(own) == []
    assert (presence(own, DEAD), presence(own, IDLE)) == ("absent", "idle")


def change_lists(root, change, *, and_record=False):
    content = json.loads((root / LISTS).read_text())
    change(content["lists"])
    (root / LISTS).write_text(json.dumps(content))
    if and_record:
        old = json.loads((root / RECORDS).read_text())["files"]["scheduler/metrics.1.34"]["declared"]
        stored = lists_in(root / LISTS)["scheduler/metrics.1.34"]
        edit(root / RECORDS, old, stored.checksum)


def drop(family):
    return lambda lists: lists["scheduler/metrics.1.34"]["families"].pop(family)


def take_the_proxys(lists):
    lists["scheduler/metrics.1.34"] = lists["proxy/metrics.1.34"]


def take_that_of_1_33(lists):
    older = json.loads(declared_path(REPOSITORY, "1.33").read_text())["lists"]
    lists["scheduler/metrics.1.34"] = older["scheduler/metrics.1.33"]


FAULTS = {
    "cut short": lambda root: (root / LISTS).write_bytes((root / LISTS).read_bytes()[:-3000]),
    "empty": lambda root: (root / LISTS).write_bytes(b""),
    "not text": lambda root: (root / LISTS).write_bytes(b"\x1f\x8b\x08\xff\xfe" * 9),
    "gone": lambda root: (root / LISTS).unlink(),
    "a later format": lambda root: edit(root / LISTS, '"format": 2', '"format": 3'),
    "an idle family less": lambda root: change_lists(root, drop(IDLE)),
    "another program's": lambda root: change_lists(root, take_the_proxys),
    "another version's": lambda root: change_lists(root, take_that_of_1_33),
    "another program's, and recorded so": lambda root: change_lists(root, take_the_proxys, and_record=True),
    "cut, and recorded so": lambda root: change_lists(root, drop("scheduler_pending_pods"), and_record=True),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_list_that_is_not_as_captured_is_a_finding_and_gives_no_absent(own, fault):
    FAULTS[fault](own)
    assert {(found["check"], found["severity"], found["file"]) for found in findings(own)} == {
        ("declared", "error", LISTS)
    }
    assert (presence(own, DEAD), presence(own, IDLE)) == ("unknown", "unknown")


def test_the_finding_names_the_list_the_cause_and_the_remedy(own):
    change_lists(own, drop(IDLE))
    (found,) = findings(own)
    assert (
        "the list for scheduler/metrics.1.34 is not used: it is not the one that was captured"
        in found["cause"]
    )
    assert "fixturegen capture 1.34 --module scheduler" in found["remedy"]


def test_a_list_that_nothing_records_is_a_finding(own):
    shutil.copy(declared_path(REPOSITORY, "1.33"), own / "_meta/declared")
    assert {(found["check"], found["file"]) for found in findings(own)} == {
        ("declared", "_meta/declared/1.33.json")
    }


def test_the_way_that_a_list_is_saved_is_no_change(own):
    text = json.dumps(json.loads((own / LISTS).read_text()), indent=4, sort_keys=True)
    (own / LISTS).write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
    assert findings(own) == []
    assert presence(own, IDLE) == "idle"


def test_retire_takes_the_lists_of_what_it_retires(own):
    assert fixturegen("retire", "1.34", "--module=scheduler", root=own).code == 0
    assert list(lists_in(own / LISTS)) == ["proxy/metrics.1.34"]
    assert [found for found in findings(own) if found["severity"] == "error"] == []
    assert fixturegen("retire", "1.34", root=own).code == 0
    assert not (own / LISTS).exists()


def test_an_import_takes_away_the_list_of_the_scrape_that_it_replaces(own):
    assert fixturegen("import", "scheduler", shipped("scheduler", "metrics.1.34"), root=own).code == 0
    assert "scheduler/metrics.1.34" not in lists_in(own / LISTS)
    assert findings(own) == []


def test_an_older_copy_of_a_module_still_has_what_the_built_in_one_declares(tmp_path):
    assert fixturegen("init", "1.34", "--module=cadvisor", root=tmp_path).code == 0
    path = tmp_path / "modules/cadvisor/module.yml"
    path.write_text(re.sub(r"    declares\w*:.*\n(      .*\n)*", "", path.read_text()))
    assert "declares" not in path.read_text()
    assert findings(tmp_path) == []
