"""Verdicts on real captures, whole or damaged."""

import re
import shutil
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixturegen.catalog.catalog import Catalog
from fixturegen.checks.content import plain_events
from fixturegen.consumers import Judge
from fixturegen.root.root import Root
from fixturegen.version import Version, parse_version
from tests.support import (
    REPOSITORY,
    SCHEDULER,
    VERSIONS,
    fixturegen,
    frozen,
    frozen_root,
    put,
    without_family,
)

SECOND = "8947a73"


def values_changes(root, old, new, module):
    changes = fixturegen("diff", old, new, f"--module={module}", "--format=json", root=root).json["changes"]
    return {(change["label"], value) for change in changes if change["change"] == "values"
            for value in set(change["old"]) - set(change["new"])}  # fmt: skip


def test_the_two_renamed_values_in_the_captures_are_found():
    assert ("event", "PodAdd") in values_changes(frozen_root(SECOND), "1.31", "1.32", "scheduler")
    assert ("resource", "deployments.apps") in values_changes(
        frozen_root(SECOND), "1.33", "1.34", "apiserver"
    )


@pytest.mark.parametrize("releases", [("8a03306", SECOND), (SECOND, "8a03306")])
def test_two_captures_of_one_version_differ_in_no_values(releases):
    root = Root(frozen_root(releases[1]))
    replaced = {
        fixture: other.read_bytes()
        for module in root.select()
        for fixture in module.fixtures()
        if fixture.version == Version(1, 34)
        and (other := frozen(module.name, fixture.path.name, releases[0])).exists()
    }
    judgement = Judge(Catalog(root)).replacing(replaced)
    assert len(judgement.comparisons) == 5
    assert not any(
        change["change"] == "values" and change["confirmed"] for change in judgement.as_json()["changes"]
    )
    if releases[1] == SECOND:  # The earlier release's workload did less.
        assert [verdict.reason for verdict in judgement.verdicts if verdict.result != "holds"] == []


def test_an_import_that_replaces_a_version_says_what_is_lost(root, tmp_path):
    text = frozen("scheduler", "metrics.1.34").read_text().replace("v1.34.3", "v1.34.4")
    lossy = re.sub(r'(?m)^scheduler_preemption_victims_bucket\{le="[0-9].*\n', "", text)
    result = fixturegen("import", "scheduler", put(tmp_path / "scrape", lossy), root=root)
    assert result.code == 1
    assert "breaks scheduler (metricset, 1.34)\n  It loses scheduling.preemption.victims.bucket" in result.out
    assert fixturegen("import", "scheduler", put(tmp_path / "scrape", text), root=root).code == 0


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
@pytest.mark.parametrize(("source", "copy"), [("1.33", "1.34"), ("1.34", "1.33")])
def test_a_fixture_that_is_not_what_it_claims_gives_no_all_clear(root, source, copy, form):
    shutil.copy(root / SCHEDULER / f"metrics.{source}", root / SCHEDULER / f"metrics.{copy}")
    result = fixturegen("diff", "1.33", "1.34", f"--format={form}", root=root)
    assert result.code == 1
    assert f"not {copy}" in result.err
    assert f"metrics.{copy} fails the identity check" in result.out
    assert "unknown" in result.out
    assert not re.search("holds|no change", result.out)


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_module_that_lacks_a_version_is_named_in_every_format(released, form):
    assert "proxy has 1.34" in fixturegen("diff", "1.33", "1.34", f"--format={form}", root=released).out


def test_a_metricset_whose_go_is_skipped_is_unknown(beats):
    put(beats / "scheduler/scheduler.go", "package scheduler\n\nvar mapping = load()\n")
    result = fixturegen("diff", "1.33", "1.34", "--format=json", root=beats)
    assert result.code == 1
    (verdict,) = result.json["verdicts"]
    assert verdict["verdict"] == "unknown"
    assert "Its mapping was skipped" in verdict["reason"]


def test_the_wording_of_a_diff(root):
    text = without_family((root / SCHEDULER / "metrics.1.34").read_text(), "pending_pods")
    fixturegen("retire", "1.34", root=root)
    fixturegen("import", "scheduler", put(root / "scrape", text), root=root)
    lines = fixturegen("diff", "previous", "1.34", root=root).out.splitlines()
    assert lines[:5] == [
        "unknown scheduler (metricset, 1.33 to 1.34)",
        "  It may lose queue, scheduling.pending.pods.count.",
        "    scheduler_pending_pods is not seen. Nothing shows whether kube-scheduler 1.34 defines it.",
        "  To accept this, write in _meta/accepted.yml, at its end:",
        '- {consumer: "scheduler", version: 1.34, causes: ["scheduler_pending_pods"]}',
    ]
    assert lines[-1].startswith("Other changes: ")
    assert " go_" not in fixturegen("diff", "previous", "1.34", "--all", root=root).out


