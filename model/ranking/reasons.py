"""The reasons to drop a tip, as numbers.

Up to `LANGUAGE`, each overrides those before it, so a tip dropped for time has nothing else wrong.
"""

REASONS = (
    None, "out_of_season", "untimely", "low_quality", "stale", "spam", "language",
    "duplicate", "limit",
)  # fmt: skip
KEPT, OUT_OF_SEASON, UNTIMELY, LOW_QUALITY, STALE, SPAM, LANGUAGE, DUPLICATE, LIMIT = range(9)
