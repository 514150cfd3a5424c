"""As many shouts as are wanted, with the words, times and places of real ones."""

import gc
from collections.abc import Iterator

import msgspec
import numpy as np

from stage import SHOUTS, rows_of
from timely_tips.model.arrays import factorised

MILLION = 1_000_000


def endless_shouts() -> Iterator[bytes]:
    """A Markov chain over the real shouts. Half of the words seen only once come out as new ones.

    So the vocabulary grows for ever at half the rate at which the real one still grows.
    """
    rng, rows = np.random.default_rng(0), rows_of(SHOUTS)
    texts = [row["text"].split() or ["."] for row in rows]
    written, spellings = factorised(word for text in texts for word in text)
    ids = factorised(word.lower().strip('.,!?:"()') for word in written)[1][spellings]
    spelled = np.array(written, object)
    by_word, uses = ids.argsort(), np.bincount(ids)
    first_use = uses.cumsum() - uses
    lengths = np.array(list(map(len, texts)))
    del texts
    gc.freeze()  # or the collector would go through the rows again and again
    while True:
        chosen = rng.integers(len(rows), size=100_000)
        sizes = lengths[chosen].clip(max=40)
        starts = sizes.cumsum() - sizes
        walk = np.empty(sizes.sum(), np.int64)  # places in the real text, shout after shout
        walk[starts] = (lengths.cumsum() - lengths)[chosen]
        for step in range(1, sizes.max()):
            at = starts[sizes > step] + step
            word = ids[walk[at - 1]]
            same_word = by_word[first_use[word] + (rng.random(len(word)) * uses[word]).astype(int)]
            walk[at] = (same_word + 1) % len(ids)
        said = spelled[spellings[walk]]
        is_new = (uses[ids[walk]] == 1) & (rng.random(len(walk)) < 0.5)
        said[is_new] = [f"w{number:x}q" for number in rng.integers(1 << 32, size=is_new.sum())]
        users = rng.integers(MILLION, size=len(chosen))
        for row, start, size, user in np.column_stack((chosen, starts, sizes, users)).tolist():
            text = " ".join(said[start : start + size].tolist())
            yield msgspec.json.encode(rows[row] | {"text": text, "user_id": user})
