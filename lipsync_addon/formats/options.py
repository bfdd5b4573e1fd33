"""What a file's suffix does not say."""

from typing import NamedTuple

SLOWEST_DAT_FPS, FASTEST_DAT_FPS = 10, 100
USUAL_FPS = 24.0


class FileOptions(NamedTuple):
    dat_fps: float | None = None  # of a .dat, which does not hold its own, or of a .pgo to write
    preston_blair: bool = False  # write a .dat with Preston Blair's names for the shapes
    rest: str = "X"  # the shape of the row that ends a .tsv or .dat
    arkit: bool = False  # write a .csv with ARKit's curves in place of the visemes
    speaker: str = ""  # read only this speaker of a TextGrid or a .pgo
    face: tuple[str, int] | None = None  # the mood and the seed of a whole face, beside ARKit's mouth
