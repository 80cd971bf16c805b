"""Which fixture of an add-on stands for a Kubernetes release."""

import shutil

import pytest

from fixturegen.root.add_ons import installed_with, nearest_fixture
from fixturegen.version import parse_version
from tests.queries.support import rule_file
from tests.support import edit, fixturegen, frozen_root, put

TABLE = {"1.31": "v3.5.24", "1.34": "v3.6.5", "1.37": "v3.7.0"}
GONE_IN_3_6 = "rate(etcd_debugging_mvcc_range_total[5m]) > 500"


@pytest.mark.parametrize(
    ("kubernetes", "ran_on", "wanted"),
    [
        ("1.33", {"v3.4.16": "1.33", "v3.5.30": "1.34", "v3.6.14": "1.33"}, "v3.5.30"),
        ("1.36", {"v3.5.30": "1.36", "v3.6.14": "1.34"}, "v3.6.14"),
        ("1.29", {"v3.4.16": "1.29", "v3.5.30": "1.34"}, "v3.5.30"),  # Before the table's start.
        ("1.33", {"v3.5.9": "1.33", "v3.5.12": "1.34"}, "v3.5.9"),
        ("1.34", {"v3.5.9": "1.33", "v3.5.12": "1.34"}, "v3.5.12"),
        ("1.32", {"v3.5.9": "1.33", "v3.5.12": "1.34"}, "v3.5.12"),
        ("1.38", {"v3.7.0": "1.37", "v3.8.0": "1.38"}, "v3.8.0"),  # Past the table's end.
    ],
)
def test_the_nearest_to_what_kubeadm_installs_stands(kubernetes, ran_on, wanted):
    table = {parse_version(start): parse_version(version) for start, version in TABLE.items()}
    history = {parse_version(version): version for version in ran_on}
    found = nearest_fixture(parse_version(kubernetes), table, history, lambda it: [parse_version(ran_on[it])])
    assert found == wanted
    assert installed_with(parse_version(kubernetes), {}) is None


def judged(folder, expr, *options, root=None):
    result = fixturegen(
        "queries", put(folder / "rule.yml", rule_file(expr)), "--format=json", *options, root=root
    )
    return (
        result.code,
        result.json["add_ons"],
        list(result.json["queries"][0]["versions"].values())[-1]["state"],
    )


@pytest.mark.parametrize(
    ("expr", "options", "wanted"),
    [
        (GONE_IN_3_6, ["--from=1.33", "--to=1.34"], (1, {"etcd": ["v3.5.30", "v3.6.14"]}, "breaks")),
        (GONE_IN_3_6, ["--from=1.32", "--to=1.33"], (0, {"etcd": ["v3.5.30"]}, "holds")),
        (GONE_IN_3_6, ["--version=1.33"], (0, {"etcd": ["v3.5.30"]}, "holds")),
        (
            GONE_IN_3_6,
            ["--from=1.33", "--to=1.34", "--with=etcd=v3.5.30"],
            (0, {"etcd": ["v3.5.30"]}, "holds"),
        ),
        ("etcd_server_has_leader", ["--from=1.36", "--to=1.37"], (1, {"etcd": ["v3.6.14"]}, "unknown")),
        (
            "coredns_panics_total",
            ["--from=1.34", "--to=1.36"],
            (0, {"coredns": ["v1.12.1", "v1.14.2"]}, "holds"),
        ),
        ("kube_pod_info", ["--from=1.31", "--to=1.32"], (0, {"kube-state-metrics": ["v2.20.0"]}, "holds")),
    ],
)
def test_a_query_is_judged_on_the_add_ons_of_each_release(tmp_path, monkeypatch, expr, options, wanted):
    monkeypatch.chdir(tmp_path)
    assert judged(tmp_path, expr, *options) == wanted


@pytest.fixture
def released(tmp_path):
    """Its module.yml has no table, and its etcd v3.6.14 ran on 1.33 too."""
    return shutil.copytree(frozen_root("ad25c1c"), tmp_path / "root")


def compared(root, *arguments):
    verdicts = fixturegen("diff", *arguments, "--format=json", root=root).json["verdicts"]
    return {each["consumer"]: (each["verdict"], each["old"], each["new"]) for each in verdicts}


@pytest.mark.parametrize("has_etcd", [True, False])
def test_a_set_of_queries_follows_the_release_too(released, has_etcd):
    put(released / "rules.yml", rule_file(GONE_IN_3_6))
    shutil.rmtree(released / "collectors")
    if not has_etcd:
        shutil.rmtree(released / "modules/etcd")
    verdicts = compared(released, "1.33", "1.34")
    assert verdicts["alerts"][0] == "breaks"
    assert verdicts.get("etcd") == (("holds", "v3.5.30", "v3.6.14") if has_etcd else None)


def test_previous_means_the_kubernetes_before_for_an_add_on_too(tmp_path):
    assert fixturegen("init", "--module=etcd", "--module=proxy", root=tmp_path).code == 0
    assert compared(tmp_path, "previous", "1.34")["etcd"] == ("holds", "v3.5.30", "v3.6.14")
    assert "etcd" not in compared(tmp_path, "previous", "1.36")


def test_an_older_add_on_that_ran_on_the_newer_kubernetes_is_not_compared_backwards(tmp_path):
    assert fixturegen("init", "--module=kube-state-metrics", "--module=proxy", root=tmp_path).code == 0
    edit(tmp_path / "_meta/captures/v2.20.0.json", '"1.34"', '"1.28"')  # Now only v2.18.0 ran on 1.34.
    assert compared(tmp_path, "1.33", "1.34").keys() == {"proxy"}
    assert compared(tmp_path, "1.34", "1.33").keys() == {"proxy"}
    assert compared(tmp_path, "v2.20.0", "v2.18.0")["state_pod"][1:] == ("v2.20.0", "v2.18.0")
