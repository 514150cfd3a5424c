"""Kernels give from source what they give compiled."""

import json
import random

import numpy as np
import pytest

from support.scoring import NOW, priors, request_of
from timely_tips.model import disk_cache
from timely_tips.model.compiling import from_source, slow_from_source
from timely_tips.model.language.identify import tip_languages
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.text.phrases import phrases_in
from timely_tips.model.text.tokens import tokenise
from timely_tips.streams.messages.answering import Answerer

WORDS = """Get the PANCAKES berries lunches news joe’s don't 24/7 $5.99 4-6pm Mondays & - . !
www.example.com/a?b=1 a@b.org averyveryverylongname.info @sam_1 #LateNight <b> 🍕 👩🏽‍🍳 🇧🇷
café l'apéro İstanbul'da Frühstück завтрак فطور नाश्ता 朝ご飯です อาหารเช้า 아침 𠮷"""
PIECES = [*WORDS.split(), "(617) 555-0100", "x" * 70, "- with Ana", "\n", "la pasta", "ice cream"]


def random_texts(count):
    chance = random.Random(0)
    lengths = [chance.choice((1, 2, 5, 12, 70)) for _ in range(count)]
    return [chance.choice([" ", " ", ""]).join(chance.choices(PIECES, k=k)) for k in lengths]


def test_languages_words_and_ids_are_identical():
    def columns(texts):
        languages, are_sure = tip_languages(texts, "US", [1])
        tokens = tokenise(texts, languages)
        return languages, are_sure, *tokens, phrases_in(tokens, languages)

    texts = random_texts(300)
    with from_source():
        interpreted = columns(texts)
    np.testing.assert_equal(interpreted, columns(texts))


def test_replies_are_the_same():
    user = {"languages": ["en", "fr"], "tastes": ["pancakes"]}
    request = request_of(random_texts(40), explain=True, user=user)

    def reply(number):
        written = Answerer(ScoringSettings()).answer(request, priors(), NOW).reply
        return json.loads(written, parse_float=number)

    with from_source():
        interpreted = reply(float)
    assert interpreted["tips"]
    assert interpreted == reply(lambda digits: pytest.approx(float(digits), abs=0.002))


def test_a_slow_result_is_kept_for_its_own_arguments_and_only_from_source(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "_folders", lambda: [tmp_path])
    calls = []

    @slow_from_source
    def doubled(number):
        calls.append(number)
        return 2 * number

    with from_source():
        assert [doubled(1), doubled(2), doubled(1)] == [2, 4, 2]
    assert doubled(2) == 4
    assert calls == [1, 2, 2]
