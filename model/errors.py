"""Errors that a user can act on. A message names the cause and, if there is one, the cure."""


class TimelyTipsError(Exception):
    """The base of every error that is shown as a message, with no traceback."""


class InvalidInputError(TimelyTipsError):
    """One record or value cannot be used. `reason` is a short code from a fixed set."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class HaltError(TimelyTipsError):
    """Going on could lose or misread counts. A worker stops for this, and does not retry."""
