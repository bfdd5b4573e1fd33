"""The weights of Resemblyzer's voice encoder on disk. The repository does not hold them."""

from __future__ import annotations

import math
import os
import struct
from pathlib import Path

from ...errors import refusal
from .. import encoder_file, safetensors

FILE_NAME = "resemblyzer-voice-encoder.safetensors"
SHA256 = "3dd14dca86690b0307c64697fe1b8243babb3506d2ad1e10e65818ca85671bba"
PACKAGE, WHEEL_NAME = "Resemblyzer==0.1.4", "Resemblyzer-0.1.4-py3-none-any.whl"
WHEEL_SHA256 = "8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f"
BANDS, WIDTH, LAYERS = 40, 256, 3
GATES = 4 * WIDTH

# Where each array lies in that wheel's checkpoint, which so needs neither PyTorch nor unpickling.
_CHECKPOINT = "resemblyzer/pretrained.pt"
_ARRAYS = {
    "weight_ih_l0": ((GATES, BANDS), 269_883),
    "weight_hh_l0": ((GATES, WIDTH), 433_723),
    "weight_ih_l1": ((GATES, WIDTH), 1_482_299),
    "weight_hh_l1": ((GATES, WIDTH), 2_530_875),
    "weight_ih_l2": ((GATES, WIDTH), 3_579_451),
    "weight_hh_l2": ((GATES, WIDTH), 4_628_027),
    "bias_ih_l0": ((GATES,), 5_676_603),
    "bias_hh_l0": ((GATES,), 5_680_699),
    "bias_ih_l1": ((GATES,), 5_684_795),
    "bias_hh_l1": ((GATES,), 5_688_891),
    "bias_ih_l2": ((GATES,), 5_692_987),
    "bias_hh_l2": ((GATES,), 5_697_083),
    "linear.weight": ((WIDTH, WIDTH), 7_731),
    "linear.bias": ((WIDTH,), 6_699),
}


def is_in(folder: Path) -> bool:
    """Whether it is there, and undamaged."""
    return encoder_file.sha256_of(folder / FILE_NAME) == SHA256


def required() -> Path:
    """Raises `LipSyncError` if it is missing or damaged."""
    for folder in encoder_file.searched_folders():
        if is_in(folder):
            return folder / FILE_NAME
        if os.path.exists(folder / FILE_NAME):  # noqa: PTH110 - Path's can raise
            raise refusal(
                "damaged-voice-encoder",
                "{path}: the voice encoder is damaged. Run `lipsync download`, or install the add-on again",
                path=folder / FILE_NAME,
            )
    raise refusal(
        "no-voice-encoder",
        "telling voices apart needs the voice encoder, which is not in {folder}. Run `lipsync download`",
        folder=encoder_file.download_folder(),
    )


def from_wheel(path: Path) -> bytes:
    """What FILE_NAME holds: the arrays in half precision."""
    import zipfile

    with zipfile.ZipFile(path) as wheel:
        checkpoint = wheel.read(_CHECKPOINT)
    arrays: dict[str, safetensors.Array] = {}
    for name, (shape, offset) in _ARRAYS.items():
        count = math.prod(shape)
        arrays[name] = (
            "F16",
            shape,
            struct.pack(f"<{count}e", *struct.unpack_from(f"<{count}f", checkpoint, offset)),
        )
    return safetensors.packed(arrays)
