"""What a user is told of a face that was baked."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import reduce

from bpy.types import Scene

from .... import directions
from ....motion import Layer
from ....notices import Notice
from ...storage import analysis_cache, face_properties, line_directions
from ...storage.lines import store
from .controls import FaceRig
from .dialogue import Dialogue
from .layers import LAYERS


def of_bake(
    face_rig: FaceRig, layers: Collection[Layer], dialogue: Dialogue, lines: Collection[int]
) -> list[Notice]:
    """`lines` are the numbers of those that were baked with it."""
    avatar = face_rig.rig.avatar
    baked = [turn for turn in dialogue.turns if turn.line.number in lines]
    said = [turn for turn in baked if turn.speaker == avatar.root]
    warnings = [warning for turn in said for warning in dialogue.warn_of_names(turn)]
    unresolved = [
        (each, analysis_cache.words(turn.line))
        for turn in baked
        for each in dialogue.directions_in(turn)
        if not face_rig.resolved(each)
    ]
    if unknown := directions.unknown_tags(unresolved):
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


def of_mouth_alone(scene: Scene, numbers: Collection[int]) -> list[Notice]:
    """For lines that were baked with the face off."""
    baked = [line for line in store(scene).lines if line.number in numbers and line.analysis]
    given = (each for line in baked for each in line_directions.of_line(line) if not each.actor)
    return list(filter(None, [directions.needing_the_face(given)]))


def _listed(layers: Sequence[Layer]) -> Notice:
    return reduce(
        lambda first, second: Notice("two-parts", "{first}, {second}", first=first, second=second),
        (LAYERS[layer].label for layer in layers),
    )
