"""Coarse Köppen climate classes, with the hemisphere."""

from enum import IntEnum
from functools import cache
from importlib.resources import files

import numpy as np

CELLS_PER_DEGREE = 4
GRID_ROWS, GRID_COLUMNS = 180 * CELLS_PER_DEGREE, 360 * CELLS_PER_DEGREE


class Climate(IntEnum):
    """The numbers are stored with counts: never change one."""

    UNKNOWN = 0
    TROPICAL = 1
    NORTH = 2  # a country that spans several climates
    SOUTH = 3
    NORTH_DRY = 4
    SOUTH_DRY = 5
    NORTH_WARM = 6
    SOUTH_WARM = 7
    NORTH_MILD = 8
    SOUTH_MILD = 9
    NORTH_COLD = 10
    SOUTH_COLD = 11

    @property
    def belt(self) -> "Climate":
        """NORTH, SOUTH, TROPICAL or UNKNOWN: places in one belt have summer at the same time."""
        return self if self < Climate.NORTH else Climate(Climate.NORTH + self % 2)


def grid_cell(lat: float, lon: float) -> int:
    """Cells run east from 180°W, in rows that run south from the pole."""
    row = min(int((90 - lat) * CELLS_PER_DEGREE), GRID_ROWS - 1)
    return row * GRID_COLUMNS + int((lon + 180) * CELLS_PER_DEGREE) % GRID_COLUMNS


def climate_at(lat: float, lon: float) -> int:
    """The number of the `Climate` at valid coordinates; UNKNOWN on the open sea."""
    return _grid()[grid_cell(lat, lon)]


@cache
def _grid() -> bytes:
    with files(__package__).joinpath("climate.npz").open("rb") as file:
        return bytes(np.load(file)["climates"].tobytes())
