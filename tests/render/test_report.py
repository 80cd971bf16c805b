"""The report in a real browser, at the width of a desktop and of a phone."""

import shutil

import pytest

from tests.render.conftest import (
    HOSTILE,
    both_widths,
    data_in,
    opened,
    report_of,
    until_heading,
    visit,
    visit_family,
)
from tests.support import SCHEDULER, edit, fixturegen, put

FAMILY = "#family?module=scheduler&source=metrics&name="
CACHE = "scheduler_scheduler_cache_size"


def shown_verdicts(page):
    page.locator(".verdict summary").evaluate_all("all => all.forEach(part => part.click())")
    page.wait_for_function("!document.querySelector('.verdict summary:only-child')")
    return page.locator(".verdict").evaluate_all(
        """cards => cards.map(card => [card.querySelector("b").textContent,
            card.querySelector(".tag").textContent.slice(2),
            [...card.querySelectorAll(".said:not(.dead *)")].map(said => said.textContent),
            [...card.querySelectorAll(".places li")].map(place => place.textContent)])"""
    )


def place_lines(verdict):
    places = (place for loss in (*verdict["losses"], *verdict["dead"]) for place in loss["places"])
    return ["{kind} {name}, {file}:{line}".format(**place) for place in places]


@pytest.mark.parametrize("which", ["troubled", "beats"])
def test_its_verdicts_are_those_of_diff_for_every_pair_of_versions(browser, which, request, tmp_path):
    if which == "beats":
        root = request.getfixturevalue("shared") / "corpus/beats"
        report = report_of(root, tmp_path / "report.html")
    else:
        root, report = request.getfixturevalue("troubled")
    answers = set()
    with opened(browser, report) as page:
        for old, new in map(str.split, data_in(report)["pairs"]):
            page.select_option("#to", new)
            page.get_by_role("heading", name=f"to {new}").wait_for()
            page.select_option("#from", old)
            page.get_by_role("heading", name=f" {old} to {new}").wait_for()
            result = fixturegen("diff", old, new, "--format=json", root=root)
            verdicts = result.json["verdicts"] if result.code < 2 else []
            for (consumer, answer, lines, places), item in zip(shown_verdicts(page), verdicts, strict=True):
                assert (consumer, answer, places) == (item["consumer"], item["verdict"], place_lines(item))
                reason = item["reason"].removeprefix("It loses nothing.")
                assert all(line in reason for line in lines)
                assert sorted(" ".join(lines).split()) == sorted(reason.split())
            answers |= {item["verdict"] for item in verdicts}
    assert answers >= {"holds", "unknown"}


@both_widths
def test_the_first_screen_has_what_breaks_in_words(page):
    assert page.inner_text("#counts").startswith("✗ breaks: 2, ? unknown: 1.")
    assert page.locator(".verdict").first.bounding_box()["y"] < 500
    assert [verdict[:2] for verdict in shown_verdicts(page)] == [
        ["mine", "breaks"],
        ["alerts", "breaks"],
        ["scheduler", "unknown"],
    ]


@both_widths
def test_no_view_is_wider_than_the_window_and_a_strangers_text_stays_text(page):
    for view, heading in [
        ("#next", "What will break after 1.34"),
        ("#families?q=scheduler", "Families"),
        ("#findings", "Findings"),
        ("#origins", "Where each fixture came from"),
        ("#verdicts?from=1.34&to=1.32", "Verdicts from 1.32 to 1.34"),
        (f"{FAMILY}<img src=x>", "No such family"),
        (f"{FAMILY}scheduler_preemption_attempts_total", "scheduler_preemption_attempts_total"),
    ]:
        visit(page, view, heading)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        assert page.locator("img").count() == 0
    assert HOSTILE in page.inner_text("main")


