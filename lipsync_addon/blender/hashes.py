"""Hashes that a file stores, to tell later whether something has changed."""

import json
import zlib


def named_hash(**values: object) -> str:
    """Values that are empty, zero or false do not count, so a new one with such a default changes no hash."""
    return f"{zlib.crc32(json.dumps({n: v for n, v in values.items() if v}, sort_keys=True).encode()):x}"
