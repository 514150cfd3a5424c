"""Recognise a private record by its bytes, for when it cannot be parsed."""

import re
from functools import cache

from timely_tips.streams.decoders.fields.values import NOT_PRIVATE, PRIVATE_VISIBILITIES

# The end of a key and the start of its value, in any quotes, escaped or not.
_IS = r"""\\*["']?\s*[:=]\s*+(?!\\*"\\*")[\\"']*+"""


def looks_private(value: bytes, mapped_path: str | None = None) -> bool:
    """Whether a mark of privacy is anywhere in the record. A flag that is cut short counts.

    >>> looks_private(b'{"private": tr'), looks_private(b'{"private": false, "text": "a')
    (True, False)
    """
    return _marks(mapped_path).search(value) is not None


@cache
def _marks(mapped_path: str | None) -> re.Pattern[bytes]:
    flags = ["private", "protected"]
    if mapped_path:
        flags.append(re.escape(mapped_path.rpartition(".")[2]))
    harmless = "|".join(map(re.escape, (*NOT_PRIVATE, "null")))
    hidden = "|".join(PRIVATE_VISIBILITIES)
    pattern = (
        rf"(?:{'|'.join(flags)}){_IS}(?!(?:{harmless})\b)"
        rf"|(?:visibility|privacy){_IS}(?:{hidden})"
    )
    return re.compile(pattern.encode(), re.IGNORECASE)
