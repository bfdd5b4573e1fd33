"""Where an avatar's head and eyes are, and which way it faces."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from ...motion import Layer
from ...rigs import face_bones
from ...rigs.face import FULL_LOOK_DEGREES, known_sets
from ...rigs.geometry import eyes as eye_geometry
from ...rigs.geometry.skulls import Skull
from ...rigs.geometry.surface import nearest_axis
from ...rigs.names import is_eye
from .. import avatars
from .bones.channels import BoneChannel
from .kinds import vrm
from .kinds.shape_keys import MeshShapeKeys
from .measuring import features
from .measuring.body import Body
from .rig import Rig


@dataclass(frozen=True)
class HeadRig:
    """Places and directions are in the root's space, at rest."""

    head: Any  # a pose bone, or None
    eyes: tuple[Any, ...]  # the left pose bone and the right, or none
    pupils: np.ndarray | None  # the left and the right, if they can be found
    middle: np.ndarray  # between the eyes
    axes: np.ndarray  # rows: forward, left and up
    avatar: avatars.Avatar
    skull: Skull | None  # if the head was found by its weights

    @classmethod
    def of(cls, rig: Rig) -> HeadRig:
        armature: Any = rig.avatar.armature
        bones = armature.pose.bones if armature and armature.pose else {}
        eyes = features.eye_bones(rig.avatar)
        body = Body(rig.avatar)
        pupils = np.array([eye.bone.head_local for eye in eyes]) if eyes else _pupils_on_meshes(rig, body)
        skull = features.skull(body, pupils)
        head = bones.get(skull.head if skull else face_bones.head_bone(bones.keys())) or _carrier_of(eyes)
        middle = _mouth(rig, body, head) if pupils is None else pupils.mean(axis=0)
        return cls(head, eyes, pupils, middle, _axes(rig, body, head, middle), rig.avatar, skull)

    def followers(self, bone: Any) -> list[Any]:
        """The pose bones that have to turn with this one, and do not hang from it."""
        loose = self.skull.loose if self.skull and bone in (self.head, self.neck) else ()
        return [bone.id_data.pose.bones[name] for name in loose]

    @property
    def eye_distance(self) -> float | None:
        return None if self.pupils is None else float(np.linalg.norm(self.pupils[0] - self.pupils[1]))

    @property
    def neck(self) -> Any:
        """The pose bone at the base of the neck, if its turn also turns the head."""
        if not self.head:
            return None
        bones = self.head.id_data.pose.bones
        if self._is_rigify:
            follows = "torso" in bones and bones["torso"].get("head_follow", 0) > 0.5
            return bones.get("neck") if follows else None
        necks = list(takewhile(lambda bone: face_bones.is_neck(bone.name), self._carriers()))
        if self.skull and (self.skull.loose or not necks):
            return bones.get(self.skull.neck)
        return necks[-1] if necks else None

    @property
    def chest(self) -> Any:
        """The pose bone that carries the neck and not the legs, or None."""
        if not self.head or (self.skull and self.skull.loose):  # where the face is loose, so are the arms
            return None
        if self._is_rigify:
            return self.head.id_data.pose.bones.get("chest")
        neck = self.neck
        chest = next((b for b in self._carriers() if b != neck and not face_bones.is_neck(b.name)), None)
        return chest if chest and chest.parent and not face_bones.is_hips(chest.name) else None

    @property
    def eye_reach(self) -> tuple[float, float]:
        """How many degrees the eyes can turn up or down, and sideways."""
        if stated := vrm.eye_reach(self.avatar):
            return stated
        if found := features.eyes_of(Body(self.avatar)):
            return eye_geometry.reach(found.both[0])
        return eye_geometry.HUMAN_REACH[0], FULL_LOOK_DEGREES  # where a shape key for a look ends

    @property
    def _is_rigify(self) -> bool:
        """Its controls are joined by constraints, and not by parents."""
        parent = self.head.parent
        return bool(parent and parent.name == "MCH-ROT-head")

    def _carriers(self) -> list[Any]:
        """The head's parents, as far as it inherits their rotation."""
        chain = [self.head, *self.head.parent_recursive]
        heirs = takewhile(lambda bone: bone.parent and bone.bone.use_inherit_rotation, chain)
        return [bone.parent for bone in heirs]

    def turns_of(self, bone: Any, turns: np.ndarray) -> np.ndarray:
        """Rotation vectors about forward, left and up, as they are in a bone's own space."""
        return turns @ self.axes @ np.array(bone.bone.matrix_local)[:3, :3]


