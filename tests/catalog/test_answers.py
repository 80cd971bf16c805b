"""Each rule of evidence, on made-up scrapes and lists."""

from itertools import combinations

import pytest

from fixturegen.catalog.catalog import Catalog
from fixturegen.changes.families import changes_between
from fixturegen.root.declared import DeclaredFamily
from fixturegen.root.root import Root
from fixturegen.version import Version
from tests.support import REPOSITORY, frozen, put
from tests.verdicts.boxes import define_box, gauge

A = gauge("a", '{queue="x"} 1')
IDLE, OFF = DeclaredFamily(registered=True, labels=("queue",)), DeclaredFamily(registered=False)
HIDDEN = DeclaredFamily(registered=False, stability="alpha", deprecated="1.30.0")


@pytest.fixture
def versions(tmp_path):
    """Gives the facts of 1.31, 1.32 and so on. Each is a scrape, or a scrape and the list's entries."""

    def make(*captures, **keys):
        define_box(tmp_path, {"families": {"z": {"type": "gauge", "field": "z"}}} | keys, own_versions=False)
        lists = {}
        for minor, capture in enumerate(captures, 31):
            text, entries = (capture, None) if isinstance(capture, str) else capture
            put(tmp_path / f"modules/box/_meta/test/metrics.1.{minor}", gauge("z", f" {minor}") + text)
            lists |= {} if entries is None else {f"box/metrics.1.{minor}": entries | {"z": IDLE}}
        root = Root(tmp_path)
        return Catalog(root, lists).sources(root.modules["box"])[0].sound

    return make


@pytest.mark.parametrize(
    ("captures", "index", "answer"),
    [
        ([A], 0, ("served", "served", "not seen")),
        ([A, ""], 1, ("unknown", "no_evidence", "unproven")),
        (["", A], 0, ("unknown", "no_evidence", "unproven")),
        ([A, "", A], 1, ("idle", "served_later", "not seen")),
        ([A, ("", {})], 1, ("absent", "not_defined", "confirmed")),
        ([A, ("", {}), A], 1, ("unknown", "contradicted", "unproven")),
        ([("", {"a": IDLE})], 0, ("idle", "registered", "not seen")),
        ([A, ("", {"a": IDLE})], 1, ("idle", "registered", "unproven")),
        ([("", {}), A, ("", {"a": IDLE})], 2, ("idle", "registered", "unproven")),
        ([("", {"a": IDLE}), A, ("", {"a": IDLE})], 2, ("idle", "registered", "not seen")),
        ([A, ("", {"a": IDLE}), A], 1, ("idle", "registered", "not seen")),
        ([A, "# TYPE a gauge\n"], 1, ("idle", "no_sample", "unproven")),
        ([("", {"a": OFF})], 0, ("off", "not_registered", "not seen")),
        ([A, ("", {"a": OFF})], 1, ("off", "not_registered", "unproven")),
        ([("", {"a": IDLE}), ("", {"a": OFF})], 1, ("off", "not_registered", "unproven")),
        ([("", {"a": HIDDEN})], 0, ("absent", "hidden", "confirmed")),
        (["# HELP a [ALPHA] (Deprecated since 1.31.0) A\n" + A, ""], 1, ("absent", "hidden", "confirmed")),
    ],
)
def test_a_family(versions, captures, index, answer):
    found = versions(*captures)[index].family("a")
    assert (found.presence, found.code, found.proof) == answer


@pytest.mark.parametrize(
    ("captures", "code", "proof"),
    [
        ([A, gauge("a", " 1")], "fixed_labels", "confirmed"),
        ([A, gauge("a", " 1"), A], "fixed_labels", "confirmed"),
        ([gauge("a", '{queue="x"} 1', " 2"), gauge("a", " 1")], "labels_vary", "unproven"),
        ([A, gauge("a", '{queue=""} 1')], "empty_label", "unproven"),
        ([("", {"a": IDLE})] * 2, "declared_label", "not seen"),
        (
            [("", {"a": IDLE}), ("", {"a": DeclaredFamily(registered=True, labels=())})],
            "not_a_label",
            "confirmed",
        ),
        ([A, ("", {"a": IDLE})], "registered", "unproven"),
    ],
)
def test_a_label(versions, captures, code, proof):
    found = versions(*captures)[1].label("a", "queue")
    assert (found.code, found.proof) == (code, proof)


