"""The `explore` command."""

from contextlib import closing
from threading import Thread
from time import sleep

import click
from aiohttp import web

from timely_tips.cli.options.common import option, timezone_option
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.options.scoring import scoring_options
from timely_tips.cli.output.terminal import note
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.state.folder.layout import read_commit
from timely_tips.streams.kafka.topics import Cluster
from timely_tips.streams.messages.answering import Answerer
from timely_tips.web.explorer.routes import Explorer
from timely_tips.web.listener import listen

_POLL_SECONDS = 1
_RETRY_SECONDS = 10


@click.command()
@location_options
@option("--http-port", "--port", type=click.IntRange(0, 65535), default=8080, help="0 picks one.")
@option("--http-host", default="127.0.0.1", help="The address to serve on.")
@timezone_option
@scoring_options
def explore(
    location: StateLocation,
    http_port: int,
    http_host: str,
    timezone: str | None,
    scoring: ScoringSettings,
) -> None:
    """Serve a read-only page for looking at a model, until stopped. It follows new versions."""
    follower = _Follower(location)
    app = web.Application()
    Explorer(Answerer(scoring), lambda: follower.version).add_to(app)
    listener, url = listen(http_host, http_port)
    follower.start()
    note(f"Exploring at {url} (Ctrl-C stops)")
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)


class _Follower(Thread):
    """Holds a source's newest model. If the source fails, the last one stays."""

    def __init__(self, location: StateLocation) -> None:
        super().__init__(daemon=True)
        self._location = location
        self.version = location.load()

    def run(self) -> None:
        while True:
            try:
                if self._location.cluster:
                    self._follow_cluster(self._location.cluster)
                else:
                    self._follow_folder()
            except Exception as error:
                note(f"Still showing version {self.version.number}: {error}")
                sleep(_RETRY_SECONDS)

    def _follow_folder(self) -> None:
        while True:
            sleep(_POLL_SECONDS)
            commit = read_commit(self._location.folder())
            if commit and commit.refreshed_at != self.version.refreshed_at:
                self.version = self._location.load()

    def _follow_cluster(self, cluster: Cluster) -> None:
        from timely_tips.agents.model_topic.feed import ModelFeed

        with closing(ModelFeed(cluster)) as feed:
            feed.load()
            while True:
                self.version = feed.poll(_POLL_SECONDS) or self.version
