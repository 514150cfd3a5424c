"""The examples in docstrings and in the quick start run."""

import doctest
import os
import re
import subprocess
import sys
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


def test_the_quick_start_without_kafka(tmp_path):
    section = (ROOT / "docs/quick-start.md").read_text().split("## ")[1]
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", section))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, text=True
    )
    assert re.search(r"\btimely\b.*Get the pancakes|Get the pancakes.*\btimely\b", printed)