def _carrier_of(eyes: tuple[Any, ...]) -> Any:
    """A head may have any name, but both eyes hang from it, and it from a body."""
    shared = [bone for bone in eyes[0].parent_recursive if bone in eyes[1].parent_recursive] if eyes else []
    return shared[0] if len(shared) > 1 else None


def _pupils_on_meshes(rig: Rig, body: Body) -> np.ndarray | None:
    """The middles of two eyeballs, or else of what each eyelid's shape key moves."""
    balls = [_points(body, mesh.name) for mesh in rig.avatar.meshes if is_eye(avatars.label(mesh))]
    if len(balls) == 2 and all(map(len, balls)):
        return np.array([(ball.min(axis=0) + ball.max(axis=0)) / 2 for ball in balls])
    if isinstance(rig.face, MeshShapeKeys):
        for blinks in known_sets(Layer.BLINKS, tuple(rig.face.controls())):
            if len(blinks["lids"]) == 2:
                return np.array([_moved_middle(body, rig.face, (name,)) for name in blinks["lids"]])
    return None


def _mouth(rig: Rig, body: Body, head: Any) -> np.ndarray:
    if isinstance(rig.face, MeshShapeKeys):
        return _moved_middle(body, rig.face, tuple(rig.face_controls))
    if jaw := features.jaw(body):
        return jaw.lips.middle @ jaw.lips.axes
    targets = rig.face.curves_at_rest(rig.face_controls) if rig.face and not rig.face.switched else ()
    bones = [head] if head else [target.struct() for target in targets if isinstance(target, BoneChannel)]
    return np.mean([bone.bone.head_local for bone in bones], axis=0) if bones else np.zeros(3)


def _points(body: Body, mesh: str) -> np.ndarray:
    return body.points[body.vertices_of(mesh)] if mesh in body.meshes else np.zeros((0, 3))


def _moved_middle(body: Body, face: MeshShapeKeys, controls: tuple[str, ...]) -> np.ndarray:
    def measure() -> np.ndarray:
        own = body.vertices_of(mesh)
        moves = (body.key_moves(mesh, face.shape_key(name).name)[own] for name in controls)
        travels = sum(np.einsum("vi,vi->v", each, each) for each in moves) + 1e-20
        return np.average(body.points[own], axis=0, weights=travels).astype(float)

    mesh = face.holder.name
    return body.remembered(("middle", mesh, controls), measure) if mesh in body.meshes else np.zeros(3)


def _axes(rig: Rig, body: Body, head: Any, middle: np.ndarray) -> np.ndarray:
    """Characters are built along axes, but imported bones point anywhere, so places are what counts."""
    if not head and (found := features.eyes_of(body) or ((jaw := features.jaw(body)) and jaw.lips)):
        return found.axes
    up = body.up
    if head:
        ahead = middle - np.array(head.bone.head_local)
    elif isinstance(rig.face, MeshShapeKeys):
        ahead = middle - _points(body, rig.face.holder.name).mean(axis=0)
    else:
        ahead = np.zeros(3)
    ahead = ahead - (ahead @ up) * up
    forward = (
        nearest_axis(ahead) if np.linalg.norm(ahead) > 1e-5 else nearest_axis(np.cross((1, 1e-3, 0), up))
    )
    return np.array([forward, np.cross(up, forward), up])
