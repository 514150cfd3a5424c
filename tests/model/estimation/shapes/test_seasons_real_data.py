import gzip

import numpy as np
import pytest

from support.data import shared_file
from support.seasons import EARLY_JULY, region
from support.weeks import model_of
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.model.counting.tally import total
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES
from timely_tips.model.text.phrases import phrase_ids
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules

DECEMBER = slice(44, 48)


def counted(name, texts, language=ENGLISH):
    """The baselines, and the rows of some phrases."""
    ids = np.sort([*range(len(LANGUAGES)), *phrase_ids(texts, [language] * len(texts))])
    sketch, decoder = AdmissionSketch(), Decoder(ShoutRules())
    with gzip.open(shared_file(name)) as file:
        batches = iter(lambda: file.readlines(1 << 23), [])
        return total(count(decoder.decode(batch).shouts, sketch).select(ids) for batch in batches)


@pytest.fixture(scope="module")
def headlines():
    return counted("shouts-nyt.jsonl.gz", ["star", "wars", "star wars", "super bowl"])


@pytest.mark.parametrize("estimator", ["default", "poster"])
def test_star_wars_is_smoothed(headlines, estimator):
    found = model_of(headlines, estimator=estimator).describe("star wars")
    assert found.mentions > 100
    # Unsmoothed, December's third week would score 2.2.
    assert max(found.seasonality[DECEMBER]) <= (1.5 if estimator == "poster" else 0.7)


def test_fireworks_are_in_season_in_early_july():
    model = model_of(counted("shouts-tweets-a.jsonl.gz", ["fireworks"]))
    for country in (None, "US"):
        found = model.describe("fireworks", region=region(country))
        assert found.source == "shouts"
        assert found.seasonality[EARLY_JULY] > 1.5
