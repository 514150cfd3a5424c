"""Find the days of the week that a sentence names."""

import re

EVERY_DAY = frozenset(range(7))
WEEKDAYS, WEEKEND = frozenset(range(5)), frozenset({5, 6})

_FULL = r"(?:(?:mon|tues|wednes|wedn?s|wenes|thurs|fri|satur|sun)day'?s?|tues?|weds|thurs?|fri)"
# These are also everyday words, so they count only beside another day or before a number.
_SHORT = r"(?:mon|wed|thu|sat|sun)"
_LETTERS = r"(?:m|tu|w|th|f|sa|su)"
_DAY = rf"(?:{_FULL}|{_SHORT})"
_TO = r" ?(?:-|to|thru|through|till?|until) ?"
_DAYS = re.compile(
    rf"\b(?=[mtwfsden7])(?:(?P<first>{_DAY}|{_LETTERS}){_TO}(?P<last>{_DAY}|{_LETTERS})"
    rf"|(?P<list>{_DAY}(?:(?: ?[,/&+] ?| and | or ){_DAY})+)"
    rf"|(?P<one>{_FULL}|{_SHORT}(?=:? [$\d]| nights?\b| brunch)|mon(?=:))"
    r"|(?P<weekdays>week ?(?:days?|nights?)|during the week(?! of| ?end)|mid-?week)"
    r"|(?P<weekend>week-?ends?|wke?nds?)"
    r"|(?P<all>daily|nightly|every ?(?:day|night)|(?:7|seven) days))\b"
)
_ANY_DAY = re.compile(rf"\b{_DAY}\b")
_NAMES = re.compile(
    r"\b(?:(?:tgi|t\.g\.i\.?|ruby|black|good|cyber|fat|easter|palm) "
    r"(?:mon|tues|fri|sun)day'?s?"
    r"|sunday (?:gravy|sauce|best|times|paper)|(?:fudge|cream|brownie) sundays?"
    r"|tuesday morning store|saturday night (?:live|fever)|friday night lights|friday's)\b"
)
_PREFIXES = ("m", "tu", "w", "th", "f", "sa", "su")


def days_in(sentence: str) -> tuple[frozenset[int], list[str]]:
    """The days named, with Monday as 0, and the words that name them.

    >>> days_in("wings fri-sun, tacos on tuesdays")
    (frozenset({1, 4, 5, 6}), ['fri-sun', 'tuesdays'])
    """
    days: set[int] = set()
    quotes = []
    for found in _DAYS.finditer(sentence):
        start = found.start()
        names = _NAMES.finditer(sentence, max(start - 10, 0), found.end() + 15)
        if any(name.start() <= start < name.end() for name in names):
            continue
        quotes.append(found[0])
        if found["first"]:
            first, last = _number(found["first"]), _number(found["last"])
            days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
        elif found["weekdays"] or found["weekend"] or found["all"]:
            days |= WEEKDAYS if found["weekdays"] else WEEKEND if found["weekend"] else EVERY_DAY
        else:
            days.update(map(_number, _ANY_DAY.findall(found[0])))
    return frozenset(days), quotes


def _number(name: str) -> int:
    return next(day for day, prefix in enumerate(_PREFIXES) if name.startswith(prefix))
