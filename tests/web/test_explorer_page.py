"""The explorer's page, in Chromium."""

import re
import shutil
from datetime import datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from support.burritos import learned
from support.explorer import exploring, store_venue
from support.kafka import skip_unless_installed
from timely_tips.model.clock.buckets import HOURS, WEEKS, hour_of_week, week_of_year
from timely_tips.model.estimation.priors.groups import lexicon_languages

HOSTILE = "pancakes <img src=x onerror=alert(1)> </textarea><script>alert(2)</script> &amp; $&"
PANCAKES = "Get the blueberry pancakes with maple syrup"
WARNING = "Avoid the omelette, it made me sick"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    data = shutil.copytree(learned(tmp_path_factory), tmp_path_factory.mktemp("page") / "data")
    store_venue(data, "diner", [PANCAKES, WARNING], hours="Mo-Fr 06:00-14:00", country="US")
    with exploring("--data", data) as address:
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
    expect(page.locator("#hour")).to_have_attribute("aria-valuetext", "Monday 20:00")
    expect(page.locator("#text")).to_have_value("pancakes")


def test_the_place_changes_the_year(page):
    page.fill("#text", "fireworks")
    for place, best in (("US", "best Jul 1–7"), ("GB", "best Nov 1–7")):
        page.select_option("#place", place)
        expect(page.locator("#year-facts")).to_contain_text(best)
    expect(page.locator("#regions")).to_contain_text("United Kingdom")


def test_hostile_text_stays_text(page, url):
    page.fill("#texts", HOSTILE)
    expect(page.locator("#ranking .text")).to_have_text([HOSTILE])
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


def row(page, text):
    return page.locator("#ranking > li").filter(has=page.locator(".text", has_text=text))


def test_it_starts_with_no_data_and_says_how_to_add_some(browser, page):
    expect(page.locator("#welcome")).to_be_hidden()
    with exploring() as address, browser.new_page() as fresh:
        fresh.goto(address + "#hour=104")
        expect(fresh.locator("#welcome")).to_contain_text("timely-tips learn")
        expect(fresh.locator("#welcome")).to_be_visible()
        expect(fresh.locator("#ranking > li").first).to_contain_text("timely")
        expect(fresh.locator("#notice")).to_be_hidden()


def test_it_says_why_a_phrase_has_no_pattern_and_whose_curve_it_shows(page):
    page.fill("#text", "zzyzx")
    expect(page.locator("#facts")).to_contain_text("not on the English menu")

    def inherited(route):
        answer = route.fetch().json()
        answer["description"]["seasons_from"] = "US"
        route.fulfill(json=answer)

    page.route("**/explore/phrase?*", inherited)
    page.fill("#text", "fireworks")
    expect(page.locator("#facts")).to_contain_text("year is inherited from United States")


def test_back_and_forward_move_between_views_and_a_reload_keeps_everything(page):
    burritos_week = page.locator("#week-facts").text_content()
    page.fill("#texts", PANCAKES)
    page.fill("#text", "")
    page.locator("#text").press_sequentially("lunch")
    page.reload()
    expect(page.locator("#text")).to_have_value("lunch")
    expect(page.locator("#ranking .text")).to_have_text([PANCAKES])
    assert "blueberry" not in page.url
    page.select_option("#place", "GB")
    page.go_back()
    expect(page.locator("#place")).to_have_value("")
    page.go_back()
    expect(page.locator("#text")).to_have_value("burrito")
    expect(page.locator("#week-facts")).to_have_text(burritos_week)
    page.go_forward()
    expect(page.locator("#text")).to_have_value("lunch")
    assert page.evaluate("localStorage.length + document.cookie.length") == 0


@pytest.mark.parametrize(
    ("tip", "phrase", "lang"),
    [
        ("ここの朝ごはんは最高です", "朝ごはん", "ja"),
        ("El desayuno aquí es muy rico", "desayuno", "es"),
    ],
)
def test_a_marked_phrase_opens_in_its_tips_language(page, tip, phrase, lang):
    page.fill("#texts", tip)
    page.click(f"#ranking [data-phrase={phrase}]")
    expect(page.locator("#lang")).to_have_value(lang)
    expect(page.locator("#facts")).to_contain_text("come from the menu")
    offered = page.locator("#lang option").evaluate_all("all => all.map((each) => each.value)")
    assert set(offered) >= set(lexicon_languages())


