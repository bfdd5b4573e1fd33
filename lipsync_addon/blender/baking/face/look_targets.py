"""What an avatar looks at, and how its eyes must turn to hold it."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ....motion.face import Conversation, attention
from ....motion.face.gestures import softened
from ... import avatars
from ...avatars import Avatar
from ...storage import settings
from ...targets.bones import additive_rotation
from ...targets.measuring.head_bones import HeadRig
from . import world_transforms
from .characters import Cast

_IN_FRONT_DEGREES = 50  # with nobody to look at, a camera that is this near to straight ahead will do
_STEADY_S = 2.5  # straight ahead is where the head points over so long
_FARTHEST_DEGREES = np.array([18.0, 30.0])  # that eyes turn, up or down and sideways


class Sight(NamedTuple):
    """For each frame, from between the eyes of a head that we have not turned."""

    directions: np.ndarray  # along its forward, left and up
    nearness: np.ndarray  # 1 over the distance, in the root's units

    @property
    def aim(self) -> np.ndarray:
        return _degrees(self.directions)

    def from_turned_head(self, turns: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The eyes' turn in degrees up and left. `turns` are the head's, about forward, left and up."""
        seen = np.einsum("nji,nj->ni", additive_rotation.matrices(turns), _direction(self.aim + offsets))
        return np.clip(_degrees(seen), -_FARTHEST_DEGREES, _FARTHEST_DEGREES)


def find(
    scene: Scene, avatar: Avatar, head_rig: HeadRig, cast: Cast, talk: Conversation
) -> Generator[float, None, Sight]:
    frames, look_at = talk.said.frames, avatar.settings.look_at
    head = yield from world_transforms.of_unturned_head(avatar.root, head_rig, frames)
    to_head = head_rig.axes @ np.linalg.inv(head[:, :3, :3])
    ahead = softened(head[:, :3, :3] @ head_rig.axes[0], _STEADY_S, talk.fps)
    sight = Sight(_unit(np.einsum("nij,nj->ni", to_head, ahead)), np.zeros(len(frames)))

    targets, chosen = _targets(scene, avatar, cast, talk)
    eyes = head[:, :3, :3] @ head_rig.middle + head[:, :3, 3]
    for index in np.unique(chosen[chosen >= 0]):
        rows = chosen == index
        place = yield from _place(scene, targets[index], frames[rows])
        way = np.einsum("nij,nj->ni", to_head[rows], place - eyes[rows])
        is_a_guess = look_at == "speaker" and targets[index].type == "CAMERA"
        if not is_a_guess or np.median(_unit(way)[:, 0]) > np.cos(np.radians(_IN_FRONT_DEGREES)):
            sight.directions[rows], sight.nearness[rows] = _unit(way), 1 / _length(way)
    return sight


def eye_turns(degrees: np.ndarray) -> np.ndarray:
    """Degrees up and left as rotation vectors about forward, left and up, with no twist."""
    direction = _direction(degrees)
    return _unit(np.cross((1, 0, 0), direction)) * np.arccos(np.clip(direction[:, :1], -1, 1))


def _targets(scene: Scene, avatar: Avatar, cast: Cast, talk: Conversation) -> tuple[list[Object], np.ndarray]:
    """What may be looked at, and each frame's index among that; -1 for straight ahead."""
    frames, look_at = talk.said.frames, avatar.settings.look_at
    always = np.zeros(len(frames), int)
    if look_at == "object" and avatar.settings.look_object:
        return [avatar.settings.look_object], always
    if look_at == "speaker" and cast.speakers:
        names, chosen = attention(talk)
        return [scene.objects[name] for name in names], chosen
    if look_at == "speaker" and (listeners := _listeners(scene, avatar)):
        return listeners, always
    if look_at in ("speaker", "camera") and scene.camera:
        cuts: list[Any] = sorted(
            (each for each in scene.timeline_markers if each.camera), key=lambda each: each.frame
        )
        shots = np.searchsorted([cut.frame for cut in cuts], frames, side="right") - 1
        return [cut.camera for cut in cuts] or [scene.camera], np.maximum(shots, 0)
    return [], always - 1


def _listeners(scene: Scene, avatar: Avatar) -> list[Object]:
    """The others whose faces act, nearest first."""
    others = [
        each.root for each in avatars.in_scene(scene) if each.settings.face and each.root != avatar.root
    ]
    here = avatar.root.matrix_world.translation
    return sorted(others, key=lambda root: (root.matrix_world.translation - here).length)


def _place(scene: Scene, target: Object, frames: np.ndarray) -> world_transforms.Sampling:
    """An avatar is looked in the eyes."""
    other = next((each for each in avatars.in_scene(scene) if target in (each.root, *each.meshes)), None)
    if not other and target.type != "ARMATURE":
        return (yield from world_transforms.of_object(target, frames))[:, :3, 3]
    other = other or Avatar(target, ())
    head_rig = HeadRig.of(settings.rig(other))
    head = yield from world_transforms.of_unturned_head(other.root, head_rig, frames)
    return head[:, :3, :3] @ head_rig.middle + head[:, :3, 3]


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.maximum(np.linalg.norm(vectors, axis=1), 1e-9)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / _length(vectors)[:, None]


def _degrees(directions: np.ndarray) -> np.ndarray:
    forward, left, up = directions.T
    return np.degrees(np.column_stack([np.arctan2(up, np.hypot(forward, left)), np.arctan2(left, forward)]))


def _direction(degrees: np.ndarray) -> np.ndarray:
    up, left = np.radians(degrees).T
    return np.column_stack([np.cos(up) * np.cos(left), np.cos(up) * np.sin(left), np.sin(up)])
