"""The model hub's file of arrays: the length of a JSON header, the header, and the arrays at its offsets.

Only `Entry.array` needs numpy, since the extension is built with nothing installed.
"""

from __future__ import annotations

import json
import math
import struct
from collections.abc import Mapping
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    import numpy as np

Array = tuple[str, tuple[int, ...], bytes]  # its kind, shape and content

NUMPY_TYPES = {"F32": "<f4", "F16": "<f2", "I8": "<i1", "U8": "<u1"}
LONGEST_HEADER = 1 << 20
ERRORS = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    struct.error,
)


class Entry(NamedTuple):
    kind: str  # one of NUMPY_TYPES
    shape: tuple[int, ...]
    offset: int  # from the start of the file

    @property
    def size(self) -> int:
        return math.prod(self.shape) * int(NUMPY_TYPES[self.kind][-1])

    def read(self, file: BinaryIO) -> bytes:
        file.seek(self.offset)
        return file.read(self.size)

    def array(self, file: BinaryIO) -> np.ndarray:
        """In single precision, and perhaps read-only."""
        import numpy as np

        return (
            np.frombuffer(self.read(file), NUMPY_TYPES[self.kind])
            .reshape(self.shape)
            .astype(np.float32, copy=False)
        )


def entries(file: BinaryIO) -> dict[str, Entry]:
    """Raises one of `ERRORS` if the file is of another format, or cut off."""
    (length,) = struct.unpack("<Q", file.read(8))
    header = json.loads(file.read(min(length, LONGEST_HEADER)))
    found = {
        name: Entry(about["dtype"], tuple(about["shape"]), 8 + length + about["data_offsets"][0])
        for name, about in header.items()
        if name != "__metadata__"
    }
    if max(entry.offset + entry.size for entry in found.values()) > file.seek(0, 2):
        raise ValueError("cut off")
    return found


def packed(arrays: Mapping[str, Array]) -> bytes:
    header, offset = {}, 0
    for name, (kind, shape, content) in arrays.items():
        header[name] = {"dtype": kind, "shape": shape, "data_offsets": [offset, offset + len(content)]}
        offset += len(content)
    text = json.dumps(header).encode()
    return b"".join([struct.pack("<Q", len(text)), text, *(content for _, _, content in arrays.values())])
