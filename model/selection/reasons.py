"""The reasons to drop a tip, as numbers.

Each overrides those before it, so a tip dropped for time has nothing else wrong.
"""

from timely_tips.model.selection.reply import Reason

REASONS: tuple[Reason | None, ...] = (
    None, "out_of_season", "untimely", "low_quality", "stale", "spam", "language"
)  # fmt: skip
KEPT, OUT_OF_SEASON, UNTIMELY, LOW_QUALITY, STALE, SPAM, LANGUAGE = range(len(REASONS))
