"""Fitting the mouth's opening to a head: its own shape keys' reach, and its jaw for what lies beyond."""

from __future__ import annotations

import zlib

import numpy as np
from bpy.types import Scene

from ... import rigs
from ...motion import MouthSettings, Performance
from ...motion.viseme_table import JAW_OPEN_MM
from ...notices import Notice
from ...rigs import calibration
from ...rigs.names import ending_in
from ..keying.hand_edits import edits
from ..targets.kinds.shape_keys import MeshShapeKeys, offsets
from ..targets.mapping import detection
from ..targets.measuring import lips
from ..targets.measuring.head_bones import HeadRig
from ..targets.rig import Rig
from ..targets.target import Curve, Part, Target
from . import closures
from .animators_values import has_their_keyframes

_HEADS_KEPT = 16

_measured: dict[object, dict[str, float]] = {}


def spare_jaws(rig: Rig) -> dict[Part, Target]:
    """Each mesh's jawOpen, unless the mapping speaks with it or with a bone."""
    if rigs.has_deep_jaw(rig.mapping):
        return {}
    meshes = [part for part in rig.parts.values() if isinstance(part, MeshShapeKeys) and not part.switched]
    return {mesh: mesh.target(name) for mesh in meshes if (name := ending_in("jawOpen", mesh.controls()))}


def fitted(rig: Rig, mouth: Performance, mouth_settings: MouthSettings) -> Performance:
    """The mouth as this head has to play it. `jaw` is then the weight of its spare jawOpen."""
    if mouth.verbatim:
        return mouth
    jaw = spare_jaws(rig).get(rig.face) if rig.face else None
    is_free = jaw and not has_their_keyframes(jaw, mouth.span)
    jaw_gap = _gaps(rig, mouth_settings).get(jaw.name(), JAW_OPEN_MM) if jaw and is_free else 0
    return calibration.fitted(mouth, gains(rig, mouth_settings), jaw_gap, rigs.has_deep_jaw(rig.mapping))


def solved(
    scene: Scene, rig: Rig, mouth: Performance, mouth_settings: MouthSettings, fps: float
) -> tuple[Performance, dict[Part, dict[Target, Curve]], list[Notice]]:
    """The mouth as this head has to play it, the curves of its targets, and warnings. Nothing is keyed."""
    mouth = fitted(rig, mouth, mouth_settings)
    by_part = rig.mouth_curves(mouth, mouth_settings, fps)
    for part, jaw in spare_jaws(rig).items():
        if jaw in by_part.get(part, ()) and has_their_keyframes(jaw, mouth.span):
            del by_part[part][jaw]
    face = rig.sculpted_face
    return mouth, by_part, closures.hold(scene, face, mouth, by_part[face]) if face in by_part else []


def gains(rig: Rig, mouth_settings: MouthSettings) -> np.ndarray:
    return calibration.gains(detection.detect(rig.avatar), rig.mapping, _gaps(rig, mouth_settings))


def leave_the_animators_jaws(rig: Rig, by_part: dict[Part, dict[Target, Curve]]) -> None:
    for part, jaw in spare_jaws(rig).items():
        if jaw in by_part.get(part, ()) and _is_the_animators(jaw):
            del by_part[part][jaw]


def _is_the_animators(jaw: Target) -> bool:
    return closures.is_in_use(jaw, edits.listings([jaw.owner]).get(jaw))


def _gaps(rig: Rig, mouth_settings: MouthSettings) -> dict[str, float]:
    """How far each shape key parts the lips, in millimetres of a head of the reference's size."""
    face = rig.face
    if not (mouth_settings.calibrated and isinstance(face, MeshShapeKeys)):
        return {}
    wide = lips.wide_vowel(face, detection.detect(rig.avatar))
    shapes = [offsets(face.key_blocks[name]).tobytes() for name in rig.face_controls]
    identity = (*map(zlib.crc32, shapes), *wide, face.holder.session_uid)
    if identity not in _measured:
        if len(_measured) >= _HEADS_KEPT:
            _measured.clear()
        eye_distance = HeadRig.of(rig).eye_distance
        to_root = (rig.avatar.root.matrix_world.inverted_safe() @ face.holder.matrix_world).median_scale
        scale = to_root * calibration.EYE_DISTANCE_MM / eye_distance if eye_distance and wide else 0
        _measured[identity] = (
            {n: gap * scale for n, gap in lips.partings(face, wide).items()} if scale else {}
        )
    return _measured[identity]
