"""The report's list of families, its filter and the view of one family, in a real browser."""

import json
import math
import re
from collections import defaultdict
from functools import cache

from fixturegen.root.root import Root
from tests.render.conftest import both_widths, data_in, opened, report_of, until_heading, visit, visit_family
from tests.support import REPOSITORY, fixturegen, frozen, put

LONG = "a-value-that-is-far-longer-than-sixty-characters-" * 3
ODD = """# HELP odd_bytes [ALPHA] Sizes%s.
# TYPE odd_bytes histogram
odd_bytes_bucket{kind="a",le="0.30000000000000004"} 0
odd_bytes_bucket{kind="a",le="2.0"} 0
odd_bytes_bucket{kind="a",le="%s"} 0
odd_bytes_bucket{kind="a",le="+Inf"} 1
odd_bytes_sum{kind="a"} 1e7
odd_bytes_count{kind="a"} 1
# HELP odd_info [ALPHA] Texts. Deprecated.
# TYPE odd_info gauge
odd_info{text=""} 1
odd_info{text="two  spaces, \\"quotes\\" and a \\\\"} 1
odd_info{text="%s"} 1
"""
# It draws the view of every family, with all of it unfolded.
EVERY_VIEW = """() => everyFamily.map(({source, family}) => {
    const settings = new URLSearchParams({module: source.module, source: source.name, name: family.name});
    const view = el("div", null, familyView(settings));
    for (const part of view.querySelectorAll("details")) { part.open = true; part.ontoggle(); }
    const texts = kind => [...view.querySelectorAll(kind)].map(code => code.textContent);
    const values = [...view.querySelectorAll(".value")].map(
        code => `${code.closest("dd").previousSibling.textContent}=${code.textContent}`);
    return JSON.stringify([...settings.values(), values, texts(".bound"), texts(".field")]);
}).join("\\n")"""


def found_by(page, typed):
    page.fill("#filter", typed)
    return page.locator(".family a:visible").all_inner_texts()


def test_the_filter_finds_a_family_by_all_that_a_reader_may_know_of_it(shipped_page):
    visit(shipped_page, "#families", "Families")
    for typed, wanted in {
        "preemption_victims_bucket": ["scheduler_preemption_victims"],
        "kubernetes.scheduler.scheduling.preemption.VICTIMS.sum": ["scheduler_preemption_victims"],
        "victims _bucket": ["scheduler_preemption_victims"],
        "selected preemption victims": ["scheduler_preemption_victims"],
        "kubernetes.pod.ip": ["kube_pod_info"],
        "apiserver_watch_events_total kind": ["apiserver_watch_events_total"],
        'scheduler_pending_pods{queue="active", job=~"kube-.*"}': ["scheduler_pending_pods"],
        'pending_pods{queue="no such value"}': ["scheduler_pending_pods"],
        '{__name__="scheduler_pending_pods"}': ["scheduler_pending_pods"],
        "sum(rate(scheduler_preemption_victims_count[5m])) / scheduler_pending_pods": [
            "scheduler_pending_pods",
            "scheduler_preemption_victims",
        ],
    }.items():
        assert found_by(shipped_page, typed) == wanted, typed
    found_by(shipped_page, "apiserver_watch_events_total kind")
    assert "kind (label until 1.33)" in shipped_page.inner_text(".family")


def test_the_filter_says_when_nothing_matches(page):
    visit(page, "#families", "Families")
    assert found_by(page, 'no_such_family{a="b"}') == []
    assert page.inner_text("#nothing").startswith("No family matches.")
    found_by(page, "go_threads")
    page.get_by_label("Read by").check()
    assert "The ticked boxes hide 1" in page.inner_text("#nothing")


def test_results_are_open_after_back_though_the_list_was_once_left_folded(page):
    visit(page, "#families", "Families")
    page.get_by_role("link", name="Origins").click()
    until_heading(page, "Where each fixture came from")
    page.go_back()
    assert found_by(page, "victims") == ["scheduler_preemption_victims"]
    page.go_forward()
    until_heading(page, "Where each fixture came from")
    page.go_back()
    until_heading(page, "Families")
    assert page.locator(".family a:visible").all_inner_texts() == ["scheduler_preemption_victims"]


