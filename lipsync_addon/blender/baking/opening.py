"""Fitting the mouth's opening to a head: its controls' reach, its jaw for what lies beyond, and shut lips."""

from __future__ import annotations

import math

from bpy.types import Scene

from ... import rigs
from ...motion import MouthSettings, Performance
from ...motion.viseme_table import JAW_OPEN_MM
from ...notices import Notice
from ...rigs import calibration
from ...rigs.calibration import Gains
from ...rigs.names import ending_in
from ..targets.kinds.shape_keys import MeshShapeKeys
from ..targets.mapping import detection
from ..targets.rig import Rig
from ..targets.target import Curve, Part, Target
from . import closures
from .animators_values import has_their_keyframes


def solved(
    scene: Scene, rig: Rig, mouth: Performance, mouth_settings: MouthSettings, fps: float
) -> tuple[Performance, dict[Part, dict[Target, Curve]], list[Notice]]:
    """The mouth as this head has to play it, the curves of its targets, and warnings. Nothing is keyed."""
    mouth = fitted(rig, mouth, mouth_settings)
    weights = rig.mouth_weights(mouth, mouth_settings, fps)
    for part, jaw in spare_jaws(rig).items():
        if jaw.name() in weights.get(part, ()) and has_their_keyframes(jaw, mouth.span):
            del weights[part][jaw.name()]
    warnings = closures.guard(scene, rig, mouth, weights)
    return mouth, rig.curves_of(weights), warnings


def fitted(rig: Rig, mouth: Performance, mouth_settings: MouthSettings) -> Performance:
    """The mouth as this head has to play it. `jaw` is then the weight of its spare jawOpen."""
    jaw, jaw_gap = spare_jaws(rig).get(rig.face) if rig.face else None, 0.0
    if rig.face and jaw and not has_their_keyframes(jaw, mouth.span):
        measured = rig.measured.gaps(rig.face, [jaw.name()]) if mouth_settings.calibrated else {}
        jaw_gap = measured.get(jaw.name(), JAW_OPEN_MM)
    return calibration.fitted(mouth, gains(rig, mouth_settings), jaw_gap, rigs.has_deep_jaw(rig.mapping))


def gains(rig: Rig, mouth_settings: MouthSettings) -> Gains:
    if not mouth_settings.calibrated or rig.is_switched or not rig.measured.lips:
        return Gains()
    detected = detection.detect(rig.avatar) if rig.avatar.settings.own_mapping else rig.mapping
    present = rig.mouth_controls[rig.face.label] if rig.face else ()
    gaps = rig.measured.gaps(rig.face, [c for c in detected.matched if c in present]) if rig.face else {}
    bone = rig.mapping.jaw_bone
    turned = rig.measured.gaps(rig.jaw, [bone], math.radians(detected.jaw_degrees))[bone] if rig.jaw else 0
    return calibration.gains(detected, rig.mapping, gaps, turned)


def spare_jaws(rig: Rig) -> dict[Part, Target]:
    """Each mesh's jawOpen, unless the mapping speaks with it or with a bone."""
    if rigs.has_deep_jaw(rig.mapping):
        return {}
    meshes = [part for part in rig.parts.values() if isinstance(part, MeshShapeKeys) and not part.switched]
    return {mesh: mesh.target(name) for mesh in meshes if (name := ending_in("jawOpen", mesh.controls()))}
