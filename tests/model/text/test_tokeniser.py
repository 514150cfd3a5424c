import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.properties import seeded
from timely_tips.model.text import phrases
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES, UNKNOWN, language_code
from timely_tips.model.text.normalise import normalise, normalise_all
from timely_tips.model.text.phrases import NO_PHRASE, is_glue, phrase_ids, phrases_in
from timely_tips.model.text.tokens import SENTENCE, tokenise
from timely_tips.model.text.utf8 import Texts

AWKWARD = st.text(
    st.sampled_from("aeiosyh S'’.@:/#&-_24,\n\0é\u0301İ花火のก้🍕🏽\u200d\ufe0f🇺\ud800")
    | st.characters(),
    max_size=40,
)


def words(text):
    tokens = tokenise([text], [ENGLISH])
    return [tokens.spelling(word) for word in range(len(tokens.keys))]


def phrases_of(text):
    tokens = tokenise([text], [ENGLISH])
    found = np.argwhere(phrases_in(tokens, [ENGLISH]) != NO_PHRASE)
    return {tokens.spelling(word, extra + 1) for word, extra in found}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open 24/7, $5.99 at 4:30!", ["open", "24/7", "5.99", "at", "4:30"]),
        ("Don't miss it.Really", ["don't", "miss", "it", "really"]),
        ("Cronuts™!", ["cronuts"]),
        ("#brunch #HappyHour", ["brunch", "happy", "hour"]),
        ("hi @sam_b.c and @zoë!", ["hi", "and"]),
        ("see https://a.example/lunch?x=1 www.lunch.example lunch.com bit.ly/x ok", ["see", "ok"]),
        ("mail first.last@lunch.example now", ["mail", "now"]),
        ("Brunch — with Ana Li and 2 others", ["brunch"]),
        ("Fries - with gravy", ["fries", "with", "gravy"]),
        ("x" * 65 + " ok", ["ok"]),
        ("a\0b \ud800", ["a", "b"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    "spellings",
    [
        "pierogi pierogis pierogies PIEROGI",
        "sandwich sandwiches",
        "tomato tomatoes",
        "berry berries",
        "cookie cookies",
        "glass glasses",
        "pie pies",
        "chilli chillies",
        "ferry ferries",
        "fruta frutas",
        "soupe soupes",
        "joe joe's joe’s",
        "cafe café Cafés",
        "don't don’t dont",
    ],
)
def test_forms_of_a_word_share_an_id(spellings):
    forms = spellings.split()
    assert len(set(phrase_ids(forms, [ENGLISH] * len(forms)))) == 1


@pytest.mark.parametrize(
    "spellings",
    [
        "fries fried fri",
        "evening even",
        "news new",
        "his hi",
        "chilly chilli",
        "mai mais",
        "dan dans",
        "ferry ferris",
        "mois moi",
    ],
)
def test_different_words_stay_apart(spellings):
    forms = spellings.split()
    assert len(set(phrase_ids(forms, [ENGLISH] * len(forms)))) == len(forms)


def test_phrases_stop_at_punctuation_and_do_not_start_or_end_with_glue():
    assert {p for p in phrases_of("The mac & cheese. Night out, turn up @x late") if " " in p} == {
        "mac & cheese",
        "night out",
        "turn up",
    }
    assert len(set(phrase_ids(["mac & cheese", "mac and cheese"], [ENGLISH] * 2))) == 1
    assert len(set(phrase_ids(["late-night", "late night"], [ENGLISH] * 2))) == 1


def test_sentence_ends_are_marked():
    assert (tokenise(["a b. c, d! e"], [ENGLISH]).breaks == SENTENCE).tolist() == [1, 0, 1, 0, 1]


def test_no_two_glue_words_collide():
    assert is_glue(tokenise([phrases._GLUE], [ENGLISH]).keys).all()


def test_language_tags():
    assert {language_code(tag) for tag in ("en", "EN", "en-US", "en_GB", "eng")} == {ENGLISH}
    assert language_code("klingon") == UNKNOWN
    assert len(set(LANGUAGES)) == len(LANGUAGES) <= phrases.LANGUAGE_MASK


@seeded(300)
@given(st.lists(AWKWARD, max_size=5), st.sampled_from(["en", "tr", "ja"]))
def test_a_batch_gives_what_its_texts_give_alone(texts, tag):
    language = language_code(tag)
    batch = tokenise(texts, [language] * len(texts))
    alone = [tokenise([text], [language]) for text in texts]
    assert batch.keys.tolist() == [key for tokens in alone for key in tokens.keys]
    assert batch.breaks.tolist() == [mark for tokens in alone for mark in tokens.breaks]
    assert all(batch.spelling(word) for word in range(len(batch.keys)))


@seeded(500)
@given(
    st.lists(st.sampled_from([*"#aZ9 -–—’“🍕…é_I&<>;", "lt", " with ", "Al"])).map("".join)
    | AWKWARD
)
def test_passing_over_plain_texts_changes_nothing(text):
    for language in (ENGLISH, language_code("tr")):
        joined, (start,), (end,) = normalise_all(Texts.of([text]), [language])
        (normalised,) = normalise(Texts.of([text]).strings(), [language])
        assert joined[start:end].tobytes() == normalised.encode().lower()


@pytest.mark.parametrize("marks", ["\u0344\u0f73", "\u0301\u0316", "\uff9e\u0334"])
def test_a_heap_of_marks_is_sorted_in_short_pieces(marks, monkeypatch):
    sizes, normalize = [], unicodedata.normalize

    def noting(form, text):
        sizes.append(len(text))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", noting)
    tokens = tokenise([f"cafe\u0301 a{marks * 4000} ＴＥＡ"], [language_code("tr")])
    assert (tokens.spelling(0), tokens.spelling(len(tokens.keys) - 1)) == ("café", "tea")
    assert max(sizes) < 50


def test_the_first_text_of_a_process_is_split_like_any_other():
    program = f"from {normalise.__module__} import *; print(*normalise(['ーお腹すいた'], [0]))"
    first = subprocess.check_output([sys.executable, "-X", "utf8", "-c", program]).decode()
    assert first.split() == ["ー", "お腹", "すい", "た"]


@pytest.mark.parametrize("number", [0, 15, 16, 65_535, 65_536])
def test_texts_of_any_size_and_number_come_back_from_their_buffer(number):
    sizes = [0, 31, 32, 255, 256, 65_535, 65_536]
    texts = [*("x" * size for size in sizes), *["é"] * number][:number]
    assert Texts.of(texts).strings() == texts
    assert Texts.of(texts)[3:9].strings() == texts[3:9]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a https://ja.example.org/wiki/東京の朝/secret?u=ana b", "a b"),
        ("a https://x.example/Москва/ana-li#FooBar b", "a b"),
        ("a https://x.example/v2東京/ana b", "a b"),
        ("a münchen.de/ana b josé@mail.example c", "a b c"),
        ("美味しい https://x.example/a。朝", "美味しい 朝"),
        ("call +1 (212) 555-0187 now", "call now"),
        ("tel:2125550187 or 06 12 34 56 78, ok", "tel or ok"),
        ("電話０９０ー１２３４ー５６７８です", "電話 です"),
        ("wa0812-3456-789 ٠٥٠١٢٣٤٥٦٧", ""),
        ("4:30-6:30, 2 for 10.50 since 1999", "4:30 6:30 2 for 10.50 since 1999"),
        ("mac &amp;amp; cheese &lt;3 caf&eacute;&nbsp;&#x41;", "mac & cheese 3 cafe a"),
        ('<p>hot<br/>tea <a href="https://x.example/t">#<span>brunch</span></a>', "hot tea brunch"),
        (
            '<a class="u-url">@<span>ana</span></a> fish&notes, 3<b and 4>2',
            "fish & notes 3 b and 4 2",
        ),
        ("Waffles - with Nutella and a great martini", "waffles with nutella and a great martini"),
        ("Toast - with 2 eggs", "toast with 2 eggs"),
        ("Brunch – with Ana de la Cruz, Émile & Юля at Veselka", "brunch at veselka"),
        ("Brunch - with 3 others https://x.example/c", "brunch"),
    ],
)
def test_contacts_markup_and_companions_are_not_words(text, expected):
    assert " ".join(words(text)) == expected


def test_texts_are_marked_for_the_contacts_that_they_held():
    tokens = tokenise(["see x.com", "ring 555 0187", "tea"], [ENGLISH] * 3)
    assert (tokens.has_link.tolist(), tokens.has_phone.tolist()) == ([1, 0, 0], [0, 1, 0])
