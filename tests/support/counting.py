"""Count shouts through the product's own path."""

import msgspec

from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.count import count
from timely_tips.streams.decoders.shouts import ShoutRules, decode_shouts


def tally_of(shouts):
    decoded = decode_shouts([msgspec.json.encode(shout) for shout in shouts], ShoutRules())
    assert not decoded.rejects, decoded.rejects[0]
    return count(decoded.shouts, AdmissionSketch(1 << 22))
