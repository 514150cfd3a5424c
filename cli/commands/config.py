"""`timely-tips config`"""

from contextlib import closing
from pathlib import Path
from typing import Any

import click
import msgspec

from timely_tips.cli.options.cluster import create_topics_option
from timely_tips.cli.options.common import buffer_option, json_option
from timely_tips.cli.options.estimation import estimator_options, read_menu
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.options.scoring import parse_weights
from timely_tips.cli.output.terminal import note, number_of, print_json, print_table
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.state.folder.counts import learning_in
from timely_tips.state.folder.kept_lists import keep_setting, kept_settings, read_blocklist
from timely_tips.state.folder.layout import no_model_error, read_commit
from timely_tips.state.folder.learned import refresh_folder
from timely_tips.state.settings.values import LIST_NAMES, SETTING_NAMES, StoredSettings
from timely_tips.streams.kafka.topics import Cluster

_name_argument = click.argument("name", type=click.Choice(SETTING_NAMES))


@click.group()
def config() -> None:
    """Store settings in a cluster or a folder. Workers use them within seconds."""


@config.command("set")
@_name_argument
@click.argument("value")
@location_options
@create_topics_option
@estimator_options
@buffer_option
def set_setting(name: str, value: str, location: StateLocation, **others: Any) -> None:
    """Check a setting and store it, in place of the one before.

    VALUE is a file, or for `weights` a list such as likes=2,age=0.
    """
    checked = _checked(name, value)
    _store(name, checked, location, **others)
    note(f"Set the {name}: {_described(name, StoredSettings({name: checked}))}.")


@config.command()
@_name_argument
@location_options
@estimator_options
@buffer_option
def unset(name: str, location: StateLocation, **others: Any) -> None:
    """Go back to the default, or to what workers were given as a flag."""
    if _store(name, None, location, create_topics=False, **others):
        note(f"Unset the {name}.")
    else:
        note(f"The {name} was not set.")


@config.command()
@location_options
@json_option
def show(location: StateLocation, as_json: bool) -> None:
    """Show the settings in use, and the fingerprint that replies carry."""
    if location.cluster:
        stored, in_use, lists = _on_cluster(location.cluster)
    elif commit := read_commit(location.folder()):
        stored = in_use = kept_settings(location.folder())
        lists = commit.lists
    else:
        raise no_model_error(location.folder())
    fingerprint = in_use.scoring(ScoringSettings()).fingerprint(lists)
    if as_json:
        print_json(
            {name: _shown(name, in_use) for name in SETTING_NAMES} | {"settings": fingerprint}
        )
        return
    rows = [("fingerprint", fingerprint, "")]
    for name in SETTING_NAMES:
        is_flag = in_use.values.get(name) != stored.values.get(name)
        rows.append((name, _described(name, in_use), "with a worker's flag" if is_flag else ""))
    print_table(["", "", ""], rows)


def _checked(name: str, value: str) -> bytes:
    """The setting as it is stored. It is read as the flag of the same name is."""
    if name == "weights":
        if not value.strip(" ,"):
            raise click.UsageError("Give weights such as likes=2,age=0.")
        return msgspec.json.encode(parse_weights(value))
    if not (path := Path(value)).is_file():
        raise TimelyTipsError(f"the {name} is given as a file, and there is no file {value}")
    if name == "profile":
        return msgspec.json.encode(Profile.load(path))
    if name == "quality":
        QualityModel.load(path)
        return path.read_bytes()
    if name == "menu":
        lists = EstimationSettings(menus=read_menu(path))
    elif phrases := read_blocklist(path):
        lists = EstimationSettings(blocklist=phrases)
    else:
        raise TimelyTipsError(f"{path} is empty. To block nothing: config unset blocklist")
    return StoredSettings.of_lists(lists).values[name]


def _store(
    name: str,
    value: bytes | None,
    location: StateLocation,
    create_topics: bool,
    estimation: EstimationSettings,
    buffer_bytes: int,
) -> bool:
    """Returns whether there was anything to do."""
    if location.cluster:
        return _store_on_cluster(name, value, location.cluster, create_topics)
    folder = location.folder()
    if value is None and name not in kept_settings(folder).values:
        if not read_commit(folder):
            raise no_model_error(folder)
        return False
    with learning_in(folder) as store:
        keep_setting(folder, name, value)
        if name in LIST_NAMES or not read_commit(folder):
            refresh_folder(folder, store, estimation, buffer_bytes)
    return True


def _store_on_cluster(name: str, value: bytes | None, cluster: Cluster, create: bool) -> bool:
    from timely_tips.agents.live.settings_topic import read_settings, write_settings
    from timely_tips.streams.kafka.admin import find_topic
    from timely_tips.streams.kafka.connect import open_admin

    with open_admin(cluster.connection) as admin:
        find_topic(admin, cluster.topics.settings)  # with no ACL, it would only look empty
    records = read_settings(cluster).to_set(name, value)
    write_settings(cluster, records, create)
    return bool(records)


def _on_cluster(cluster: Cluster) -> tuple[StoredSettings, StoredSettings, str]:
    """What is stored, what is in use, and the digest of the lists that the model was made with."""
    from timely_tips.agents.live.settings_topic import read_settings
    from timely_tips.agents.model_topic.feed import ModelFeed
    from timely_tips.streams.kafka.connect import kafka_errors

    with kafka_errors("read the model"), closing(ModelFeed(cluster)) as feed:
        commit = feed.last_commit()
    records = read_settings(cluster)
    return records.stored(), records.in_use(), commit.lists if commit else ""


def _shown(name: str, settings: StoredSettings) -> object:
    if name not in settings.values:
        return None
    if name == "quality":
        return {"bytes": len(settings.values[name])}
    if name == "menu":
        return [entry.phrase for entry in settings.parsed(name)]
    return msgspec.to_builtins(settings.parsed(name))


def _described(name: str, settings: StoredSettings) -> str:
    if name not in settings.values:
        return "default"
    if name in LIST_NAMES:
        return number_of(len(settings.parsed(name)), "phrase")
    if name == "weights":
        weights = msgspec.to_builtins(settings.parsed(name))
        return ",".join(f"{signal}={weight:g}" for signal, weight in weights.items())
    return f"a file of {number_of(len(settings.values[name]), 'byte')}"
