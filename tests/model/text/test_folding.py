import sys
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from support.properties import seeded
from timely_tips.model.text.characters import WORD_GAP
from timely_tips.model.text.folding import all_folded, folded
from timely_tips.model.text.word_gaps import with_word_gaps

TEXTS = st.lists(
    st.text(
        st.sampled_from("aΣϹΑİß…！ｶﾞ\u0301\ufe0f\n\0\1\ud800 花火大会ーコ𠮷กิน") | st.characters()
    ),
    max_size=6,
)


@seeded(300)
@given(TEXTS)
def test_remembered_folds_are_those_of_the_whole_text(texts):
    assert all_folded(texts) == list(map(folded, texts))


def test_every_character_that_can_be_written_in_parts_is_put_together():
    characters = map(chr, range(sys.maxunicode + 1))
    in_parts = [
        unicodedata.normalize("NFD", c)
        for c in characters
        if not unicodedata.is_normalized("NFD", c)
    ]
    assert all_folded(in_parts) == list(map(folded, in_parts))


@seeded(300)
@given(TEXTS)
def test_word_gaps_depend_on_no_other_text_and_change_nothing_else(texts):
    spaced = list(with_word_gaps(texts))
    assert spaced == [with_word_gaps([text])[0] for text in texts]
    assert [t.replace(WORD_GAP, "") for t in spaced] == [t.replace(WORD_GAP, "") for t in texts]


def test_characters_outside_the_first_plane_shift_no_gap():
    (spaced,) = with_word_gaps(["🍕𠮷🍕花火大会"])
    assert spaced.split(WORD_GAP) == ["🍕", "𠮷", "🍕", "花火", "大会", ""]
