"""An avatar's direction and mapping, which are stored on its armature and so travel with it."""

from __future__ import annotations

import zlib
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from ... import rigs
from ...motion import MouthSettings
from ...rigs.mapping import EXPRESSIONS, MEASURED_CONTROLS
from ...track import SHAPES, VISEMES
from .. import avatars
from ..avatars import Avatar
from ..sequencer import strips
from ..targets.mapping import detection, pose_library
from ..targets.rig import Rig
from . import mouth_properties
from .face_properties import AvatarActing
from .mouth_properties import FIXED as _FIXED
from .mouth_properties import OVERRIDABLE

SHAPE_LABELS = {
    "X": "X  Rest",
    "A": "A  Closed: p, b, m",
    "B": "B  Narrow: k, s, ee",
    "C": "C  Open: eh",
    "D": "D  Wide open: ah",
    "E": "E  Round: aw, er",
    "F": "F  Pucker: oo, w",
    "G": "G  Bite: f, v",
    "H": "H  Tongue up: l",
}
EXPRESSION_LABELS = dict(
    zip(
        EXPRESSIONS,
        (
            "Left Blink",
            "Right Blink",
            "Inner Brows Up",
            "Left Brow Up",
            "Right Brow Up",
            "Left Brow Down",
            "Right Brow Down",
        ),
        strict=True,
    )
)
MOUTH_SHAPES: Any = [
    ("", "Visemes", ""),
    *((f"viseme {name}", name, "An Oculus viseme", n) for n, name in enumerate(VISEMES)),
    ("", "Rhubarb Shapes", ""),
    *((f"shape {name}", f"({name})", SHAPE_LABELS[name], 100 + n) for n, name in enumerate(SHAPES)),
    ("", "Eyes and Brows", ""),
    *((f"face {name}", EXPRESSION_LABELS[name], "", 200 + n) for n, name in enumerate(EXPRESSIONS)),
]


def _strip_names(self: Any, context: Context, text: str) -> list[str]:
    return [strip.name for strip in strips.sounds(strips.edit_scene(context))]


def _control_names(self: Any, context: Context, text: str) -> list[str]:
    parts = rig(avatars.find(self.id_data)).controls
    return list(dict.fromkeys(control for controls in parts.values() for control in controls))


def _bone_names(self: Any, context: Context, text: str) -> list[str]:
    return avatars.find(self.id_data).bone_names()


class LipSyncMappingRow(PropertyGroup):
    target: EnumProperty(
        name="Mouth Shape", description="The viseme or Rhubarb shape to show", items=MOUTH_SHAPES, **_FIXED
    )
    key: StringProperty(
        name="Shape Key",
        description="A shape key, pose or drawing that shows it",
        search=_control_names,
        **_FIXED,
    )
    weight: FloatProperty(
        name="Weight",
        description="Its value when the mouth has fully taken this shape",
        default=1,
        min=-rigs.HEAVIEST,
        max=rigs.HEAVIEST,
        soft_min=0,
        soft_max=2,
        **_FIXED,
    )


class LipSyncAvatar(mouth_properties.AvatarMouth, AvatarActing, PropertyGroup):
    version: IntProperty(**_FIXED)
    strip: StringProperty(
        name="Sound",
        description="The sound strip to bake. If empty, the active strip or the only one",
        search=_strip_names,
        **_FIXED,
    )
    own_mapping: BoolProperty(**_FIXED)
    rig: StringProperty(**_FIXED)
    switched: BoolProperty(
        name="Hard Switch",
        description="Show one shape at a time, as with drawings, and never blend",
        **_FIXED,
    )
    rows: CollectionProperty(type=LipSyncMappingRow, override=OVERRIDABLE | {"USE_INSERTION"})
    row_index: IntProperty(name="Row", description="The chosen row of the mapping", **_FIXED)
    jaw_bone: StringProperty(
        name="Jaw Bone", description="A bone to turn as the mouth opens", search=_bone_names, **_FIXED
    )
    jaw_degrees: FloatProperty(
        name="Jaw Opening",
        description="How many degrees the jaw bone turns for a wide ah",
        default=rigs.Mapping.jaw_degrees,
        min=-90,
        max=90,
        **_FIXED,
    )


