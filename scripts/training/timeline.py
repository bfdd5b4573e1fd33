"""All clips end to end, 100 frames a second, so that an example can name its frames by their places.

What is known of each place is looked up when it is taught, so better labels need no new examples.
"""

from __future__ import annotations

import numpy as np

from lipsync_addon.speech.phones import INDEX, SILENCE
from lipsync_addon.track import RATE

from .corpus import SAMPLE_RATE, Clip

IGNORED = -100  # PyTorch's mark for a frame with no label
HOP = SAMPLE_RATE // RATE
NO_VOICE = 0  # the place of every frame that belongs to no clip


def frames_of(clip: Clip) -> int:
    return -(-len(clip.samples) // HOP)


def first_places(clips: list[Clip]) -> np.ndarray:
    """Where each clip begins, and at the end the number of places. All are even, as the encoder's frames."""
    return np.cumsum([2, *(frames_of(clip) + frames_of(clip) % 2 for clip in clips)])


def labels(clips: list[Clip]) -> np.ndarray:
    """Places x 3: the phone, the one before it and the one after."""
    firsts = first_places(clips)
    result = np.full((firsts[-1], 3), IGNORED, np.int8)
    result[NO_VOICE, 0] = INDEX[SILENCE]
    for clip, first, last in zip(clips, firsts, firsts[1:], strict=False):
        if clip.phones:
            result[first:last] = _frames(clip, last - first)
    return result


def _frames(clip: Clip, count: int) -> np.ndarray:
    phones = [p for p, q in zip(clip.phones, clip.phones[1:], strict=False) if p.name != q.name]
    own = [INDEX.get(phone.name, IGNORED) for phone in [*phones, clip.phones[-1]]]
    table = np.column_stack([own, [IGNORED, *own[:-1]], [*own[1:], IGNORED]])
    table[table[:, 0] <= 0, 1:] = IGNORED
    return table[np.searchsorted([phone.end for phone in phones], (np.arange(count) + 0.5) / RATE)]
