"""Decode one batch of shouts."""

from timely_tips.streams.decoders.decoder import Decoder


def decode_shouts(records, rules):
    return Decoder(rules).decode(records)
