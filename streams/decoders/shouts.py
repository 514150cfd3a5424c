"""Decode one batch of shouts. A reader of many batches should keep a `Decoder`."""

from collections.abc import Sequence

from timely_tips.streams.decoders.checked import Decoded
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.formats.records import AnyRecord
from timely_tips.streams.decoders.rules import ShoutRules

__all__ = ["ShoutRules", "decode_shouts"]


def decode_shouts(records: Sequence[AnyRecord], rules: ShoutRules) -> Decoded:
    return Decoder(rules).decode(records)
