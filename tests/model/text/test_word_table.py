from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.model.text.word_table import value_of, word_table

# Multiples of a power of two collide, and those just below it wrap around the table's end.
KEYS = st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9).map(lambda n: n * 1024 - 1)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(KEYS.filter(bool), st.integers(0, 99)), st.lists(KEYS))
def test_reads_like_a_dictionary(values, others):
    table = word_table(values, -1)
    keys = [0, *values, *others]
    assert [value_of(table, key) for key in keys] == [values.get(key, -1) for key in keys]
