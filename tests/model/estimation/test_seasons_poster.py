"""Section 4 of the poster, as written."""

import numpy as np

from support.counting import tally_of
from support.seasons import (
    EARLY_JULY,
    SYDNEY,
    between,
    days,
    repeated,
    seasons_of,
    stream,
    wave,
)
from support.weeks import model_of, word
from timely_tips.model.counting.counts import CountsInMemory, Mentioned
from timely_tips.model.estimation.poster import PosterMethod
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.phrases import lengths_of


def test_outlier_years_are_smoothed_and_holidays_are_not():
    words = {
        "james bond": between("2022-11-08", "2022-11-21", 1, 0.03),
        "star trek": between("2021-06-01", "2021-06-30", 1, 0.03),
        "fireworks": between("07-01", "07-07"),
    }
    curve = seasons_of(stream(words), estimator="poster")
    assert not curve("james bond").any()
    assert not curve("star trek").any()
    assert curve("fireworks")[EARLY_JULY] > 2 > 0 > np.median(curve("fireworks"))


def test_there_are_no_regions():
    words = {"common": lambda day: 0.2, "sunscreen": between("06-01", "08-31", 0.2)}
    curve = seasons_of(stream(words), estimator="poster")
    assert curve("sunscreen").any()
    assert not curve("common").any()
    assert (curve("sunscreen", **SYDNEY) == curve("sunscreen")).all()


def alpha_of(tally):
    words = Mentioned.of(tally.select(tally.ids[lengths_of(tally.ids) == 1]))
    return PosterMethod(CountsInMemory(tally), ENGLISH, words).week_alpha


def test_the_score_is_the_posters_log_ratio_with_long_weeks_normalised():
    july = [day for day in days() if day.month == 7]
    shouts = repeated("hello", days(), 4) + repeated("zorp", july, 1)
    tally = tally_of([shout | {"user_id": number} for number, shout in enumerate(shouts)])
    curve, alpha = model_of(tally, estimator="poster").describe("zorp").seasonality, alpha_of(tally)
    # In three years of seven-day weeks: 21 mentions and 105 shouts in July, else 0 and 84.
    in_july = np.arange(48) // 4 == 6
    word_shares, all_shares = 21 * in_july + alpha, 84 + 21 * in_july + alpha
    expected = np.log(word_shares / word_shares.sum() * all_shares.sum() / all_shares)
    assert np.allclose(curve[8:], expected[8:], atol=0.04)


def test_alpha_is_smaller_the_more_seasonal_the_words_are():
    def alpha(swing):
        words = {word(1000 + month): wave(month, swing=swing) for month in range(1, 13)}
        return alpha_of(tally_of(stream(words)))

    assert alpha(0.9).sum() < alpha(0.3).sum() / 4
    assert abs(alpha(0.9)[3::4].mean() / alpha(0.9)[2::4].mean() - 1) < 0.15
