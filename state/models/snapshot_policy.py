"""When to refresh, and when with a whole snapshot, which refits all that phrases share."""

from dataclasses import dataclass

from timely_tips.model.counting.summary import Summary

# All chosen.
_GROWTH = 1.5  # so that all snapshots together cost three times the last
_RETRACTED_SHARE = 0.01  # deltas keep the baseline, which a large retraction would leave wrong
_SHARE_OF_TIME = 1 / 300  # that snapshots take, unless the stream outgrows them
_LONGEST_SECONDS = 3600
_MOST_DELTAS = 200  # a scorer that starts reads the snapshot and then every delta
_SLOWER_IN_A_BACKLOG = 24
_LONGEST_BACKLOG_SECONDS = 300  # well short of the alert for a stale model


def refresh_pause(interval: float, last_took: float, has_backlog: bool) -> float:
    """Seconds from the start of one refresh to that of the next.

    A third of the time is left for reading. In a backlog, a refresh would soon be out of date.

    >>> refresh_pause(5, 1, False), refresh_pause(5, 4, False), refresh_pause(5, 1, True)
    (5, 6.0, 120)
    """
    pause = max(interval, 1.5 * last_took)
    slower = min(pause * _SLOWER_IN_A_BACKLOG, _LONGEST_BACKLOG_SECONDS)
    return max(pause, slower) if has_backlog else pause


@dataclass
class LastSnapshot:
    taken_at: float
    seconds: float  # that it took
    summary: Summary
    size: int
    deltas: int = 0
    delta_size: int = 0

    def is_outgrown(self, now: float, summary: Summary, changed: bool) -> bool:
        if not changed and not self.deltas:
            return False
        return (
            summary.shouts > self.summary.shouts * _GROWTH
            or summary.retracted - self.summary.retracted > _RETRACTED_SHARE * summary.shouts
            or now - self.taken_at > min(self.seconds / _SHARE_OF_TIME, _LONGEST_SECONDS)
            or self.delta_size > 2 * self.size
            or self.deltas >= _MOST_DELTAS
        )
