"""Decode one batch of shouts."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.summary import Summary
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.outcomes import Reject
from timely_tips.streams.decoders.rules import ShoutRules

__all__ = ["ShoutRules", "decode_shouts"]


class _Decoded(NamedTuple):
    shouts: Shouts
    summary: Summary
    rejects: list[Reject]
    skips: list[int]
    latest: datetime | None


def decode_shouts(values: Sequence[bytes | None], rules: ShoutRules) -> _Decoded:
    return _Decoded(*Decoder(rules).decode(values)[:5])
