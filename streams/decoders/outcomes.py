"""What becomes of a record that is not taken."""

from typing import NamedTuple

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.faults import Faults


class SkipError(Exception):
    """A record that is not to be taken, which is no fault of its own. The argument says why."""


class Reject(NamedTuple):
    position: int  # among the records
    reason: str
    message: str


def rejects_among(faults: Faults) -> list[Reject]:
    return sorted(
        Reject(position, fault.reason, str(fault))
        for position, fault in faults.items()
        if isinstance(fault, InvalidInputError)
    )


def skips_among(faults: Faults) -> dict[int, str]:
    """The reason for each skipped position, in order."""
    return {at: str(faults[at]) for at in sorted(faults) if isinstance(faults[at], SkipError)}
