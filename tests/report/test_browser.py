import shutil

import pytest
from playwright.sync_api import sync_playwright

from subaspect.report.viewer import viewer_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
OFFLINE += ["--disable-component-update", "--disable-sync"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser):
    """A page that fails its test if anything reaches the console, or it asks for another file."""
    page = browser.new_page()
    noise, requests = [], []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert noise == []
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    page.close()


def highlighted(page):
    return page.locator("#text mark").evaluate_all("marks => marks.map(mark => Number(mark.dataset.index))")


def test_the_switches_move_the_highlight(page, report):
    page.goto(report.as_uri())
    assert highlighted(page) == [0, 9]
    assert page.locator("#text del").all_text_contents() == ["The 🌊 tide rose over the quay again."]
    assert page.locator("#summary span").all_text_contents() == ["The 🌊 tide rose over the quay."]
    for switch, code in [("Position", 0b001), ("Importance", 0b101), ("Diversity", 0b111), ("Position", 0b110)]:
        page.get_by_role("checkbox", name=switch).click()
        assert highlighted(page) == [0, 1 + code]
    page.get_by_role("button", name="No code").click()
    assert highlighted(page) == [0, 9]
    page.get_by_label("Document", exact=True).select_option(index=1)
    assert page.locator("#text mark").first.text_content().endswith("again.")
    assert page.locator("#reference").is_hidden()


def test_markup_stays_text_and_a_phone_fits_the_page(page, report, markup):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(report.as_uri())
    for place in ("header", "#text", "#reference", "#trials", "#rejected-rows", "#other-corpora", "footer"):
        assert markup in page.locator(place).text_content()
    assert page.locator("b, img[src=x]").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_viewer_alone_opens_at_its_code_and_strikes_cuts(page, files, tmp_path):
    picks = [{"index": 0, "text": "The 🌊 tide rose.", "cuts": [[15, 29]]}]
    example = files["examples"][0] | {"summaries": {"10x": {"reached": "001", "picks": picks}}}
    (tmp_path / "viewer.html").write_text(viewer_page([example], "10x"), encoding="utf-8")
    page.goto((tmp_path / "viewer.html").as_uri())
    assert page.locator("#text del").all_text_contents() == [" over the quay"]
    assert [box.is_checked() for box in page.get_by_role("checkbox").all()] == [True, False, False]
    assert page.get_by_text("this summary maps to 001").is_visible()
