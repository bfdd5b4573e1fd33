"""How the curves of a performance reach a rig's controls: shape keys, or anything else that has a name."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..motion import Performance

Weights = dict[str, np.ndarray]  # each control's weight on each frame

FAINTEST_SHOWN = 0.1  # a switched mouth rests while no control weighs more


@dataclass(frozen=True)
class Binding:
    """Blended: the controls add up, as shape keys do."""

    curve: str  # the performance's curve that it reads
    table: dict[str, np.ndarray]  # each control's weight for each column of that curve

    def weights(self, performance: Performance) -> Weights:
        # Clipping at -1 leaves room for a mix that turns one of the animator's shape keys backwards.
        rows = performance[self.curve]
        return {control: np.clip(rows @ column, -1, 1) for control, column in self.table.items()}


@dataclass(frozen=True)
class SwitchedBinding(Binding):
    """Exactly one control shows on each frame, as drawings do."""

    rest: str  # the control of a mouth at rest

    def weights(self, performance: Performance) -> Weights:
        blended = super().weights(performance)
        controls, weights = list(blended), np.array(list(blended.values()))
        shown = np.where(
            weights.max(axis=0) < FAINTEST_SHOWN, controls.index(self.rest), weights.argmax(axis=0)
        )
        return {control: (shown == index).astype(np.float32) for index, control in enumerate(controls)}
