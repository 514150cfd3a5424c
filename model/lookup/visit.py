"""Everything besides a tip's words that its scores depend on."""

from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple

from timely_tips.model.clock.buckets import hour_of_week, week_of_year
from timely_tips.model.estimation.priors.conditions import Conditions
from timely_tips.model.places.regions import UNKNOWN_REGION, country_of
from timely_tips.model.places.venue_kinds import VenueKind


class Visit(NamedTuple):
    """When and where somebody will be at a venue."""

    moment: datetime  # by the venue's clock, with its zone or offset if that is known
    hour_known: bool = True
    region: int = UNKNOWN_REGION
    lat: float | None = None
    lon: float | None = None
    kind: VenueKind | None = None
    menu_only: bool = False  # ignore what shouts taught

    @property
    def hour(self) -> int | None:
        """The hour of the week; None if only the date is known."""
        return hour_of_week(self.moment) if self.hour_known else None

    @property
    def week(self) -> int:
        return week_of_year(self.moment)

    @property
    def country(self) -> str | None:
        return country_of(self.region)

    @property
    def conditions(self) -> Conditions:
        """Coordinates are rounded to some minutes of sunlight, so that venues share scores."""
        lat = None if self.lat is None else round(self.lat)
        lon = None if self.lon is None else round(self.lon)
        venue = self.kind.surroundings if self.kind else ""
        return Conditions(self.moment.date(), self.region, lat, lon, venue)

    @property
    def scores_hold_until(self) -> datetime:
        """When the clock alone can next change a score or a verdict. In the zone of `moment`.

        Scores move with the local hour and date, and the sun is read once for each hour.

        >>> Visit(datetime(2026, 3, 6, 8, 30)).scores_hold_until.isoformat()
        '2026-03-06T09:00:00'
        """
        zone = self.moment.tzinfo
        if not self.hour_known:
            return datetime.combine(self.moment.date() + timedelta(days=1), time(), zone)
        start = self.moment.replace(minute=0, second=0, microsecond=0)
        if zone is None:
            return start + timedelta(hours=1)
        # Added in UTC, an hour is an hour even as the clocks change.
        return (start.astimezone(UTC) + timedelta(hours=1)).astimezone(zone)
