"""An avatar's parts together with its mapping: all that stands between a performance and its targets."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property

import numpy as np

from ... import rigs
from ...errors import refusal
from ...motion import Layer, MouthSettings, Performance
from ...motion.viseme_table import PRESS
from ...notices import Notice, few
from ...rigs import Weights, closing
from ...rigs.face import controls_in, known_sets
from ...rigs.geometry.lips import SHUT_MM
from ...rigs.mapping import MEASURED_JAW, MEASURED_KEYS, Parts
from ...rigs.names import is_eye, is_teeth, words
from ...rigs.switching import DrawingSet
from ..avatars import Avatar
from ..messages import IN_THE_RIG_PANEL
from . import kinds
from .geometry import guessing
from .geometry.body import Body
from .kinds.bone_face import BoneMixer
from .kinds.jaw_bone import JawBone
from .kinds.shape_keys import MeshShapeKeys
from .measured_mouth import MeasuredMouth
from .target import Curve, Part, Target


class Rig:
    def __init__(self, avatar: Avatar, mapping: rigs.Mapping) -> None:
        self.avatar, self.mapping = avatar, mapping
        self.parts = kinds.parts_of(avatar)
        for part in self.parts.values():
            part.mapping = mapping
        self.controls = self._find_controls()
        self.speaking = self._find_speaking_parts()
        self.face = self._find_face()
        self.jaw = self._find_jaw()

    @cached_property
    def measured(self) -> MeasuredMouth:
        return MeasuredMouth(self.avatar, self.mapping, self.face, self.jaw)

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
        return not self.mapping.has_lips or self.mapping.measured or isinstance(self.face, BoneMixer)

    def drawings(self, part: Part) -> DrawingSet:
        return DrawingSet(self.mapping, set(self.controls[part.label]), exclusive=part.switched)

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
        if not self.is_switched and (gap := self._gap_of_a_press) > 0:
            self.close(weights, (gap + closing.PRESS_MM) * closing.shares(mouth))
        return weights

    def close(
        self,
        weights: dict[Part, Weights],
        gap: np.ndarray,
        is_free: Callable[[Target], bool] = lambda _: True,
    ) -> np.ndarray:
        """Add to the weights what takes away a gap between the lips on each frame. Returns what is left."""
        for part, control, limit, closes in self._closers:
            if gap.max() > closing.UNSEEN_MM and all(map(is_free, part.targets([control]))):
                before = weights.get(part, {}).get(control, np.zeros(len(gap), np.float32))
                after, gap = closing.pressed(before, limit, closes, gap)
                for follower in self._followers(part, control):
                    weights.setdefault(follower, {})[control] = after
        return gap

    def gap_of(self, weights: dict[Part, Weights]) -> np.ndarray | float:
        """How far the face's controls part the lips on each frame, in millimetres."""
        own = weights.get(self.face, {}) if self.face else {}
        gaps = self.measured.gaps(self.face, own) if self.face else {}
        return sum((gap * own[name] for name, gap in gaps.items()), 0.0)

    @property
    def least_gap(self) -> float:
        """The millimetres that stay between the lips on a p, b or m, with all that can close them."""
        gap = self._gap_of_a_press
        return float(self.close({}, np.array([gap]))[0]) if gap > 0 else 0.0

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
                "{avatar} has none of the mapping's keys ({names}). Mend it {where}",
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
        unknown = list(self.mapping.absent_from(self.controls))
        bone = self.mapping.jaw_bone
        return [*unknown, bone] if bone and bone not in self.avatar.bone_names() else unknown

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

    @cached_property
    def _gap_of_a_press(self) -> float:
        """What the mapping's own PP leaves open of a mouth that is modelled open."""
        if self.measured.rest_gap <= SHUT_MM:
            return 0.0
        mix = dict(self.mapping.visemes.get("PP") or self.mapping.shapes.get("A", ()))
        own = {name: np.array(PRESS * mix[name]) for name in self.face_controls if name in mix}
        return self.measured.rest_gap + float(self.gap_of({self.face: own} if self.face else {}))

    @cached_property
    def _closers(self) -> list[tuple[Part, str, float, float]]:
        """Each control that brings the lips together, with the weight at which it does most, and that gap."""
        found = []
        if face := self.face:
            named = [name for name in self.controls[face.label] if closing.is_named_to_close(name)]
            gaps = self.measured.gaps(face, list(dict.fromkeys([*self.face_controls, *named])))
            openers = dict(self.mapping.opener)
            limits = {name: face.lowest(name) if name in openers else 1.0 for name in gaps}
            found = [(face, name, limits[name], gap * limits[name]) for name, gap in gaps.items()]
        if self.jaw:
            bone, way = self.mapping.jaw_bone, math.copysign(1, self.mapping.jaw_degrees)
            limit = way * self.jaw.lowest(bone)
            step = self.measured.gaps(self.jaw, [bone], limit / 4).get(
                bone, 0
            )  # a turn is straight only at first
            found.append((self.jaw, bone, limit, 4 * step))
        return sorted((each for each in found if each[3] < -closing.UNSEEN_MM), key=lambda each: each[3])

    def _followers(self, part: Part, control: str) -> list[Part]:
        """The part itself, and a beard that has the same shape key."""
        faces = rigs.face_parts(self.mapping, self.speaking) if isinstance(part, MeshShapeKeys) else []
        return list({part, *(self.parts[label] for label in faces if control in self.controls[label])})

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

    def _find_controls(self) -> Parts:
        lost = {name for part in self.parts.values() for name in part.rewrites()} - set(self.mapping.matched)
        return {label: [c for c in part.controls() if c not in lost] for label, part in self.parts.items()}

    def _find_speaking_parts(self) -> Parts:
        """Those that have a mapped control, and meshes, since teeth follow by shape keys of their own."""
        mapped = set(self.mapping.matched)
        guess = (
            guessing.mouth(Body(self.avatar)) if self.mapping.rig in (MEASURED_KEYS, MEASURED_JAW) else None
        )

        def speaks(part: Part, names: Sequence[str]) -> bool:
            if not isinstance(part, MeshShapeKeys):
                return not mapped.isdisjoint(names)
            # One mesh's Key 1 opens the mouth, and another's a pouch. Rows that the user added count.
            added = mapped - set(guess.mapping.matched) if guess else mapped
            return not guess or part.holder.name in guess.meshes or not added.isdisjoint(names)

        return {label: names for label, names in self.controls.items() if speaks(self.parts[label], names)}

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
            return len(set(self.mapping.matched) & set(self.controls[label])), self.parts[label].size()

        faces = rigs.face_parts(self.mapping, self.speaking)
        return self.parts[max(faces, key=rank)] if faces else None