def test_a_server_that_hangs_leaves_no_result_that_looks_current(page):
    page.route("**/explore/*?*", lambda route: None)  # never answered
    page.select_option("#hour-of-day", "19")
    expect(page.locator("#tips .results")).not_to_have_css("opacity", "1")
    expect(page.locator("#notice")).to_contain_text("does not answer")
    expect(page.locator("#described")).not_to_have_css("opacity", "1")


def test_a_failure_at_load_is_explained_and_then_mended(page):
    page.route("**/explore/*?*", lambda route: route.abort())
    page.reload()
    expect(page.locator("#notice")).to_contain_text("Trying again")
    expect(page.locator("#hour-of-day")).to_have_value("8")
    page.unroute_all()
    expect(page.locator("#notice")).to_be_hidden()
    expect(page.locator("#ranking > li").first).to_be_visible()
    page.select_option("#place", "GB")


def test_an_old_model_is_pointed_out_and_a_new_one_is_shown_even_to_a_keyboard(page):
    changes = {"is_refreshed": True, "age_seconds": 300}
    page.route(
        "**/explore/model?*", lambda route: route.fulfill(json=route.fetch().json() | changes)
    )
    page.focus("#timely [data-phrase=pancakes]")
    expect(page.locator("#model")).to_contain_text("5 minutes old")
    expect(page.locator("#notice")).to_contain_text("refresher or the broker")

    newer = [{"phrase": phrase, "score": 1} for phrase in ("cronut", "pancakes")]
    page.route(
        "**/explore/top?*", lambda route: route.fulfill(json={"timely": newer, "in_season": []})
    )
    changes |= {"version": 99, "age_seconds": 1}
    expect(page.locator("#timely")).to_contain_text("cronut")
    expect(page.locator("#timely [data-phrase=pancakes]")).to_be_focused()
    expect(page.locator("#notice")).to_be_hidden()
    page.unroute_all(behavior="ignoreErrors")


def test_every_standing_is_explained(page):
    steak, brunch = "Order the ribeye steak with red wine", "Great Sunday brunch"
    page.select_option("#day", "Wednesday")
    page.select_option("#hour-of-day", "10:00")
    page.fill("#texts", "\n".join([PANCAKES, PANCAKES + "!", steak, brunch, "x " * 2600]))
    expect(page.locator("#ranking")).to_contain_text("dropped: repeats “Get the blueberry")
    expect(row(page, steak)).to_contain_text("taken back")
    expect(row(page, brunch)).to_contain_text(re.compile("as it says “[^”]*sunday", re.I))
    expect(row(page, brunch).locator(".up")).to_have_count(0)
    expect(row(page, "x x x")).to_contain_text("over 5,000 characters")

    row(page, steak).locator(".score").press("Enter")
    expect(row(page, steak).locator(".parts")).to_be_visible()
    page.select_option("#hour-of-day", "19:00")
    expect(row(page, steak).locator(".status").first).to_have_text("timely")
    expect(row(page, steak).locator(".parts")).to_be_visible()
    expect(row(page, steak).locator(".parts")).to_contain_text("Suits the hour")


def test_a_category_opening_hours_and_a_stored_venue(page):
    page.fill("#category", "Art Museum")
    expect(page.locator("#venue-facts")).to_contain_text("museum")
    page.fill("#hours", "Tu-Su 10am")
    expect(page.locator("#tips .problem")).to_contain_text("The opening hours cannot be read")
    expect(page.locator("#ranking")).to_be_hidden()
    for control in ("#hours", "#category"):
        page.fill(control, "")

    page.fill("#venue", "diner")
    expect(page.locator("#venues option")).to_have_text(["diner"])
    expect(row(page, WARNING).locator(".status.warns")).to_be_visible()
    expect(row(page, PANCAKES).locator(".status")).to_have_text(["timely", "recommends"])
    page.select_option("#day", "Sunday")
    expect(page.locator("#venue-facts")).to_contain_text("closed")
    page.fill("#venue", "nobody")
    expect(page.locator("#venue-facts")).to_contain_text("No tips are stored")


def test_on_a_phone_any_hour_can_be_chosen_and_the_box_stays_in_view(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.select_option("#day", "Sunday")
    page.select_option("#hour-of-day", "23:00")
    assert "hour=167" in page.url
    page.fill("#texts", PANCAKES)
    expect(page.locator("#ranking > li")).to_have_count(1)
    before = page.locator("#texts").bounding_box()
    page.keyboard.insert_text("".join(f"\nAsk for table number {n}x" for n in range(30)))
    expect(page.locator("#ranking > li")).to_have_count(31)
    expect(page.locator("#texts")).to_be_in_viewport()
    assert page.locator("#texts").bounding_box() == before
