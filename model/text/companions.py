"""The names that check-in apps append to a shout: "Brunch — with Ana, Li Wei and 2 others"."""

import re

# A name starts with a capital, or with a letter of a script that has no case.
_NAME = (
    r"(?:(?:d[aeio]s?|del|l[ae]|v[ao]n|de[nr]|bint?|al|el)[ -])*[^\W\d_a-zß-ÿά-ώа-џ][^\s,]{0,40}+"
)
_NAMES = rf"(?:{_NAME}|@\w++)(?:(?:,? and |,? & |, | )(?:{_NAME}|@\w++)){{0,40}}+"
_OTHERS = r"\d++ (?:others?|more|friends?|people)"
# The list ends the text, or leads up to the venue or a link. A dish goes on in small letters.
_END = r"[.!]*(?=\s*+$| *+(?:\n|[(#<]|at |in |@ |https?:))"
_COMPANIONS = rf"with (?:{_NAMES}(?:,? (?:and|&) {_OTHERS})?|{_OTHERS}){_END}"
_AFTER_DASH = re.compile(rf"[-–—] {_COMPANIONS}")
_ANYWHERE = re.compile(rf"(?<!\S){_COMPANIONS}")


def without_companions(text: str, *, needs_dash: bool = True) -> str:
    """Swarm's own records have no dash before the names; its posts elsewhere do.

    >>> without_companions("Brunch — with Ana de Armas and 2 others")
    'Brunch '
    >>> without_companions("Waffles - with Nutella and a great martini")
    'Waffles - with Nutella and a great martini'
    """
    return (_AFTER_DASH if needs_dash else _ANYWHERE).sub("", text) if "with " in text else text
