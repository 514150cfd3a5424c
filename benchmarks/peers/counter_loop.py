"""Count a JSON Lines file in memory, and print the counts of some words as JSON."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from peers.cells import curves, phrase_of, slots_and_phrases


def main(file: str, *words: str) -> None:
    # A counter for each slot lets `update` do the inner loop in C.
    by_slot: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with Path(file).open(encoding="utf-8") as lines:
        for line in lines:
            slots, phrases = slots_and_phrases(json.loads(line))
            for slot in slots:
                by_slot[slot].update(phrases)

    wanted = set(map(phrase_of, words))
    cells = ((f"{slot}|{one}", held[one]) for slot, held in by_slot.items() for one in wanted)
    json.dump(curves(cells, words), sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
