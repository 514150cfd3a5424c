"""The manual names only what exists."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from timely_tips.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_settings_page_is_current():
    printed = subprocess.check_output([sys.executable, ROOT / "tools/settings_page.py"], text=True)
    assert (ROOT / "docs/settings.md").read_text() == printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_their_options(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for line in re.findall(r"(?m)^timely-tips ([a-z].*)", text.replace("\\\n", "")):
        name, *words = shlex.split(line, comments=True)
        command = main.get_command(click.Context(main), name)
        if isinstance(command, click.Group):
            command = command.commands[words[0]]
        if command:  # else it is a sentence
            known = {
                flag for option in command.params for flag in option.opts + option.secondary_opts
            }
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, (
                line
            )
