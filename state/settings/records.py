"""The settings topic. Each value is a setting's bytes, compressed with zstd.

The keys:

    <name>               what `config set` stored
    blocklist <digest>   a refresher's --blocklist; each has its own key, so none replaces another
    flag <name>          what the scorer that started last was given as a flag
"""

from collections.abc import Mapping
from dataclasses import dataclass

import zstandard
from xxhash import xxh3_64_hexdigest

from timely_tips.model.errors import TimelyTipsError
from timely_tips.state.formats import Record
from timely_tips.state.settings.values import (
    SCORING_NAMES,
    SETTING_NAMES,
    StoredSettings,
    UnusableSettingError,
)

MAX_SETTING_BYTES = 990_000  # compressed; derived: it and its key fit in one Kafka record

_FLAG, _BLOCKLIST_PART = b"flag ", b"blocklist "


@dataclass(frozen=True)
class SettingsRecords:
    """What the topic holds, and the records that would change it."""

    _records: Mapping[bytes, bytes]

    def stored(self) -> StoredSettings:
        settings = self._named(b"")
        for key in self._blocklist_parts():
            settings = StoredSettings({"blocklist": self._value(key)}).over(settings)
        return settings

    def flags(self) -> StoredSettings:
        return self._named(_FLAG)

    def in_use(self) -> StoredSettings:
        """What the scorers go by."""
        return self.stored().over(self.flags())

    def to_set(self, name: str, value: bytes | None) -> list[Record]:
        """The records that set a setting, or unset it with None.

        A new blocklist is written before the old parts are deleted, so that a phrase that is in
        both is never unblocked in between.
        """
        parts = self._blocklist_parts() if name == "blocklist" else []
        records = [(name.encode(), packed(name, value)), *((key, None) for key in parts)]
        return [(key, new) for key, new in records if new or key in self._records]

    def to_block(self, blocklist: bytes) -> list[Record]:
        """The record that adds a refresher's blocklist, unless it is there already."""
        key = _BLOCKLIST_PART + xxh3_64_hexdigest(blocklist).encode()
        return [] if key in self._records else [(key, packed("blocklist", blocklist))]

    def to_show_flags(self, flags: StoredSettings) -> list[Record]:
        """The records that replace the last scorer's flags with these."""
        values = {
            _FLAG + name.encode(): packed(name, flags.values.get(name)) for name in SCORING_NAMES
        }
        return [(key, value) for key, value in values.items() if value != self._records.get(key)]

    def _blocklist_parts(self) -> list[bytes]:
        return sorted(key for key in self._records if key.startswith(_BLOCKLIST_PART))

    def _named(self, prefix: bytes) -> StoredSettings:
        keys = {name: prefix + name.encode() for name in SETTING_NAMES}
        return StoredSettings({n: self._value(k) for n, k in keys.items() if k in self._records})

    def _value(self, key: bytes) -> bytes:
        try:
            return zstandard.decompress(self._records[key])
        except zstandard.ZstdError:
            raise UnusableSettingError(
                f"the settings topic's record {key[:40]!r} was not written by `timely-tips "
                "config`. Set or unset that setting."
            ) from None


def packed(name: str, value: bytes | None) -> bytes | None:
    """Raises if the setting would not fit on the topic."""
    if not value:
        return None
    compressed = zstandard.ZstdCompressor(level=12, write_checksum=True).compress(value)
    if len(compressed) > MAX_SETTING_BYTES:
        raise TimelyTipsError(
            f"the {name} has {len(compressed):,} bytes when compressed; Kafka takes "
            f"{MAX_SETTING_BYTES:,}"
        )
    return compressed
