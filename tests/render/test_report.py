"""The report in a real browser, at the width of a desktop and of a phone."""

import shutil
from contextlib import contextmanager

import pytest

from tests.render.conftest import HOSTILE, data_in, report_of
from tests.support import REPOSITORY, SCHEDULER, fixturegen

FAMILY = "#family?module=scheduler&source=metrics&name="


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def opened(browser, report, width=1280):
    """The page must fetch nothing, and its script must not fail."""
    size = {"width": width, "height": 800}
    with browser.new_context(viewport=size, permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        requests, errors = set(), []
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(report.as_uri())
        yield page
    assert requests == {report.as_uri()}
    assert errors == []


@pytest.fixture(params=[1280, 390], ids=["desktop", "phone"])
def page(browser, troubled, request):
    with opened(browser, troubled[1], request.param) as page:
        yield page


def until_heading(page, text):
    page.get_by_role("heading", name=text, exact=True).wait_for()


def shown_verdicts(page):
    return page.locator(".verdict").evaluate_all(
        """cards => cards.map(card => [card.querySelector("b").textContent,
            card.querySelector(".tag").textContent.slice(2),
            [...card.querySelectorAll(".said")].map(said => said.textContent).join("; ")])"""
    )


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
            page.locator(f"#to:has(option[selected]:text-is('{new}'))").wait_for()
            page.select_option("#from", old)
            until_heading(page, f"Verdicts from {old} to {new}")
            result = fixturegen("diff", old, new, "--format=json", root=root)
            verdicts = result.json["verdicts"] if result.code < 2 else []
            assert shown_verdicts(page) == [
                [item["consumer"], item["verdict"], item["reason"]] for item in verdicts
            ]
            answers |= {item["verdict"] for item in verdicts}
    assert answers >= {"holds", "unknown"}


def test_the_first_screen_has_what_breaks_in_words(page):
    assert page.inner_text("#counts").startswith("✗ breaks: 2, ? unknown: 1.")
    assert page.locator(".verdict").first.bounding_box()["y"] < 500
    assert [verdict[:2] for verdict in shown_verdicts(page)] == [
        ["mine", "breaks"],
        ["alerts", "breaks"],
        ["scheduler", "unknown"],
    ]


def test_no_view_is_wider_than_the_window_and_a_strangers_text_stays_text(page):
    for view, heading in [
        ("#next", "What will break next"),
        ("#families?q=scheduler", "Families"),
        ("#findings", "Findings"),
        ("#origins", "Where each fixture came from"),
        ("#verdicts?from=1.34&to=1.32", "Verdicts from 1.32 to 1.34"),
        (f"{FAMILY}<img src=x>", "No such family"),
        (f"{FAMILY}scheduler_preemption_attempts_total", "scheduler_preemption_attempts_total"),
    ]:
        page.evaluate("hash => { location.hash = hash }", view)
        until_heading(page, heading)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        assert page.locator("img").count() == 0
    assert HOSTILE in page.inner_text("main")


def test_what_will_break_next_covers_each_kind_of_consumer(page):
    page.get_by_role("link", name="Will break", exact=True).click()
    until_heading(page, "What will break next")
    assert "scheduler_preemption_attempts_total scheduler: deprecated in 1.34" in page.inner_text("main")
    assert page.locator(".forecast b").all_inner_texts() == ["scheduler", "mine", "alerts"]
    assert "hidden from 1.37" in page.locator(".forecast").first.inner_text()
    assert "until: '1.36'" in " ".join(page.inner_text(".advice pre").split())


def test_a_family_has_a_view_with_a_link_of_its_own(page):
    page.get_by_role("link", name="scheduler_scheduler_cache_size").first.click()
    until_heading(page, "scheduler_scheduler_cache_size")
    assert page.url.endswith(f"{FAMILY}scheduler_scheduler_cache_size")
    page.reload()
    text = page.inner_text("main")
    for fact in (
        "gauge",
        "alpha",
        "Number of nodes",
        "assumed_pods",
        "removed",
        "mine needs it",
        "CacheIsLarge",
    ):
        assert fact in text
    assert page.get_by_role("img", name="1.34 absent").count() == 1


@pytest.mark.parametrize(
    "typed",
    [
        "preemption_victims_bucket",
        "kubernetes.scheduler.scheduling.preemption.VICTIMS.sum",
        "victims _bucket",
    ],
)
def test_the_filter_finds_a_family_by_its_samples_and_its_fields(page, typed):
    page.get_by_role("link", name="Families", exact=True).click()
    page.fill("#filter", typed)
    assert page.locator(".family a:visible").all_inner_texts() == ["scheduler_preemption_victims"]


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
    assert page.evaluate("navigator.clipboard.readText()") == "accept: [scheduler_scheduler_cache_size]\n"
    tab_to("scheduler_pending_pods")
    page.keyboard.press("Enter")
    until_heading(page, "scheduler_pending_pods")


def test_a_wrong_fixture_gives_no_fact(shared, tmp_path):
    data = data_in(report_of(shared / "corpus/beats", tmp_path / "report.html"))
    (proxy,) = (source for source in data["sources"] if source["module"] == "proxy")
    assert proxy["leftOut"] == ["1.32"]
    assert not any("changes" in family for family in proxy["families"])
    assert "breaks" not in {item.get("verdict") for item in data["pool"]}


def test_the_report_of_all_shipped_fixtures_is_under_two_megabytes(tmp_path):
    assert report_of(REPOSITORY, tmp_path / "report.html").stat().st_size < 2_000_000


def test_a_fixture_that_cannot_be_read_gives_no_all_clear_on_any_view(browser, root, tmp_path):
    (root / SCHEDULER / "metrics.1.34").write_text("Forbidden\n")
    with opened(browser, report_of(root, tmp_path / "report.html")) as page:
        assert "? unknown modules/scheduler/_meta/test/metrics.1.34" in page.inner_text("main")
        page.get_by_role("link", name="Will break", exact=True).click()
        until_heading(page, "What will break next")
        assert "? unknown Every consumer" in page.inner_text("main")
