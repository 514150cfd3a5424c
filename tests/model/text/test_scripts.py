"""The tokeniser and the counts, as a reader of each script would expect them."""

import gzip
import json
import unicodedata
from itertools import accumulate, pairwise

import pytest

from support.data import shared_file
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.phrases import NO_PHRASE, phrase_ids, phrases_in
from timely_tips.model.text.tokens import tokenise


def words(text, tag):
    tokens = tokenise([text], [language_code(tag)])
    return [tokens.spelling(word) for word in range(len(tokens.keys))]


def holds(text, phrase, tag):
    language = [language_code(tag)]
    (wanted,) = phrase_ids([phrase], language)
    return wanted != NO_PHRASE and wanted in phrases_in(tokenise([text], language), language)


@pytest.mark.parametrize(
    ("tag", "text", "phrase"),
    [
        ("th", "เที่ยงนี้ไปกินก๋วยเตี๋ยวกัน", "ก๋วยเตี๋ยว"),
        ("th", "ร้านนี้ส้มตำอร่อยมากๆ", "ส้มตำ"),
        ("th", "ร้านนี้ส้มต\u0e4d\u0e32อร่อย", "ส้มตำ"),
        ("th", "กินpizzaกับเพื่อน", "pizza"),
        ("th", "กิน\u200bข้าวมันไก่", "ข้าวมันไก่"),
        ("ja", "おはようございます！", "おはよう"),
        ("ja", "今夜は隅田川の花火大会", "花火"),
        ("ja", "Starbucksでコーヒーなう", "コーヒー"),
        ("ja", "Starbucksでコーヒーなう", "starbucks"),
        ("ja", "ﾗｰﾒﾝ食べたい", "ラーメン"),
        ("ja", "今日は #花火", "花火"),
        ("ja", "＃ランチ　です", "ランチ"),
        ("ja", "@samさんとランチに行く", "ランチ"),
        ("ja", "https://example.com/aランチです", "ランチ"),
        ("zh", "今天早餐吃了小笼包和豆浆", "小笼包"),
        ("zh", "今天早餐吃了小笼包和豆浆", "早餐"),
        ("zh", "我在Costa喝咖啡", "咖啡"),
        ("zh", "晚上去夜市吃火鍋", "火鍋"),
        ("en", "Try the 小笼包 here", "小笼包"),
        ("ko", "오늘 점심 비빔밥", "점심"),
        ("ko", unicodedata.normalize("NFD", "커피 한잔"), "커피"),
        ("tr", "KAHVALTI ZAMANI", "kahvaltı"),
        ("tr", "İSKENDER yedik", "iskender"),
        ("tr", "I\u0307skender", "iskender"),
        ("fr", "un cafe\u0301 serré", "café"),
        ("de", "FRÜHSTÜCK!", "Frühstück"),
        ("es", "¡Desayuno! ¿Vamos?", "desayuno"),
        ("vi", unicodedata.normalize("NFD", "Ăn phở bò"), "phở bò"),
        ("ru", "ЗАВТРАК готов", "завтрак"),
        ("ar", "فَطُور لذيذ", "فطور"),
        ("ar", "قهـــوة، شاي", "قهوة"),
        ("he", "אֲרוּחַת בֹּקֶר", "ארוחת"),
        ("hi", "आज नाश्ता अच्छा था।", "नाश्ता"),
        ("en", "ＢＲＵＮＣＨ time", "brunch"),
        ("en", "Crème brûlée", "creme brulee"),
        ("en", "#HappyHour again", "happy hour"),
        ("en", "#brunch#coffee", "coffee"),
        ("en", "pizza🍕time", "🍕"),
        ("en", "pizza🍕time", "pizza"),
        ("en", "yes 👍🏽", "👍"),
        ("en", "☕\ufe0f please", "☕"),
        ("th", "อร่อยๆเลย", "อร่อย"),
        ("tr", "İstanbul'da akşam", "İstanbul"),
        ("fr", "C'est l'heure de l'apéro", "apéro"),
        ("it", "è l’ora dell’aperitivo", "aperitivo"),
        ("de", "WEISSWURST", "Weißwurst"),
        ("ru", "Новогодняя ёлка", "елка"),
        ("uk", "Смачне мʼясо", "м'ясо"),
        ("el", "ΚΑΦΕΣ τώρα", "καφές"),
    ],
)
def test_a_text_holds_the_phrase_that_its_reader_sees(tag, text, phrase):
    assert holds(text, phrase, tag)


@pytest.mark.parametrize(
    ("tag", "text", "phrase"),
    [
        ("tr", "ILIK", "ilik"),  # lukewarm, not marrow
        ("es", "feliz año", "ano"),
        ("vi", "phố cổ", "phở"),
        ("th", "ข่าว", "ข้าว"),  # news, not rice
        ("ja", "東京都に行く", "京都"),
        ("ja", "パン", "ハン"),
        ("zh", "我们喝茶。花很香", "茶花"),
        ("en", "👨‍👩‍👧", "👩"),
        ("en", "🇺🇸🇪🇸", "🇸🇪"),
    ],
)
def test_a_text_does_not_hold_a_look_alike(tag, text, phrase):
    assert not holds(text, phrase, tag)


def test_marks_and_joiners_stay_inside_their_words():
    assert words("नमस्ते दुनिया", "hi") == ["नमस्ते", "दुनिया"]
    assert words("காலை உணவு", "ta") == ["காலை", "உணவு"]
    assert len(words("می\u200cخورم", "fa")) == 1


def test_one_spelling_is_another_phrase_in_each_language():
    ids = phrase_ids(["pan"] * 3, [language_code(tag) for tag in ("en", "es", "pl")])
    assert len(set(ids)) == 3


def spans(pieces):
    return set(pairwise(accumulate(map(len, pieces), initial=0)))


def test_thai_words_agree_with_human_segmentation():
    hits = found = true = 0
    with gzip.open(shared_file("thai_segmentation.jsonl.gz")) as lines:
        for line in lines:
            pieces = json.loads(line)["tokens"]
            marked = "|".join(p if all("ก" <= c <= "๎" for c in p) else " " for p in pieces)
            for run in marked.split():
                theirs = run.strip("|").split("|")
                ours = words("".join(theirs), "th")
                hits += len(spans(ours) & spans(theirs))
                found, true = found + len(ours), true + sum(map(bool, theirs))
    f1 = 2 * hits / (found + true)
    print(f"Thai word F1: {f1:.3f}")
    assert f1 > 0.7
