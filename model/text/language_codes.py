"""Language tags, and the numbers that stand for them in phrase ids."""

import re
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
# Withdrawn codes, dialects, and the three-letter codes of ISO 639-2 and 639-3.
_OTHER_TAGS = (
    "en=eng es=spa fr=fra,fre de=deu,ger it=ita pt=por nl=nld,dut tr=tur ru=rus id=in,ind ja=jpn "
    "zh=zho,chi,cmn ko=kor th=tha vi=vie ar=ara,arb pl=pol sv=swe da=dan fi=fin "
    "no=nb,nn,nor,nob,nno cs=ces,cze el=ell,gre he=iw,heb hi=hin hu=hun ro=ron,rum uk=ukr "
    "fa=fas,per,pes ms=msa,may,zsm tl=fil,tgl ca=cat bg=bul hr=hrv sk=slk,slo sl=slv sr=srp lt=lit "
    "lv=lav et=est bn=ben ta=tam te=tel ur=urd sw=swa,swh af=afr is=isl,ice ka=kat,geo hy=hye,arm "
    "km=khm lo=lao my=mya,bur sq=sqi,alb mk=mkd,mac az=aze kk=kaz eu=eus,baq gl=glg cy=cym,wel "
    "ga=gle ne=nep si=sin mr=mar gu=guj kn=kan ml=mal pa=pan am=amh mn=mon bs=bos be=bel uz=uzb"
)
_USUAL_TAGS = {
    other: tag
    for tag, others in (entry.split("=") for entry in _OTHER_TAGS.split())
    for other in others.split(",")
}
# ISO's codes for no one language, its private range (Twitter's "qme"), and ways to write "missing".
_NO_LANGUAGE = re.compile("und|zxx|mul|mis|art|q[a-t][a-z]|unk|un|xxx?|zz|nan?|nil")


@lru_cache(maxsize=1024)
def language_tag(text: str) -> str | None:
    """The language that a `lang` field declares, supported or not. None calls for identification.

    >>> list(map(language_tag, ["en_GB", "eng", "yo", "unknown", "und-Latn"]))
    ['en', 'en', 'yo', None, None]
    """
    primary = text.strip().lower().replace("_", "-").partition("-")[0]
    if not re.fullmatch("[a-z]{2,3}", primary) or _NO_LANGUAGE.fullmatch(primary):
        return None
    return _USUAL_TAGS.get(primary, primary)


@lru_cache(maxsize=1024)
def language_code(text: str) -> int:
    """The number of a tag such as `en`, `EN`, `en-US` or `eng`; `UNKNOWN` if it has none."""
    return _CODES.get(language_tag(text) or "und", UNKNOWN)
