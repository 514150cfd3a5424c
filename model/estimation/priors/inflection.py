"""Bring the forms of a word to one stem, so that they share their priors and their evidence."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import product
from threading import Lock
from typing import Any, NamedTuple

import Stemmer

_LEAST_FOR_NO_ACCENTS = 5  # chosen: letters; in shorter words an accent tells "thé" from "the"


class Morphology(NamedTuple):
    """How a language inflects. The tables are chosen, from the grammar of each language."""

    snowball: str = ""
    # A shorter stem joins unrelated words ("pasta", "pasto"), so only `endings` are taken off.
    least_stem: int = 3
    endings: str = "$^"
    # These are taken off only if what is left is a listed word of `least_stem` letters.
    prefixes: str = "$^"
    suffixes: str = "$^"
    optional_accents: bool = False
    compounds: bool = False  # words are joined into one, as in "Frühstücksbuffet"
    unspaced: bool = False
    borrows_freely: bool = False  # any English word in a tip is likely to be meant as English


_TURKISH_SUFFIXES = (
    "(l[ae]r)?(s?[ıiuü]n?|[ıiuü]?[mn][ıiuü]z|[ıiuü]?m)?"
    "([yn]?[ıiuüae]|[dt][ae](n|ki)?|n?[ıiuü]n|y?l[ae]|l[ıiuü]k?|[cç][ıiuü](s[ıiuü])?)?([dt][ıiuü]r)?"
)
_KOREAN_PARTICLES = (
    "(들|집|맛집|류|용|철|때|쯤|메뉴|세트)?"
    "(에서|에|으로|로|이랑|랑|하고|과|와|까지|부터|마다|보다|처럼|이나|엔)?"
    "(은|는|이|가|을|를|도|만|의|요|이?[라고다야]|이?라서|이에요|예요|입니다|인데|임"
    "|[하할한해했][가-힣]{0,3})?"
)
_MORPHOLOGIES = {
    "es": Morphology("spanish", 6, "e?s$|e$", optional_accents=True),
    "pt": Morphology("portuguese", 6, "e?s$|e$", optional_accents=True),
    "fr": Morphology("french", 6, "[sx]$", optional_accents=True),
    "it": Morphology("italian", 6, "(?<=.{3})[oi]$"),
    "de": Morphology("german", 4, compounds=True),
    "nl": Morphology("dutch_porter", 4, suffixes="[et]?jes?|s|en", compounds=True),
    "sv": Morphology("swedish", 4, suffixes="e?[nt]|[aeo]?r(na)?|na", compounds=True),
    "ru": Morphology("russian", suffixes="[аеуы]|о[мйв]|ами?|ах", borrows_freely=True),
    "uk": Morphology(
        endings="(?<=.{3})(ами|ями|ого|ому|ові|ими|ою|ею|ів|ам|ям|ах|ях|ом|ем|ий|ій|их|им|[аяуюіиоеьйї])$",
        borrows_freely=True,
    ),
    "pl": Morphology("polish", optional_accents=True),
    "cs": Morphology("czech", optional_accents=True),
    "el": Morphology("greek", borrows_freely=True),
    "hi": Morphology("hindi", borrows_freely=True),
    "tr": Morphology(suffixes=_TURKISH_SUFFIXES),
    "ar": Morphology(
        prefixes="[وف]?([بلك]|[بك]?ال|لل|عال)?",
        suffixes="(ات|ين|ت)?(هم|ها|ه|كم|نا|ي|ا)?",
        borrows_freely=True,
    ),
    "ko": Morphology(least_stem=1, suffixes=_KOREAN_PARTICLES, borrows_freely=True),
    "id": Morphology(prefixes="(di|ber|nge)?", suffixes="(an)?(nya|ku|mu)?2?", borrows_freely=True),
    "tl": Morphology(
        prefixes="([mn]ag-?(.[aeiou])?|pang|pag|naka)?", suffixes="n?g|h?an", borrows_freely=True
    ),
    **dict.fromkeys(("ja", "zh", "th"), Morphology(unspaced=True, borrows_freely=True)),
    # These have no lexicon, but what shouts teach of one form still serves the others.
    "da": Morphology("danish", 4),
    "no": Morphology("norwegian", 4),
    "fi": Morphology("finnish", 4),
    "hu": Morphology("hungarian", 4),
    "ro": Morphology("romanian", 5),
    "ca": Morphology("catalan", 6, "s$"),
}
# Letters that change before a suffix, or that writers swap at will.
_SAME_LETTERS: dict[str, dict[int, Any]] = {
    "ar": str.maketrans("أإآةى", "اااهي"),
    "hi": str.maketrans({"\u093c": "", "\u0901": "\u0902"}),
}
_BEFORE_A_SUFFIX = {"tr": {"b": "p", "c": "ç", "d": "t", "ğ": "k"}, "ar": {"ت": "ه"}}


class Stems:
    """The stems of one language. Safe to share between threads."""

    def __init__(self, tag: str) -> None:
        self.morphology = rules = _MORPHOLOGIES.get(tag, Morphology())
        self._snowball = Stemmer.Stemmer(rules.snowball, 0) if rules.snowball else None
        self._lock = Lock()  # a stemmer has state
        self._same_letters = _SAME_LETTERS.get(tag, {})
        self._restored = _BEFORE_A_SUFFIX.get(tag, {})
        self._endings, self._prefixes, self._suffixes = (
            re.compile(pattern) for pattern in (rules.endings, rules.prefixes, rules.suffixes)
        )
        self._has_affixes = rules.suffixes != Morphology().suffixes

    def of(self, word: str) -> str:
        """
        >>> {Stems("ru").of(word) for word in ("завтрак", "завтраки", "завтраком")}
        {'завтрак'}
        """
        rules, word = self.morphology, word.translate(self._same_letters).replace("’", "'")
        stem = ""
        if self._snowball:
            with self._lock:
                stem = self._snowball.stemWord(word)
        if len(stem) < rules.least_stem:
            stem = self._endings.sub("", word) if len(word) > 3 else word
        if rules.optional_accents and len(word) >= _LEAST_FOR_NO_ACCENTS and not stem.isascii():
            stem = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", stem))
        return stem

    def among(self, word: str, known: Mapping[str, str]) -> str:
        """The word's stem, without any affixes that hide a known one. `known` maps to stems.

        >>> known = {"kahvaltı": "kahvaltı", "아침": "아침"}
        >>> Stems("tr").among("kahvaltısı", known), Stems("ko").among("아침에는", known)
        ('kahvaltı', '아침')
        """
        stem = self.of(word)
        if word in known or stem in known or not self._has_affixes:
            return known.get(word) or known.get(stem, stem)
        word = word.translate(self._same_letters)
        starts = [at for at in range(len(word)) if not at or self._prefixes.fullmatch(word, 0, at)]
        ends = [at for at in range(len(word), 0, -1) if self._suffixes.fullmatch(word, at)]
        for end, start in product([len(word), *ends], starts):
            if end - start >= min(self.morphology.least_stem, 3):
                base = word[start:end]
                restored = base[:-1] + self._restored.get(base[-1], base[-1])
                for candidate in map(self.of, (base, restored)):
                    if candidate in known:
                        return known[candidate]
        return stem
