from datetime import date
from zoneinfo import ZoneInfo

from timely_tips.model.ranking import candidates
from timely_tips.model.ranking.request import Tip


def test_a_day_is_on_the_visits_clock_even_when_the_calendar_fills(monkeypatch):
    monkeypatch.setattr(candidates, "_MAX_STAMPS", 3)
    calendar = candidates.Calendar()
    for day in [*range(10, 20), 10, 10]:
        tips = [Tip(1, "-", created_at=f"2026-03-{day}T02:00Z")]
        for zone, local_day in (("Asia/Tokyo", day), ("America/Chicago", day - 1)):
            (written,) = calendar.days_written(tips, ZoneInfo(zone))
            assert date.fromordinal(int(written)) == date(2026, 3, local_day)