def test_a_scrapes_text_stays_text_in_markdown(root):
    text = (
        (root / SCHEDULER / "metrics.1.34")
        .read_text()
        .replace("\ngo_goroutines", '\n{"<img>|@team"} 1\ngo_goroutines')
    )
    fixturegen(
        "import", "scheduler", put(root / "scrape", text.replace('queue="active"', 'queue="<b>|"')), root=root
    )
    said = fixturegen("diff", "1.33", "1.34", "--all", "--format=markdown", root=root).out
    assert "| &lt;img&gt;\\|@&#8203;team | first seen |" in said
    assert "queue values first seen: &lt;b&gt;\\|" in said


def test_a_new_section_of_the_summary_takes_one_line(released):
    lines = fixturegen("diff", "1.33", "1.34", "--module=kubelet", "--all", root=released).out.splitlines()
    (line,) = [line for line in lines if "node.cpu.psi" in line]
    assert line.startswith("  node.cpu.psi.*: 8 first seen")


@cache
def scheduler():
    return frozen("scheduler", "metrics.1.34", SECOND).read_text()


def in_samples(family, pattern, replacement):
    """The scrape, with a substitution in each sample of one family."""
    sample = rf"(?m)^{family}(_bucket|_sum|_count)?[ {{].*\n"
    return re.sub(sample, lambda line: re.sub(pattern, replacement, line[0], flags=re.DOTALL), scheduler())


DAMAGES = {
    "family": lambda family, _: re.sub(
        rf"(?m)^(# \w+ )?{family}(_bucket|_sum|_count)?[ {{].*\n", "", scheduler()
    ),
    "samples": lambda family, _: in_samples(family, r".+", ""),
    "label": lambda family, label: in_samples(family, rf"\b{label}=", "other="),
    "empty label": lambda family, label: in_samples(family, rf'\b{label}="([^"]*)"', rf'{label}="",was="\1"'),
    "value": lambda family, label: in_samples(family, rf'\b{label}="', f'{label}="new'),
    "bounds": lambda family, _: in_samples(family, r'.*le="[0-9].*', ""),
    "sum": lambda family, _: in_samples(family, r"\A\w+_sum[ {].*", ""),
    "NaN": lambda family, _: in_samples(family, r" \S+\n", " NaN\n"),
}


def leaves(value, path=""):
    """A bound is a number, and +Inf alone says nothing that the count does not."""
    if path.endswith(".bucket"):
        return {path} if value.keys() - {"+Inf"} else set()
    if isinstance(value, dict):
        return {leaf for key, inner in value.items() for leaf in leaves(inner, f"{path}.{key}")}
    return {path}


@pytest.fixture(scope="module")
def answer_and_loss(tmp_path_factory):
    """Gives the verdict on a patch release that serves this text, and the fields that the mapper loses."""
    folder = tmp_path_factory.mktemp("damaged")
    assert (
        fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34", SECOND), root=folder).code == 0
    )
    shutil.rmtree(folder / "_meta/captures")
    root = Root(folder)
    (fixture,) = root.modules["scheduler"].fixtures()

    def fields():
        return set().union(*map(leaves, plain_events(fixture, fixture.metricsets)))

    whole = fields()

    def judge(text):
        fixture.path.write_text(text)
        (verdict,) = Judge(Catalog(root)).replacing({fixture: scheduler().encode()}).verdicts
        return verdict, whole - fields()

    return judge, fixture.metricsets[0]


@settings(max_examples=80)
@given(data=st.data())
def test_whenever_the_mapper_loses_a_field_the_verdict_is_not_holds(answer_and_loss, data):
    judge, metricset = answer_and_loss
    served = [
        name for name, spec in metricset.families.items() if f"E {name} " in scheduler() and not spec.optional
    ]
    family = data.draw(st.sampled_from(sorted(served)))
    label = data.draw(st.sampled_from(metricset.families[family].labels or ["none"]))
    verdict, lost = judge(DAMAGES[data.draw(st.sampled_from(sorted(DAMAGES)))](family, label))
    if lost:
        assert verdict.result != "holds"
        assert all(any(field in leaf for field in verdict.as_json()["fields"]) for leaf in lost)


@settings(max_examples=10)
@given(
    factor=st.sampled_from([0, 0.5, 3, 1000]),
    start=st.sampled_from(["", "scheduler_", "rest_", "workqueue_"]),
)
def test_when_only_the_numbers_change_it_holds(answer_and_loss, factor, start):
    sample = rf"(?m)^((?={start})\w.* )(\S+)$"
    verdict, _ = answer_and_loss[0](
        re.sub(sample, lambda line: f"{line[1]}{float(line[2]) * factor}", scheduler())
    )
    assert verdict.reason == "It loses nothing."


def test_no_neighbouring_pair_of_shipped_versions_has_a_verdict_that_is_unknown():
    judge, modules = Judge(Catalog(root := Root(REPOSITORY))), root.select()
    for pair in pairwise(map(parse_version, VERSIONS)):
        judgement = judge.between(modules, *pair)
        assert judgement.lacking == []
        assert [verdict.reason for verdict in judgement.verdicts if verdict.result == "unknown"] == []
