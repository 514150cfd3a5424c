"""The explorer's page, in Chromium."""

import shutil
from datetime import datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from support.burritos import learned
from support.explorer import exploring
from support.kafka import skip_unless_installed
from timely_tips.model.clock.buckets import HOURS, WEEKS, hour_of_week, week_of_year

HOSTILE = "pancakes <img src=x onerror=alert(1)> </textarea><script>alert(2)</script> &amp; $&"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with exploring("--data", learned(tmp_path_factory)) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    skip_unless_installed(None if chromium else "chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, url):
    """Friday 08:00 in March. A script error, a dialog or a request elsewhere fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
    page.goto(url + "#text=burrito&hour=104&week=8")
    expect(page.locator("#described")).to_be_visible()
    yield page
    page.close()
    assert not faults


def test_moving_the_slider_by_keyboard_reorders_the_tips(page):
    page.fill("#texts", "Their steak is cooked just right\n\nTheir PANCAKES are light and fluffy")
    marks = page.locator("#ranking mark")
    expect(marks).to_have_text(["PANCAKES", "steak"])
    expect(marks).to_have_class(["up", "down"])
    for _ in range(11):
        page.press("#hour", "ArrowRight")
    expect(page.locator("#hour")).to_have_attribute("aria-valuetext", "Friday 19:00")
    expect(marks).to_have_text(["steak", "PANCAKES"])
    expect(marks).to_have_class(["up", "down"])


def test_marks_fall_on_whole_words_as_they_were_typed(page):
    page.fill(
        "#texts", "🥞 İyi! A steakish Breakfast Burrito, a búrrito, and ｓｔｅａｋ for the table"
    )
    expect(page.locator("#ranking > li")).to_have_count(1)
    for typed in ("Breakfast Burrito", "búrrito", "ｓｔｅａｋ"):
        expect(page.locator("#ranking mark").get_by_text(typed, exact=True)).to_have_count(1)


def test_a_listed_phrase_opens_and_the_address_keeps_it(page):
    page.locator("#timely [data-phrase=pancakes]").press("Enter")
    expect(page.locator("#similar")).to_contain_text("omelette")
    expect(page.locator("#heat-map [data-hour='104']")).to_have_class("up chosen")
    page.click("#heat-map [data-hour='20']")
    page.reload()
    expect(page.locator("#hour-name")).to_have_text("Monday 20:00")
    expect(page.locator("#text")).to_have_value("pancakes")


def test_the_place_changes_the_year(page):
    page.fill("#text", "fireworks")
    for place, best in (("US", "best Jul 1–7"), ("GB", "best Nov 1–7")):
        page.select_option("#place", place)
        expect(page.locator("#year-facts")).to_contain_text(best)
    expect(page.locator("#regions")).to_contain_text("United Kingdom")


def test_hostile_text_stays_text(page, url):
    page.fill("#texts", HOSTILE)
    expect(page.locator("#ranking p")).to_have_text([HOSTILE])
    page.goto(url + "#text=<'>&lang=<b>&place=<b>&hour=<b>")
    expect(page.locator("#phrase .problem")).to_contain_text("<'>")
    expect(page.locator("#described")).to_be_hidden()
    assert page.locator("body img, body script").count() == 0
    # Were markup ever handed to the page, the browser itself would refuse it.
    attempt = "try { document.body.innerHTML = '<b>' } catch (error) { error.name }"
    assert page.evaluate(attempt) == "TypeError"


def test_the_page_and_the_model_agree_on_every_bucket(page):
    times = page.evaluate(
        """async ([hours, weeks]) => {
            const { timeIn } = await import("./explore/clock.js");
            const all = [...Array(hours * weeks).keys()];
            return all.map((n) => timeIn(n % hours, Math.floor(n / hours)));
        }""",
        [HOURS, WEEKS],
    )
    buckets = [(week_of_year(at), hour_of_week(at)) for at in map(datetime.fromisoformat, times)]
    assert buckets == [divmod(number, HOURS) for number in range(HOURS * WEEKS)]


def test_it_fits_a_narrow_dark_screen(page):
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 320, "height": 640})
    page.fill("#texts", "pancakes" * 100)
    expect(page.locator("#ranking > li")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.evaluate(background) != light
