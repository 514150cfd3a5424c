"""The decoder's first step, for callers that unpack its result."""

from collections.abc import Sequence
from typing import NamedTuple

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.counting.summary import Summary
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.outcomes import Reject
from timely_tips.streams.decoders.rules import ShoutRules

__all__ = ["ShoutRules", "check_shouts"]


class _Checked(NamedTuple):
    shouts: Sequence[str]
    regions: Ints
    moments: Ints
    days: Ints
    hours_known: Bools
    summary: Summary
    rejects: list[Reject]
    skips: list[int]


def check_shouts(values: Sequence[bytes | None], rules: ShoutRules) -> _Checked:
    checked = Decoder(rules).check(values)
    rows = checked.columns
    return _Checked(
        rows.texts,
        rows.regions,
        rows.instants,
        rows.days,
        rows.hours_known,
        checked.summary,
        checked.rejects,
        checked.skips,
    )
