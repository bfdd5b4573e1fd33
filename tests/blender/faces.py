"""Reading and keying an acting face, for its tests."""

import math

import bpy
import numpy as np
from mathutils import Quaternion

from lipsync_addon.blender import avatars, baking
from tests.blender.stage import (
    HEAD,
    one,
    play,
    turns,
)

FRAMES = range(1, 251)
BLINK, BROW = "eyesClosed", "browInnerUp"


def blinks(frames=FRAMES, mesh=HEAD):
    shut = one(BLINK, frames, mesh) > 0.85
    return (np.flatnonzero(shut[1:] & ~shut[:-1]) + frames[1]).tolist()


def has_work(root):
    return baking.has_work(bpy.context.scene, avatars.find(root))


def key_turn(armature, bone, degrees):
    """Key a nod as an animator does, from {frame: degrees}."""
    for frame, angle in degrees.items():
        armature.pose.bones[bone].rotation_quaternion = Quaternion((1, 0, 0), math.radians(angle))
        armature.pose.bones[bone].keyframe_insert("rotation_quaternion", frame=frame)


def face_of(armature, frames):
    return np.hstack([play(frames, names=[BLINK, BROW, "mouthSmileLeft"]), turns(armature, frames) / 10])


def highest(name, frames):
    return frames[int(one(name, frames).argmax())]
