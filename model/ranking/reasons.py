"""The reasons to drop a tip, as the numbers that arrays hold.

Up to `FILTERED`, each overrides those before it, so a tip dropped for time has nothing else wrong.
"""

from timely_tips.model.ranking.reply import Reason

REASONS: tuple[Reason | None, ...] = (
    None, "out_of_season", "untimely", "low_quality", "stale", "spam", "language", "filtered",
    "duplicate", "limit",
)  # fmt: skip
(
    KEPT, OUT_OF_SEASON, WRONG_HOUR, LOW_QUALITY, STALE, SPAM, LANGUAGE, FILTERED,
    DUPLICATE, LIMIT,
) = range(len(REASONS))  # fmt: skip
