"""docs/recipes.md, run as it is written."""

import doctest
import re
import shlex
from pathlib import Path

from support.workers import run

PAGE = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()


def test_the_recipes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"```csv (\S+)\n(.*?)```", PAGE, re.DOTALL):
        Path(name).write_text(content)
    for command in re.findall(r"(?m)^timely-tips (.*)", PAGE):
        run(*shlex.split(command))
    examples = doctest.DocTestParser().get_doctest(PAGE.replace("```", ""), {}, "recipes", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 10 and not failed
