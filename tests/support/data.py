"""Real data for measuring, which is not part of the project."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("REAL_DATA", Path(__file__).parents[3] / "shared" / "data"))


def shared_file(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not in REAL_DATA")
    return FOLDER / name
