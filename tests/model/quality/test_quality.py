import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.quality.labels import LABELS, QualityExample
from timely_tips.model.quality.model import SHIPPED_FILE, Assessment, QualityModel
from timely_tips.model.quality.training import (
    assess,
    auc,
    cross_validate,
    retrain,
    train,
    wordings_of,
)
from timely_tips.model.text.language_codes import ENGLISH, language_code


def labelled(label, *texts, language=ENGLISH):
    return [QualityExample(text, language, LABELS[label]) for text in texts]


def judge(text, tag="en", model=None):
    examples = labelled("high", text, language=language_code(tag))
    return Assessment(*(column[0] for column in assess(model or QualityModel.shipped(), examples)))


@pytest.mark.parametrize(
    "text",
    [
        "Best tacos!",
        "Get the pancakes",
        "great lunch spot",
        "cash only",
        "fireworks",
        "snorfelka",
        "Try the vuzzabek",
        "Check out the rooftop",
        "Check out the jukebox upstairs",
        "Free pool on Sundays",
        "Phone 212-555-0100 to order ahead, the dumplings sell out",
        "Lovely noodles, and the full menu is at noodles.example",
    ],
)
def test_plain_tips_are_never_dropped(text):
    assessment = judge(text)
    assert not assessment.is_spam
    assert not assessment.is_low


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("en", "WIN a FREE laptop!!! click http://prizes.example now"),
        ("en", "I earn $700 a day from home, DM me to find out how"),
        ("en", "subscribe to my channel guys"),
        ("en", "Cheap designer bags, visit www.bags.example"),
        ("es", "Gana mucho dinero, haz clic en http://dinero.example"),
    ],
)
def test_blatant_spam_is_spam(tag, text):
    assessment = judge(text, tag)
    assert assessment.is_spam
    assert assessment.quality < 0.1


@pytest.mark.parametrize("text", ["", "?!", "lol", "asdf", "pizza " * 9])
def test_filler_is_low(text):
    assert judge(text).is_low


def test_a_specific_complaint_beats_vague_praise_and_vague_abuse():
    complaint = judge("The fries were soggy and we waited an hour for a $19 burger").quality
    assert complaint > 0.7
    assert complaint > judge("Awesome place!!").quality + 0.3
    assert complaint > judge("This place is the worst").quality + 0.3


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("es", "Pide la sopa picante y siéntate junto a la ventana"),
        ("tr", "Acılı çorbayı isteyin ve pencere kenarına oturun"),
        ("ja", "辛いスープを頼んで、窓際に座るのがおすすめ"),
        ("zh", "点一份辣汤，坐在靠窗的位置"),
        ("th", "สั่งซุปเผ็ดแล้วนั่งริมหน้าต่าง"),
    ],
)
def test_a_tip_is_not_marked_down_for_its_language(tag, text):
    assert judge(text, tag).quality > 0.75


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(st.characters()) | st.sampled_from(["", "$5, ok?", "@a b!"]), max_size=6))
def test_any_tip_is_judged_alone_and_within_bounds(texts):
    texts = [*texts, "\ud800", "good soup " * 2000]
    quality = assess(QualityModel.shipped(), labelled("high", *texts)).quality
    assert quality == pytest.approx([judge(text).quality for text in texts])
    assert ((quality >= 0) & (quality <= 1)).all()


def test_saving_round_trips():
    assert QualityModel.shipped().to_json() == SHIPPED_FILE.read_bytes()


def test_a_file_that_is_not_weights_is_refused(tmp_path):
    lacking = json.loads(SHIPPED_FILE.read_bytes())
    del lacking["english"]["signals"]["link"]
    for content in (b"\x80\x04", b"{}", json.dumps(lacking).encode()):
        (tmp_path / "weights").write_bytes(content)
        with pytest.raises(TimelyTipsError, match="weights"):
            QualityModel.load(tmp_path / "weights")


def test_a_few_rows_correct_the_model_and_leave_the_rest():
    promotions = [f"Zorbo club members get {prize}" for prize in ("rewards", "more", "a treat")]
    model = retrain(QualityModel.shipped(), labelled("spam", *promotions))
    assert not judge("Zorbo club members get perks").is_spam
    assert judge("Zorbo club members get perks", model=model).is_spam
    for text in ("Best tacos!", "Sit upstairs for the view of the bridge"):
        assert judge(text, model=model).quality == pytest.approx(judge(text).quality, abs=0.05)


def test_retraining_learns_the_words_of_another_language():
    spanish = language_code("es")
    rows = labelled("low", "hola jeje", "jeje nada", "jeje", language=spanish)
    model = retrain(QualityModel.shipped(), rows)
    assert judge("jeje", "es", model).quality < 0.3 < judge("jeje", "es").quality


def test_cross_validation_finds_nothing_in_random_labels():
    chance = np.random.default_rng(0)
    rows = [labelled(chance.choice(["high", "low"]), f"dish{n}")[0] for n in range(300)] * 2

    def fit(examples):
        return train(examples, wordings_of(examples))

    assert auc(rows, assess(fit(rows), rows).quality) > 0.99
    assert auc(rows, cross_validate(rows, fit).quality) < 0.6


def test_judging_tips_does_not_import_scipy():
    program = (
        "import sys\n"
        "from timely_tips.model.quality import training\n"
        "from timely_tips.model.stance import model\n"
        "tip = training.QualityExample('Best tacos!', 1, (1, 0, 0))\n"
        "training.assess(training.QualityModel.shipped(), [tip])\n"
        "sys.exit('scipy.sparse' in sys.modules or 'scipy.optimize' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
