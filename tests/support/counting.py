"""Count shouts through the product's own path."""

import msgspec

from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules


def tally_of(shouts):
    decoded = Decoder(ShoutRules()).decode([msgspec.json.encode(shout) for shout in shouts])
    assert not decoded.rejects, decoded.rejects[0]
    return count(decoded.shouts, AdmissionSketch(1 << 22))
