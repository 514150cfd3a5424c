"""The product's rules for phrases in plain Python, for all the Python peers."""

import re
import unicodedata
from functools import lru_cache

BASELINE = ""

_MAX_WORD = 64
# Combining marks, and the punctuation inside "don't" and "24/7".
_INSIDE_WORD = r"[\u0300-\u036f\u0483-\u0489]|['’](?=[^\W\d_])|(?<=\d)[/:.,](?=\d)"
_WORD = rf"[^\W_]++(?:(?:{_INSIDE_WORD})[^\W_]*+)*+"
_DOMAINS = "com|net|org|edu|gov|biz|info|co|io|ly|tv|fm|uk|ru|cn|jp|xyz|example"
_LINK_TAIL = rf"(?=[.:@_+-])[!-~]*?(?:@[!-~]|:/|\.[a-z]{{2,3}}/|\.(?:{_DOMAINS})(?![a-z]))[!-~]*"
_MENTION = r"@(?:[\w'’]|[.:@+-](?=\S))*"
_PUNCTUATION = r"[^ \t'’‐\u200b-]|(?<![^\W_])-"
_tokens = re.compile(rf"www\.[!-~]*|{_WORD}(?:{_LINK_TAIL})?|{_MENTION}|{_PUNCTUATION}").findall
_is_word = re.compile(_WORD).fullmatch
_is_emoji = re.compile("[\u2600-\u27bf\U0001f000-\U0001faff]").fullmatch

_COMPANIONS = re.compile(
    r"[-–—] with [A-Z][^\s,]*+(?:(?:,? and |,? & |, | )[A-Z][^\s,]*+)*+"
    r"(?:,? and \d++ others?)?(?=\s*+$| *+(?:[(#<]|at |in |@ |https?:))"
)
_TAG = re.compile("</?[a-z]++(?: [^<>]*=[^<>]*+)?/?>")
_CAMEL_CASE_HASHTAG = re.compile(r"(?<![A-Za-z0-9/])#[A-Z0-9]*[a-z]+[A-Z]\w*")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u2060\ufeff]")
_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")


@lru_cache(maxsize=1 << 18)
def stem(token: str) -> str | None:
    """What a word's singular, plural and possessive share; None for what is no word."""
    if token == "&":
        return "and"
    if len(token) > _MAX_WORD or not _is_word(token):
        return None
    word = token.replace("’", "'").removesuffix("'s")
    if len(word) >= 4 and word[-1] == "s" and word[-2] != "s" and word != "news":
        word = word[:-1]
    if len(word) >= 5 and word.endswith(("ie", "oe", "xe", "che", "she", "sse")):
        word = word[:-1]
    elif len(word) >= 4 and word[-1] == "y":
        word = word[:-1] + "i"
    return word.replace("'", "")


_GLUE_WORDS = (
    "a an the and or but if as so than that this these those of to for with from by at about "
    "i i'm i've i'd me my you you're your he him his she her it it's its we our they them their "
    "is are was were be been am do does did don't have has had will would can could should "
    "not just very what which who there"
)
_GLUE = frozenset(map(stem, _GLUE_WORDS.split()))


def phrases_of(text: str, language: str) -> set[str]:
    """The baseline, and each phrase of up to three words."""
    english = language == "en"
    glue = _GLUE if english else ()
    phrases = {BASELINE}
    earlier = before = None
    for token in _tokens(_normalise(text, english)):
        word = stem(token)
        if word is None:
            earlier = before = None
            if token > "\x7f" and _is_emoji(token):
                phrases.add(token)
            continue
        phrases.add(word)
        if before and word not in glue:
            if before not in glue:
                phrases.add(f"{before} {word}")
            if earlier and earlier not in glue:
                phrases.add(f"{earlier} {before} {word}")
        earlier, before = before, word
    return phrases


def _normalise(text: str, english: bool) -> str:
    if "&" in text:
        text = text.replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
    if "<" in text:
        text = _TAG.sub("", text)
    if " with " in text:
        text = _COMPANIONS.sub("", text)
    if "#" in text:
        text = _CAMEL_CASE_HASHTAG.sub(lambda tag: _HUMP.sub(" ", tag[0]) + ",", text)
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text.replace("™", " ")))
        if english:
            text = _ACCENTED.sub(lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)
    return text.lower()
