"""`timely-tips broker`"""

import signal
from contextlib import suppress
from pathlib import Path

import click

from timely_tips.cli.options.common import option
from timely_tips.cli.output.terminal import note
from timely_tips.streams.broker.jars import jars_folder, missing_tool
from timely_tips.streams.broker.local import LocalBroker


@click.command()
@option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for Kafka's topics and log.",
)
@option("--port", type=click.IntRange(0, 65535), default=9092, help="0 takes any free port.")
def broker(data: Path, port: int) -> None:
    """Run a durable single-node Apache Kafka on loopback, until Ctrl-C.

    Needs Java 17 or later, and Maven the first time.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not missing_tool() and not jars_folder().exists():
        note(f"Fetching Apache Kafka with Maven, once, into {jars_folder()}")
    with suppress(KeyboardInterrupt), LocalBroker(data, port) as kafka:
        click.echo(f"Kafka is ready on {kafka.address}")
        note(f"Its log is {kafka.log}. Ctrl-C stops it.")
        kafka.wait()