def test_each_killed_alert_and_panel_has_a_line_with_its_file_and_so_has_each_that_was_dead(page):
    places = {consumer: places for consumer, _, _, places in shown_verdicts(page)}
    assert places["alerts"] == [
        "alert CacheIsLarge, rules.yml:4",
        "alert Nodes, rules.yml:6",
        "alert Pods, rules.yml:7",
        "alert Empty, rules.yml:8",
        "alert LongDead, rules.yml:9",
    ]
    assert places["scheduler"] == ["panel Waiting of Scheduler, _meta/kibana/scheduler.json:10"]
    assert page.inner_text(".dead h4") == "Already dead in 1.33"
    assert page.locator(".dead li").all_inner_texts() == ["alert LongDead, rules.yml:9"]


def test_a_familys_view_marks_what_dies_with_it(page):
    page.get_by_role("link", name=CACHE).first.click()
    until_heading(page, CACHE)
    assert page.url.endswith(FAMILY + CACHE)
    page.reload()
    lines = page.locator(".places li").all_inner_texts()
    assert len(lines) == 4
    assert lines[3] == "alert Empty, rules.yml:8 ✗ breaks in 1.34"
    assert "mine ✗ breaks in 1.34" in page.inner_text("main")
    visit_family(page, "scheduler_pending_pods")
    assert page.inner_text(".places li").endswith("scheduler.json:10 ? may break in 1.34")
    visit_family(page, "scheduler_preemption_attempts_total")
    assert page.inner_text(".places li") == "alert <img src=x>, rules.yml:5 will break after 1.34"


def test_what_will_break_next_covers_each_kind_of_consumer(page):
    page.get_by_role("link", name="Will break", exact=True).click()
    until_heading(page, "What will break after 1.34")
    assert "scheduler_preemption_attempts_total scheduler: deprecated in 1.34" in page.inner_text("main")
    assert page.locator(".verdict b").all_inner_texts() == ["mine", "alerts", "scheduler"]
    assert "hidden from 1.37" in page.locator(".verdict").last.inner_text()
    assert "until: '1.36'" in " ".join(page.inner_text(".advice pre").split())


def test_what_will_break_next_follows_the_chosen_pair(page):
    assert page.inner_text("#coming") == "Will break after 1.34: mine, alerts, scheduler"
    visit(page, "#verdicts?from=1.32&to=1.33", "Verdicts from 1.32 to 1.33")
    assert page.inner_text("#coming") == "Will break after 1.33: mine, alerts"
    page.get_by_role("link", name="Will break", exact=True).click()
    until_heading(page, "What will break after 1.33")
    assert CACHE in page.inner_text("main")
    assert "scheduler_preemption_attempts_total" not in page.inner_text("main")


def test_an_add_on_is_named_with_its_own_versions(shipped_page, shipped_report):
    old, new = data_in(shipped_report)["series"]["coredns"][-2:]
    visit(shipped_page, f"#verdicts?to={new}", f"Verdicts from coredns {old} to {new}")
    visit(shipped_page, "#next?to=1.36", "What will break after 1.36")
    assert f"coredns metricset, {new}" in shipped_page.inner_text("main")


@pytest.mark.parametrize(
    ("select", "typed", "shown"),
    [("#from", "1.30", "1.30 to 1.32"), ("#from", "1.29", "1.29 to 1.32"), ("#to", "1.34", "1.31 to 1.34")],
)
def test_typing_a_version_into_a_select_chooses_it_and_leaves_the_other(shipped_page, select, typed, shown):
    visit(shipped_page, "#verdicts?from=1.31&to=1.32", "Verdicts from 1.31 to 1.32")
    shipped_page.focus(select)
    shipped_page.keyboard.type(typed, delay=30)
    until_heading(shipped_page, f"Verdicts from {shown}")
    assert shipped_page.input_value(select) == typed
    shipped_page.go_back()
    until_heading(shipped_page, "Verdicts from 1.31 to 1.32")


def test_a_link_to_a_version_that_it_lacks_says_so_and_shows_no_other(page):
    for address, heading in [
        ("#verdicts?from=1.33&to=1.35", "No verdicts"),
        ("#next?to=1.35", "No forecast"),
    ]:
        visit(page, address, heading)
        assert "This report has no version 1.35. It has Kubernetes 1.32, 1.33, 1.34." in page.inner_text(
            "main"
        )
        assert page.locator(".verdict").count() == 0
    page.select_option("#to", "1.33")
    until_heading(page, "What will break after 1.33")


