"""What the models made of the latest recordings, kept in memory so that only new audio runs them."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable
from typing import Any, Protocol

# The evidence of 100 minutes of audio. The latest recording stays even if it is longer, so the most that is
# ever held is that of four hours, 330 MB.
MOST_BYTES = 128 << 20
MOST_RECORDINGS = 1000


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


_results: OrderedDict[Hashable, dict[Hashable, Sized]] = OrderedDict()  # the least recently used first


def get(recording: Hashable, key: Hashable) -> Any:  # noqa: ANN401 - each key has its own type of result
    if recording not in _results:
        return None
    _results.move_to_end(recording)
    return _results[recording].get(key)


def put(recording: Hashable, key: Hashable, result: Sized) -> None:
    _results.setdefault(recording, {})[key] = result
    _results.move_to_end(recording)
    while len(_results) > MOST_RECORDINGS or (len(_results) > 1 and held_bytes() > MOST_BYTES):
        _results.popitem(last=False)


def held_bytes() -> int:
    return sum(result.nbytes for results in _results.values() for result in results.values())


def clear() -> None:
    _results.clear()
