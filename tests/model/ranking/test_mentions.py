import pytest

from timely_tips.model.ranking.personal.mentions import recommendations
from timely_tips.model.text.language_codes import ENGLISH


def recommends(*mention):
    return recommendations([mention])[0]


@pytest.mark.parametrize(
    "text",
    [
        "Get the ramen",
        "RAMENS!",
        "Don't miss the ramen",
        "Don’t skip the spicy ramen",
        "You can't go wrong with the ramen",
        "Skip the sushi, get the ramen",
        "Skip the sushi and order the ramen",
        "The ramen is not bad at all",
        "The ramen is great but the service is awful",
        "Never had better ramen",
        "Don't leave without trying the ramen",
        "The ramen beats the bland udon",
        "Skip the pork ramen. The miso ramen is the one.",
    ],
)
def test_praise(text):
    assert recommends(text, "ramen", ENGLISH)


@pytest.mark.parametrize(
    "text",
    [
        "Skip the ramen",
        "Avoid the spicy miso ramen",
        "Skip the sushi and the ramen",
        "Don't bother with the ramen",
        "Do not order the ramen",
        "Not a fan of their ramen",
        "The ramen is overrated",
        "The ramen here isn't very good",
        "Worst ramen in town",
        "Get the udon instead of the ramen",
        "No ramen here",
        "Great gyoza. The ramen, not so much",
        "Sacramento's finest",
    ],
)
def test_warnings_and_silence(text):
    assert not recommends(text, "ramen", ENGLISH)


def test_each_mention_is_judged_alone():
    texts = ["Skip the", "ramen", "is overrated", "", "Avoid the ramen"]
    found = recommendations([(text, "ramen", ENGLISH) for text in texts])
    assert found == [False, True, False, False, False]


def test_a_taste_is_a_whole_phrase():
    assert recommends("Homemade ice creams", "Ice Cream", ENGLISH)
    assert not recommends("Coffee on ice. Cream is extra", "ice cream", ENGLISH)
    assert recommends("Try the mac & cheese", "mac and cheese", ENGLISH)
