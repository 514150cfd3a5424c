"""The poster's buckets: 168 hours a week, and four weeks a month."""

from datetime import date, datetime

HOURS = 168
WEEKS = 48


def hour_of_week(moment: datetime) -> int:
    """0 is Monday 00:00."""
    return moment.weekday() * 24 + moment.hour


def week_of_year(day: date) -> int:
    """0 is January 1-7. A month's fourth week takes all its days from the 22nd on."""
    return (day.month - 1) * 4 + min((day.day - 1) // 7, 3)
