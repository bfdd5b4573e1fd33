"""The layers of the face, in the order in which they are keyed: the eyes hold against body and head."""

from __future__ import annotations

from typing import NamedTuple

from ....motion import FACE_LAYERS, Layer
from ....notices import Notice


class FaceLayer(NamedTuple):
    author: int  # of its keyframes in the ledger, where those of lines are positive. Files store it
    label: Notice
    bones: tuple[
        tuple[str, str], ...
    ] = ()  # each bone that it turns, as `HeadRig` names it, and by which curve
    followers: tuple[Layer, ...] = ()  # what has to change with it


LAYERS = {
    Layer.BODY: FaceLayer(
        -6,
        Notice("part-body", "neck and chest"),
        (("chest", "chest"), ("neck", "neck")),
        (Layer.HEAD, Layer.GAZE),
    ),
    Layer.HEAD: FaceLayer(
        -4, Notice("part-head", "head motion"), (("head", "turn"),), (Layer.BODY, Layer.GAZE)
    ),
    Layer.GAZE: FaceLayer(-2, Notice("part-gaze", "gaze"), followers=(Layer.BODY, Layer.HEAD)),
    Layer.BLINKS: FaceLayer(-1, Notice("part-blinks", "blinks")),
    Layer.BROWS: FaceLayer(-3, Notice("part-brows", "brows")),
    Layer.MOOD: FaceLayer(-5, Notice("part-mood", "mood"), followers=FACE_LAYERS),
}
