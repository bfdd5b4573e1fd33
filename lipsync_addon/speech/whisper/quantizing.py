"""The decoder's file, from the hub's. It uses no numpy: the zips are built with nothing installed."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Generator
from pathlib import Path

from .. import safetensors

DECODER, FINAL_NORM = "model.decoder.", "model.encoder.layer_norm."  # the encoder's own file ends before that
SCALES, VOCABULARY = ".scales", "vocabulary"
LARGEST = 127
ROWS_PER_SLICE = 500


def decoder_file(weights: Path, vocabulary: Path) -> Generator[float, None, bytes]:
    """Each row of a matrix becomes 8-bit numbers and one scale, which is a quarter of its size."""
    kept: dict[str, safetensors.Array] = {
        VOCABULARY: ("U8", (vocabulary.stat().st_size,), vocabulary.read_bytes())
    }
    with weights.open("rb") as file:
        entries = safetensors.entries(file)
        names = sorted(name for name in entries if name.startswith((DECODER, FINAL_NORM)))
        total, done = sum(entries[name].size for name in names), 0
        for name in names:
            kind, shape, _ = entry = entries[name]
            if len(shape) == 1 or "embed_positions" in name:
                kept[name] = (kind, shape, entry.read(file))
                continue
            numbers, scales = array("b"), []
            for row in struct.iter_unpack(f"<{shape[1]}f", entry.read(file)):
                scales.append(max(max(row), -min(row)) / LARGEST or 1.0)
                numbers.extend(map(round, map(scales[-1].__rtruediv__, row)))
                if len(scales) % ROWS_PER_SLICE == 0:
                    yield (done + 4 * len(numbers)) / total
            kept[name] = ("I8", shape, numbers.tobytes())
            kept[name + SCALES] = ("F32", (shape[0], 1), struct.pack(f"<{shape[0]}f", *scales))
            done += entry.size
    return safetensors.packed(kept)
