"""Options of the commands that read shouts."""

from datetime import datetime

from timely_tips.cli.options.common import bundle, option, timezone_option
from timely_tips.model.clock.local_time import instant, local_time, zone_named
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.decoders.checks import ShoutRules


def _rules(timezone: str | None, since: str | None, until: str | None) -> ShoutRules:
    rules = ShoutRules(zone_named(timezone) if timezone else None, _bound(since), _bound(until))
    if rules.since and rules.until and rules.since >= rules.until:
        raise TimelyTipsError("--since must be earlier than --until")
    return rules


def _bound(stamp: str | None) -> datetime | None:
    return instant(local_time(stamp)[0]) if stamp else None


shout_options = bundle(
    "rules",
    _rules,
    timezone=timezone_option,
    since=option("--since", metavar="TIME", help="Skip shouts written before this time."),
    until=option("--until", metavar="TIME", help="Skip shouts written at or after this time."),
)
