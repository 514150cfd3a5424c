"""One whole version of the model, as scorers and commands see it."""

from datetime import datetime
from typing import NamedTuple

from timely_tips.model.counting.summary import Summary
from timely_tips.model.lookup.model import Model
from timely_tips.model.text.language_codes import ENGLISH, language_code


class ModelVersion(NamedTuple):
    model: Model
    number: int = 0  # 0 is the model of priors alone, before any refresh
    refreshed_at: datetime | None = None
    summary: Summary = Summary()
    lists: str = ""  # a digest of the menu and blocklist that it was estimated with

    def language_of(self, phrase: str) -> int:
        """The language in which a phrase has most shouts; else the first whose lexicon lists it."""
        counted = [ENGLISH, *map(language_code, self.summary.languages)]
        mentions = {code: self.model.describe(phrase, code).mentions for code in counted}
        if any(mentions.values()) or self.model.describe(phrase).source:
            return max(mentions, key=mentions.__getitem__)
        return self.model.priors.language_listing(phrase)
