"""Run benchmarks on one Apache Kafka broker, and print a Markdown table."""

import gc
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import interfaces

import counting
import first_run
import floor
import scoring
import serving
import shapes
import soak
import stored_tips
from stage import SHOUTS, Stage, print_heading
from support.data import FOLDER
from timely_tips.streams.broker.local import LocalBroker

BENCH = {
    "floor": floor.fetch_and_decode,
    "tuned-peer": counting.against_tuned_peer,
    "other-peers": counting.against_other_peers,
    "inputs": counting.other_inputs,
    "shapes": shapes.other_shapes,
    "files": counting.from_files,
    "round-trips": serving.round_trips,
    "freshness": serving.freshness,
    "rolling-restart": serving.rolling_restart,
    "scoring": scoring.scoring,
    "interfaces": interfaces.each_interface,
    "stored-tips": stored_tips.stored_tips,
    "refreshing": scoring.refreshing,
    "commands": scoring.commands,
    "first-run": first_run.first_score,
    "image-start": first_run.image_start,
}
SOAK = {
    "history": soak.long_history,
    "trickle": soak.trickle,
    "long-peer": counting.against_tuned_peer_for_long,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*BENCH, *SOAK]))
@click.option("--runs", default=3, help="Runs that a median is taken over.")
def main(names: tuple[str, ...], runs: int) -> None:
    """Run the named benchmarks, or all but the soaks. REAL_DATA is the folder of real data."""
    gc.set_threshold(200_000)  # as in every command
    if not (FOLDER / SHOUTS).exists():
        sys.exit(f"{FOLDER} has no {SHOUTS}: set REAL_DATA. See docs/performance.md.")
    with TemporaryDirectory() as scratch, LocalBroker(Path(scratch, "kafka")) as broker:
        stage = Stage(broker.address, Path(scratch), runs)
        print_heading()
        for name in names or BENCH:
            (BENCH | SOAK)[name](stage)


if __name__ == "__main__":
    main()