def test_findings_name_their_files_before_they_are_opened(browser, root, tmp_path):
    for golden in (root / SCHEDULER).glob("*.expected"):
        golden.write_text("[]\n")
    put(root / SCHEDULER / "metrics.1.35", "Forbidden\n")
    with opened(browser, report_of(root, tmp_path / "report.html")) as page:
        visit(page, "#findings", "Findings")
        titles = " ".join(page.locator("summary").all_inner_texts())
    assert "And 1 more like it" in titles
    for name in ("metrics.1.33.expected", "metrics.1.34.expected", "metrics.1.35"):
        assert f"{SCHEDULER}/{name}" in titles


def test_no_line_crosses_the_underscores_of_a_name(page):
    link = page.get_by_role("link", name=CACHE).first
    link.hover()
    styles = link.evaluate(
        "link => [link, link.firstChild].map(part => getComputedStyle(part).textDecorationLine)"
    )
    assert styles == ["none", "none"]


@both_widths
def test_a_snippet_is_shown_and_copied_with_its_indentation_and_is_never_wrapped(page, troubled):
    visit(page, "#next", "What will break after 1.34")
    shown = page.locator(".advice pre")
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == shown.inner_text()
    assert (
        shown.inner_text().partition(":")[0] + ":"
        in (troubled[0] / "modules/scheduler/module.yml").read_text()
    )
    assert shown.inner_text().startswith("      scheduler_preemption_attempts_total:")
    assert shown.bounding_box()["height"] < 20 * len(shown.inner_text().splitlines()) + 35


def test_the_lines_of_all_verdicts_can_be_copied_into_one_file(page, troubled, tmp_path):
    root = shutil.copytree(troubled[0], tmp_path / "root")
    boxes = page.locator(".edit", has_text="_meta/accepted.yml, at its end").all()
    assert len(boxes) == 3
    with (root / "_meta/accepted.yml").open("a") as file:
        for box in boxes:
            box.get_by_role("button").click()
            box.get_by_text("Copied").wait_for()
            file.write(page.evaluate("navigator.clipboard.readText()"))
    assert fixturegen("diff", "1.33", "1.34", root=root).code == 0


@both_widths
def test_the_keyboard_alone_chooses_versions_copies_a_line_and_opens_a_family(page):
    def tab_to(text):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id || document.activeElement.textContent") == text:
                return
        pytest.fail(f"Tab does not reach {text}")

    tab_to("from")
    page.keyboard.press("ArrowUp")
    until_heading(page, "Verdicts from 1.32 to 1.34")
    tab_to("Copy")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").startswith('- {consumer: "mine", kind: collector')
    tab_to("scheduler_pending_pods")
    page.keyboard.press("Enter")
    until_heading(page, "scheduler_pending_pods")


def test_an_edited_fixture_gives_no_fact(root, tmp_path):
    edit(root / SCHEDULER / "metrics.1.34", "scheduler_pending_pods", "scheduler_made_up_pods")
    report = report_of(root, tmp_path / "report.html")
    data = data_in(report)
    assert [source["leftOut"] for source in data["sources"]] == [["1.34"]]
    assert "scheduler_made_up_pods" not in report.read_text()
    assert {item.get("verdict") for item in data["pool"]} == {"unknown"}


def test_the_report_of_all_shipped_fixtures_is_under_two_megabytes(shipped_report):
    assert shipped_report.stat().st_size < 2_000_000


def test_a_fixture_that_cannot_be_read_gives_no_all_clear_on_any_view(browser, root, tmp_path):
    (root / SCHEDULER / "metrics.1.34").write_text("Forbidden\n")
    with opened(browser, report_of(root, tmp_path / "report.html")) as page:
        assert "? unknown modules/scheduler/_meta/test/metrics.1.34" in page.inner_text("main")
        page.get_by_role("link", name="Will break", exact=True).click()
        until_heading(page, "What will break after 1.34")
        assert "? unknown modules/scheduler/_meta/test/metrics.1.34" in page.inner_text("main")
