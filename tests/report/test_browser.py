import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, awkward_report):
    """The open page. Any message, error, dialog or request during a test fails it."""
    address = (awkward_report / "index.html").as_uri()
    page, events = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happening: events.append(happening))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or events.append(r))
    page.goto(address)
    yield page
    page.close()
    assert events == []


def methods(page):
    return [
        name.strip()
        for name in page.locator(".board:visible td:first-child:visible").all_inner_texts()
    ]


def test_it_opens_on_the_answer_and_names_stay_text(page, awkward):
    assert page.inner_text("h1").startswith(f"{awkward[0]} ")
    assert page.locator("h1").bounding_box()["y"] < 150
    assert page.locator("script").count() == 1
    assert all(name in page.inner_text("#problems") for name in awkward)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3


def test_columns_sort_both_ways(page, awkward):
    assert methods(page) == awkward
    heading = page.locator(".board:visible").get_by_role("button", name="mean rank")
    heading.click()
    heading.click()
    assert methods(page) == awkward[::-1]
    heading.click()
    assert methods(page) == awkward


def test_the_filter_keeps_the_named_methods(page, awkward):
    page.get_by_label("Filter methods").fill("A|B, $x")
    assert methods(page) == ["a|b", "$x$"]
    page.get_by_label("Filter methods").fill("")
    assert methods(page) == awkward


def test_a_tab_shows_its_metric_alone(page):
    page.locator("#leaderboard .tabs").get_by_role("button", name="=1+1").click()
    assert "Leaderboard for =1+1" in page.locator("#leaderboard .caption:visible").inner_text()


def test_a_phone_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_link_leads_somewhere(page, awkward_report):
    links = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    assert len(links) > 20
    for link in links:
        assert page.locator(link).count() if link[0] == "#" else (awkward_report / link).is_file()