def having(family, *values, label="x"):
    return gauge(family, *(f'{{{label}="{value}"}} 1' for value in values))


SPLIT = having("a", "jobs.batch", "pods"), gauge("a", '{x="jobs",group="batch"} 1', '{x="pods",group=""} 1')


@pytest.mark.parametrize(
    ("captures", "value", "code", "successor"),
    [
        ([having("a", "Add"), having("a", "PodAdd")], "Add", "respelt", 'x="PodAdd"'),
        ([having("a", "GET"), having("a", "get")], "GET", "respelt", 'x="get"'),
        ([having("a", "200", "404"), having("a", "2xx", "4xx")], "404", "respelt", 'x="4xx"'),
        (SPLIT, "jobs.batch", "respelt", 'x="jobs", group="batch"'),
        (SPLIT, "widgets.example.com", "respelt", 'x="widgets", group="example.com"'),
        ([having("a", "success"), having("a", "unsuccessful")], "success", "did_not_occur", None),
        ([having("a", "1"), having("a", "10")], "1", "did_not_occur", None),
        ([having("a", "Secret"), having("a", "IPAddress")], "Secret", "did_not_occur", None),
        (
            [having("a", "ok", "Add"), having("a", "ok") + having("b", "Add")],
            "Add",
            "in_another_family",
            None,
        ),
        (
            [having("a", "error"), having("a", "failure") + having("b", "error")],
            "error",
            "did_not_occur",
            None,
        ),
        (
            [having("a", "jobs"), having("a", "jobs.batch") + having("b", "jobs")],
            "jobs",
            "respelt",
            'x="jobs.batch"',
        ),
        (
            [
                having("a", "Pod") + having("b", "PodTemplate"),
                having("a", "PodTemplate") + having("b", "Pod"),
            ],
            "Pod",
            "did_not_occur",
            None,
        ),
        ([having("a", "Add"), having("a", "Drop"), having("a", "Add")], "Add", "served_later", None),
        ([having("a", "web-7k2xq"), having("a", "web-m4z9d")], "web-7k2xq", "name_of_a_thing", None),
    ],
)
def test_a_value(versions, captures, value, code, successor):
    facts = versions(*captures)[1]
    instead = facts.value_successor("a", "x", value)
    assert (facts.value("a", "x", value).code, instead and str(instead)) == (code, successor)


@pytest.mark.parametrize(
    ("label", "old", "new", "patterns", "code"),
    [
        ("verb", ["GET", "PUT"], ["PUT", "PATCH"], [], "set_by_http"),
        ("code", ["409", "200"], ["200"], [], "set_by_http"),
        ("verb", ["GET", "PUT"], ["get", "put"], [], "respelt"),
        ("verb", ["GET", "PUT"], ["read", "write"], [], "did_not_occur"),
        ("code", ["Busy", "Full"], ["Full"], ["!a{code}"], "did_not_occur"),
        ("status", ["409", "200"], ["200"], [], "did_not_occur"),
        ("status", ["409", "200"], ["200"], ["status"], "set_by_http"),
    ],
)
def test_a_value_that_http_sets_only_did_not_occur(versions, label, old, new, patterns, code):
    _, facts = versions(*(having("a", *values, label=label) for values in (old, new)), http_labels=patterns)
    assert facts.value("a", label, old[0]).code == code


@pytest.mark.parametrize("entries", [None, {}, {"a": IDLE}, {"a": OFF}])
def test_a_family_that_depends_on_the_host_holds_as_far_as_the_source_was_read(versions, entries):
    keys = {"declares": {"a": {"only_with": "a new kernel"}}, "declares_checked_until": "1.32"}
    capture = "" if entries is None else ("", entries)
    _, checked, later = (facts.family("a") for facts in versions(A, capture, capture, **keys))
    assert (checked.code, checked.holds) == ("depends_on_host", True)
    assert checked.evidence == "box 1.32 serves it only with a new kernel."
    assert later.presence == "unknown"