@both_widths
def test_back_returns_to_the_filter_and_the_place_and_then_leaves_in_one_step(page):
    page.get_by_role("link", name="Families", exact=True).click()
    page.locator("#filter").press_sequentially("sched")
    page.evaluate("scrollTo(0, 600)")
    page.keyboard.type("uler")
    assert page.evaluate("scrollY") > 400
    link = page.locator(".family a").nth(30)
    link.scroll_into_view_if_needed()
    name, place = link.inner_text(), page.evaluate("scrollY")
    link.click()
    until_heading(page, name)
    page.go_back()
    until_heading(page, "Families")
    assert page.input_value("#filter") == "scheduler"
    assert page.evaluate("scrollY") == place
    assert page.evaluate("document.activeElement.textContent") == name
    page.go_back()
    until_heading(page, "Verdicts from 1.33 to 1.34")


def test_a_removed_family_and_its_successor_link_to_each_other(shipped_page):
    names = ["scheduler_scheduler_cache_size", "scheduler_cache_size"]
    visit_family(shipped_page, names[0])
    assert shipped_page.locator("#history .chip").all_inner_texts()[-1].endswith("absent")
    for name in reversed(names):
        shipped_page.get_by_role("link", name=name, exact=True).click()
        until_heading(shipped_page, name)


def test_what_reads_a_family_has_the_fields_that_come_from_its_labels(shipped_page):
    visit_family(shipped_page, "kube_pod_info", "kube-state-metrics")
    assert "kubernetes.pod.ip" in shipped_page.locator(".field").all_inner_texts()


def test_idle_and_off_families_are_marked_and_stand_only_under_their_own_program(
    shipped_page, shipped_report
):
    data = data_in(shipped_report)
    states = defaultdict(dict)
    for source in data["sources"]:
        for family in source["families"]:
            presences = [data["answers"][index][0] for index in family["answers"]]
            states[family["name"]][source["module"], source["name"]] = presences
    for presence in ("idle", "off"):
        name = next(
            name
            for name, found in states.items()
            if list(found) == [("kubelet", "metrics")] and found["kubelet", "metrics"][-1] == presence
        )
        visit(shipped_page, f"#families?q={name}{{}}", "Families")
        assert shipped_page.inner_text(".family .tag") == presence
        assert shipped_page.get_by_role("img", name=f"1.34 {presence}").count() == 1
        visit_family(shipped_page, name, "kubelet")
    for name, found in states.items():
        if name.startswith("scheduler_"):
            assert list(found) == [("scheduler", "metrics")], name
        if any(
            set(presences) <= {"off", "absent", "unknown"} and "off" in presences
            for presences in found.values()
        ):
            assert len(found) == 1, name
    assert ("kubelet", "metrics") not in states["container_cpu_usage_seconds_total"]


def test_a_familys_view_rounds_nothing_hides_nothing_and_claims_only_what_it_knows(browser, tmp_path):
    for minor, odd in ((33, ("", "1.048576e+06", "old")), (34, (" of things", "1.048577e+06", LONG))):
        text = frozen("scheduler", f"metrics.1.{minor}").read_text() + ODD % odd
        assert (
            fixturegen("import", "scheduler", put(tmp_path / "scrape", text), root=tmp_path / "root").code
            == 0
        )
    with opened(browser, report_of(tmp_path / "root", tmp_path / "report.html")) as page:
        visit_family(page, "odd_bytes")
        assert page.locator(".bound").all_inner_texts() == [
            "0.30000000000000004",
            "2.0",
            "1.048577e+06",
            "+Inf",
        ]
        assert "buckets 1.048576e+06; gained buckets 1.048577e+06" in page.inner_text("#history")
        assert "Its help changed. It was: Sizes." in page.inner_text("#history")
        assert page.inner_text("#steadiness") == (
            "The 2 versions that serve it differ in its help and bounds, and agree on its type and labels."
        )
        visit_family(page, "odd_info")
        written = ['""', f'"{LONG}"', r'"two  spaces, \"quotes\" and a \\"', '"old"']
        assert page.locator(".value").all_inner_texts() == written
        assert 'Last in 1.33: "old"' in page.inner_text("main")
        assert "deprecated by 1.33" in page.inner_text("main")
        visit_family(page, "scheduler_scheduler_cache_size")
        assert page.inner_text("#steadiness") == "Only one version serves it."


