"""Whether a tip recommends a thing that it names, or warns against it."""

import re
from collections.abc import Sequence

from timely_tips.model.text.tokens import JOINED, SENTENCE, Tokens, tokenise

Mention = tuple[str, str, int]  # a text, a thing, and the code of their language

_MARKS = {JOINED: " ", SENTENCE: " . "}
_REACH = 8  # words each side
_MAX_PLACES = 3

# Double negatives, which are praise.
_PRAISE = re.compile(
    r"\b(?:(?:don'?t|do not|not to|never|can'?t|cannot|won'?t|shouldn'?t) (?:\w+ )?"
    r"(?:miss|skip|forget|beat|go wrong|regret|resist|pass up|leave without|get enough|stop"
    r"|sleep on|believe|wait|disappoints?|fails?|better)|not (?:only|just|bad|too bad)"
    r"|nothing (?:beats|like|better)|no (?:better|wonder|doubt|one|wait|line)"
    r"|(?:does|did|will)(?:n'?t| not) disappoint)\b"
)
_FAULT = (
    r"(?:bad|awful|terrible|horrible|gross|disgusting|bland|mediocre|overrated|overpriced|meh|soggy"
    r"|stale|tasteless|flavou?rless|inedible|disappointing|disappointment|underwhelming|worst"
    r"|overcooked|undercooked|nasty|watery|lousy|subpar|forgettable)"
)
_CLAUSE_GOES_ON = r"(?: (?!(?:but|get|try|order|go|instead|just|except|without|line|wait)\b)[\w']+)"
_WARNS_BEFORE = re.compile(
    r"\b(?:(?:skip|avoid|hated?|forget|ditch|pass on|(?:stay|keep) away from|steer clear of"
    r"|instead of|rather than|beware|disappointed (?:by|with|in)"
    r"|(?:not|never|\w+n't|dont|didnt|wouldnt) (?:\w+ )?(?:get|order|try|bother|like|love|recommend"
    r"|eat|drink|buy|waste|come|go|have|serve|care|fan|impressed|worth))"
    rf"{_CLAUSE_GOES_ON}{{0,5}}|(?:{_FAULT}|no|not(?: the| for)?)(?: (?!but|and|the)\w+)?"
    r"|better than(?: the| their)?"
    # The same advice in the commonest other languages.
    r"|evit\w+(?: \w+){0,2}|évite\w*(?: \w+){0,2}|no pid\w+(?: \w+)?) $"
)
_WARNS_AFTER = re.compile(
    r"(?: (?!(?:but|and|with|unlike|beats|than|not|never|no)\b)[\w']+){0,4}? "
    rf"(?:{_FAULT}|suck(?:s|ed)?"
    r"|(?:not|isn'?t|wasn'?t|aren'?t|weren'?t|nothing)(?: \w+){0,2}? "
    r"(?:good|great|worth|special|fresh|tasty|impressive|best|recommended)"
    r"|too (?:salty|sweet|greasy|dry|oily))\b"
    r"|(?: ,| \.)? (?:not so much|skip it|avoid it|don'?t bother|meh)\b"
)


def recommendations(mentions: Sequence[Mention]) -> list[bool]:
    """Whether each text names its thing as a phrase, and not only to warn against it.

    >>> recommendations([("Skip the ramen", "ramen", 1), ("Don't skip the ramen", "ramen", 1)])
    [False, True]
    """
    texts = [text for mention in mentions for text in mention[:2]]
    tokens = tokenise(texts, [language for _, _, language in mentions for _ in range(2)])
    bounds = tokens.bounds.tolist()
    return [_recommends(tokens, *bounds[at : at + 3]) for at in range(0, len(texts), 2)]


def _recommends(tokens: Tokens, first: int, middle: int, last: int) -> bool:
    """The text has the words from `first`, and the thing those from `middle` up to `last`."""
    length = middle - first
    keys, breaks = tokens.keys[first:last].tolist(), tokens.breaks[first:last].tolist()
    wanted = keys[length:]
    if not 0 < len(wanted) <= length:
        return False

    def written(start: int, end: int) -> str:
        words = range(max(start, 0), min(end, length))
        spelled = "".join(
            _MARKS.get(breaks[at], " , ") + tokens.spelling(first + at) for at in words
        )
        return _PRAISE.sub("love", spelled.replace("’", "'"))

    places = [
        (start, end)
        for start in range(length - len(wanted) + 1)
        if keys[start] == wanted[0]
        and keys[start : (end := start + len(wanted))] == wanted
        and breaks[start + 1 : end] == breaks[length + 1 :]
    ]
    for start, end in places[:_MAX_PLACES]:
        before = written(start - _REACH, start) + " " if breaks[start] == JOINED else ""
        if not (_WARNS_BEFORE.search(before) or _WARNS_AFTER.match(written(end, end + _REACH))):
            return True
    return False
