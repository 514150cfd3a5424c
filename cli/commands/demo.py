"""`timely-tips demo`"""

import os
import signal
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from timely_tips.cli.demo.street import search_lines, search_page, store_street
from timely_tips.cli.demo.synthetic import ZONE, synthetic_shouts
from timely_tips.cli.options.cluster import cluster_options, cluster_variables
from timely_tips.cli.options.common import json_option
from timely_tips.cli.output.terminal import note, print_json, progress_bars
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.ranking.reply import Reply, ScoredTip
from timely_tips.streams.broker.child import Child
from timely_tips.streams.broker.embedded import embedded_cluster
from timely_tips.streams.client import Client, TimedOutError
from timely_tips.streams.kafka.admin import delete_deployment, ensure_optional_topics, ensure_topics
from timely_tips.streams.kafka.topics import Cluster, Topics

_SHOUTS, _YEARS = 40_000, 3
_PATIENCE_SECONDS = 300
_IN_SEASON = 0.3  # chosen: ordinary words have faint scores, well under this
_TIPS = (
    "Get the pancakes, they are huge and fluffy",
    "The turkey sandwich is the best deal on the block",
    "Order the short ribs with a glass of red wine",
    "Grab disco fries and pick a song on the jukebox",
    "Take a watermelon lemonade up to the rooftop",
    "Try the pumpkin pie with warm apple cider",
    "Ask for a booth in the back, it is much quieter",
)
# Month, day, hour and minute.
_VISITS = {
    "Breakfast": (4, 15, 8, 30),
    "Dinner": (4, 15, 19, 30),
    "Late night": (4, 18, 0, 45),
    "July": (7, 15, 15, 30),
    "October": (10, 17, 15, 30),
}
_SEARCHES = ("Breakfast", "Dinner")


@click.command()
@cluster_options
@json_option
def demo(cluster: Cluster | None, as_json: bool) -> None:
    """Stream synthetic shouts through a real worker, then show a venue page and a search page.

    It runs on a throwaway embedded broker. With --broker it uses topics of its own there, and
    deletes them at the end.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    year = date.today().year
    years = range(year - _YEARS, year)
    visits = {name: datetime(year, *when) for name, when in _VISITS.items()}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="timely-tips-demo-")))
        stage = stack.enter_context(_borrowed(cluster) if cluster else embedded_cluster())
        note(f"Starting a worker on {'Kafka' if cluster else 'an embedded broker'}.")
        worker = _start_worker(stage, folder, embedded=cluster is None)
        stack.callback(worker.kill)
        client = stack.enter_context(Client(stage.connection, stage.topics.prefix, timeout=60))
        note(f"Streaming {_SHOUTS:,} synthetic shouts, dated {years[0]} to {years[-1]}.")
        client.publish(synthetic_shouts(_SHOUTS, years))
        store_street(stage)
        _await_model(client, worker)
        replies = {
            name: client.score(_TIPS, at=at, venue={"timezone": ZONE}, min_tips=1, explain=True)
            for name, at in visits.items()
        }
        searches = {name: search_page(client, visits[name]) for name in _SEARCHES}
    if as_json:
        print_json({"tips": _TIPS, "replies": replies, "searches": searches})
        return
    click.secho("\nA venue page: one diner's best tips, at five times.", bold=True)
    for name, reply in replies.items():
        _show(f"{name}: {visits[name]:%A %d %B, %H:%M}", reply)
    click.secho("\nA search page: one request, with only the ids of five stored venues.", bold=True)
    for name, reply in searches.items():
        click.secho(f"\n{name}: {visits[name]:%A %d %B, %H:%M}", bold=True, fg="cyan")
        for line in search_lines(reply):
            click.echo(line)


@contextmanager
def _borrowed(cluster: Cluster) -> Iterator[Cluster]:
    """Topics of the demo's own, so that synthetic shouts never enter real state."""
    topics = Topics(f"{cluster.topics.prefix}.demo-{uuid.uuid4().hex[:8]}")
    stage = Cluster(cluster.connection, topics)
    try:
        ensure_topics(stage, partitions=2)
        ensure_optional_topics(stage, [topics.tips, topics.venues])
        yield stage
    finally:
        with suppress(TimelyTipsError):  # if Kafka is out of reach, that is already being told
            delete_deployment(stage)


def _start_worker(cluster: Cluster, folder: Path, embedded: bool) -> Child:
    command = [sys.executable, "-m", "timely_tips.cli.demo.worker", f"--data={folder / 'worker'}"]
    ours = {name: value for name, value in os.environ.items() if "TIMELY_TIPS_" not in name}
    flags = ["--embedded"] if embedded else []
    return Child(command + flags, folder / "worker.log", ours | cluster_variables(cluster))


def _await_model(client: Client, worker: Child) -> None:
    """Ask until a reply comes from a model that holds every shout."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with progress_bars() as bars:
        bar = bars.add_task("Counting (the first run also compiles)", total=None)
        while worker.running and " ERROR " not in worker.output() and time.monotonic() < deadline:
            with suppress(TimedOutError):
                counted = client.score(_TIPS, at=date.today(), timeout=3).model.shouts
                if counted >= _SHOUTS:
                    return
                bars.update(bar, completed=counted, total=_SHOUTS if counted else None)
            time.sleep(0.2)
    raise TimelyTipsError(f"the worker did not finish. Its log ends:\n{worker.last_words()}")


def _show(title: str, reply: Reply) -> None:
    rows = [(f"{tip.score:+.1f}", _TIPS[int(tip.id or 0)], _why(tip)) for tip in reply.tips[:3]]
    click.secho(f"\n{title}", bold=True, fg="cyan")
    for score, text, why in rows:
        click.echo(f"  {score:>5}  {text:<50} {click.style(why, dim=True)}".rstrip())
    for reason in ("untimely", "out_of_season"):
        if held := [_strongest(tip) for tip in reply.dropped if tip.reason == reason]:
            click.secho(f"{'':9}{reason.replace('_', ' ')}: {', '.join(held)}", dim=True)


def _why(tip: ScoredTip) -> str:
    if tip.verdict == "timely" or tip.seasonality >= _IN_SEASON:
        return "in season" if tip.seasonality > tip.timeliness else "timely"
    return ""


def _strongest(tip: ScoredTip) -> str:
    """The phrase that counts most against a tip."""
    return min(tip.phrases or (), key=lambda term: term.timeliness + term.seasonality).phrase
