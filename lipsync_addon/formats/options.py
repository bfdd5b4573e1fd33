"""What a file's suffix does not say."""

from __future__ import annotations

from typing import NamedTuple

from ..notices import Notice

SLOWEST_DAT_FPS, FASTEST_DAT_FPS = 10, 100
USUAL_FPS = 24.0


class FaceOptions(NamedTuple):
    """How a command or a row of a job list wants the face to act. None leaves it as the avatar has it."""

    face: bool | None = None  # whether more than the mouth moves
    mood: str | None = None
    mood_strength: float | None = None
    seed: int | None = None
    look_at: str | None = None  # "ahead", "camera" or an object's name

    def given(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def warnings(self, acts: bool) -> list[Notice]:
        if acts or not self.given():
            return []
        return [Notice("needs-face-flag", "the mood, the seed and the look do nothing without --face")]


class FileOptions(NamedTuple):
    dat_fps: float | None = None  # of a .dat, which does not hold its own, or of a .pgo to write
    preston_blair: bool = False  # write a .dat with Preston Blair's names for the shapes
    rest: str = "X"  # the shape of the row that ends a .tsv or .dat
    arkit: bool = False  # write a .csv with ARKit's curves in place of the visemes
    speaker: str = ""  # read only this speaker of a TextGrid or a .pgo
    face: FaceOptions = FaceOptions()  # for the formats that can hold a whole face
    live_link: bool = False  # write a .csv as Live Link Face does
    line_seed: int = 0  # a line of a scene has a take of its own, besides the character's
    is_mouth_final: bool = False  # it was read from keyframes, which directions and moods have shaped already
    clip_name: str = ""  # of a .vrma's animation; by default, the audio file's name
