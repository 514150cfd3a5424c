"""Each language's words for time, read from `words/`. The format is in words/common.txt."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

WORDS_FOLDER = Path(__file__).with_name("words")
CLDR_FILE = WORDS_FOLDER / "cldr.txt"

# What a word or symbol may be, each with its value: {"days": "0"}, or {"to": "", "until": ""}.
Kinds = dict[str, Any]

# Thai, kana, Han and Hangul are matched letter by letter, since no space need end a word there.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# A piece is a number, a word or one other character, with the spaces before it.
_PIECE = re.compile(
    rf" ?(?:[a-z]+(?![^\W\d{UNSPACED}])|\d+(?:[:./]\d+)*"
    rf"|[\u0900-\u0963]+|[^\W\d_{UNSPACED}]+|[^ ])"
)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–—―−~〜", "-")
    | dict.fromkeys("’‘ʼ'\u0307\u0640\u200b\u200e\u200f\ufe0f")
    | dict.fromkeys(map(chr, range(0x64B, 0x653)))  # Arabic vowel points
    | dict(zip("、،・。؟।", ",,/.?.", strict=True))
)
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_CHOICE = re.compile(r"\(([^()]*)\)")
_ACCENTS = re.compile("[\u0300-\u036f\u0653-\u0655]")
_SHORTEST_WITHOUT_ACCENTS = 4  # shorter words, such as "às" and "as", differ by their accents
_NEEDS_ACCENTS = {"vi"}
_MARKS: dict[str, Kinds] = {",": {"comma": ""}, "(": {"bracket": ""}, "\n": {"stop": ""}}


@dataclass(slots=True)
class PhraseTree:
    """What some pieces mean by themselves, and which pieces may follow them in a phrase."""

    kinds: Kinds | None = None
    following: dict[str, "PhraseTree"] = field(default_factory=dict)  # with a space and without


@dataclass(frozen=True, eq=False)
class TimeWords:
    phrases: dict[str, Kinds]
    tree: PhraseTree
    has_24_hour_clock: bool


def folded(text: str) -> str:
    """Lower case, with one kind of dash and space, and no apostrophes."""
    if text.isascii():
        text = text.lower().replace("'", "").replace("~", "-")
    else:
        text = unicodedata.normalize("NFKC", text).lower().translate(_TYPOGRAPHY)
    return text if text.isprintable() and "  " not in text else _SPACES.sub(" ", text)


def pieces_of(folded_text: str) -> list[str]:
    return _PIECE.findall(folded_text)


@cache
def time_words(tag: str) -> TimeWords | None:
    """None for a language that has no list. Its own words replace CLDR's, and those the common."""
    sections = _sections()
    if tag not in sections:
        return None
    phrases: dict[str, Kinds] = {}
    for section in (*sections["all"], *sections[tag]):
        phrases |= _phrases(section)
    has_24_hour_clock = "clock" in phrases.pop("h23", {})
    for phrase in list(phrases) if tag not in _NEEDS_ACCENTS else ():
        if not phrase.isascii() and len(phrase) >= _SHORTEST_WITHOUT_ACCENTS:
            bare = _ACCENTS.sub("", unicodedata.normalize("NFD", phrase))
            phrases.setdefault(unicodedata.normalize("NFC", bare), phrases[phrase])
    tree = PhraseTree()
    for phrase, kinds in (_MARKS | phrases).items():
        branch = tree
        for piece in pieces_of(phrase):
            bare, following = piece.lstrip(" "), branch.following
            branch = following[f" {bare}"] = following.setdefault(bare, PhraseTree())
        branch.kinds = kinds
    return TimeWords(phrases, tree, has_24_hour_clock)


@cache
def _sections() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for path in sorted(WORDS_FOLDER.glob("*.txt"), key=lambda path: (path != CLDR_FILE, path)):
        for section in path.read_text(encoding="utf-8").split("\n[")[1:]:
            tag, _, body = section.partition("]\n")
            sections.setdefault(tag, []).append(body)
    return sections


def _phrases(section: str) -> dict[str, Kinds]:
    phrases: dict[str, Kinds] = {}
    for line in section.replace("\n  ", " ").splitlines():
        if line and not line.startswith("#"):
            heading, _, listed = line.partition(": ")
            kinds = dict(kind.partition("=")[::2] for kind in heading.split())
            for entry in folded(listed).split(", "):
                for phrase in _spellings(entry):
                    phrases[phrase] = phrases.get(phrase, {}) | kinds
    return phrases


def _spellings(entry: str) -> Iterator[str]:
    """
    >>> list(_spellings("tue(|s)(|.)"))
    ['tue', 'tue.', 'tues', 'tues.']
    """
    if choice := _CHOICE.search(entry):
        for option in choice[1].split("|"):
            yield from _spellings(entry[: choice.start()] + option + entry[choice.end() :])
    else:
        yield entry.strip()
