"""When to refresh, when to refit all that phrases share, and when to merge deltas."""

from collections.abc import Sequence
from typing import NamedTuple

from timely_tips.model.counting.summary import Summary

# All chosen.
_GROWTH = 1.5  # so that all fits together cost three times the last
_RETRACTED_SHARE = 0.01  # deltas keep the baseline, which a large retraction would leave wrong
_SHARE_OF_TIME = 1 / 300  # that fits take, unless the stream outgrows them
_LONGEST_SECONDS = 3600
_LONG_HISTORY = 1_000_000  # shouts, of which a snapshot takes over two seconds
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


def is_long_history(summary: Summary) -> bool:
    """Whether a snapshot would keep new shouts out of the model for too long."""
    return summary.shouts > _LONG_HISTORY


def have_piled_up(sizes: Sequence[int]) -> bool:
    """Whether a snapshot and deltas of these sizes should be merged."""
    return len(sizes) > _MOST_DELTAS or sum(sizes[1:]) > sizes[0]


class LastFit(NamedTuple):
    """The last snapshot that was estimated, or the last refit."""

    started_at: float
    seconds: float  # that it took
    summary: Summary

    def is_outgrown(self, now: float, summary: Summary) -> bool:
        is_old = now - self.started_at > min(self.seconds / _SHARE_OF_TIME, _LONGEST_SECONDS)
        return (
            summary.shouts > self.summary.shouts * _GROWTH
            or summary.retracted - self.summary.retracted > _RETRACTED_SHARE * summary.shouts
            or (is_old and summary != self.summary)
        )
