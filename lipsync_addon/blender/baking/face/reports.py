"""What a user is told of a face that was baked."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import reduce

from .... import directions
from ....motion import Layer
from ....notices import Notice
from ...storage import face_properties
from .controls import FaceRig
from .dialogue import Dialogue
from .layers import LAYERS


def of_bake(
    face_rig: FaceRig, layers: Collection[Layer], dialogue: Dialogue, lines: Collection[int]
) -> list[Notice]:
    """`lines` are the numbers of those that were baked with it."""
    avatar = face_rig.rig.avatar
    baked = [turn for turn in dialogue.turns if turn.line.number in lines]
    warnings = [warning for turn in baked for warning in dialogue.warn_of_unknown_names(turn)]
    given = [each for turn in baked for each in dialogue.directions_in(turn)]
    if unknown := directions.unknown_tags([each.target for each in given if not face_rig.resolved(each)]):
        warnings.append(unknown)
    wanted = face_properties.of_avatar(avatar).parts
    if lacking := [layer for layer in face_rig.lacking if layer in layers and layer in wanted]:
        warnings.append(
            Notice(
                "face-parts-lacking",
                "{avatar} has no known shape keys or bones for: {parts}",
                avatar=avatar.name,
                parts=_listed(lacking),
            )
        )
    return warnings


def _listed(layers: Sequence[Layer]) -> Notice:
    return reduce(
        lambda first, second: Notice("two-parts", "{first}, {second}", first=first, second=second),
        (LAYERS[layer].label for layer in layers),
    )
