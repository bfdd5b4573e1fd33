"""An avatar's parts together with its mapping: all that stands between a performance and its targets."""

from __future__ import annotations

import math
from contextlib import ExitStack

from ... import rigs
from ...errors import refusal
from ...motion import Layer, MouthSettings, Performance
from ...notices import Notice, few
from ...rigs import Weights
from ...rigs.face import controls_in, known_sets
from ...rigs.mapping import Parts
from ...rigs.names import is_eye, is_teeth, words
from ...rigs.switching import DrawingSet
from ..avatars import Avatar
from ..messages import IN_THE_RIG_PANEL
from . import kinds
from .kinds.jaw_bone import JawBone
from .kinds.rigify import RigifyFace
from .kinds.shape_keys import MeshShapeKeys
from .target import Curve, Part, Target


class Rig:
    def __init__(self, avatar: Avatar, mapping: rigs.Mapping) -> None:
        self.avatar, self.mapping = avatar, mapping
        self.parts = kinds.parts_of(avatar)
        for part in self.parts.values():
            part.mapping = mapping
        self.controls: Parts = {label: part.controls() for label, part in self.parts.items()}
        self.jaw = JawBone(avatar, avatar.root) if mapping.jaw_bone in avatar.bone_names() else None
        self.speaking = self._find_speaking_parts()
        self.face = self._find_face()

    @property
    def face_controls(self) -> list[str]:
        """The mapped controls that the face has. There are none where only a jaw bone speaks."""
        present = self.controls[self.face.label] if self.face else ()
        return [name for name in self.mapping.matched if name in present]

    @property
    def is_switched(self) -> bool:
        """Whether the face shows one shape at a time."""
        return bool(self.face and (self.face.switched or self.mapping.switched))

    @property
    def is_makeshift(self) -> bool:
        """Whether poses that were made for the character would be better."""
        return not self.mapping.has_lips or isinstance(self.face, RigifyFace)

    @property
    def sculpted_face(self) -> MeshShapeKeys | None:
        """The face, if it is shape keys that are blended and keyed themselves."""
        face = self.face
        if not isinstance(face, MeshShapeKeys) or self.is_switched:
            return None
        return None if any(face.target(name).is_driven() for name in self.face_controls) else face

    def drawings(self, part: Part) -> DrawingSet:
        return DrawingSet(self.mapping, set(self.controls[part.label]), exclusive=part.switched)

    def prepare(self, undo: ExitStack) -> None:
        """Make the changes that keyframes alone cannot."""
        for label in self.speaking:
            self.parts[label].prepare(undo)

    def mouth_curves(
        self, mouth: Performance, mouth_settings: MouthSettings, fps: float
    ) -> dict[Part, dict[Target, Curve]]:
        weights = self._switched_weights(mouth, mouth_settings, fps)
        if not self.mapping.switched:
            blended = {
                label: names for label, names in self.speaking.items() if not self.parts[label].switched
            }
            by_label = rigs.mouth_weights(self.mapping, blended, mouth, mouth_settings)
            weights |= {self.parts[label]: each for label, each in by_label.items()}
        if self.jaw and self.jaw not in weights:
            weights[self.jaw] = {self.mapping.jaw_bone: rigs.jaw_angles(self.mapping, mouth)}
        curves = self._without_clashes({part: part.curves(each) for part, each in weights.items()})
        if not self.mapping.switched:
            return curves
        return {part: {t: c._replace(held=True) for t, c in each.items()} for part, each in curves.items()}

    def require_mouth(self) -> None:
        """Raises `LipSyncError` if the mapping would move nothing, or lacks what its kind needs."""
        if self.face or self.jaw:
            self._require_a_head()
            self.require_whole_mapping()
        elif self.mapping:
            raise refusal(
                "mapping-unmatched",
                "{avatar} has none of the mapping's keys ({names}). Mend it {where}",
                avatar=self.avatar.name,
                names=few(self.unknown_names()),
                where=IN_THE_RIG_PANEL,
            )
        else:
            raise refusal(
                "no-mouth",
                "{avatar} has no known mouth shape keys, poses, drawings or jaw bone. Map yours {where}",
                avatar=self.avatar.name,
                where=IN_THE_RIG_PANEL,
            )

    def require_whole_mapping(self) -> None:
        self._require_all_names()
        self._require_two_drawings()

    def unknown_names(self) -> list[str]:
        unknown = list(self.mapping.absent_from(self.controls))
        return [*unknown, self.mapping.jaw_bone] if self.mapping.jaw_bone and not self.jaw else unknown

    def unused_names(self) -> list[str]:
        """Those that show a mood are the face's to use."""
        if not self.face:
            return []
        controls = tuple(self.controls[self.face.label])
        moods = [] if self.face.switched else known_sets(Layer.MOOD, controls)
        acted = {name for each in moods[:1] for name in controls_in(each)}
        return [name for name in rigs.unused(self.mapping, controls) if name not in acted]

    def _require_a_head(self) -> None:
        """Eyes and teeth may carry every viseme's name, but they are no mouth."""
        face = self.face
        if (
            self.jaw
            or not isinstance(face, MeshShapeKeys)
            or not (is_eye(face.label) or is_teeth(face.label))
        ):
            return
        for member in self.avatar.members:
            is_head = member.type == "MESH" and not {"head", "face"}.isdisjoint(words(member.name))
            if is_head and member not in self.avatar.meshes and not self.avatar.settings.own_mapping:
                raise refusal(
                    "head-without-shape-keys",
                    "{head} has no shape keys, so only {part} would move. Import the avatar again with them",
                    head=member.name,
                    part=face.holder.name,
                )

    def _require_all_names(self) -> None:
        """Avatars share mappings of shape keys, and do without a few. A lost pose or drawing is a mistake."""
        if self.face and not self.face.is_sculpted and (unknown := self.unknown_names()):
            raise refusal(
                "mapping-incomplete",
                "The mapping names {names}, which {avatar} does not have. Mend it {where}",
                names=few(unknown),
                avatar=self.avatar.name,
                where=IN_THE_RIG_PANEL,
            )

    def _require_two_drawings(self) -> None:
        if self.face and self.is_switched and not (drawings := self.drawings(self.face)).can_open:
            raise refusal(
                "mapping-one-drawing",
                "The mapping of {avatar} needs a drawing for {shape} too. Mend it {where}",
                avatar=self.avatar.name,
                shape=Notice("open-mouth", "an open mouth (D)")
                if drawings.can_shut
                else Notice("shut-mouth", "a shut mouth (A or X)"),
                where=IN_THE_RIG_PANEL,
            )

    def _switched_weights(
        self, mouth: Performance, mouth_settings: MouthSettings, fps: float
    ) -> dict[Part, Weights]:
        weights = {}
        faces = rigs.face_parts(self.mapping, self.speaking)
        for label in self.speaking:
            part = self.parts[label]
            is_switched = part.switched or (self.mapping.switched and (label in faces or is_teeth(label)))
            if is_switched and (drawings := self.drawings(part)).can_open:
                sheet = drawings.sheet(mouth, fps, mouth_settings.stepped)
                weights[part] = sheet.weights()
                if self.jaw and part == self.face:
                    angles = sheet.openings() * math.radians(self.mapping.jaw_degrees)
                    weights[self.jaw] = {self.mapping.jaw_bone: angles}
        return weights

    def _without_clashes(self, curves: dict[Part, dict[Target, Curve]]) -> dict[Part, dict[Target, Curve]]:
        """Drivers may lead other parts to the face's own controls. They then follow the face."""
        taken = set(curves.get(self.face, ())) if self.face else set()
        faces_keys = self.face.owners[0] if isinstance(self.face, MeshShapeKeys) else None
        for part in (part for part in curves if part != self.face):
            curves[part] = {t: c for t, c in curves[part].items() if t not in taken and t.owner != faces_keys}
            taken |= curves[part].keys()
        return curves

    def _find_speaking_parts(self) -> Parts:
        """Those that have a mapped control, and all meshes, since teeth follow by keys of their own."""
        mapped = set(self.mapping.matched)
        return {
            label: names
            for label, names in self.controls.items()
            if isinstance(self.parts[label], MeshShapeKeys) or not mapped.isdisjoint(names)
        }

    def _find_face(self) -> Part | None:
        """The part with the most of the mapping's controls: a head rather than its beard."""

        def rank(label: str) -> tuple[int, int]:
            return len(set(self.mapping.matched) & set(self.controls[label])), self.parts[label].size()

        faces = rigs.face_parts(self.mapping, self.speaking)
        return self.parts[max(faces, key=rank)] if faces else None
