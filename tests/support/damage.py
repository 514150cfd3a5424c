"""Damage that RocksDB does not notice by itself."""

import os


def cut_manifests(folder):
    """Each database forgets the last change to its files, which is mostly a flush."""
    for manifest in folder.rglob("MANIFEST-*"):
        os.truncate(manifest, max(manifest.stat().st_size - 20, 0))
