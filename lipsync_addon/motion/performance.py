"""What a face does, as named curves on scene frames. It knows nothing of rigs or Blender."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

MOTION_VERSION = 3  # raise it when the same analysis gets better motion
SHUT = 1  # the column of PP among the visemes and of A among the shapes; rest comes before it

Span = tuple[int, int]  # the first and the last frame


class Layer(StrEnum):
    """A part of the face that is performed, keyed and edited by itself. The values are stored in files."""

    MOUTH = "mouth"
    BLINKS = "blinks"
    GAZE = "gaze"
    BROWS = "brows"
    HEAD = "head"
    MOOD = "mood"
    BODY = "body"


FACE_LAYERS = tuple(layer for layer in Layer if layer is not Layer.MOUTH)


@dataclass(frozen=True, eq=False)
class Performance:
    """One layer over some frames. Each curve has a row a frame.

    The mouth starts and ends at rest. Its curves are `visemes`, `shapes` and `vowels`, with a column for
    each of `VISEMES`, `SHAPES` and `VOWELS`; `jaw`, the opening beyond the visemes' reach, as a weight of
    `aa`; `closed`, which is true where the lips meet for a p, b or m; and `cued`, the share of each frame
    that the cues give to each of `SHAPES`.

    The gaze has `gaze`, in degrees up and left of its target. The head's `turn` and the body's `neck` and
    `chest` are each bone's own share in degrees up, left and tilted, and add up. Blinks, brows and mood have
    the channels of face/kinds.py that face/performing.py lists for them. Besides, `emotions` has a column
    for each of `EMOTIONS`; `level` is how much of the lift of an I to take off the mouth's corners;
    `lopsided` is the share by which the left side moves more; and the mood gives way to a blink's `shut`
    and the lips' `closing`.
    """

    layer: Layer
    first_frame: int
    curves: dict[str, np.ndarray]
    verbatim: bool = False  # the values are someone else's: the web player's, or an .adxlip's

    def __getitem__(self, curve: str) -> np.ndarray:
        return self.curves[curve]

    def __len__(self) -> int:
        return len(next(iter(self.curves.values())))

    @property
    def frames(self) -> np.ndarray:
        return self.first_frame + np.arange(len(self))

    @property
    def span(self) -> Span:
        return self.first_frame, self.first_frame + len(self) - 1

    def with_curves(self, **curves: np.ndarray) -> Performance:
        return replace(self, curves=self.curves | curves)

    def starting_on(self, frame: int) -> Performance:
        """Without the frames before `frame`, and at rest on it."""
        skipped = min(frame - self.first_frame, len(self) - 2)
        curves = {name: values[skipped:].copy() for name, values in self.curves.items()}
        for values in curves.values():
            values[0] = 0
        return replace(self, first_frame=self.first_frame + skipped, curves=curves)
