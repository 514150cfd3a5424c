import gzip
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.data import shared_file
from timely_tips.model.language.evidence import column_tags, weigh_words
from timely_tips.model.language.expectations import expected, supported_languages
from timely_tips.model.language.identify import shout_languages, tip_languages
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES, UNKNOWN, language_code

SENTENCES = {
    "en": "The soup is very good and the staff are friendly",
    "es": "La sopa está muy rica y los camareros son amables",
    "fr": "La soupe est très bonne et les serveurs sont gentils",
    "de": "Die Suppe ist sehr gut und die Bedienung ist freundlich",
    "it": "La zuppa è molto buona e i camerieri sono gentili",
    "pt": "A sopa é muito boa e os garçons são simpáticos",
    "nl": "De soep is erg lekker en het personeel is vriendelijk",
    "tr": "Çorba çok güzel ve garsonlar güler yüzlü",
    "ru": "Суп очень вкусный, а официанты приветливые",
    "uk": "Суп дуже смачний, а офіціанти привітні",
    "id": "Supnya enak banget dan pelayannya ramah",
    "ja": "スープがおいしくて店員さんも親切です",
    "zh": "汤很好喝，服务员也很热情",
    "ko": "국물이 맛있고 직원들이 친절해요",
    "th": "ซุปอร่อยมากและพนักงานใจดี",
    "vi": "Món súp rất ngon và nhân viên thân thiện",
    "ar": "الشوربة لذيذة جدا والموظفون لطفاء",
    "pl": "Zupa jest bardzo dobra, a obsługa miła",
    "sv": "Soppan är väldigt god och personalen är trevlig",
    "da": "Suppen er rigtig lækker, og betjeningen er meget venlig",
    "fi": "Keitto on tosi hyvää ja henkilökunta on ystävällistä",
    "el": "Η σούπα είναι πολύ νόστιμη",
    "he": "המרק טעים מאוד והצוות נחמד",
    "hi": "सूप बहुत अच्छा है और लोग भी अच्छे हैं",
}


def shout(text, country=None):
    return LANGUAGES[shout_languages([text], [country])[0]]


def is_dropped(text, country, *reader):
    codes = list(map(language_code, reader))
    (language,), (sure,) = tip_languages([text], country, codes)
    return sure and language not in codes


def rows_of(name):
    with gzip.open(shared_file(name)) as lines:
        return [json.loads(line) for line in lines]


def test_the_tables_know_every_language_that_has_a_code():
    assert set(supported_languages()) == set(LANGUAGES) - {"und"}
    assert set(column_tags()) >= set(LANGUAGES)


@pytest.mark.parametrize("tag", ["en", "EN", "en-US", "en_GB", " en "])
def test_every_spelling_of_a_tag_means_its_language(tag):
    assert language_code(tag) == ENGLISH


@pytest.mark.parametrize(("tag", "text"), SENTENCES.items())
def test_a_sentence_is_named_anywhere_and_kept_for_its_readers_alone(tag, text):
    assert {shout(text, country) for country in (None, "US", "JP", "BR")} == {tag}
    assert shout(text.upper()) == tag
    assert not is_dropped(text, "US", "en", tag)
    assert is_dropped(text, "US", "hu")


@pytest.mark.parametrize(
    "text",
    [
        "lunch time",
        "pancakes!",
        "Best tacos!",
        "brunch",
        "kwanjiro",
        "vuzzabek, z12",
        "pad thai",
        "tiramisu",
        "having snorfelka again",
        "vuzzabek time",
        "kwanjiro for lunch",
        "ＬＵＮＣＨ ＴＩＭＥ",
        "Dinner at Le Petit Jardin",
        "@juan_de_la_cruz coffee http://ejemplo.es/el-mejor-de-la-ciudad",
        "oh well ¯\\_(ツ)_/¯",
        "Try the 小笼包",
    ],
)
def test_short_english_shouts_count_as_english(text):
    assert shout(text) == "en"