def mouth_settings(avatar: Avatar) -> MouthSettings:
    return mouth_properties.of_avatar(avatar.root)


def set_mouth_settings(avatar: Avatar, mouth_settings: MouthSettings) -> None:
    mouth_properties.assign_to(avatar.settings, mouth_settings)


def mapping(avatar: Avatar) -> rigs.Mapping:
    """The avatar's own mapping, or else the one that its names suggest."""
    settings = avatar.settings
    if not settings.own_mapping:
        return detection.detect(avatar)
    rows: dict[str, list[tuple[str, str, float]]] = {"viseme": [], "shape": [], "face": []}
    for row in settings.rows:
        kind, name = row.target.split()
        rows[kind].append((name, row.key, _double(row.weight)))
    jaw = settings.jaw_bone, _double(settings.jaw_degrees)
    own = rigs.Mapping.of_rows(rows["viseme"], rows["shape"], *jaw, settings.rig, rows["face"])
    return replace(own, switched=settings.switched, measured=own.rig == MEASURED_CONTROLS)


def rig(avatar: Avatar) -> Rig:
    return Rig(avatar, mapping(avatar))


def with_library_poses(avatar: Avatar, undo: ExitStack) -> Rig:
    """The rig, after appending the poses that it lacks from asset libraries, or trying those it has."""
    found = rig(avatar)
    if avatar.armature and (absent := found.mapping.absent_from(found.mouth_controls)):
        pose_library.fetch_named(avatar, absent, undo)
    elif avatar.armature and not avatar.settings.own_mapping and found.is_makeshift:
        pose_library.fetch_set(avatar, undo)
        _try_other_controls(avatar, undo)
    else:
        return found
    return rig(avatar)


def _try_other_controls(avatar: Avatar, undo: ExitStack) -> None:
    """What is found becomes the avatar's own mapping, since a panel could not find it again."""
    if (detected := mapping(avatar)).has_lips:
        return
    if tried := next((each for each in detection.by_trying(avatar) if each.has_lips or not detected), None):
        undo.callback(set_mapping, avatar, None)
        set_mapping(avatar, tried)


def mapping_hash(mapping: rigs.Mapping) -> str:
    """It is the same for a detected mapping and for its copy in the editor. Bake records store it."""
    forms = (mapping.viseme_rows, mapping.shape_rows, [("", mapping.jaw_bone, mapping.jaw_degrees)])
    rows = [sorted((name, control, f"{weight:.3f}") for name, control, weight in form) for form in forms]
    rows += [[]] if mapping.switched else []
    rows += [[(name, control, f"{weight:.3f}")] for name, control, weight in sorted(mapping.rows["face"])]
    return f"{zlib.crc32(ascii(rows).encode()):x}"


def own_mapping(avatar: Avatar) -> rigs.Mapping | None:
    return mapping(avatar) if avatar.settings.own_mapping else None


def set_mapping(avatar: Avatar, mapping: rigs.Mapping | None) -> None:
    """Give the avatar a mapping of its own; with None, go back to detection."""
    settings = avatar.settings
    settings.rows.clear()
    settings.own_mapping = mapping is not None
    if mapping is not None:
        settings.rig, settings.switched = mapping.rig, mapping.switched
        settings.jaw_bone, settings.jaw_degrees = mapping.jaw_bone, mapping.jaw_degrees
        for kind, rows in mapping.rows.items():
            for name, key, weight in rows:
                add_row(avatar, f"{kind} {name}", key, weight)


def add_row(avatar: Avatar, target: str, key: str = "", weight: float = 1.0) -> None:
    rows = avatar.settings.rows
    name = str(max((int(row.name) for row in rows), default=0) + 1)
    row = rows.add()
    row.name = name  # a library override loses rows whose names are alike
    row.target, row.key, row.weight = target, key, weight


def _double(value: Any) -> Any:
    """Blender keeps single precision, in which 0.7 is not 0.7."""
    return round(value, 6) if isinstance(value, float) else value
