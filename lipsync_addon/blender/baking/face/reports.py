"""What a user is told of the parts of a face."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from ....motion import Layer
from ....notices import Notice
from ...avatars import Avatar

_PARTS = {
    Layer.BLINKS: Notice("part-blinks", "blinks"),
    Layer.GAZE: Notice("part-gaze", "gaze"),
    Layer.BROWS: Notice("part-brows", "brows"),
    Layer.HEAD: Notice("part-head", "head motion"),
    Layer.MOOD: Notice("part-mood", "mood"),
}


def of_parts(avatar: Avatar, lacking: Sequence[Layer], animated: Sequence[Layer]) -> list[Notice]:
    notices = []
    if lacking:
        notices.append(
            Notice(
                "face-parts-lacking",
                "{avatar} has no known shape keys or bones for: {parts}",
                avatar=avatar.name,
                parts=_listed(lacking),
            )
        )
    if animated:
        notices.append(
            Notice(
                "face-parts-left",
                "These are already animated on {avatar}, and were left to you: {parts}",
                avatar=avatar.name,
                parts=_listed(animated),
            )
        )
    return notices


def _listed(layers: Sequence[Layer]) -> Notice:
    return reduce(
        lambda first, second: Notice("two-parts", "{first}, {second}", first=first, second=second),
        (_PARTS[layer] for layer in layers),
    )
