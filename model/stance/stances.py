"""The stances. Messages name them, so this module imports nothing heavy."""

from typing import Literal, get_args

Stance = Literal["info", "recommends", "warns"]
STANCES: tuple[Stance, ...] = get_args(Stance)
