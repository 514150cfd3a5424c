"""Turn a text into symbols: the listed words, numbers, marks, and runs of other words.

The tokeniser will not do here, since it drops the dashes and signs that "4-6" and "$8" depend on.
"""

import re

from msgspec import Struct

from timely_tips.model.statements.clocks import clock_of
from timely_tips.model.statements.time_words import Kinds, TimeWords, folded, pieces_of

_WORD: Kinds = {"word": ""}
_LONGEST_NUMBER = 10  # characters, as in 12/31/2011


class Symbol(Struct, frozen=True, gc=False):
    kinds: Kinds
    text: str  # with the space before it, if there is one

    @property
    def is_attached(self) -> bool:
        return not self.text.startswith(" ")


def symbols_in(text: str, words: TimeWords) -> list[Symbol]:
    """The longest listed phrase wins, so "open mic" says nothing of opening hours.

    >>> from timely_tips.model.statements.time_words import time_words
    >>> [symbol.text for symbol in symbols_in("Cheap pints, Tues. 4-6", time_words("en"))]
    ['cheap pints', ',', ' tues.', ' 4', '-', '6']
    """
    pieces = pieces_of(folded(text))
    starts, count = words.tree.following, len(pieces)
    symbols, read = [], 0
    for at, piece in enumerate(pieces):
        if not (piece in starts or piece[-1].isdecimal()) or at < read:
            continue
        kinds, end = None, at + 1
        branch, reach = starts.get(piece), end
        while branch:
            if branch.kinds:
                kinds, end = branch.kinds, reach
            branch = branch.following.get(pieces[reach]) if reach < count else None
            reach += 1
        if not kinds:
            number = piece.lstrip(" ")
            if not number[0].isdecimal() or len(number) > _LONGEST_NUMBER:
                continue
            kinds = {"number": number}
        if "number" in kinds and (clock := clock_of(kinds["number"], words.has_24_hour_clock)):
            kinds = kinds | {"time": clock}
        if "if_capital" in kinds and re.search(rf"[\w,] {piece.lstrip().title()}\b", text):
            kinds = kinds | {"days": kinds["short_day"]}
        if read < at:
            symbols.append(Symbol(_WORD, "".join(pieces[read:at])))
        symbols.append(Symbol(kinds, piece if end == at + 1 else "".join(pieces[at:end])))
        read = end
    if read < count:
        symbols.append(Symbol(_WORD, "".join(pieces[read:])))
    return symbols
