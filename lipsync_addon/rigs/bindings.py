"""How the curves of a performance reach a rig's controls: shape keys, or anything else that has a name."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..motion import Performance

Weights = dict[str, np.ndarray]  # each control's weight on each frame


@dataclass(frozen=True)
class Binding:
    """Blended: the controls add up, as shape keys do."""

    curve: str  # the performance's curve that it reads
    table: dict[str, np.ndarray]  # each control's weight for each column of that curve

    def weights(self, performance: Performance) -> Weights:
        # Clipping at -1 leaves room for a mix that turns one of the animator's shape keys backwards.
        rows = performance[self.curve]
        return {control: np.clip(rows @ column, -1, 1) for control, column in self.table.items()}
