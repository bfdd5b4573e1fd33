"""The binary container of FBX, as Blender's exporter writes it: version 7.4, a tree of named records."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

_HEAD_SIZE = 27
_RECORD = struct.Struct("<IIIB")  # where it ends, how many values it has, their size, its name's size
_ARRAY = struct.Struct("<III")  # how many numbers, whether they are compressed, their size
_END_OF_LIST = bytes(_RECORD.size)
_FOOTER_START, _FOOTER_END = 20, 140  # bytes; between the two, zeros pad the file to a multiple of 16
_NUMBERS = {"Y": "<h", "B": "<?", "C": "<b", "I": "<i", "F": "<f", "D": "<d", "L": "<q"}
_ARRAYS = {"f": "<f4", "d": "<f8", "i": "<i4", "l": "<i8", "b": "?"}


class Record(NamedTuple):
    """Values stay as the file has them, a letter for the type and then the bytes, until they are needed."""

    name: str
    values: Sequence[bytes] = ()
    children: Sequence[Record] = ()

    @classmethod
    def of(cls, name: str, types: str, *values: object, children: Sequence[Record] = ()) -> Record:
        """`types` has FBX's letter for each value."""
        return cls(name, [_packed(*each) for each in zip(types, values, strict=True)], children)

    def value(self, index: int = 0) -> Any:  # noqa: ANN401 - the file decides its type
        kind, data = chr(self.values[index][0]), self.values[index][1:]
        if kind in _NUMBERS:
            return struct.unpack(_NUMBERS[kind], data)[0]
        if kind not in _ARRAYS:
            return data[4:].decode(errors="replace")
        is_compressed, numbers = _ARRAY.unpack_from(data)[1], data[_ARRAY.size :]
        return np.frombuffer(zlib.decompress(numbers) if is_compressed else numbers, _ARRAYS[kind])

    def child(self, name: str) -> Record:
        """An empty record if it has none of that name."""
        return next((child for child in self.children if child.name == name), Record(name))


class File(NamedTuple):
    head: bytes
    root: Record
    footer: tuple[bytes, bytes]  # it holds a checksum of the header's date, so both are kept

    @classmethod
    def parse(cls, content: bytes) -> File:
        records, end = _records(content, _HEAD_SIZE, len(content))
        footer = content[end : end + _FOOTER_START], content[-_FOOTER_END:]
        return cls(content[:_HEAD_SIZE], Record("", (), records), footer)

    def encode(self) -> list[bytes]:
        pieces = [self.head]
        size = _write(self.root.children, pieces, _HEAD_SIZE) + _FOOTER_START
        return [*pieces, self.footer[0], bytes(16 - size % 16), self.footer[1]]


def _records(content: bytes, at: int, end: int) -> tuple[list[Record], int]:
    """A list of records, and where it ends."""
    records = []
    while at < end:
        record_end, count, size, name_size = _RECORD.unpack_from(content, at)
        at += _RECORD.size
        if not record_end:
            break
        name, at = content[at : at + name_size].decode(), at + name_size
        values = list(_values(content, at, count))
        records.append(Record(name, values, _records(content, at + size, record_end)[0]))
        at = record_end
    return records, at


def _values(content: bytes, at: int, count: int) -> Iterator[bytes]:
    for _ in range(count):
        kind = chr(content[at])
        if kind in _NUMBERS:
            size = struct.calcsize(_NUMBERS[kind])
        elif kind in _ARRAYS:
            size = _ARRAY.size + _ARRAY.unpack_from(content, at + 1)[2]
        else:
            size = 4 + struct.unpack_from("<I", content, at + 1)[0]
        yield content[at : at + 1 + size]
        at += 1 + size


def _packed(kind: str, value: object) -> bytes:
    if kind in _NUMBERS:
        return kind.encode() + struct.pack(_NUMBERS[kind], value)
    if kind not in _ARRAYS:
        return kind.encode() + struct.pack("<I", len(text := str(value).encode())) + text
    numbers = np.asarray(value, _ARRAYS[kind])
    is_compressed = numbers.nbytes > 128
    data = zlib.compress(numbers.tobytes(), 1) if is_compressed else numbers.tobytes()
    return kind.encode() + _ARRAY.pack(len(numbers), is_compressed, len(data)) + data


def _write(records: Sequence[Record], pieces: list[bytes], at: int) -> int:
    """Add a list of records to the pieces of a file, and give the file's size after it."""
    for record in records:
        name, size, header = record.name.encode(), sum(map(len, record.values)), len(pieces)
        pieces += [b"", name, *record.values]
        at += _RECORD.size + len(name) + size
        # Autodesk's reader wants these to have a list of children, even an empty one.
        if record.children or not record.values or record.name in ("AnimationStack", "AnimationLayer"):
            at = _write(record.children, pieces, at)
        pieces[header] = _RECORD.pack(at, len(record.values), size, len(name))
    pieces.append(_END_OF_LIST)
    return at + len(_END_OF_LIST)
