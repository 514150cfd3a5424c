"""What shouts can and cannot teach the default estimator."""

import numpy as np
import pytest

from support.counting import tally_of
from support.weeks import (
    WAKING_HOURS,
    daily,
    judged,
    learned,
    model_of,
    shouts,
    verdict,
)
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.slots import FOLDS, hour_slots, week_slots
from timely_tips.model.text.language_codes import UNKNOWN
from timely_tips.model.text.utf8 import Texts

EVENING = daily(19, 20, 21)


@pytest.mark.parametrize(("word", "lang"), [("zorp", "en"), ("зорп", "ru"), ("おはよう", "ja")])
@pytest.mark.parametrize("peak", [3, 8, 15, 21])
def test_an_unknown_word_takes_its_planted_pattern(word, lang, peak):
    hours = daily(peak - 1, peak, peak + 1)
    model = learned(shouts(f"{word}, {{}}", 60, hours, lang=lang), lang=lang)
    assert verdict(model, word, peak, lang) == "timely"
    assert verdict(model, word, (peak + 12) % 24, lang) == "untimely"


def test_days_and_single_hours_are_learned():
    model = learned(shouts("zorp, {}", 300, range(130, 166)), shouts("blick, {}", 100, [44]))
    zorp, blick = model.describe("zorp").timeliness, model.describe("blick").timeliness
    assert zorp[156] > 0.7 > -1 > zorp[60]
    assert blick[44] > 2 > -0.5 > blick[92]


@pytest.mark.parametrize("others", [0, 12, 60, 2000])
@pytest.mark.parametrize("hours", [daily(3), daily(*range(8)), range(24, 48)], ids=str)
def test_one_author_cannot_give_a_word_its_pattern(others, hours):
    model = learned(shouts("zorp, {}", 3000, hours, author="bot"), shouts("zorp, {}", others))
    assert not model.describe("zorp").time_sensitive


def test_one_author_cannot_bend_a_real_pattern_or_a_menu():
    model = learned(
        shouts("zorp, pancakes", 5000, daily(20), author="bot"),
        shouts("zorp, {}", 200, daily(7, 8, 9)),
    )
    for word in ("zorp", "pancakes"):
        assert (verdict(model, word, 8), verdict(model, word, 20)) == ("timely", "untimely")


@pytest.mark.parametrize("author", ["bot", None])
@pytest.mark.parametrize("hours", [daily(3), range(168)], ids=["nightly", "hourly"])
def test_a_bot_that_dominates_the_baseline_changes_no_word(author, hours):
    model = learned(shouts("buy now", 30_000, hours, author=author), shouts("zorp, {}", 1000))
    assert not model.describe("zorp").time_sensitive


@pytest.mark.parametrize("author", ["many", None])
def test_one_steady_text_will_do_for_a_baseline(author):
    tally = tally_of(shouts("hello", 3000, author=None) + shouts("zorp, {}", 300, EVENING, author))
    model = model_of(tally)
    assert (verdict(model, "zorp", 20), verdict(model, "zorp", 8)) == ("timely", "untimely")


def test_a_stream_that_is_hours_old_makes_no_word_timely():
    model = model_of(tally_of(shouts("zorp, {}", 500, [8, 9]) + shouts("{}", 500, [8, 9])))
    assert not model.describe("zorp").time_sensitive
    assert verdict(model, "pancakes", 20) == "untimely"


@pytest.mark.parametrize("author", ["many", None])
@pytest.mark.parametrize("hours", [EVENING, daily(*range(16, 24))], ids=["narrow", "wide"])
@pytest.mark.parametrize("word", ["pancakes", "lunch", "breakfast"])
def test_contrary_shouts_outweigh_a_prior(word, hours, author):
    model = learned(shouts(f"{word}, {{}}", 200, hours, author))
    usual_hour = 12 if word == "lunch" else 8
    assert (verdict(model, word, 20), verdict(model, word, usual_hour)) == ("timely", "untimely")
    assert model.describe(word).source == "shouts"


def test_a_faint_copy_of_a_prior_does_not_weaken_it():
    model = learned(shouts("pancakes, {}", 2000, WAKING_HOURS + daily(7, 8, 9) * 3))
    assert (verdict(model, "pancakes", 8), verdict(model, "pancakes", 20)) == ("timely", "untimely")


def test_a_word_that_only_occurs_in_compounds_keeps_their_pattern():
    model = learned(shouts("zorp time", 200, EVENING), shouts("having zorp now", 200, EVENING))
    assert verdict(model, "Try the zorp", 20) == "timely"


def test_overlapping_compounds_are_taken_from_a_word_once():
    model = learned(
        shouts("aa zorp, {}", 200, daily(8)),
        shouts("zorp bb, {}", 200, daily(8)),
        shouts("aa zorp bb, {}", 600, EVENING),
        shouts("zorp, {}", 200, EVENING),
    )
    assert (verdict(model, "zorp", 20), verdict(model, "zorp", 8)) == ("timely", "untimely")
    assert (verdict(model, "aa zorp", 20), verdict(model, "aa zorp", 8)) == ("untimely", "timely")


def test_a_learned_compound_starts_from_its_words_priors():
    model = learned(shouts("zorp pancakes, {}", 30), shouts("zorp eggnog, {}", 30))
    assert list(judged(model, "zorp pancakes", 8)[1]) == ["zorp pancakes"]
    assert verdict(model, "zorp pancakes", 8) == "timely"
    assert model.describe("zorp eggnog").seasonality[46] > 1


def test_many_faint_words_do_not_make_a_tip_timely():
    words = [f"q{number}x" for number in range(6)]
    faintly = WAKING_HOURS * 2 + daily(*range(17, 23)) * 4
    model = learned(*(shouts(word, 3000, faintly) for word in words), shouts("{}", 40_000))
    tip = ", ".join(words)
    assert judged(model, tip, 68)[0].timeliness[0] > 0.15
    assert verdict(model, tip, 20) == "neutral"


def model_of_texts(texts, hours, language, rng):
    folds, none = rng.integers(FOLDS, size=len(texts)), np.zeros(len(texts), np.int64)
    weeks = week_slots(none + 2024, none, rng.integers(48, size=len(texts)), folds)
    batch = Shouts(
        Texts.of(texts), none + language, hour_slots(none + 2024, none, hours, folds), weeks
    )
    return model_of(count(batch, AdmissionSketch(1 << 10)))


def test_shouts_of_unknown_language_stand_in_for_any():
    hours = np.array(WAKING_HOURS * 5 + EVENING * 5)
    texts = ["hello"] * (len(hours) - 105) + ["zorp"] * 105
    model = model_of_texts(texts, hours, UNKNOWN, np.random.default_rng(0))
    assert verdict(model, "zorp", 20, "en") == "timely"


def test_at_most_one_patternless_word_in_a_hundred_is_time_sensitive():
    rng = np.random.default_rng(1)
    words = [f"q{number}x" for number in range(1000)]
    texts = np.repeat(words, np.geomspace(20, 2000, 1000).astype(int)).tolist()
    model = model_of_texts(texts, rng.choice(WAKING_HOURS, len(texts)), 1, rng)
    assert sum(model.describe(word).time_sensitive for word in words) <= 10
