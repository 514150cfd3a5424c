import gzip

import numpy as np
import pytest

from support.data import shared_file
from support.seasons import EARLY_JULY, estimator_for, phrase, region
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.tally import total
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES
from timely_tips.streams.decoders.shouts import ShoutRules, decode_shouts

DECEMBER, AUGUST, APRIL = slice(44, 48), slice(28, 32), slice(12, 16)


def counted(name, texts, language=ENGLISH):
    """The baselines, and the rows of some phrases."""
    ids = np.sort([*range(len(LANGUAGES)), *(phrase(text, language) for text in texts)])
    sketch = AdmissionSketch()
    with gzip.open(shared_file(name)) as file:
        batches = iter(lambda: file.readlines(1 << 23), [])
        shouts = (decode_shouts(batch, ShoutRules()).shouts for batch in batches)
        return total(count(batch, sketch).select(ids) for batch in shouts)


@pytest.fixture(scope="module")
def headlines():
    return counted("shouts-nyt.jsonl.gz", ["star wars", "fireworks"])


@pytest.mark.parametrize("poster", [False, True])
def test_star_wars_is_smoothed_and_fireworks_is_not(headlines, poster):
    rows = estimator_for(headlines, poster=poster).estimate(headlines)
    # Unsmoothed, December's third week would score 2.2.
    assert rows.curve(phrase("star wars"), 0)[DECEMBER].max() <= (1.5 if poster else 0)
    assert rows.curve(phrase("fireworks"), 0).argmax() == EARLY_JULY
    assert rows.curve(phrase("fireworks"), 0)[EARLY_JULY] > 1.5


def test_fireworks_are_in_season_in_early_july():
    tally = counted("shouts-tweets-a.jsonl.gz", ["fireworks"])
    rows = estimator_for(tally).estimate(tally)
    for country in (None, "US"):
        assert rows.curve(phrase("fireworks"), region(country))[EARLY_JULY] > 1.5


def test_japanese_fireworks_are_in_august_and_cherry_blossom_in_april():
    japanese = LANGUAGES.index("ja")
    tally = counted("shouts-tweets-ja.jsonl.gz", ["花火", "桜"], japanese)
    rows = estimator_for(tally).estimate(tally)
    for country in (None, "JP"):
        assert rows.curve(phrase("花火", japanese), region(country))[AUGUST].mean() > 1
        assert rows.curve(phrase("桜", japanese), region(country))[APRIL].mean() > 0.8
