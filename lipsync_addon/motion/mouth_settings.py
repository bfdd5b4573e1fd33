"""How a line is to be played. No setting needs a new analysis."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import refusal

STYLES = ("natural", "classic")
SETTINGS = (
    "style",
    "strength",
    "smoothness",
    "lead",
    "loudness",
    "teeth",
    "stepped",
)  # a line may have its own
LIMITS = {
    "strength": (0.0, 2.0),
    "smoothness": (0.0, 1.0),
    "lead": (-0.5, 0.5),
    "loudness": (0.0, 1.0),
    "teeth": (0.0, 2.0),
}


@dataclass(frozen=True)
class MouthSettings:
    """The defaults play a `Track` as it is. Raises `LipSyncError` for a setting outside `LIMITS`."""

    style: str = "natural"
    strength: float = 1.0
    smoothness: float = 0.5  # crisper below a half, softer above
    lead: float = 0.0  # seconds by which the whole performance is moved earlier
    loudness: float = 0.5  # how much wider loud syllables open than quiet ones
    teeth: float = 1.0
    stepped: bool = False  # hold each pose for two frames
    calibrated: bool = True  # whether the head's own shapes are measured and allowed for
    strength_keys: str = ""  # a hash of the keyframes that vary the strength over time

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise refusal(
                "style-unknown", "The style must be natural or classic, not {style!r}", style=self.style
            )
        for name, (lowest, highest) in LIMITS.items():
            if not lowest <= (value := getattr(self, name)) <= highest:
                raise refusal(
                    "setting-range",
                    "The {name} must be from {lowest:g} to {highest:g}, not {value:g}",
                    name=name,
                    lowest=lowest,
                    highest=highest,
                    value=value,
                )


PRESETS = {
    "subtle": MouthSettings(strength=0.7, smoothness=0.75, loudness=0.3),
    "normal": MouthSettings(),
    "lively": MouthSettings(strength=1.2, smoothness=0.4, loudness=0.7),
    "cartoon": MouthSettings(strength=1.5, smoothness=0.2, loudness=0.8, stepped=True),
}
