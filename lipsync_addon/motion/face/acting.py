"""How a face is to act."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...directions import MOODS as MOODS
from ..performance import FACE_LAYERS, Layer

MOST = 2.0  # of a part's amount, and of a mood's strength


@dataclass(frozen=True)
class Acting:
    mood: str = "auto"
    mood_strength: float = 1.0
    seed: int = 0
    amounts: dict[Layer, float] = field(default_factory=lambda: dict.fromkeys(FACE_LAYERS, 1.0))
    actor: int = 0  # the character's stored id, so that two characters do not move in step
    from_rest: bool = False  # whether it starts and ends in its mood's idle pose, as a game's clip should
    parts: frozenset[Layer] = frozenset(FACE_LAYERS)  # the layers that are on
    eye_reach: tuple[float, float] = (18.0, 30.0)  # degrees that the eyes can turn up or down, and sideways

    def amount(self, layer: Layer) -> float:
        return self.amounts.get(layer, 1.0) if layer in self.parts else 0.0
