"""What a file's suffix does not say."""

from typing import NamedTuple

SLOWEST_DAT_FPS, FASTEST_DAT_FPS = 10, 100


class FileOptions(NamedTuple):
    dat_fps: float | None = None  # a .dat file does not hold its frame rate; None is Rhubarb's 24
    preston_blair: bool = False  # write a .dat with Preston Blair's names for the shapes
    rest: str = "X"  # the shape of the row that ends a .tsv or .dat
    arkit: bool = False  # write a .csv with ARKit's curves in place of the visemes
