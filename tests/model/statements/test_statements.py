from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.model.statements.statement import statements_in
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.tokens import tokenise

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def statement(text, tag="en"):
    languages = [language_code(tag)]
    return statements_in([text], tokenise([text], languages), languages).get(0)


def verdict(text, when, words="neutral", tag="en", **venue):
    day, hour = when.split()
    timeliness = {"timely": 2.0, "neutral": 0.0, "untimely": -2.0}[words]
    schedule = statement(text, tag).schedule
    return schedule.at(DAYS.index(day) * 24 + int(hour), timeliness, words, **venue)[1]


def is_stale(text, written, visit):
    found = statement(text)
    days = [
        date.fromisoformat(day).toordinal() + 0.5 if day else np.nan for day in (written, visit)
    ]
    return bool(found and found.one_off and found.one_off.is_over(*days))


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("Mondays after 4pm any burger $5.99", "Mon 19", "Thu 19"),
        ("Mondays after 4pm any burger $5.99", "Mon 16", "Mon 12"),
        ("Oysters are a dollar Mon-Fri from 3-6 P.M.", "Fri 17", "Fri 18"),
        ("Oysters are a dollar M-F 3 to 6", "Tue 15", "Sat 15"),
        ("Happy hour 4:30-6:30", "Sun 18", "Sun 19"),
        ("Half price sushi between 2 and 5pm", "Wed 14", "Wed 19"),
        ("Dumplings from 10pm to 2am on Sunday", "Mon 1", "Sun 1"),
        ("Dancing on weekend nights", "Fri 23", "Sat 11"),
        ("Pub quiz Wed night", "Wed 20", "Wed 9"),
        ("Soup deal every day except Sunday, 11-2", "Sat 12", "Sun 12"),
        ("Cheap pints Fri–Sun after 9", "Sun 21", "Mon 21"),
        ("Pastries half off before 9am", "Tue 8", "Tue 15"),
        ("They don't serve cocktails until 5pm", "Tue 18", "Tue 12"),
        ("Lunch counter Monday-Saturday 8:30-5:30", "Sat 9", "Sat 21"),
        ("Bingo on Tuesdays. Starts at 7pm.", "Tue 19", "Wed 19"),
        ("Oysters Mo-Fr 4~6pm", "Fri 17", "Sat 17"),
        ("Oysters Mon\u2011Fri 4\u20116pm", "Wed 17", "Wed 19"),
        ("Spin class MWF at 6pm", "Wed 18", "Tue 18"),
        ("Spin class Tu/Th at 6pm", "Thu 18", "Wed 18"),
        ("Oysters 17h-19h", "Wed 17", "Wed 19"),
        ("Oysters 17h30-19h15", "Wed 19", "Wed 20"),
        ("Oysters 430-630pm", "Wed 17", "Wed 5"),
        ("Oysters from half past four to six", "Wed 17", "Wed 18"),
        ("Oysters from four to six o'clock", "Wed 17", "Wed 18"),
        ("Happy hour 4-6 - 20% off", "Wed 17", "Wed 19"),
        ("$3 sliders after 9", "Wed 22", "Wed 19"),
        ("Sliders Monday nights 5-7", "Mon 18", "Mon 6"),
        ("A daily special, Mon-Wed 5-7pm", "Tue 18", "Sat 18"),
        ("Happy hour 1700-1900", "Wed 17", "Wed 19"),
        ("Happy hour until 1900", "Wed 18", "Wed 20"),
        ("Fridays are free after 9pm (but it closes at 9:45)", "Fri 21", "Thu 21"),
        ("Fridays are free after 9pm (the doors close at 9:45)", "Fri 21", "Fri 12"),
        ("Waffles in the lobby til 9:30", "Wed 8", "Wed 21"),
        ("Wine deal Mon-Fri 4-6, Sat 12-3", "Sat 13", "Sat 17"),
        ("Wine deal Mon-Fri 4-6, Sat 12-3", "Mon 17", "Mon 13"),
        ("The deal starts at 4pm and ends at 7pm", "Mon 18", "Mon 20"),
        ("Wine deal all day Sunday and 4-6 on weekdays", "Sun 12", "Mon 12"),
    ],
)
def test_an_offer_beats_the_words(text, inside, outside):
    assert verdict(text, inside, words="untimely") == "timely"
    assert verdict(text, outside, words="timely") == "untimely"


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("ar", "خصم من الاثنين إلى الجمعة من ٥ إلى ٧ مساءً"),
        ("cs", "Pivo za půlku od pondělí do pátku od 17 do 19 hodin"),
        ("de", "Bier zum halben Preis Mo.-Fr. von 17 bis 19 Uhr"),
        ("el", "Μπύρα στη μισή τιμή Δευτέρα έως Παρασκευή 17:00-19:00"),
        ("es", "Cañas a un euro de lunes a viernes de 5 a 7 de la tarde"),
        ("fr", "Pinte à 4€ du lundi au vendredi de 17h à 19h"),
        ("hi", "सोमवार से शुक्रवार शाम 5 बजे से 7 बजे तक आधी कीमत"),
        ("id", "Diskon Senin sampai Jumat jam 5-7 sore"),
        ("it", "Spritz a 3 euro dal lunedi al venerdì dalle 17 alle 19"),
        ("ja", "月〜金の17時から19時までビール半額"),
        ("ko", "평일 오후 5시부터 7시까지 맥주 반값"),
        ("nl", "Bier halve prijs ma t/m vr van 17.00 tot 19.00 uur"),
        ("pl", "Piwo za pół ceny od poniedziałku do piątku 17-19"),
        ("pt", "Chopp em dobro de segunda a sexta das 17h às 19h"),
        ("ru", "Скидка на пиво по будням с 17 до 19"),
        ("sv", "Halva priset mån-fre kl. 17-19"),
        ("th", "เบียร์ลดครึ่งราคา จันทร์-ศุกร์ 17.00-19.00 น."),
        ("tl", "Kalahating presyo Lunes hanggang Biyernes 5-7 ng hapon"),
        ("tr", "Hafta içi 17:00'den 19:00'a kadar bira yarı fiyatına"),
        ("uk", "Знижка з понеділка по п'ятницю з 17:00 до 19:00"),
        ("vi", "Bia nửa giá thứ 2 đến thứ 6 từ 17h đến 19h"),
        ("zh", "周一至周五下午五点到七点啤酒半价"),
    ],
)
def test_weekdays_from_five_to_seven_in_every_language(tag, text):
    hours = [f"{day} {hour}" for day in DAYS for hour in range(24)]
    timely = [when for when in hours if verdict(text, when, tag=tag) == "timely"]
    assert timely == [f"{day} {hour}" for day in DAYS[:5] for hour in (17, 18)]


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("ar", "مفتوح 24 ساعة"),
        ("de", "Frühstück rund um die Uhr"),
        ("es", "Abierto las 24 horas"),
        ("fr", "Ouvert 24h/24"),
        ("ja", "24時間営業"),
        ("pt", "Padaria 24h"),
        ("ru", "Работает круглосуточно"),
        ("th", "เปิด 24 ชั่วโมง"),
        ("tr", "7/24 açık"),
    ],
)
def test_round_the_clock_is_never_untimely(tag, text):
    assert verdict(text, "Wed 12", words="untimely", tag=tag) == "neutral"


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("de", "So gut, do musst du hin"),
        ("es", "Vista al mar, para 2 a 4 personas"),
        ("id", "Enak, saya ke sini dua minggu sekali"),
        ("ja", "10月から2時間飲み放題"),
        ("pt", "Vale a pena na segunda vez"),
        ("zh", "一周一次，有一点辣"),
    ],
)
def test_look_alikes_in_other_languages(tag, text):
    assert statement(text, tag) is None


