"""How a face is to act."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..performance import FACE_LAYERS, Layer

EMOTIONS = ("happy", "sad", "angry", "afraid", "surprised")  # the columns of the curve `emotions`
MOODS = ("auto", "neutral", *EMOTIONS)
MOST = 2.0  # of a part's amount, and of a mood's strength


@dataclass(frozen=True)
class Acting:
    mood: str = "auto"
    mood_strength: float = 1.0
    seed: int = 0
    amounts: dict[Layer, float] = field(default_factory=lambda: dict.fromkeys(FACE_LAYERS, 1.0))  # 0 is off
    actor: str = ""  # characters of different names do not move in step
    from_rest: bool = False  # whether it starts and ends at rest, as a game's clip should
