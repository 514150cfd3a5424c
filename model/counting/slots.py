"""Where a shout is counted: one slot for its hour, and one for its year, region and week.

A slot is a 31-bit number, and a cell is `slot << 32 | count`. From the high bits down:

    hour slot      0 (7)    0 (12)   hour (8)   fold (4)
    season slot    year (7) region (14) week (6) fold (4)

so a phrase's hour cells sort before its season cells, and those by year, region and week.
"""

from typing import TypeVar

from timely_tips.model.arrays import Ints
from timely_tips.model.clock.local_time import FIRST_YEAR
from timely_tips.model.compiling import inlined

# Folds split counts by who wrote them without storing who. Folds 0-7 go by a hash of the author.
# A shout with no author goes to folds 8-15, by a hash of its text.
AUTHOR_FOLDS = 8
FOLDS = 16

SLOT_SHIFT = 32
COUNT_MASK = (1 << SLOT_SHIFT) - 1
BUCKET_SHIFT, REGION_SHIFT, YEAR_SHIFT = 4, 10, 24
FOLD_MASK, WEEK_MASK, REGION_MASK = FOLDS - 1, (1 << 6) - 1, (1 << 14) - 1
FIRST_SEASON_SLOT = 1 << YEAR_SHIFT
NO_SLOT = -1

# A time zone can carry the first plausible instant back over New Year, and 0 marks hour slots.
YEAR_ZERO = FIRST_YEAR - 2

Number = TypeVar("Number", int, Ints)


def hour_slot(hour: Number, fold: Number) -> Number:
    return hour << BUCKET_SHIFT | fold


def season_slot(year: Number, region: Number, week: Number, fold: Number) -> Number:
    return (year - YEAR_ZERO) << YEAR_SHIFT | region << REGION_SHIFT | week << BUCKET_SHIFT | fold


@inlined
def is_week_slot(slot: int) -> bool:
    """Every shout has one such slot, so their counts add up to a phrase's mentions."""
    return slot >= FIRST_SEASON_SLOT
