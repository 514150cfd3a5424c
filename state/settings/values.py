"""Settings as bytes, the same in a folder, on the settings topic and in a backup."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.blocklist import Blocklist
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.quality.model import QualityModel
from timely_tips.model.ranking.request import WeightChanges
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.weights import Weights
from timely_tips.state.formats import Versioned, check_version

LIST_NAMES = ("menu", "blocklist")  # these shape the model
SCORING_NAMES = ("profile", "weights", "quality")
SETTING_NAMES = (*LIST_NAMES, *SCORING_NAMES)


class UnusableSettingError(TimelyTipsError):
    """A stored setting is damaged, or a later release wrote it."""


class KeptMenu(Versioned, frozen=True):
    entries: tuple[MenuEntry, ...]


@dataclass(frozen=True)
class StoredSettings:
    """Some of the settings, by name.

    >>> stored = StoredSettings({"weights": b'{"likes": 3, "age": 0}'})
    >>> flags = StoredSettings({"weights": b'{"likes": 5}'})
    >>> flags.over(stored).values
    {'weights': b'{"likes":5.0,"age":0.0}'}
    """

    values: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def of_lists(cls, estimation: EstimationSettings) -> "StoredSettings":
        menu = estimation.menus and msgspec.json.encode(KeptMenu(estimation.menus))
        return cls._given(menu=menu, blocklist=_blocklist_bytes(estimation.blocklist))

    @classmethod
    def of_scoring(cls, scoring: ScoringSettings) -> "StoredSettings":
        changes = scoring.weight_changes
        return cls._given(
            profile=scoring.profile != Profile() and msgspec.json.encode(scoring.profile),
            weights=changes != WeightChanges() and msgspec.json.encode(changes),
            quality=scoring.quality and scoring.quality.to_json(),
        )

    @classmethod
    def _given(cls, **values: object) -> "StoredSettings":
        return cls({name: v for name, v in values.items() if v and isinstance(v, bytes)})

    def only(self, names: Iterable[str]) -> "StoredSettings":
        return StoredSettings({name: self.values[name] for name in names if name in self.values})

    def over(self, others: "StoredSettings") -> "StoredSettings":
        """Merge, with these beating `others`. Weights merge by name, and blocklists are joined."""
        values = {**others.values, **self.values}
        both = self.values.keys() & others.values.keys()
        if "weights" in both:
            under, above = (msgspec.to_builtins(each.parsed("weights")) for each in (others, self))
            values["weights"] = msgspec.json.encode(WeightChanges(**under | above))
        if "blocklist" in both:
            phrases = (*others.parsed("blocklist"), *self.parsed("blocklist"))
            values["blocklist"] = _blocklist_bytes(phrases)
        return StoredSettings(values)

    def parsed(self, name: str) -> Any:
        try:
            return _PARSERS[name](self.values[name])
        except (msgspec.DecodeError, UnicodeDecodeError, TimelyTipsError) as error:
            raise UnusableSettingError(
                f"the stored {name} cannot be used ({error}). Replace it: timely-tips config set "
                f"{name} ..."
            ) from None

    def estimation(self, base: EstimationSettings) -> EstimationSettings:
        """`base`, with these lists in place of its own."""
        menus, blocklist = (self.parsed(n) if n in self.values else () for n in LIST_NAMES)
        return replace(base, menus=menus, blocklist=blocklist)

    def scoring(self, base: ScoringSettings) -> ScoringSettings:
        """`base`, with each of these settings in place of its own."""
        own = self.of_scoring(base).values
        differing = (name for name in SCORING_NAMES if self.values.get(name) != own.get(name))
        changes = {name: self.parsed(name) for name in differing if name in self.values}
        if "weights" in changes:
            changes["weight_changes"] = changes["weights"]
            changes["weights"] = Weights().changed(changes["weight_changes"])
        return replace(base, **changes)


def lists_digest(estimation: EstimationSettings) -> str:
    """What a model's commit says of the menu and blocklist it was made with; empty for neither."""
    lists = estimation.menus, sorted(set(estimation.blocklist))
    return xxh3_64_hexdigest(msgspec.json.encode(lists)) if any(lists) else ""


def parse_blocklist(text: bytes) -> tuple[str, ...]:
    phrases = tuple(filter(None, map(str.strip, text.decode("utf-8-sig").splitlines())))
    Blocklist(phrases)  # a phrase that cannot be blocked stops the command before any work
    return phrases


def _blocklist_bytes(phrases: Iterable[str]) -> bytes:
    return "\n".join(dict.fromkeys(phrases)).encode()


def _parse_menu(value: bytes) -> tuple[MenuEntry, ...]:
    check_version(value, "it")
    return msgspec.json.decode(value, type=KeptMenu).entries


_PARSERS: dict[str, Callable[[bytes], object]] = {
    "menu": _parse_menu,
    "blocklist": parse_blocklist,
    "profile": lambda value: msgspec.json.decode(value, type=Profile),
    "weights": lambda value: msgspec.json.decode(value, type=WeightChanges),
    "quality": lambda value: QualityModel.from_json(value, "it"),
}
