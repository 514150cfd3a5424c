"""Tie a worker's folder to the changelog that it is a copy of."""

import shutil
from pathlib import Path

import msgspec

from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.errors import HaltError
from timely_tips.state.folder.layout import replacing
from timely_tips.state.formats import Versioned, check_version
from timely_tips.streams.kafka.admin import find_topic
from timely_tips.streams.kafka.connect import open_admin

_COPIES = ("count", "refresh")  # the subfolders whose contents come from the changelog


class Owner(Versioned, frozen=True):
    changelog: str
    topic_id: str | None  # None if the topic is missing; empty before Kafka 2.8, which has no ids


def remember_changelog(settings: WorkerSettings) -> None:
    """Record which changelog the folder copies, and stop if it was filled from another."""
    folder, name = settings.data, settings.cluster.topics.changelog
    with open_admin(settings.cluster.connection) as admin:
        topic = find_topic(admin, name)
    owner = Owner(changelog=name, topic_id=topic.id if topic else None)
    if (folder / "model").exists():
        raise HaltError(
            f"{folder} holds what `learn` counted, and a worker needs a folder of its own. To "
            f"give the cluster that history: timely-tips backup FILE --data {folder}, then "
            "timely-tips restore FILE --broker ..."
        )
    try:
        stored = (folder / "cluster.json").read_bytes()
        check_version(stored, str(folder))
        known = msgspec.json.decode(stored, type=Owner)
    except (FileNotFoundError, ValueError):
        for copy in _COPIES:  # we cannot tell which changelog these came from
            shutil.rmtree(folder / copy, ignore_errors=True)
        _store(folder, owner)
        return
    if known.changelog != name:
        raise HaltError(f"{folder} belongs to {known.changelog}. Give {name} its own --data.")
    if owner.topic_id in (known.topic_id, ""):
        return
    has_gained_id = known.topic_id == "" and owner.topic_id  # in an upgrade of the brokers
    if not has_gained_id and any((folder / copy).exists() for copy in _COPIES):
        raise HaltError(
            f"{name} was deleted, or this is another cluster, so {folder} may hold the only "
            f"copy of its counts. To keep them: timely-tips backup FILE --data {folder}, then "
            "timely-tips restore FILE --broker ... Then start with an empty --data folder."
        )
    _store(folder, owner)


def _store(folder: Path, owner: Owner) -> None:
    with replacing(folder / "cluster.json") as file:
        file.write(msgspec.json.encode(owner))
