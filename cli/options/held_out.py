"""Read the shouts that `evaluate --shouts` measures a model on."""

from random import Random

import numpy as np

from timely_tips.cli.output.file_report import raise_failures
from timely_tips.cli.output.terminal import note
from timely_tips.files.decoding import DecodedFile
from timely_tips.files.reading import FileReader
from timely_tips.model.counting.slots import hour_parts
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.evaluation.shouts import TimedText
from timely_tips.streams.decoders.checked import Checked
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules

_MOST_SHOUTS = 20_000  # chosen: more hardly narrow the interval


def sampled_shouts(path: str, rules: ShoutRules, encoding: str | None) -> list[TimedText]:
    """A fair sample of those whose local hour is known, the same on every run."""
    sample: list[tuple[float, TimedText]] = []
    chance, reading = Random(0), FileReader(rules, encoding, note)

    def take(file: DecodedFile[Checked]) -> None:
        for batch in file:
            checked = batch.result
            timed = np.flatnonzero(checked.columns.hours_known).tolist()
            lots = {row: chance.random() for row in timed}
            bar = sample[-1][0] if len(sample) == _MOST_SHOUTS else 1
            rows = [row for row, lot in lots.items() if lot < bar]
            sample.extend(
                zip((lots[row] for row in rows), timed_texts(checked.select(rows)), strict=True)
            )
            sample[:] = sorted(sample)[:_MOST_SHOUTS]

    reading.read(path, "shout", Decoder.check, take)
    raise_failures(reading)
    if not sample:
        raise TimelyTipsError("no shout has a local hour: for times in UTC, set --timezone")
    return [shout for _, shout in sample]


def timed_texts(checked: Checked) -> list[TimedText]:
    columns, shouts = checked.columns, checked.decoded().shouts
    parts = hour_parts(shouts.hour_slots)
    authors = (
        text if user is None else str(user)
        for text, user in zip(columns.texts, columns.user_ids, strict=True)
    )
    numbers = (column.tolist() for column in (shouts.languages, parts.region, parts.bucket))
    return list(map(TimedText, columns.texts, *numbers, authors))
