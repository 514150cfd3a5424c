"""The manual names only what exists, and its examples print what it shows.

The examples that need a cluster are run by streams/test_client_examples.py.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from timely_tips.cli.main import main

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "tools/README.md"]
SCORE = re.compile(r"[-+]?\d+\.\d+")


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_alike(shown, printed):
    """The same words, with scores no further apart than rounding can put them."""
    if SCORE.sub("0", shown).split() != SCORE.sub("0", printed).split():
        return False
    pairs = zip(SCORE.findall(shown), SCORE.findall(printed), strict=True)
    return all(abs(float(one) - float(other)) < 0.11 for one, other in pairs)


def test_the_settings_page_is_current():
    printed = subprocess.check_output([sys.executable, ROOT / "tools/settings_page.py"], text=True)
    assert (ROOT / "docs/settings.md").read_text() == printed


@each_of([*MANUAL, ROOT / "CHANGELOG.md"])
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_in(target), f"{path}#{anchor}"


@each_of(MANUAL)
def test_commands_have_their_options(page):
    text = page.read_text().replace("\\\n", "")
    for line in re.findall(r"(?m)^(?:\$ )?timely-tips ([a-z].*)", text):
        command = main.get_command(click.Context(main), line.split()[0])
        if command is None:  # it is a sentence
            continue
        words = shlex.split(line, comments=True)
        if isinstance(command, click.Group):
            command = command.commands[words[1]]
        known = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


@each_of([page for page in MANUAL if "```console" in page.read_text()])
def test_examples_print_what_is_shown(page, tmp_path, monkeypatch):
    """Saves each block that names a file, then runs the shell sessions, then the Python ones.

    A shell session may show only some of the lines that are printed.
    """
    text = page.read_text()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("docs").symlink_to(ROOT / "docs")
    for name, content in re.findall(r"(?s)```\w+ (\w+\.\w+)\n(.*?)```", text):
        Path(name).write_text(content)

    sessions = "".join(re.findall(r"(?s)```console\n(.*?)```", text)).replace("\\\n", "")
    for step in re.split(r"(?m)^\$ ", sessions)[1:]:
        command, *shown = step.splitlines()
        ran = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        printed = (ran.stderr + ran.stdout).splitlines()
        for line in set(shown) - {"", "..."}:
            assert any(is_alike(line, each) for each in printed), "\n".join([line, *printed])

    examples = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, page.name, None, 0)
    assert not doctest.DocTestRunner().run(examples).failed
