"""Sounds that a scene plays through no sound strip of its own: on Speaker objects, and in scene strips.

Each stands in for a strip, with as much of a strip's interface as the rest of the add-on reads.
"""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bpy.types import Scene, Sound


@dataclass(frozen=True)
class StandIn:
    id_data: Scene
    name: str
    sound: Sound | None = field(compare=False)
    holder: Any = field(compare=False)  # the Speaker object or the scene strip, which keeps the marks
    voice: str = field(compare=False)  # tells it from the holder's other sounds
    origin: float = field(compare=False)  # the frame on which second 0 of the file would play
    first: float = field(compare=False)
    last: float = field(compare=False, default=math.inf)
    channel: int = field(compare=False, default=0)
    mute: bool = field(compare=False, default=False)
    speed: float | None = field(compare=False, default=1.0)  # None if it varies

    type = "SOUND"

    @property
    def select(self) -> bool:
        return bool(self.channel and self.holder.select)

    def parent_meta(self) -> Any:
        return self.holder.parent_meta() if self.channel else None

    def get(self, key: str, default: str) -> str:
        return self.holder.get(self._own(key), default)

    def __contains__(self, key: str) -> bool:
        return self._own(key) in self.holder

    def __getitem__(self, key: str) -> str:
        return self.holder[self._own(key)]

    def __setitem__(self, key: str, value: str) -> None:
        self.holder[self._own(key)] = value

    def __delitem__(self, key: str) -> None:
        del self.holder[self._own(key)]

    def _own(self, key: str) -> str:
        return f"{key} {zlib.crc32(self.voice.encode()):x}"


def of_speakers(scene: Scene) -> Iterator[StandIn]:
    """A Speaker plays its whole sound from the start of each of its NLA sound strips."""
    for speaker in (part for part in scene.objects if part.type == "SPEAKER" and part.animation_data):
        data: Any = speaker.data
        tracks = speaker.animation_data.nla_tracks  # type: ignore[union-attr]
        cues = [cue for track in tracks for cue in track.strips if cue.type == "SOUND" and data.sound]
        for cue in cues:
            name = speaker.name if len(cues) == 1 else f"{speaker.name}: {cue.name}"
            start, speed = cue.frame_start, round(data.pitch, 4)
            yield StandIn(
                scene, name, data.sound, speaker, cue.name, start, start, mute=data.muted, speed=speed
            )
