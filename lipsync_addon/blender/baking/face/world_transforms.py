"""Where things are in the world on each frame, without our turns and without playing the whole scene."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....motion import Layer
from ...animation import actions
from ...keying.hand_edits import edits
from ...targets.bones import additive_rotation, channels
from ...transaction import assign
from . import movement

_FRAMES_AT_ONCE = 240

Sampling = Generator[float, None, np.ndarray]  # it yields to let the window breathe


def sampled(thing: Object, frames: np.ndarray, bones: Sequence[Any] = (None,)) -> Sampling:
    """Bones x frames x 4 x 4: from the object's space at rest to the world, as each bone carries it.

    The bone None is the object itself.
    """
    shown = frames[:1] if movement.is_still(thing) else frames
    matrices = []
    for first in range(0, len(shown), _FRAMES_AT_ONCE):
        matrices += _evaluated(thing, bones, shown[first : first + _FRAMES_AT_ONCE])
        yield 0
    return np.broadcast_to(np.array(matrices), (len(frames), len(bones), 4, 4)).swapaxes(0, 1)


def _evaluated(thing: Object, bones: Sequence[Any], frames: np.ndarray) -> list[Any]:
    """In a scene of its own, Blender evaluates only what the thing depends on: no skin, and no set."""
    with ExitStack() as restore:
        alone: Any = bpy.data.scenes.new(actions.NAME)
        restore.callback(bpy.data.scenes.remove, alone)
        alone.collection.objects.link(thing)
        _leave_out_our_turns(thing, restore)
        found = []
        for frame in frames.tolist():
            alone.frame_set(frame)
            shown: Any = thing.evaluated_get(alone.view_layers[0].depsgraph)
            found.append([np.array(shown.matrix_world) @ _carrying(shown, bone) for bone in bones])
        return found


def _carrying(shown: Any, bone: Any) -> np.ndarray:
    return (
        np.array(shown.pose.bones[bone.name].matrix @ bone.bone.matrix_local.inverted())
        if bone
        else np.eye(4)
    )


def _leave_out_our_turns(thing: Object, restore: ExitStack) -> None:
    for constraint in additive_rotation.constraints_of(thing):
        assign(constraint, "enabled", False, restore)
    for target, listing in edits.listings([thing]).items():
        if listing.layer is Layer.HEAD and (fcurve := target.fcurve()):
            assign(fcurve, "mute", True, restore)
            restore.callback(target.set_value, target.value())
            target.set_value(channels.default_of(target.data_path, target.array_index))
