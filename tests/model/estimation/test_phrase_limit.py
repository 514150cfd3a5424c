import numpy as np

from timely_tips.model.counting.counts import Mentioned
from timely_tips.model.estimation.phrase_limit import PhraseLimit
from timely_tips.model.estimation.privacy import LEAST_VOICES
from timely_tips.model.sorted_ids import among
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.phrases import lengths_of, phrase_ids


def test_few_of_many_phrases_are_held_to_choose_from_and_the_choice_is_the_same():
    words = [f"zorp{first}{second}" for first in "bcdfghjklm" for second in "bcdfghjklm"]
    texts = words + [f"{first} {second}" for first in words for second in words]
    ids = np.unique(phrase_ids(texts, [ENGLISH] * len(texts)))
    everything = Mentioned(ids, LEAST_VOICES + np.random.default_rng(0).zipf(2, len(ids)))
    listed = ids[everything.mentions == everything.mentions.min()][:20]
    limit = PhraseLimit(150, lambda ids: among(listed, ids))

    pieces = map(everything.take, np.array_split(np.arange(len(ids)), 50))
    contenders = limit.contenders(pieces)

    assert len(contenders.ids) < len(ids) // 10
    assert (lengths_of(contenders.ids) == 1).sum() == len(words)
    assert limit.choose(contenders).ids.tolist() == limit.choose(everything).ids.tolist()
