"""The examples in docstrings run."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WITH_EXAMPLES = [
    ".".join(["timely_tips", *file.relative_to(ROOT).with_suffix("").parts])
    for folder in ("model", "state", "streams", "files", "web", "agents", "cli")
    for file in sorted((ROOT / folder).rglob("*.py"))
    if ">>>" in file.read_text()
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstring_examples(module):
    failed, tried = doctest.testmod(import_module(module))
    assert tried and not failed