def test_the_weekend_is_the_venues_own():
    text, gulf = "Weekend buffet", frozenset({4, 5})
    assert verdict(text, "Sun 12") == verdict(text, "Fri 12", weekend=gulf) == "timely"
    assert verdict(text, "Fri 12") == verdict(text, "Sun 12", weekend=gulf) == "untimely"


def test_hours_and_days_may_be_alternatives():
    text = "Parking is free after 6pm and on Sundays"
    assert verdict(text, "Sun 12") == verdict(text, "Wed 19") == "timely"
    assert verdict(text, "Wed 12") == "untimely"


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("Packed on Sunday at noon", "Sun 12", "Wed 12"),
        ("Avoid weekends, it gets mobbed", "Sat 12", "Wed 12"),
        ("Get there before 6pm to beat the line", "Wed 17", "Wed 20"),
        ("Not too crowded before 5pm", "Wed 16", "Wed 20"),
        ("No soup on Mondays", "Mon 12", "Tue 12"),
    ],
)
def test_advice_is_for_its_time_and_hides_nothing(text, inside, outside):
    assert verdict(text, inside) == "timely"
    assert verdict(text, outside) == verdict(text, outside, words="timely") == "neutral"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Dollar oysters on Wed", "Wed"),
        ("Dollar oysters Sat", "Sat"),
        ("dollar oysters every sun", "Sun"),
        ("A great place to be for a Saturday brunch", "Sat"),
    ],
)
def test_one_day(text, day):
    assert [verdict(text, f"{d} 12") for d in DAYS] == [
        "timely" if d == day else "untimely" for d in DAYS
    ]


def test_the_words_choose_between_morning_and_evening():
    text = "Congee in the lobby til 9:30"
    assert verdict(text, "Wed 8") == verdict(text, "Wed 20") == "timely"
    assert verdict(text, "Wed 20", words="untimely") == "untimely"


def test_a_bare_small_hour_may_be_at_night():
    text = "The dance floor is free until 2"
    assert verdict(text, "Sat 13") == verdict(text, "Sat 1", words="timely") == "timely"
    assert verdict(text, "Sat 13", words="untimely") == "untimely"


def test_one_named_day_is_no_reason_to_hide_a_tip():
    assert verdict("Quick service on Saturday night", "Wed 19") == "neutral"


