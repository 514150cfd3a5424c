"""Shows the right venue tip at the right time. `Scorer` does so with no broker."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from timely_tips.model.errors import InvalidInputError, TimelyTipsError
    from timely_tips.scorer import Scorer

__all__ = ["InvalidInputError", "Scorer", "TimelyTipsError"]


def __getattr__(name: str) -> object:
    # Every command imports this package, and `--help` must not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "scorer" if name == "Scorer" else "model.errors"
    return getattr(import_module(f"{__name__}.{module}"), name)
