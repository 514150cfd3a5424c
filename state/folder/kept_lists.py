"""A folder keeps its settings, a file each, so that they hold in later runs without flags."""

from contextlib import suppress
from pathlib import Path

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder.layout import replacing
from timely_tips.state.settings.values import SETTING_NAMES, StoredSettings, parse_blocklist


def kept_settings(folder: Path) -> StoredSettings:
    values = {}
    for name in SETTING_NAMES:
        with suppress(FileNotFoundError):
            values[name] = _file(folder, name).read_bytes()
    return StoredSettings(values)


def keep_setting(folder: Path, name: str, value: bytes | None) -> None:
    if value:
        with replacing(_file(folder, name)) as file:
            file.write(value)
    else:
        _file(folder, name).unlink(missing_ok=True)


def with_kept_lists(folder: Path, settings: EstimationSettings) -> EstimationSettings:
    """Keep the menu and blocklist that are given, and fill in the others from the folder."""
    for name, value in StoredSettings.of_lists(settings).values.items():
        keep_setting(folder, name, value)
    return kept_settings(folder).estimation(settings)


def read_blocklist(path: Path) -> tuple[str, ...]:
    try:
        return parse_blocklist(path.read_bytes())
    except (UnicodeDecodeError, TimelyTipsError) as error:
        raise TimelyTipsError(f"{path}: {error}") from None


def _file(folder: Path, name: str) -> Path:
    return folder / (name if name == "blocklist" else f"{name}.json")
