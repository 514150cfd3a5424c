"""The version that everything stored carries."""

import msgspec

from timely_tips.model.errors import HaltError
from timely_tips.model.text.tokens import TOKENISER_VERSION

FORMAT = 2

Record = tuple[bytes, bytes | None]  # a key, and its value or None to delete it


class Versioned(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    tokeniser: int = TOKENISER_VERSION


def check_version(stored: bytes, what: str) -> None:
    """Refuse JSON that a later release wrote. An older tokeniser's counts are still good."""
    found = msgspec.json.decode(stored, type=Versioned)
    if found.format > FORMAT or found.tokeniser > TOKENISER_VERSION:
        raise HaltError(
            f"{what} has format {found.format} and tokeniser {found.tokeniser}, but this release "
            f"reads up to {FORMAT} and {TOKENISER_VERSION}. Upgrade it: pip install --upgrade ."
        )
