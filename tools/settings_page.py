"""Print docs/settings.md from the commands themselves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import click

from timely_tips.cli.main import COMMANDS, main

INTRODUCTION = """\
# Commands and options

Every option is also a variable: `--http-port` is `TIMELY_TIPS_HTTP_PORT`. A flag beats a variable.
Commands that read a model take `--data DIR` or `--broker HOST:PORT,...`. Results go to standard
output, logs and progress to standard error, and errors exit non-zero.

`timely-tips COMMAND --help` lists all the options of one command. Here, those that several commands
share are listed once, at the end.

<!-- Written by: python tools/settings_page.py > docs/settings.md -->
"""


class Option(NamedTuple):
    flags: str
    meaning: str
    default: str


def commands_in(group: click.Group) -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from ((f"{name} {inner}", each) for inner, each in commands_in(command))
        else:
            yield name, command


def described(option: click.Option) -> Option:
    meaning = option.help
    if isinstance(option.type, click.Choice):
        meaning += f" One of {', '.join(f'`{choice}`' for choice in option.type.choices)}."
    has_default = isinstance(option.default, str | int | float) and not option.is_flag
    flags = ", ".join(f"`{flag}`" for flag in option.opts + option.secondary_opts)
    return Option(flags, meaning, f"`{option.default}`" if has_default else "")


def table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def page() -> str:
    users: dict[Option, list[str]] = defaultdict(list)
    for name, command in commands_in(main):
        for option in command.params:
            if isinstance(option, click.Option):
                users[described(option)].append(name)

    def options_of(names: list[str]) -> list[Option]:
        return [option for option in users if users[option] == names]

    head = ("Option", "Meaning", "Default")
    summaries = [(f"`{name}`", summary) for name, summary in COMMANDS.items()]
    parts = [INTRODUCTION, table(("Command", "Does"), summaries), "## Options of one command"]
    for name, _ in commands_in(main):
        if own := options_of([name]):
            parts += [f"### {name}", table(head, own)]

    on_kafka = next(names for option, names in users.items() if option.flags == "`--broker`")
    shared = [
        (*option, ", ".join(names))
        for option, names in sorted(users.items())
        if len(names) > 1 and names != on_kafka
    ]
    parts += ["## Options of several commands", table((*head, "Commands"), shared)]
    parts += ["## Options for reaching Kafka", f"These are taken by {', '.join(on_kafka)}."]
    parts.append(table(head, options_of(on_kafka)))
    return "\n\n".join(part.strip() for part in parts)


if __name__ == "__main__":
    print(page())
