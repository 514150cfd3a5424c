"""The scripts behind the accuracy tables replace parts of the model by name."""

from pathlib import Path
from pkgutil import resolve_name
from runpy import run_path

import pytest

TOOLS = Path(__file__).parents[1] / "tools"


@pytest.mark.parametrize(
    ("tool", "package"), [("hours", "estimation.hours"), ("seasons", "estimation.seasons")]
)
def test_the_parts_that_are_taken_out_exist(tool, package, monkeypatch):
    monkeypatch.syspath_prepend(TOOLS / tool)
    variants = run_path(str(TOOLS / tool / "measure.py"))["WITHOUT"]
    names = [name for stand_ins in variants.values() for name in stand_ins]
    assert names
    for name in names:
        assert resolve_name(f"timely_tips.model.{package}.{name}") is not None
