"""The explorer and the report in Chromium. Each test fails on a console error or an outside request."""

import csv

import pytest

from kgbuild.web.report import render_report
from tests.fakes import FakePapers
from tests.web.browser import chromium
from tests.web.pages import MARKUP, marked_up_paper, served

pytestmark = pytest.mark.extended

BIRDS = "Counting Birds by Ear in Noisy Orchards"
PAGES = [
    "/",
    "/papers?q=A100",
    "/papers/birdsong.pdf",
    "/hardware",
    "/hardware/nvidia-a100",
    "/software/pytorch",
    "/templates",
    "/templates/largest-runs",
    "/query",
    "/method",
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(examples_graph):
    with served(examples_graph) as url:
        yield url


@pytest.fixture
def page(browser, site, tmp_path):
    faults = []

    def keep_at_home(route):
        if route.request.url.startswith((f"{site}/", tmp_path.as_uri())):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    page = browser.new_page(base_url=site)
    page.route("**/*", keep_at_home)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()
    assert not faults


def follow(page, action):
    with page.expect_navigation():
        action()


def results(page):
    return page.locator("#results h2").inner_text()


def test_search_filter_download_and_check_a_sentence(page):
    page.goto("/")
    page.get_by_label("Question").fill("papers using A100 40GB")
    follow(page, lambda: page.keyboard.press("Enter"))
    assert results(page) == "2 papers" and "ran on NVIDIA A100 [40 GB]" in page.inner_text(".reading")

    page.get_by_role("textbox", name="Device count").fill("2-4")
    follow(page, page.get_by_role("button", name="Search").click)
    assert page.locator(".hits h3").all_inner_texts() == [BIRDS]
    with page.expect_download() as download:
        page.get_by_text("Download CSV").click()
    assert [row["title"] for row in csv.DictReader(download.value.path().read_text().splitlines())] == [BIRDS]

    follow(page, page.get_by_role("link", name=BIRDS).click)
    evidence = page.locator("blockquote").first
    assert "trained on 4xA100-40G" in evidence.inner_text() and "page 2" in evidence.inner_text()
    assert "A100" in "".join(evidence.locator("mark").all_inner_texts())


def test_a_bar_is_reached_by_the_keyboard_and_leads_to_its_papers(page):
    page.goto("/")
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.locator("svg a:focus-visible").count():
            break
    label, _, number = page.text_content("svg a:focus-visible title").partition(": ")
    follow(page, lambda: page.keyboard.press("Enter"))
    assert (
        (page.input_value("[name=device]"), results(page)) == (label, number) == ("NVIDIA A100", "4 papers")
    )


def test_a_template_and_a_sparql_query(page):
    page.goto("/templates")
    follow(page, page.get_by_role("link", name="papers-using-device").click)
    page.fill("[name='p.device']", "rtx3090")
    follow(page, page.get_by_role("button", name="Run").click)
    assert "Seed Packets" in page.inner_text("tbody")

    follow(page, page.get_by_role("link", name="SPARQL").click)
    page.get_by_label("Query").fill("SELECT (COUNT(?p) AS ?n)\n{ ?p a schema:ScholarlyArticle }")
    follow(page, page.get_by_role("button", name="Run").click)
    assert page.locator("td").all_inner_texts() == ["5"]


def test_every_page_fits_a_phone_and_follows_light_and_dark(page):
    page.set_viewport_size({"width": 340, "height": 700})
    for path in PAGES:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
    page.goto("/")
    fills = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        fills.add(page.locator(".chart text").first.evaluate("text => getComputedStyle(text).fill"))
    assert len(fills) == 2


def test_a_bar_of_the_report_lists_its_papers_with_no_server(page, examples_graph, tmp_path):
    examples_graph.report(file := tmp_path / "report.html")
    page.goto(file.as_uri())
    listed = page.locator(".listing tbody tr:visible")
    assert listed.count() == 5
    page.locator("svg a", has_text="NVIDIA RTX 3090").first.click()
    assert listed.count() == 1 and "Seed Packets" in listed.inner_text()
    page.get_by_role("link", name="Show all").click()
    assert listed.count() == 5


def test_markup_shows_as_text(page, tmp_path):
    (file := tmp_path / "report.html").write_text(
        render_report(FakePapers(tmp_path, [marked_up_paper()])), "utf-8"
    )
    page.goto(file.as_uri())
    page.click("summary")
    assert page.inner_text(".listing td b") == page.locator("blockquote p").first.inner_text() == MARKUP
    page.goto("/software")
    page.get_by_role("searchbox").fill(MARKUP)
    follow(page, lambda: page.keyboard.press("Enter"))
    assert page.get_by_role("searchbox").input_value() == MARKUP