def test_a_list_gives_the_bounds_and_the_unit_of_an_idle_histogram(versions):
    def listed(bounds, unit):
        return "", {"a": DeclaredFamily(registered=True, type="histogram", bounds=bounds, help=f"In {unit}.")}

    old, new, unread = versions(listed((1, 5), "seconds"), listed((1,), "hours"), listed(None, "hours"))
    assert [facts.bound("a", 5).proof for facts in (old, new, unread)] == [
        "not seen",
        "confirmed",
        "unproven",
    ]
    assert {change.change for change in changes_between(old, new)} == {"buckets", "unit"}


def test_a_value_that_only_a_later_version_spells_so_is_not_there_yet(versions):
    old, _ = versions(having("a", "jobs.batch"), having("a", "jobs"))
    assert old.value("a", "x", "jobs").presence == "absent"


@pytest.mark.parametrize(
    ("patterns", "label", "is_name"),
    [([], "pod", True), ([], "shard", False), (["shard"], "shard", True), (["b{*}"], "shard", False),
     (["a{*}"], "shard", True), (["a{*}", "!shard"], "shard", False), (["!pod"], "pod", False)],
)  # fmt: skip
def test_module_yml_says_which_labels_hold_names(versions, patterns, label, is_name):
    _, new = versions(having("a", "one", label=label), having("a", "two", label=label), name_labels=patterns)
    assert new.value("a", label, "one").holds == is_name


@pytest.mark.parametrize(
    ("name", "old", "new", "is_same"),
    [
        ("a", "Wait in seconds.", "Wait in milliseconds (it was seconds).", False),
        ("a_seconds", "The wait.", "The wait in ms.", False),
        ("a_bytes_total", "Read.", "Kilobytes read.", False),
        ("a", "Use as a ratio.", "Use as a percentage.", False),
        ("a", "Wait in seconds.", "Wait in seconds, over the last 5 minutes.", True),
        ("a_seconds", "Wait in microseconds.", "Wait in seconds.", True),
        ("a", "The wait.", "The wait in seconds.", True),
        ("a", "Size in bytes.", "Bytes sent to us.", True),
    ],
)
def test_a_unit(versions, name, old, new, is_same):
    before, after = versions(*(f"# HELP {name} {text}\n" + gauge(name, " 1") for text in (old, new)))
    assert after.unit(name, before).holds == is_same


def test_a_forecast_lacks_only_what_is_hidden_by_then(versions):
    (facts,) = versions("# HELP a [ALPHA] (Deprecated since 1.31.0) A\n" + A)
    assert facts.forecast(Version(1, 31)).family("a").code == "served"
    assert facts.forecast(Version(1, 32)).family("a").code == "will_be_hidden"
    assert facts.forecast().family("z").code == "served"


def test_the_packages_list_confirms_a_loss_and_clears_none(tmp_path):
    old, new = (frozen("scheduler", f"metrics.{version}").read_text() for version in ("1.33", "1.34"))
    put(tmp_path / "scheduler/_meta/test/metrics.1.33", old + gauge("scheduler_of_a_vendor", " 1"))
    put(tmp_path / "scheduler/_meta/test/metrics.1.34", new.replace("scheduler_pending_pods", "other"))
    root = Root(tmp_path)
    _, facts = Catalog(root).sources(root.modules["scheduler"])[0].sound
    assert facts.family("scheduler_binding_duration_seconds").code == "not_in_package"
    assert facts.family("scheduler_pending_pods").code == "no_evidence"
    assert facts.family("scheduler_of_a_vendor").code == "no_evidence"


def test_no_pair_of_shipped_versions_breaks_on_a_value_that_only_failed_to_occur():
    """A value that the program still has would be in a later fixture."""
    root, lost = Root(REPOSITORY), set()
    for source in (source for module in root.select() for source in Catalog(root).sources(module)):
        for old, new in combinations(source.sound, 2):
            later = [other for other in source.sound if other.version > new.version]
            for family in old.scrape.served & new.scrape.served:
                for label, values in old.scrape.facts(family).values.items():
                    for value in values - new.scrape.values_of(family, label):
                        if (
                            new.scrape.values_of(family, label)
                            and new.value(family, label, value, old).proof == "confirmed"
                        ):
                            assert not any(value in other.scrape.values_of(family, label) for other in later)
                            lost.add((label, value))
    assert {("event", "PodAdd"), ("resource", "deployments.apps")} <= lost
    assert not {
        value for label, value in lost if label in ("kind", "code", "verb", "method", "plugin", "result")
    }
    assert ("event", "UnschedulablePodUpdate") not in lost