def test_a_day_alone_leaves_the_hour_to_the_words():
    assert verdict("Lovely Sunday brunch", "Sun 11") == "timely"
    assert verdict("Lovely Sunday brunch", "Sun 22", words="untimely") == "untimely"
    assert verdict("Lovely Sunday brunch", "Wed 11", words="timely") == "untimely"


@pytest.mark.parametrize(
    "text",
    [
        "Breakfast all day!",
        "Closed on Tuesdays",
        "Pancakes 24/7",
        "The kitchen closes at 9pm",
        "Open 7am-3pm weekdays",
        "Waffles served 24 hours",
    ],
)
def test_some_tips_are_never_untimely(text):
    hours = (f"{day} {hour}" for day in DAYS for hour in range(24))
    assert "untimely" not in {verdict(text, when, words="untimely") for when in hours}


def test_a_closure_matters_most_on_its_day():
    assert verdict("Closed on Tuesdays", "Tue 12") == "timely"
    assert verdict("Closed on Tuesdays", "Fri 12") == "neutral"


def test_late_hours_are_a_tip_for_the_night():
    assert verdict("Open until 2am", "Sat 1", words="untimely") == "timely"
    assert verdict("Open until 5am", "Sat 8", words="untimely") == "untimely"
    assert verdict("Open until 2am", "Sat 8") == verdict("Opens at 6:30am", "Sat 1") == "neutral"


def test_an_open_end_leaves_far_hours_to_the_words():
    assert verdict("Fajita buffet until 3pm", "Mon 7", words="untimely") == "untimely"
    assert verdict("Fajita buffet until 3pm", "Mon 7", words="timely") == "timely"


def test_an_aside_does_not_hide_a_tip():
    text = (
        "The lamb burger is the best thing on a long menu, and the fries match it. Quiz on Mondays."
    )
    assert verdict(text, "Thu 19", words="timely") == "timely"
    assert verdict(f"Mondays only! {text}", "Thu 19", words="timely") == "untimely"


@pytest.mark.parametrize(
    "text",
    [
        "We sat in the sun with a sundae",
        "Better than Ruby Tuesday",
        "The Sunday gravy is rich",
        "Came last Friday and loved the lamb",
        "Sake saves a wet Friday night",
        "Great specials, and 2-4-1 wells",
        "Expect a 15-20 wait at brunch",
        "Tacos w/ salsa, and M&Ms",
        "Expect 10-15 minutes for a souffle",
        "Lunch plates from $8-12, enough for 2-3 people",
        "Open since March 1926",
        "1/2 price wine with any pie",
    ],
)
def test_look_alikes_state_nothing(text):
    assert statement(text) is None


@pytest.mark.parametrize(
    ("text", "written", "fresh", "stale"),
    [
        ("Lobster special today", "2011-08-03", "2011-08-03", "2011-08-05"),
        ("Closed until August 2011", None, "2011-08-20", "2012-08-20"),
        ("Closed until February", "2011-12-01", "2012-02-10", "2013-02-10"),
        ("Free tasting this weekend", "2014-05-01", "2014-05-04", "2015-05-03"),
        ("20% off through Jan. 15th", "2014-12-20", "2015-01-15", "2015-01-17"),
        ("Coupon expires 3/31/12", None, "2012-03-31", "2012-04-02"),
        ("Closed for renovations", "2014-05-01", "2014-06-01", "2015-05-01"),
    ],
)
def test_news_goes_stale(text, written, fresh, stale):
    assert not is_stale(text, written, fresh)
    assert is_stale(text, written, stale)


@pytest.mark.parametrize(
    "text",
    [
        "Had the duck confit today and it fell off the bone",
        "Patio is open until October",
        "Free fireworks party on July 4th",
        "Free cones every year on March 20th",
        "Voted best bagel in May 2010",
        "Happy hour until 1900",
    ],
)
def test_lasting_tips_do_not(text):
    assert not is_stale(text, "2011-06-01", "2026-06-01")


def test_undated_news_is_not_known_to_be_old():
    assert not is_stale("Lobster special today", None, "2026-06-01")


PIECES = str.split(
    "mon tuesdays fri sun m f weekend weekdays except not closed open until till from to at after "
    "before between and - / : . , 0 00 1 12 13 24 25 31 99 1130 2400 0700 4:30 9.99 2/30 13/13/13 "
    "0/0/00 2011 1900 am pm a p noon midnight close feb may winter 30th today night all day $ ٣ ²"
)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=9))
def test_any_jumble_of_time_words_is_read_soundly(pieces):
    found = statement("".join(word + gap for word, gap in pieces))
    if found and found.schedule:
        for hour in range(0, 168, 5):
            timeliness, said = found.schedule.at(hour, 0.0, "neutral")
            assert {"timely": timeliness > 0, "untimely": timeliness < 0}.get(said, timeliness >= 0)
    if found and found.one_off:
        assert found.one_off.is_over(date(2011, 1, 1).toordinal(), date(2101, 1, 1).toordinal())


def test_a_time_that_opens_a_tip_is_read_whatever_the_tips_length():
    """A text's length is packed just before it, and 36 is the code of the dollar sign."""
    for length in range(20, 300):
        assert statement("4pm cheap pints".ljust(length, "!")), length
