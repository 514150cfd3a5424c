"""Recognise links and e-mail addresses, which never become phrases."""

import numpy as np

from timely_tips.model.arrays import Bytes
from timely_tips.model.compiling import inlined, loop

_DOT, _SLASH, _COLON, _AT, _A, _Z = b"./:@az"
_WWW = int.from_bytes(b"www")
# Endings that make "name.ending" a site, and not two sentences with no space between them.
_DOMAINS = tuple(map(int.from_bytes, b"com net org edu gov biz info co io ly tv fm uk".split()))


@loop
def link_at(text: Bytes, start: int, limit: int) -> tuple[bool, int]:
    """Whether the run of printable ASCII at `start` is a link, and where that run ends."""
    end = start
    while end < limit and 0x20 < text[np.uint64(end)] < 0x7F:
        end += 1
    first, after_first = _letters(text, start, end)
    is_link = first == _WWW and after_first < end and text[after_first] == _DOT
    for at in range(start + 1, end - 1):
        if is_link:
            break
        if text[at] == _AT or (text[at] == _COLON and text[at + 1] == _SLASH):
            is_link = True
        elif text[at] == _DOT:
            ending, after = _letters(text, at + 1, end)
            has_path = 2 <= after - at - 1 <= 3 and after < end and text[after] == _SLASH
            is_link = has_path or ending in _DOMAINS
    return is_link, end


@inlined
def _letters(text: Bytes, at: int, end: int) -> tuple[int, int]:
    """The letters at a position packed into a number, and where they end."""
    packed = 0
    while at < end and _A <= text[at] <= _Z:
        packed = packed << 8 | int(text[at])
        at += 1
    return packed, at
