"""Recognise links, e-mail addresses and telephone numbers, which never become words."""

from timely_tips.model.arrays import Bytes
from timely_tips.model.compiling import inlined, loop
from timely_tips.model.text.characters import DIGIT, WORD_GAP, character_at, kind_of

_DOT, _SLASH, _COLON, _AT, _A, _Z = b"./:@az"
_WWW = int.from_bytes(b"www")
# Endings that make "name.ending" a site, and not two sentences with no space between them.
_ENDINGS = b"com net org edu gov biz info co io ly tv fm uk ru cn jp xyz example"
_DOMAINS = tuple(map(int.from_bytes, _ENDINGS.split()))
_GAP = ord(WORD_GAP)
_IN_PATHS = tuple(b"/=%#_-")
_AFTER_LINKS = tuple(b",;!)")
_PHONE_DIGITS = 7  # chosen: the shortest local numbers in wide use
_PHONE_SEPARATORS = tuple(map(ord, " -.()/‐‑–−ー" + WORD_GAP))
_LONGEST_SEPARATOR = 3  # as in ") -"


@loop
def link_at(text: Bytes, start: int, limit: int) -> tuple[bool, int]:
    """Whether the unspaced run at `start` is a link, and where that run ends."""
    first, after_first = _letters(text, start, limit)
    is_link = first == _WWW and after_first < limit and text[after_first] == _DOT
    at, prose_start = start, limit
    while at < limit:
        point, size = character_at(text, at)
        if not 0x20 < point < 0x7F:
            # A link's path may be in any script, even one that has been cut into words.
            goes_on = _may_be_letter(point) or (point == _GAP and is_link)
            if not goes_on or (at > start and text[at - 1] in _AFTER_LINKS):
                break
            # Japanese follows a link with no space. It is a path only if a mark of one is near.
            if point == _GAP and _GAP < text[at - 1] < 0x7F and text[at - 1] not in _IN_PATHS:
                prose_start = min(prose_start, at)
        elif is_link and point in _IN_PATHS:
            prose_start = limit
        elif not is_link and start < at < limit - 1 and text[at + 1] > 0x20:
            is_link = _marks_a_link(text, at, limit)
        at += size
    return is_link, min(at, prose_start)


@loop
def phone_end(text: Bytes, start: int, word_end: int, limit: int, kinds: Bytes) -> int:
    """Where a telephone number that starts in this word ends; `start` if there is none."""
    at, end = start, start
    digits = separators = 0
    while at < limit and separators <= _LONGEST_SEPARATOR:
        point, size = character_at(text, at)
        at += size
        if kind_of(kinds, point) == DIGIT:
            digits, separators = digits + 1, 0
            end = at if digits >= _PHONE_DIGITS else end
        elif point in _PHONE_SEPARATORS:
            separators += 1
        elif at <= word_end:
            digits = 0
        else:
            break
    return max(end, word_end) if end > start else start


@inlined
def _may_be_letter(point: int) -> bool:
    """Outside ASCII, and outside the blocks of punctuation, symbols and emoji."""
    return 0xC0 <= point < 0x2000 or 0x3040 <= point < 0xFE00


@inlined
def _marks_a_link(text: Bytes, at: int, limit: int) -> bool:
    if text[at] != _DOT:
        return bool(text[at] == _AT or (text[at] == _COLON and text[at + 1] == _SLASH))
    ending, after = _letters(text, at + 1, limit)
    has_path = 2 <= after - at - 1 <= 3 and after < limit and text[after] == _SLASH
    is_whole = after == limit or not _may_be_letter(character_at(text, after)[0])
    return bool(has_path or (is_whole and ending in _DOMAINS))


@loop
def _letters(text: Bytes, at: int, end: int) -> tuple[int, int]:
    """The letters at a position packed into a number, and where they end."""
    packed = 0
    while at < end and _A <= text[at] <= _Z:
        packed = packed << 8 | int(text[at])
        at += 1
    return packed, at
