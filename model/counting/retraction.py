"""Take retracted shouts out of counts, including those that format 1 counted."""

from timely_tips.model.counting.slots import FORMAT_1_FOLD_FLIPS, format_1_slots, is_format_1
from timely_tips.model.counting.tally import Tally


def without(counted: Tally, retracted: Tally) -> Tally:
    """What is left. No count is negative, and what matches no count takes nothing.

    A retraction comes in today's slots. One that finds no cell there is taken from the same hour
    or week of format 1: from its own fold if it can, since format 1 chose some folds differently.
    """
    left, owed = counted - retracted, retracted - counted
    if not len(owed) or not is_format_1(left.select(owed.ids).cells()[1]).any():
        return left
    rows, slots, counts = owed.cells()
    owed = Tally.of_cells(owed.ids[rows], format_1_slots(slots), counts)
    for flip in FORMAT_1_FOLD_FLIPS:
        rows, slots, counts = owed.cells()
        owed = Tally.of_cells(owed.ids[rows], slots ^ flip, counts)
        left, owed = left - owed, owed - left
        if not len(owed):
            break
    return left