@pytest.mark.parametrize(
    ("text", "country", "tag"),
    [
        ("花火", "JP", "ja"),
        ("桜", "JP", "ja"),
        ("花火", "CN", "zh"),
        ("这家很好吃", "JP", "zh"),
        ("おはよう", None, "ja"),
        ("ﾗｰﾒﾝ", None, "ja"),
        ("Starbucks Coffeeなう", None, "ja"),
        ("กินpizzaกับเพื่อน", None, "th"),
        ("tacos", "MX", "es"),
        ("tacos", "US", "en"),
        ("desayuno", None, "es"),
        ("makan nasi", "MY", "ms"),
        ("makan nasi", "id", "id"),
    ],
)
def test_script_and_country_settle_short_shouts(text, country, tag):
    assert shout(text, country) == tag


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12:30 !!",
        "🍕",
        "@sam http://example.com",
        "(･ω･)",
        "La manĝaĵo ĉi tie estas tre bongusta kaj la kelneroj estas afablaj",
        "Cuntada halkan aad bay u macaan tahay shaqaaluhuna waa fiican yihiin",
        "ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ ཞིམ་པོ་འདུག",
    ],
)
def test_it_abstains_without_words_and_on_unsupported_languages(text):
    assert shout(text, "US") == "und"


@pytest.mark.parametrize(
    "text",
    ["Best tacos!", "Tacos al pastor", "Nasi goreng", "Crème brûlée", "Pho bo", "10/10", "🍕"],
)
def test_dish_names_are_not_dropped_for_an_english_reader(text):
    assert not is_dropped(text, "US", "en")


def test_a_bilingual_tip_is_kept_for_both_readers():
    text = "Get the beef noodle soup 牛肉面很好吃很便宜"
    assert not is_dropped(text, "US", "en")
    assert not is_dropped(text, "US", "zh")


def test_an_unsure_tip_still_has_a_likeliest_language():
    languages, sure = tip_languages(["Enchiladas"], "MX", [ENGLISH])
    assert (languages[0], sure[0]) == (language_code("es"), False)


def test_the_readers_languages_settle_a_close_call():
    for tag in ("es", "pt"):
        reader = language_code(tag)
        assert tip_languages(["comida barata"], None, [reader]).languages[0] == reader


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(st.characters()) | st.sampled_from(list(SENTENCES.values())), max_size=6))
def test_a_text_is_judged_alone(texts):
    texts = [*texts, "lone \ud800 surrogate\n\0", "é" * 5000]
    assert shout_languages(texts, [None] * len(texts)).tolist() == [
        shout_languages([text], [None])[0] for text in texts
    ]
    assert tip_languages(texts).sure.tolist() == [tip_languages([text]).sure[0] for text in texts]


def test_accuracy_on_short_texts():
    rows = rows_of("langid_short.jsonl.gz")
    found = np.array(shout_languages([row["text"] for row in rows], [None] * len(rows)))
    right = found == [language_code(row["lang"]) for row in rows]
    pairs = np.array([row["source"] == "lingua-pairs" for row in rows])
    for name, kind in {"sentences": ~pairs, "word pairs": pairs}.items():
        print(f"{name}: {right[kind].mean():.2%} right, {np.mean(found[kind] == UNKNOWN):.2%} und")
    assert right[~pairs].mean() >= 0.985


@pytest.mark.parametrize("name", ["tips-foursquare-nyc", "tips-yelp-boston"])
def test_real_tips_stay_for_an_english_reader(name):
    texts = [row["text"] for row in rows_of(f"{name}.jsonl.gz")]
    languages, sure = tip_languages(texts, "US", [ENGLISH])
    dropped = sure & (languages != ENGLISH)
    print(f"{name}: {dropped.sum()} of {len(texts)} dropped")
    assert dropped.mean() < 0.005


def test_leaving_words_unspelled_changes_no_answer():
    texts = [*SENTENCES.values(), "the best and the cheapest Schwarzwälderkirschtorte in the world"]
    texts += [f"{first} {second}" for first in texts for second in texts]
    start = expected(None)[None], np.zeros(len(texts), np.int64)
    quick, full = weigh_words(texts, *start, enough=3.0), weigh_words(texts, *start, enough=np.inf)
    assert (quick.lead != full.lead).any()
    assert np.array_equal(quick.best, full.best)
    assert np.array_equal(quick.lead.clip(max=3), full.lead.clip(max=3))
