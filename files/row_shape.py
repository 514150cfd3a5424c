"""Let the decoder tell readers what a shout, a tip or a venue looks like."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from timely_tips.files.readers.batch import RowShape
from timely_tips.files.readers.wrappers import ROW_LISTS
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.fields.shapes import Kind
from timely_tips.streams.decoders.rules import ShoutRules

_MOST_OUTLINES = 4096
_MOST_REFUSALS = 1000  # chosen: so many objects of one outline are not just a run of bad rows


def shape_for(rules: ShoutRules, kind: Kind) -> RowShape:
    decoder = Decoder(rules)
    # Asking about one object costs as much as decoding dozens, and a file's rows are much alike.
    outlines_of_rows: set[object] = set()
    refusals: Counter[object] = Counter()

    def is_row(found: Mapping[str, Any]) -> bool:
        outline = tuple([(name, _outline(value)) for name, value in found.items()])
        if outline in outlines_of_rows or refusals[outline] >= _MOST_REFUSALS:
            return outline in outlines_of_rows
        answer = decoder.is_row(dict(found), kind) and not holds_rows(found)
        if len(outlines_of_rows) + len(refusals) > _MOST_OUTLINES:
            outlines_of_rows.clear()
            refusals.clear()
        if answer:
            outlines_of_rows.add(outline)
        else:
            refusals[outline] += 1
        return answer

    def holds_rows(found: Mapping[str, Any]) -> bool:
        """Whether this is a page with a time of its own. A row with a text may list replies."""
        has_text = kind == "venue" or "text" in decoder.fields_in(dict(found), kind)
        lists = [found.get(name) for name in ROW_LISTS] if has_text else found.values()
        firsts = [items[0] for items in lists if isinstance(items, list) and items]
        return any(isinstance(first, dict) and is_row(first) for first in firsts)

    def wanted(names: Sequence[str]) -> list[str]:
        return list(decoder.fields_in(dict.fromkeys(names, "x"), kind).values())

    paths = [path for _, path in rules.fields]
    is_numbered = paths and all(map(str.isdecimal, paths))
    return RowShape(is_row, wanted, max(map(int, paths)) if is_numbered else 0)


def _outline(value: object) -> object:
    if isinstance(value, dict):
        return tuple(value)
    return bool(value) if isinstance(value, list) else type(value)