def test_values_that_are_left_out_are_counted(shipped_page):
    visit_family(shipped_page, "apiserver_request_total", "apiserver")
    values = shipped_page.locator("dt:has(:text-is('resource')) + dd > div").first
    more = int(values.locator("summary").inner_text().split()[1])
    values.locator("summary").click()
    values.locator("details .value").first.wait_for()
    scrape = (REPOSITORY / "modules/apiserver/_meta/test/metrics.1.36").read_text()
    served = set(re.findall(r'(?m)^apiserver_request_total.*,resource="([^"]*)"', scrape))
    assert values.locator(".value").count() == 12 + more == len(served) > 24


def test_every_value_bound_and_field_is_in_a_scrape_or_a_golden_as_written(shipped_page):
    """The files are read here as plain text and plain JSON, and not by fixturegen."""
    modules, counts = Root(REPOSITORY).modules, [0, 0, 0]

    @cache
    def written(module, source):
        fixtures = modules[module].history(source).values()
        in_goldens = {
            field for fixture in fixtures for golden in fixture.goldens for field in fields_in(golden)
        }
        return label_sets_in(fixture.path.read_text() for fixture in fixtures), in_goldens

    listed = defaultdict(set)  # The bounds of an idle histogram are in no scrape.
    for path in REPOSITORY.glob("_meta/declared/*.json"):
        for name, numbers in re.findall(r'"(\w+)": \{[^{}]*"bounds": \[([^\]]*)', path.read_text()):
            listed[name].update([math.inf, *json.loads(f"[{numbers}]")])
    for line in shipped_page.evaluate(EVERY_VIEW).split("\n"):
        module, source, family, values, bounds, fields = json.loads(line)
        by_name, in_goldens = written(module, source)
        series = [labels for ending in ("", "_bucket", "_count") for labels in by_name[family + ending]]
        if modules[module].definition.sources[source].reply_format.is_json:
            assert {value.partition("=")[2] for value in values} - {'""'} <= by_name["JSON"], family
        else:
            pairs = set().union(*series)
            for value in set(values) - pairs:  # To PromQL, a series that lacks a label has its empty value.
                assert value.endswith('=""'), (family, value)
                assert any(not any(pair.startswith(value[:-1]) for pair in labels) for labels in series)
            unscraped = [bound for bound in bounds if not {f'le="{bound}"', f'quantile="{bound}"'} & pairs]
            assert set(map(float, unscraped)) <= listed[family], family
        assert set(fields) <= in_goldens, family
        counts = [count + len(found) for count, found in zip(counts, (values, bounds, fields), strict=True)]
    assert min(counts) > 500


def label_sets_in(texts):
    found = defaultdict(set)
    for text in texts:
        if text.startswith(("{", "[")):
            found["JSON"].update(re.findall(r'"[^"]*"', text))
        else:
            for name, inside in set(re.findall(r"(?m)^(\w+)(\{.*\})? ", text)):
                found[name].add(frozenset(re.findall(r'\w+="[^"\\]*(?:\\.[^"\\]*)*"', inside)))
    return found


def fields_in(golden):
    def paths(prefix, fields):
        for key, value in (fields or {}).items():
            yield prefix + key
            if isinstance(value, dict) and key not in ("bucket", "percentile"):
                yield from paths(f"{prefix}{key}.", value)

    for event in json.loads(golden.path.read_text()):
        namespace = event["Namespace"] or f"kubernetes.{golden.metricset.name}"
        yield from paths("", event["RootFields"])
        yield from paths("kubernetes.", event["ModuleFields"])
        yield from paths(f"{namespace}.", event["MetricSetFields"])
