"""Tell the deployment of the settings that a worker was given as flags."""

from collections.abc import Callable
from dataclasses import replace

from timely_tips.agents.live.settings_topic import read_settings, write_settings
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.settings.values import StoredSettings


def share_flags(settings: WorkerSettings, warn: Callable[[str], None]) -> WorkerSettings:
    """Store a refresher's blocklist, and show commands a scorer's flags. Call it once, at start.

    The settings that come back leave the blocklist to the topic, so that `config unset` ends it.
    Where the topic cannot be written, the flags hold for this worker alone.
    """
    lists = StoredSettings.of_lists(settings.estimation).values
    blocklist = lists.get("blocklist") if "refresh" in settings.roles else None
    try:
        held = read_settings(settings.cluster)
        records = held.to_block(blocklist) if blocklist else []
        if "score" in settings.roles:
            records += held.to_show_flags(StoredSettings.of_scoring(settings.scoring))
        write_settings(settings.cluster, records, settings.create_topics)
    except TimelyTipsError as error:
        risk = ", so a refresher without --blocklist would publish those phrases" * bool(blocklist)
        warn(f"This worker's flags are not stored in the deployment{risk}: {error}")
        return settings
    return replace(settings, estimation=replace(settings.estimation, blocklist=()))
