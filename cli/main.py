"""The entry point. A command's module loads only when it runs, which keeps `--help` quick."""

import gc
import os
from importlib import import_module
from typing import Any

import click

from timely_tips.model.errors import TimelyTipsError

# Each is the function of that name in the module of that name.
COMMANDS = {
    "demo": "Run the whole system on synthetic shouts.",
    "broker": "Run a single-node Apache Kafka on loopback.",
    "worker": "Count shouts, refresh the model and answer requests.",
    "topics": "List the topics, groups and ACLs that a deployment needs.",
    "publish": "Send files of shouts to Kafka.",
    "learn": "Count files of shouts into a folder, with no broker.",
    "retract": "Take back shouts, from files or a span of the topic.",
    "score": "Rank tips, or answer a file of requests.",
    "phrase": "Show a phrase's week and year.",
    "similar": "List the phrases with the most similar week.",
    "top": "List what is most timely or in season.",
    "explore": "Serve a page for looking at a model.",
    "status": "Show what has been counted, and how fresh the model is.",
    "evaluate": "Measure verdicts on labelled tips, and fit thresholds.",
    "train-quality": "Train the quality model on labelled tips.",
    "config": "Store a menu, blocklist, profile, weights or quality model.",
    "schema": "Print the JSON Schema of a message.",
    "backup": "Save all learned state to a file.",
    "restore": "Add a backup's history to a folder or a cluster.",
}


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # Batches make many objects and few cycles. Matrices are small, so BLAS threads only spin.
        gc.set_threshold(200_000)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"timely_tips.cli.commands.{name}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (TimelyTipsError, OSError) as error:
            from timely_tips.cli.output.terminal import printable

            raise click.ClickException(printable(str(error))) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="timely-tips")
def main() -> None:
    """Show the right venue tip at the right time.

    Every option is also a variable: --http-port is TIMELY_TIPS_HTTP_PORT.
    """
