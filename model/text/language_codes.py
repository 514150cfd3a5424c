"""Language tags, and the numbers that stand for them in phrase ids."""

from functools import lru_cache

# A language's position is stored with its counts: only ever append.
LANGUAGES = tuple(
    "und en es fr de it pt nl tr ru id ja zh ko th vi ar pl sv da fi no cs el he hi hu ro uk "  # noqa: SIM905
    "fa ms tl ca bg hr sk sl sr lt lv et bn ta te ur sw af is ka hy km lo my sq mk az kk eu gl "
    "cy ga ne si mr gu kn ml pa am mn bs be uz".split()
)
UNKNOWN = LANGUAGES.index("und")
ENGLISH = LANGUAGES.index("en")
TURKISH = LANGUAGES.index("tr")

_CODES = {tag: code for code, tag in enumerate(LANGUAGES)}
_ALIASES = {"in": "id", "iw": "he", "nb": "no", "nn": "no", "fil": "tl"}


@lru_cache(maxsize=1024)
def language_code(tag: str) -> int:
    """The number of a tag such as `en`, `EN`, `en-US` or `en_GB`; `UNKNOWN` if it has none."""
    primary = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _CODES.get(_ALIASES.get(primary, primary), UNKNOWN)
