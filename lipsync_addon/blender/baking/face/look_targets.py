"""What a character looks at, and how its eyes must turn to hold that."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ....motion.face import Conversation, attention
from ....motion.signals import ease, softened
from ....notices import few
from ... import avatars
from ...avatars import Avatar
from ...storage import face_properties, settings
from ...targets.head_bones import HeadRig
from . import world_transforms
from .dialogue import Dialogue

_STEADY_S = 1.0  # straight ahead is where the head points over so long
# An idle clip turns the head by less than the first. From the second on, the turn is surely meant.
_TURNED_DEGREES = (8.0, 20.0)


class Sight(NamedTuple):
    """For each frame, from between the eyes of a head that we have not turned."""

    directions: np.ndarray  # along its forward, left and up
    nearness: np.ndarray  # 1 over the distance, in the root's units
    pull: np.ndarray  # from 0 to 1: how much the head is to follow

    @classmethod
    def ahead(cls, frame_count: int) -> Sight:
        return cls(np.tile([1.0, 0, 0], (frame_count, 1)), np.zeros(frame_count), np.zeros(frame_count))

    @property
    def aim(self) -> np.ndarray:
        """For the head, in degrees up and left."""
        return _degrees(self.directions) * self.pull[:, None]

    def from_turned_head(self, rotations: np.ndarray, shifts: np.ndarray, glances: np.ndarray) -> np.ndarray:
        """The eyes' turn in degrees up and left, once we have rotated the head and so shifted the eyes."""
        wanted = _degrees(self.directions - shifts * self.nearness[:, None]) + glances
        return _degrees(np.einsum("nji,nj->ni", rotations, _direction(wanted)))


def find(
    scene: Scene, avatar: Avatar, head_rig: HeadRig, dialogue: Dialogue, talk: Conversation
) -> Generator[float, None, Sight]:
    frames = talk.said.frames
    head, trunk = yield from world_transforms.sampled(avatar.root, frames, (head_rig.head, _trunk(head_rig)))
    to_head = head_rig.axes @ np.linalg.inv(head[:, :3, :3])
    ahead = softened(head[:, :3, :3] @ head_rig.axes[0], _STEADY_S, talk.fps)
    sight = Sight.ahead(len(frames))._replace(directions=_unit(np.einsum("nij,nj->ni", to_head, ahead)))
    eyes, freedom = head[:, :3, :3] @ head_rig.middle + head[:, :3, 3], 1 - _animators_share(head, trunk)
    for target, looking in _targets(scene, avatar, dialogue, talk).items():
        place = yield from _place(scene, target, frames[looking])
        way = np.einsum("nij,nj->ni", to_head[looking], place - eyes[looking])
        sight.directions[looking], sight.nearness[looking] = _unit(way), 1 / _length(way)
        sight.pull[looking] = freedom[looking]
    return sight


def usual_targets(scene: Scene, avatar: Avatar) -> list[tuple[int, Object]]:
    """What is looked at where no line says otherwise, each from a frame on. None is straight ahead."""
    look_at = avatar.settings.look_at
    if look_at == "camera":
        return _cameras(scene)
    if look_at == "object" and avatar.settings.look_object:
        return [(0, avatar.settings.look_object)]
    others = [root for root in face_properties.actors(scene) if root != avatar.root and look_at == "speaker"]
    return [(0, root) for root in others[:1]]


def look_target_name(scene: Scene, avatar: Avatar) -> str:
    """For the panel. It is empty for straight ahead."""
    others = Dialogue(scene, avatar).characters if avatar.settings.look_at == "speaker" else []
    targets = (*others, *(target for _, target in usual_targets(scene, avatar)))
    return few(target.name for target in targets if target != avatar.root)


def eye_turns(degrees: np.ndarray) -> np.ndarray:
    """Degrees up and left as rotation vectors about forward, left and up, with no twist."""
    direction = _direction(degrees)
    return _unit(np.cross((1, 0, 0), direction)) * np.arccos(np.clip(direction[:, :1], -1, 1))


def _cameras(scene: Scene) -> list[tuple[int, Object]]:
    cuts: Any = sorted((each for each in scene.timeline_markers if each.camera), key=lambda each: each.frame)
    return [(cut.frame, cut.camera) for cut in cuts] or [(0, camera) for camera in [scene.camera] if camera]


def _targets(
    scene: Scene, avatar: Avatar, dialogue: Dialogue, talk: Conversation
) -> dict[Object, np.ndarray]:
    """Each object that is looked at, and on which frames."""
    names, chosen = attention(talk, follows_speakers=avatar.settings.look_at == "speaker")
    found: dict[Object, np.ndarray] = {}
    for index in np.unique(chosen).tolist():
        if not names[index]:
            schedule = usual_targets(scene, avatar)
        elif named := names[index] != "camera" and dialogue.named(names[index]):
            schedule = [(0, named)]
        else:
            schedule = _cameras(scene)
        shots = np.searchsorted([frame for frame, _ in schedule[1:]], talk.said.frames, side="right")
        for shot, (_, target) in enumerate(schedule):
            found[target] = found.get(target, False) | ((chosen == index) & (shots == shot))
    return {target: frames for target, frames in found.items() if frames.any() and target != avatar.root}


def _trunk(head_rig: HeadRig) -> Any:
    return head_rig.chest or (head_rig.head and head_rig.head.parent)


def _animators_share(head: np.ndarray, trunk: np.ndarray) -> np.ndarray:
    """Where the animator has turned the head, ours must not turn it back to the target."""
    turns = np.linalg.inv(trunk[:, :3, :3]) @ head[:, :3, :3]
    cosines = (np.trace(turns, axis1=1, axis2=2) / np.cbrt(np.linalg.det(turns)) - 1) / 2
    least, full = _TURNED_DEGREES
    return ease((np.degrees(np.arccos(np.clip(cosines, -1, 1))) - least) / (full - least))


def _place(scene: Scene, target: Object, frames: np.ndarray) -> world_transforms.Sampling:
    """A character is looked in the eyes."""
    other = next((each for each in avatars.in_scene(scene) if target in (each.root, *each.meshes)), None)
    if not other:
        return (yield from world_transforms.sampled(target, frames))[0, :, :3, 3]
    head_rig = HeadRig.of(settings.rig(other))
    (head,) = yield from world_transforms.sampled(other.root, frames, [head_rig.head])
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
