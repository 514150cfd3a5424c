"""HTML, as Mastodon, Twitter and web forms leave it in texts."""

import html
import re

# Only with its semicolon: "fish&notes" holds no entity. Exports often escape twice.
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,31};)")
_TAG = re.compile(
    r"""</?([a-z][a-z0-9]*+)(?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++))*+\s*+/?>""", re.I
)
_BREAKS = re.compile(r"br|p|div|li|t[dr]|h[1-6r]|blockquote", re.I)


def without_markup(text: str) -> str:
    """The text as a browser would show it.

    >>> without_markup('<p>Mac &amp; cheese at <a href="/x">#<span>brunch</span></a> <3</p>')
    '\\nMac & cheese at #brunch <3\\n'
    """
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    if "<" in text:
        text = _TAG.sub(lambda tag: "\n" if _BREAKS.fullmatch(tag[1]) else "", text)
    return text
