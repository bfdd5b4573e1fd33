"""An avatar's parts together with its mapping: all that stands between a performance and its targets."""

from __future__ import annotations

from ... import rigs
from ...errors import refusal
from ...motion import Direction, Performance
from ...notices import Notice, few
from ...rigs.mapping import Parts
from ..avatars import Avatar
from ..messages import IN_THE_RIG_PANEL
from . import kinds
from .jaw_bone import JawBone
from .target import Curve, Part, Target


class Rig:
    def __init__(self, avatar: Avatar, mapping: rigs.Mapping) -> None:
        self.avatar, self.mapping = avatar, mapping
        self.parts = kinds.parts_of(avatar)
        self.controls: Parts = {label: part.controls() for label, part in self.parts.items()}
        self.jaw = JawBone(avatar, avatar.root) if mapping.jaw_bone in avatar.bone_names() else None
        self.face = self._find_face()

    @property
    def face_controls(self) -> list[str]:
        """The mapped controls that the face has. There are none where only a jaw bone speaks."""
        present = self.controls[self.face.label] if self.face else ()
        return [name for name in self.mapping.matched if name in present]

    def mouth_curves(self, mouth: Performance, direction: Direction) -> dict[Part, dict[Target, Curve]]:
        switched = [label for label, part in self.parts.items() if part.switched]
        by_label = rigs.mouth_weights(self.mapping, self.controls, mouth, direction, switched)
        weights = {self.parts[label]: each for label, each in by_label.items()}
        if self.jaw:
            weights[self.jaw] = {self.mapping.jaw_bone: rigs.jaw_angles(self.mapping, mouth)}
        return {part: part.curves(each) for part, each in weights.items()}

    def require_mouth(self) -> None:
        """Raises `LipSyncError` if the mapping would move nothing."""
        if self.face or self.jaw:
            return
        if self.mapping:
            raise refusal(
                "mapping-unmatched",
                "{avatar} has none of the mapping's keys ({names}). Mend it {where}",
                avatar=self.avatar.name,
                names=few(self.mapping.matched),
                where=IN_THE_RIG_PANEL,
            )
        raise refusal(
            "no-mouth",
            "{avatar} has no known mouth shape keys or jaw bone. Map yours {where}",
            avatar=self.avatar.name,
            where=IN_THE_RIG_PANEL,
        )

    def warn_of_unknown_names(self) -> list[Notice]:
        unknown = list(self.mapping.absent_from(self.controls))
        if self.mapping.jaw_bone and not self.jaw:
            unknown.append(self.mapping.jaw_bone)
        if not unknown:
            return []
        return [
            Notice(
                "mapping-names-unknown",
                "The mapping names {names}, which {avatar} does not have",
                names=few(unknown),
                avatar=self.avatar.name,
            )
        ]

    def _find_face(self) -> Part | None:
        """The part with the most of the mapping's controls: a head rather than its beard."""

        def rank(label: str) -> tuple[int, int]:
            return len(set(self.mapping.matched) & set(self.controls[label])), self.parts[label].size()

        faces = rigs.face_parts(self.mapping, self.controls)
        return self.parts[max(faces, key=rank)] if faces else None
