import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.model.stance.model import STANCE_FILE, StanceModel
from timely_tips.model.stance.stances import STANCES
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.tokens import tokenise


def stances(texts, tag="en"):
    languages = [language_code(tag)] * len(texts)
    return [STANCES[s] for s in StanceModel.shipped().judge(tokenise(texts, languages), languages)]


@pytest.mark.parametrize(
    ("tag", "text", "stance"),
    [
        ("en", "The short rib is to die for", "recommends"),
        ("en", "Don't miss the lemon tart", "recommends"),
        ("en", "Killer wings, and the staff are lovely", "recommends"),
        ("en", "The lemon tart is not good", "warns"),
        ("en", "Nice room but the waiter was rude", "warns"),
        ("en", "Best pancakes ever, amazing, love them. Got food poisoning though", "warns"),
        ("en", "Cash only", "info"),
        ("en", "The entrance is on Elm Street", "info"),
        ("und", "Delicious!", "recommends"),
        ("es", "Las croquetas están buenísimas", "recommends"),
        ("es", "Las croquetas estan buenisimas", "recommends"),
        ("es", "No lo recomiendo, todo frío", "warns"),
        ("es", "Solo aceptan efectivo", "info"),
        ("pt", "O pastel de queijo é uma delícia", "recommends"),
        ("pt", "Atendimento péssimo e demorado", "warns"),
        ("pt", "Fecha às segundas", "info"),
        ("fr", "Le tartare est délicieux", "recommends"),
        ("fr", "Délicieux, mais le serveur nous a oubliés", "info"),
        ("de", "Nicht lecker", "warns"),
        ("fi", "Great, mutta ruoka oli pahaa", "info"),
    ],
)
def test_stance(tag, text, stance):
    assert stances([text], tag) == [stance]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text() | st.sampled_from(["", "not", "good", "to", "die", "but"]), max_size=6))
def test_a_tip_is_judged_alone(texts):
    texts = [*texts, "good soup " * 2000, "not good"]
    assert stances(texts) == [stances([text])[0] for text in texts]


def test_no_tips():
    assert stances([]) == []


def test_saving_round_trips():
    assert StanceModel.shipped().to_json() == STANCE_FILE.read_bytes()
