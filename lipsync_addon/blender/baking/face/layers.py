"""Writing one layer's curves in place of its earlier keyframes. Hand edits to them stay."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import dataclass, field

import numpy as np

from .... import steps
from ....motion import FACE_LAYERS, Layer, Span
from ....notices import Notice
from ...avatars import Avatar
from ...keying import commit
from ...keying.hand_edits import edits
from ...keying.rewrite import CurveRange, Rewrite
from ...keying.splice import splice
from ...spans import ALL_FRAMES, within
from ...storage.entries import NO_ENTRIES
from ...targets import kinds
from ...targets.bones import additive_rotation
from ...targets.target import Curve, Part, Target
from ...transaction import afterwards
from .. import preflight


def author(layer: Layer) -> int:
    """A layer's number in the ledger, where those of lines are positive."""
    return -1 - FACE_LAYERS.index(layer)


@dataclass
class Writer:
    avatar: Avatar
    undo: ExitStack
    frames: np.ndarray
    anchors: list[int] = field(default_factory=list)  # the keyframes between two depend on nothing outside
    window: Span | None = None  # if only these frames are to change
    replaces_hand_work: bool = False
    warnings: list[Notice] = field(default_factory=list)

    def write(
        self, layer: Layer, by_part: dict[Part, dict[Target, Curve]], turns: dict[Target, Curve] | None = None
    ) -> Generator[float, None, None]:
        """With no curves, the layer's keyframes are taken away."""
        blocked = preflight.blocked_targets({t: part for part, own in by_part.items() for t in own})
        self.warnings += preflight.summarised(blocked)
        curves = {target: curve for own in (*by_part.values(), turns or {}) for target, curve in own.items()}
        listed = edits.listings(kinds.owners_of(self.avatar))
        entries = {target: NO_ENTRIES for target in curves if target not in listed}
        entries |= {target: each.entries for target, each in listed.items() if each.layer is layer}
        rewrite, spliced = self._plan(layer, curves), {}
        for target in (target for target in entries if target not in blocked):
            rest = curves[target].rest if target in curves else additive_rotation.rest_value(target)
            spliced[target] = splice(target, entries[target], rewrite)._replace(rest=rest)
            yield 0
        self.warnings += yield from steps.scaled(commit.commit(self.avatar, layer, spliced, self.undo), 0, 0)
        afterwards(self.undo, commit.tidy, self.avatar, spliced)
        if self.avatar.armature:
            afterwards(self.undo, additive_rotation.remove_idle_empties, self.avatar.armature)

    def _plan(self, layer: Layer, curves: dict[Target, Curve]) -> Rewrite:
        cleared = self.window if self.window and curves else ALL_FRAMES
        inside = within(self.frames, [cleared])
        frames, never = self.frames[inside], np.zeros(inside.sum(), bool)
        curves = {target: curve._replace(values=curve.values[inside]) for target, curve in curves.items()}
        cut = (not inside[0], not inside[-1])
        authors = np.full(len(frames), author(layer))
        return Rewrite(
            layer,
            [CurveRange(frames, curves, never, authors, never, cut, tuple(self.anchors))] if curves else [],
            [cleared],
            occupied=[ALL_FRAMES],
            changing=[author(layer)],
            staying=[],
            released=[] if curves else [author(layer)],
            slides=[],
            replaces_hand_work=self.replaces_hand_work,
        )
