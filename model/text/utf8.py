"""Many texts in one buffer, for kernels to read."""

from collections.abc import Sequence

import msgspec
import numpy as np

from timely_tips.model.arrays import Bytes, Ints
from timely_tips.model.compiling import kernel

_SHORT_TEXT, _LONGER_TEXT = 0xA0, 0xD9  # MessagePack's fixstr, and str 8, 16 and 32


class Texts:
    """Text `i` is `utf8[starts[i]:ends[i]]`. They are in order, with a few other bytes between."""

    def __init__(self, utf8: bytes, starts: Ints, ends: Ints) -> None:
        self.utf8, self.starts, self.ends = utf8, starts, ends

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Texts":
        # MessagePack is only the quickest way to encode them all in one call.
        try:
            utf8 = msgspec.msgpack.encode(list(texts))
        except UnicodeEncodeError:  # a lone surrogate
            return cls.of([text.encode(errors="replace").decode() for text in texts])
        return cls(utf8, *_spans(np.frombuffer(utf8, np.uint8), len(texts)))

    @classmethod
    def joined(cls, parts: Sequence["Texts"]) -> "Texts":
        shifts = np.cumsum([0, *(len(part.utf8) for part in parts)])
        shift = np.repeat(shifts[:-1], list(map(len, parts)))
        starts, ends = zip(*((part.starts, part.ends) for part in parts), strict=True)
        utf8 = b"".join(part.utf8 for part in parts)
        return cls(utf8, np.concatenate(starts) + shift, np.concatenate(ends) + shift)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, some: slice) -> "Texts":
        starts, ends = self.starts[some], self.ends[some]
        first, last = (starts[0], ends[-1]) if len(starts) else (0, 0)
        return Texts(self.utf8[first:last], starts - first, ends - first)

    def strings(self, which: Ints | slice = slice(None)) -> list[str]:
        spans = zip(self.starts[which].tolist(), self.ends[which].tolist(), strict=True)
        return [self.utf8[start:end].decode() for start, end in spans]


@kernel
def _spans(packed: Bytes, texts: int) -> tuple[Ints, Ints]:
    starts, ends = np.empty(texts, np.int64), np.empty(texts, np.int64)
    at = 1 if texts < 1 << 4 else 3 if texts < 1 << 16 else 5  # past the array's own header
    for index in range(texts):
        tag, at = int(packed[at]), at + 1
        size = tag - _SHORT_TEXT
        if tag >= _LONGER_TEXT:
            size = 0
            for _ in range(1 << tag - _LONGER_TEXT):
                size, at = size << 8 | int(packed[at]), at + 1
        starts[index] = at
        ends[index] = at = at + size
    return starts, ends
