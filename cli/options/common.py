"""How options are declared, and the simplest ones that many commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def option(flag: str, *names: str, **attributes: Any) -> Decorator:
    """A click option that is also a variable: --http-port is TIMELY_TIPS_HTTP_PORT."""
    variable = "TIMELY_TIPS_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_default=True, **attributes)


def bundle(name: str, build: Callable[..., object], **options: Decorator) -> Decorator:
    """Options that reach the command as one argument, `name`, made by `build(**their values)`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_bundle(**values: Any) -> Any:
            bundled = build(**{key: values.pop(key) for key in options})
            return command(**values, **{name: bundled})

        decorated: Command = with_bundle
        for add_option in reversed(options.values()):
            decorated = add_option(decorated)
        return decorated

    return decorate


def data_option(**attributes: Any) -> Decorator:
    folder = click.Path(file_okay=False, path_type=Path)
    return option("--data", metavar="DIR", type=folder, **attributes)


buffer_option = option(
    "--buffer-mb",
    "buffer_bytes",
    type=click.IntRange(1, 1 << 16),
    default=64,
    callback=lambda _context, _option, megabytes: megabytes << 20,
    help="How much each role holds in memory before it writes to disk.",
)
json_option = option("--json", "as_json", is_flag=True, help="Print JSON.")
timezone_option = option(
    "--timezone", metavar="ZONE", help="The IANA zone of UTC and Unix times that have no place."
)
