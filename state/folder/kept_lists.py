"""A learned folder keeps its blocklist and menu, so that a run that names neither loses neither."""

from dataclasses import replace
from pathlib import Path

import msgspec

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.blocklist import Blocklist
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder.layout import replacing
from timely_tips.state.formats import Versioned, check_version


class KeptMenu(Versioned, frozen=True):
    entries: tuple[MenuEntry, ...]


def with_kept_lists(folder: Path, settings: EstimationSettings) -> EstimationSettings:
    """Keep the lists that are given, and fill in the others from the folder."""
    blocklist, menu = folder / "blocklist", folder / "menu.json"
    if settings.blocklist:
        with replacing(blocklist) as file:
            file.write("\n".join(settings.blocklist).encode())
    elif blocklist.exists():
        settings = replace(settings, blocklist=read_blocklist(blocklist))
    if settings.menus:
        with replacing(menu) as file:
            file.write(msgspec.json.encode(KeptMenu(settings.menus)))
    elif menu.exists():
        settings = replace(settings, menus=_read_menu(menu))
    return settings


def read_blocklist(path: Path) -> tuple[str, ...]:
    try:
        phrases = tuple(filter(None, map(str.strip, path.read_text("utf-8-sig").splitlines())))
        Blocklist(phrases)  # a phrase that cannot be blocked stops the command before any work
    except (UnicodeDecodeError, TimelyTipsError) as error:
        raise TimelyTipsError(f"{path}: {error}") from None
    return phrases


def _read_menu(path: Path) -> tuple[MenuEntry, ...]:
    try:
        check_version(stored := path.read_bytes(), str(path))
        return msgspec.json.decode(stored, type=KeptMenu).entries
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise TimelyTipsError(f"{path} is damaged. Give --menu again, or delete it.") from None
