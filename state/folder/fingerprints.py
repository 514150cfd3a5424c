"""Where a learned folder remembers which rows of which files it has counted."""

from typing import cast

from rocksdict import Rdict

FINGERPRINT_PREFIX = b"rows "


class Fingerprints:
    def __init__(self, db: Rdict) -> None:
        self._db = db

    def get(self, key: str, /) -> bytes | None:
        return cast(bytes | None, self._db.get(FINGERPRINT_PREFIX + key.encode()))

    def __setitem__(self, key: str, value: bytes, /) -> None:
        self._db[FINGERPRINT_PREFIX + key.encode()] = value

    def source_of(self, name: str) -> str:
        """What to store a run of rows under. Another folder's run of that name may hold others."""
        return f"{name}-{(self.get(f'{name}/0') or b'')[:8].hex()}"
