"""Whether a tip recommends a thing that it names, or warns against it."""

import re

import numpy as np

from timely_tips.model.text.tokens import JOINED, SENTENCE, tokenise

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


def recommends(text: str, thing: str, language: int) -> bool:
    """Whether the text names the thing as a phrase, and not only to warn against it.

    >>> [recommends(tip, "ramen", 1) for tip in ("Skip the ramen", "Don't skip the ramen")]
    [False, True]
    """
    tokens = tokenise([text, thing], [language, language])
    length = tokens.bounds[1]
    keys, breaks = tokens.keys.tolist(), tokens.breaks.tolist()
    wanted = keys[length:]
    if not 0 < len(wanted) <= length:
        return False

    def written(start: int, end: int) -> str:
        marks = {JOINED: " ", SENTENCE: " . "}
        words = range(max(start, 0), min(end, length))
        spelled = "".join(marks.get(breaks[at], " , ") + tokens.spelling(at) for at in words)
        return _PRAISE.sub("love", spelled.replace("’", "'"))

    starts = np.flatnonzero(tokens.keys[: length - len(wanted) + 1] == wanted[0]).tolist()
    places = [
        (start, end)
        for start in starts
        if keys[start : (end := start + len(wanted))] == wanted
        and breaks[start + 1 : end] == breaks[length + 1 :]
    ]
    for start, end in places[:_MAX_PLACES]:
        before = written(start - _REACH, start) + " " if breaks[start] == JOINED else ""
        if not (_WARNS_BEFORE.search(before) or _WARNS_AFTER.match(written(end, end + _REACH))):
            return True
    return False
