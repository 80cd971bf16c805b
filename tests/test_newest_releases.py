"""1.35 and 1.36 were not captured from official builds, so they are held against other projects' scrapes."""

import re

import pytest
import yaml

from fixturegen.catalog.catalog import Catalog
from fixturegen.formats.exposition import Scrape
from fixturegen.root.provenance import record_of
from fixturegen.root.root import Root
from fixturegen.version import parse_version
from tests.queries.support import rule_file
from tests.support import REPOSITORY, fixturegen, put

UPGRADES = [("1.34", "1.35"), ("1.35", "1.36")]
OFFICIAL = [
    ("beats/apiserver/_meta/test/metrics.1.36", "apiserver", "1.36"),
    ("beats/controllermanager/_meta/test/metrics.1.36", "controllermanager", "1.36"),
    ("beats/scheduler/_meta/test/metrics.1.36", "scheduler", "1.36"),
    ("newrelic/scheduler.1.35", "scheduler", "1.35"),
    ("newrelic/cadvisor.1.35", "cadvisor", "1.35"),
    ("newrelic/etcd.1.35", "etcd", "1.35"),
]
# cAdvisor makes their type and labels at each scrape, so only a series could show them.
NOT_FILLED_BY_OUR_KERNEL = {
    "container_blkio_device_usage_total",
    "container_fs_reads_bytes_total",
    "container_fs_writes_bytes_total",
}


def shipped_facts(module, version):
    root = Root(REPOSITORY)
    return Catalog(root).source(root.modules[module], "metrics").standing_for(parse_version(version))


@pytest.mark.parametrize(("file", "module", "version"), OFFICIAL)
def test_each_family_of_an_official_build_has_the_same_type_labels_and_bounds(shared, file, module, version):
    theirs, ours = Scrape((shared / "corpus" / file).read_text()), shipped_facts(module, version)
    differing = {}
    for name in theirs:
        shape, _ = theirs.shape(name)
        if name in NOT_FILLED_BY_OUR_KERNEL:
            assert (ours.family(name).presence, ours.type_of(name)) == ("idle", None)
            continue
        wanted = (True, shape.type, shape.label_names, shape.bounds)
        found = (ours.family(name).holds, ours.type_of(name), ours.label_names(name), ours.bounds_of(name))
        if found != wanted:
            differing[name] = found, wanted
    assert len(theirs) > 50
    assert differing == {}


@pytest.mark.parametrize(("file", "module", "version"), OFFICIAL[:4])
def test_the_feature_gates_are_those_of_an_official_build(shared, file, module, version):
    gates = "kubernetes_feature_enabled"
    theirs, ours = (
        {
            (series.labels["name"], series.labels.get("stage")): series.value
            for series in families[gates].series
        }
        for families in (
            Scrape((shared / "corpus" / file).read_text()),
            shipped_facts(module, version).scrape.families,
        )
    )
    assert ours.keys() == theirs.keys()
    # Their scrape is of 1.35.0. The changelog of 1.35 says that patch releases turned these off.
    turned_off = {"MaxUnavailableStatefulSet", "SchedulerAsyncAPICalls"} if version == "1.35" else set()
    assert {gate[0] for gate in ours if ours[gate] != theirs[gate]} == turned_off


@pytest.mark.parametrize("version", ["1.35", "1.36"])
def test_provenance_says_that_the_build_is_not_the_official_one(version):
    fixtures = [each for module in Root(REPOSITORY).select() for each in module.fixtures()]
    origins = [record_of(each).binaries for each in fixtures if str(each.version) == version]
    assert len(origins) == 12
    assert all(origin.startswith("not the official build") for origin in origins)


def test_every_shared_case_has_its_state(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wrong = {}
    for name, case in yaml.safe_load((shared / "cases/next-releases.yml").read_text()).items():
        old, new = case["versions"]
        rules = put(tmp_path / "rules.yml", rule_file(case["expr"]))
        (query,) = fixturegen("queries", rules, "--from", old, "--to", new, "--format=json").json["queries"]
        found, states = query["versions"][new], case["state"]
        is_right = found["state"] in (states if isinstance(states, list) else [states])
        if not is_right or case.get("names", "") not in found["reason"]:
            wrong[name] = found
    assert wrong == {}


@pytest.mark.parametrize(("old", "new"), UPGRADES)
def test_the_current_rules_of_kube_prometheus_pass(shared, tmp_path, monkeypatch, old, new):
    monkeypatch.chdir(tmp_path)
    rules = shared / "corpus/kube-prometheus/rules-2026-08.yaml"
    result = fixturegen("queries", rules, "--from", old, "--to", new)
    assert result.code == 0, result.out
    assert re.search(rf"134 queries.* on {new}: 0 break", result.out)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("started")
    assert fixturegen("init", "1.34", "1.35", "1.36", root=folder).code == 0
    return folder


@pytest.mark.parametrize(
    ("old", "new", "removed"),
    [
        ("1.34", "1.35", set()),
        # Both are alpha and deprecated since 1.36.0 in the source, so 1.36 hides them.
        ("1.35", "1.36", {"etcd_bookmark_counts", "volume_operation_total_errors"}),
    ],
)
def test_the_built_in_modules_hold_and_only_what_the_source_drops_is_removed(started, old, new, removed):
    result = fixturegen("diff", old, new, "--format=json", root=started)
    assert result.code == 0
    changes = result.json["changes"]
    assert {
        each["family"] for each in changes if each["change"] == "removed" and each["confirmed"]
    } == removed
    assert {verdict["consumer"] for verdict in result.json["verdicts"]} >= {
        "apiserver",
        "cadvisor",
        "coredns",
    }


@pytest.mark.parametrize(
    ("module", "family", "successor"),
    [
        ("apiserver", "etcd_bookmark_counts", "etcd_bookmark_total"),  # A counter takes the place of a gauge.
        ("controllermanager", "volume_operation_total_errors", "volume_operation_errors_total"),  # Both idle.
    ],
)
def test_a_new_family_with_the_same_help_is_the_successor(module, family, successor):
    assert shipped_facts(module, "1.36").successor(family) == successor


def test_a_histogram_with_no_finite_bound_is_told_on_import_and_breaks_its_quantile(tmp_path, monkeypatch):
    """Kubernetes 1.37.0 serves some so. Here the fault is put into the real scrape of 1.36."""
    family = "scheduler_framework_extension_point_duration_seconds"
    real = (REPOSITORY / "modules/scheduler/_meta/test/metrics.1.36").read_text()
    faulty = re.sub(rf'(?m)^{family}_bucket.*le="\d.*\n', "", real)
    faulty = faulty.replace('git_version="v1.36.3"', 'git_version="v1.37.0"').replace(
        'minor="36"', 'minor="37"'
    )
    root = tmp_path / "root"
    monkeypatch.chdir(tmp_path)
    assert fixturegen("init", "1.36", "--module=scheduler", root=root).code == 0
    imported = fixturegen("import", "scheduler", put(tmp_path / "scrape.txt", faulty), root=root)
    assert f"the only bucket of {family} is +Inf" in imported.out + imported.err
    assert "a fault of Kubernetes 1.37.0 to 1.37.2" in imported.out + imported.err

    quantile = f"histogram_quantile(0.99, sum by (le) (rate({family}_bucket[5m])))"
    rules = put(tmp_path / "rules.yml", rule_file(quantile, f"rate({family}_count[5m])"))
    judged = fixturegen("queries", rules, "--from=1.36", "--to=1.37", "--format=json", root=root)
    assert [query["versions"]["1.37"]["state"] for query in judged.json["queries"]] == ["breaks", "holds"]
    assert judged.code == 1
