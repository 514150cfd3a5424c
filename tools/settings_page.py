"""Print docs/settings.md from the commands themselves."""

from collections import defaultdict
from collections.abc import Iterator

import click

from timely_tips.cli.main import COMMANDS, main

INTRODUCTION = """\
# Commands and settings

Every option is also a variable: `--http-port` is `TIMELY_TIPS_HTTP_PORT`. A flag beats a variable.
Commands that read a model take `--data DIR` or `--broker HOST:PORT,...`. Results go to standard
output, logs and progress to standard error, and errors exit non-zero.

`python tools/settings_page.py > docs/settings.md` rewrites this page.
"""


def commands_in(group: click.Group) -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from ((f"{name} {inner}", each) for inner, each in commands_in(command))
        else:
            yield name, command


def page() -> str:
    lines = [INTRODUCTION, "| Command | Does |", "|---|---|"]
    lines += [f"| `{name}` | {summary} |" for name, summary in COMMANDS.items()]
    users: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for name, command in commands_in(main):
        for option in command.params:
            if isinstance(option, click.Option):
                flags = " / ".join(option.opts + option.secondary_opts)
                is_shown = isinstance(option.default, str | int | float) and not option.is_flag
                users[flags, option.help, f"`{option.default}`" if is_shown else ""].append(name)

    sections: dict[str, list[str]] = defaultdict(list)
    for (flags, meaning, default), names in users.items():
        sections[", ".join(names)].append(f"| `{flags}` | {meaning} | {default} |")
    for names, rows in sorted(sections.items(), key=lambda section: -section[0].count(",")):
        lines += ["", f"**{names}**", "", "| Option | Meaning | Default |", "|---|---|---|", *rows]
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
