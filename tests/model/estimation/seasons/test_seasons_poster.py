"""Section 4 of the poster, as written."""

import numpy as np

from support.counting import tally_of
from support.seasons import (
    EARLY_JULY,
    SYDNEY,
    between,
    days,
    phrase,
    repeated,
    seasons_of,
    stream,
    wave,
)
from timely_tips.model.estimation.seasons.poster import fitted_season_alpha
from timely_tips.model.text.language_codes import ENGLISH


def test_the_score_is_the_posters_log_ratio_with_long_weeks_normalised():
    july = [day for day in days() if day.month == 7]
    shouts = repeated("hello", days(), 4) + repeated("fireworks", july, 1)
    curve = seasons_of(shouts, poster=True, alphas={ENGLISH: np.full(48, 2.0)})("fireworks")
    # In three years of seven-day weeks: 21 mentions and 105 shouts in July, else 0 and 84.
    shouts_in_all = 4 * 105 + 44 * 84 + 96
    in_july = np.log((21 + 2) / (84 + 96)) - np.log((105 + 2) / shouts_in_all)
    in_march = np.log(2 / (84 + 96)) - np.log((84 + 2) / shouts_in_all)
    assert np.allclose(curve[24:28], in_july, atol=0.03)
    assert np.allclose(curve[8:12], in_march, atol=0.03)


def test_outlier_years_are_smoothed_and_holidays_are_not():
    words = {
        "james bond": between("2022-11-08", "2022-11-21", 1, 0.03),
        "star trek": between("2021-06-01", "2021-06-30", 1, 0.03),
        "fireworks": between("07-01", "07-07"),
    }
    curve = seasons_of(stream(words), poster=True)
    assert not curve("james bond").any()
    assert not curve("star trek").any()
    assert curve("fireworks")[EARLY_JULY] > 2 > 0 > np.median(curve("fireworks"))


def test_the_raw_threshold_passes_rare_words_and_there_are_no_regions_or_priors():
    shouts = stream(
        {"rare": lambda day: 0.002, "common": lambda day: 0.2, "sunscreen": wave(7, swing=1)}
    )
    curve = seasons_of(shouts, {"eggnog": "dates=12-01..12-31"}, poster=True)
    assert curve("rare").any()
    assert not curve("common").any()
    assert not curve("eggnog").any()
    assert (curve("sunscreen", **SYDNEY) == curve("sunscreen")).all()


def test_alpha_is_smaller_the_more_seasonal_the_words_are():
    def alpha(swing):
        words = {f"word{month}": wave(month, swing=swing) for month in range(1, 13)}
        ids = np.sort([phrase(word) for word in words])
        return fitted_season_alpha(tally_of(stream(words)).select(ids))

    assert alpha(0.9).sum() < alpha(0.3).sum() / 4
    assert abs(alpha(0.9)[3::4].mean() / alpha(0.9)[2::4].mean() - 1) < 0.15
