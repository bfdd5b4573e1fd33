"""The binary container of glTF: a JSON document, and one buffer of numbers."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...errors import refusal
from .clip import keyframes, tolerances

Json = dict[str, Any]

_HEADER = struct.Struct("<4sIII4s")  # of the file, and of its first chunk
_CHUNK = struct.Struct("<I4s")
_WORTH_THINNING = 0.7  # a track with more of its frames is smaller if it shares the times of all
_LARGEST = 2**32 - 1
_COMPONENT_TYPES = {"uint8": 5121, "float32": 5126}


def parts(content: bytes) -> tuple[Json, bytes]:
    """The document and the buffer of a file that is known to be sound."""
    length = _HEADER.unpack_from(content)[3]
    document, rest = json.loads(content[_HEADER.size : _HEADER.size + length]), _HEADER.size + length
    size = _CHUNK.unpack_from(content, rest)[0] if len(content) > rest else 0
    return document, content[rest + _CHUNK.size :][:size]


class Writer:
    """Adds to a document and its buffer, and changes neither of those that it was given."""

    def __init__(self, document: Json, binary: bytes = b"") -> None:
        lists = {name: list(document.get(name, ())) for name in ("bufferViews", "accessors", "animations")}
        self.document: Json = {"asset": {"version": "2.0", "generator": "Lip Sync"}} | document | lists
        self._blocks = [binary, bytes(-len(binary) % 4)]
        self._size = sum(map(len, self._blocks))

    def store(self, values: np.ndarray, bounded: bool = False) -> int:
        """The index of a new accessor. glTF wants the bounds of times and of positions."""
        values = values if values.dtype == np.uint8 else values.astype("<f4")
        views, accessors = self.document["bufferViews"], self.document["accessors"]
        views.append({"buffer": 0, "byteOffset": self._size, "byteLength": values.nbytes})
        self._blocks.append(values.tobytes())
        self._size += values.nbytes
        accessor = {
            "bufferView": len(views) - 1,
            "componentType": _COMPONENT_TYPES[values.dtype.name],
            "count": len(values),
            "type": "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}",
        }
        if bounded:
            columns = values.reshape(len(values), -1)
            accessor |= {"min": columns.min(axis=0).tolist(), "max": columns.max(axis=0).tolist()}
        accessors.append(accessor)
        return len(accessors) - 1

    def add_animation(
        self, name: str, seconds: np.ndarray, tracks: Sequence[tuple[int, str, np.ndarray]], extras: Json
    ) -> None:
        """Each track is a node, the path of what moves on it, and a row of values for each frame."""
        channels: list[Json] = []
        samplers: list[Json] = []
        times: dict[bytes, int] = {}
        tolerance = tolerances((path, values) for _, path, values in tracks)
        for node, path, values in tracks:
            frames = keyframes(values, tolerance[path])
            if len(frames) > _WORTH_THINNING * len(seconds):
                frames = np.arange(len(seconds))
            if frames.tobytes() not in times:
                times[frames.tobytes()] = self.store(seconds[frames], bounded=True)
            output = self.store(values[frames].ravel() if path == "weights" else values[frames])
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": times[frames.tobytes()], "output": output})
        animation = {"name": name, "channels": channels, "samplers": samplers}
        self.document["animations"].append(animation | ({"extras": extras} if extras else {}))

    def encode(self) -> list[bytes]:
        first, *others = self.document.get("buffers", [{}])
        buffers = [first | {"byteLength": self._size}, *others]
        text = json.dumps(self.document | {"buffers": buffers}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        if (total := _HEADER.size + len(text) + _CHUNK.size + self._size) > _LARGEST:
            raise refusal("glb-too-large", "a GLB file cannot hold more than 4 GB. Put fewer lines in it")
        header = _HEADER.pack(b"glTF", 2, total, len(text), b"JSON")
        return [header, text, _CHUNK.pack(self._size, b"BIN\0"), *self._blocks]


def words_extras(words: Iterable[tuple[float, float, str]]) -> Json:
    """What a game needs for subtitles."""
    timed = [{"text": text, "start": round(start, 3), "end": round(end, 3)} for start, end, text in words]
    return {"words": timed} if timed else {}
