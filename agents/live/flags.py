"""Tell the deployment of the settings that a worker was given as flags."""

from collections.abc import Callable
from dataclasses import replace

from timely_tips.agents.live.settings_topic import read_settings, write_settings
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.settings.values import StoredSettings


def share_flags(settings: WorkerSettings, warn: Callable[[str], None]) -> WorkerSettings:
    """Write a refresher's blocklist and a scorer's flags to the settings topic, once, at start.

    Other refreshers then block the same phrases, and `score --broker` ranks as the scorers do.
    Returns the settings without the blocklist, which is now read from the topic, so that
    `config unset` can end it. If the topic cannot be written, the flags hold for this worker alone.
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
        risk = ""
        if blocklist:
            risk = ", so a refresher without --blocklist would publish those phrases"
        warn(f"This worker's flags are not stored in the deployment{risk}: {error}")
        return settings
    return replace(settings, estimation=replace(settings.estimation, blocklist=()))
