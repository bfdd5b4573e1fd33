"""An avatar's parts together with its mapping: all that stands between a performance and its targets."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property

from ... import rigs
from ...errors import refusal
from ...motion import Layer, MouthSettings, Performance
from ...notices import Notice, few
from ...rigs import Weights, closing
from ...rigs.face import controls_in, known_sets
from ...rigs.mapping import MEASURED_JAW, MEASURED_KEYS, Parts
from ...rigs.names import is_eye, is_teeth, words
from ...rigs.switching import DrawingSet
from ..avatars import Avatar
from ..messages import IN_THE_RIG_PANEL
from . import kinds
from .closers import Closers
from .kinds.bone_face import BoneMixer
from .kinds.jaw_bone import JawBone
from .kinds.shape_keys import MeshShapeKeys
from .measuring import unnamed_mouth
from .measuring.body import Body
from .measuring.mouth import MeasuredMouth
from .target import Curve, Part, Target


class Rig:
    def __init__(self, avatar: Avatar, mapping: rigs.Mapping) -> None:
        self.avatar, self.mapping = avatar, mapping
        self.parts = kinds.parts_of(avatar)
        for part in self.parts.values():
            part.mapping = mapping
        self.mouth_controls = self._controls_of(part for part in self.parts.values() if part.can_speak)
        self.speaking = self._find_speaking_parts()
        self.face = self._find_face()
        self.jaw = self._find_jaw()

    @cached_property
    def measured(self) -> MeasuredMouth:
        return MeasuredMouth(self.avatar, self.mapping, self.face, self.jaw)

    @cached_property
    def closers(self) -> Closers:
        faces = rigs.face_parts(self.mapping, self.speaking)
        return Closers(self.measured, {self.parts[label]: self.speaking[label] for label in faces})

    @cached_property
    def controls(self) -> Parts:
        """Of every part. Lids and brows may have to be measured first, which speech alone does not need."""
        return self._controls_of(self.parts.values())

    @property
    def face_controls(self) -> list[str]:
        """The mapped controls that the face has. There are none where only a jaw bone speaks."""
        present = self.mouth_controls[self.face.label] if self.face else ()
        return [name for name in self.mapping.matched if name in present]

    @property
    def is_switched(self) -> bool:
        """Whether the face shows one shape at a time."""
        return bool(self.face and (self.face.switched or self.mapping.switched))

    @property
    def is_makeshift(self) -> bool:
        """Whether poses that were made for the character would be better."""
        return not self.mapping.has_lips or self.mapping.measured or isinstance(self.face, BoneMixer)

    def drawings(self, part: Part) -> DrawingSet:
        return DrawingSet(self.mapping, set(self.mouth_controls[part.label]), exclusive=part.switched)

    def prepare(self, undo: ExitStack) -> None:
        """Make the changes that keyframes alone cannot."""
        for label in self.speaking:
            self.parts[label].prepare(undo)

    def mouth_curves(
        self, mouth: Performance, mouth_settings: MouthSettings, fps: float
    ) -> dict[Part, dict[Target, Curve]]:
        return self.curves_of(self.mouth_weights(mouth, mouth_settings, fps))

    def mouth_weights(
        self, mouth: Performance, mouth_settings: MouthSettings, fps: float
    ) -> dict[Part, Weights]:
        weights = self._switched_weights(mouth, mouth_settings, fps)
        if not self.mapping.switched:
            blended = {
                label: names for label, names in self.speaking.items() if not self.parts[label].switched
            }
            by_label = rigs.mouth_weights(self.mapping, blended, mouth, mouth_settings)
            weights |= {self.parts[label]: each for label, each in by_label.items()}
        if self.jaw and self.jaw not in weights:
            weights[self.jaw] = {self.mapping.jaw_bone: rigs.jaw_angles(self.mapping, mouth)}
        if not self.is_switched and (gap := self.closers.gap_of_a_press) > 0:
            self.closers.close(weights, (gap + closing.PRESS_MM) * closing.shares(mouth))
        return weights

    def curves_of(self, weights: dict[Part, Weights]) -> dict[Part, dict[Target, Curve]]:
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
                "{avatar} has none of the mapping's controls ({names}). Fix it {where}",
                avatar=self.avatar.name,
                names=few(self.unknown_names()),
                where=IN_THE_RIG_PANEL,
            )
        else:
            raise refusal(
                "no-mouth",
                "{avatar} has no mouth rig: no shape key, pose, drawing or bone opens its lips. "
                "Press Make Mouth to give it one, or map yours {where}",
                avatar=self.avatar.name,
                where=IN_THE_RIG_PANEL,
            )

    def require_whole_mapping(self) -> None:
        self._require_all_names()
        self._require_two_drawings()

    def unknown_names(self) -> list[str]:
        unknown = list(self.mapping.absent_from(self.mouth_controls))
        if self.mapping.face:
            present = {name for part in self.parts.values() for name in part.controls()}
            unknown += [name for _, name, _ in self.mapping.rows["face"] if name not in present]
        bone = self.mapping.jaw_bone
        return [*unknown, bone] if bone and bone not in self.avatar.bone_names() else unknown

    def unused_names(self) -> list[str]:
        """Those that show a mood are the face's to use."""
        if not self.face:
            return []
        controls = tuple(self.mouth_controls[self.face.label])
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
                    "{head} has no shape keys, so only {part} would move. "
                    "Import the character again with them",
                    head=member.name,
                    part=face.holder.name,
                )

    def _require_all_names(self) -> None:
        """Avatars share mappings of shape keys, and do without a few. A lost pose or drawing is a mistake."""
        if self.face and not self.face.is_sculpted and (unknown := self.unknown_names()):
            raise refusal(
                "mapping-incomplete",
                "The mapping names {names}, which {avatar} does not have. Fix it {where}",
                names=few(unknown),
                avatar=self.avatar.name,
                where=IN_THE_RIG_PANEL,
            )

    def _require_two_drawings(self) -> None:
        if self.face and self.is_switched and not (drawings := self.drawings(self.face)).can_open:
            raise refusal(
                "mapping-one-drawing",
                "The mapping of {avatar} needs a drawing for {shape} too. Fix it {where}",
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

    def _controls_of(self, parts: Iterable[Part]) -> Parts:
        lost = {name: part for part in self.parts.values() for name in part.rewrites()}
        lost = {name: part for name, part in lost.items() if name not in self.mapping.matched}
        return {
            part.label: [name for name in part.controls() if lost.get(name, part) == part] for part in parts
        }

    def _find_speaking_parts(self) -> Parts:
        """Those that have a mapped control, and meshes, since teeth follow by shape keys of their own."""
        mapped = set(self.mapping.matched)
        guess = (
            unnamed_mouth.guess(Body(self.avatar))
            if self.mapping.rig in (MEASURED_KEYS, MEASURED_JAW)
            else None
        )

        def speaks(part: Part, names: Sequence[str]) -> bool:
            if not isinstance(part, MeshShapeKeys):
                return not mapped.isdisjoint(names)
            # One mesh's Key 1 opens the mouth, and another's a pouch. Rows that the user added count.
            added = mapped - set(guess.mapping.matched) if guess else mapped
            return not guess or part.holder.name in guess.meshes or not added.isdisjoint(names)

        return {
            label: names for label, names in self.mouth_controls.items() if speaks(self.parts[label], names)
        }

    def _find_jaw(self) -> JawBone | None:
        """A jaw that the face's own controls drive, as in Character Creator's add-on, needs no keyframes."""
        if self.mapping.jaw_bone not in self.avatar.bone_names():
            return None
        jaw = JawBone(self.avatar, self.avatar.root)
        driven = [target for target in jaw.targets([self.mapping.jaw_bone]) if target.is_driven()]
        return None if driven and self.face else jaw

    def _find_face(self) -> Part | None:
        """The part with the most of the mapping's controls: a head rather than its beard."""

        def rank(label: str) -> tuple[int, int]:
            return len(set(self.mapping.matched) & set(self.mouth_controls[label])), self.parts[label].size()

        faces = rigs.face_parts(self.mapping, self.speaking)
        return self.parts[max(faces, key=rank)] if faces else None
