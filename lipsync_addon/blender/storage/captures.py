"""A line's capture, as a .blend keeps it: apart from the analysis, so that it outlives a new text."""

from __future__ import annotations

import base64
import io
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.props import BoolProperty, FloatProperty, StringProperty

from ...capture import Capture

FIELDS = ("capture", "capture_name", "capture_offset", "capture_mouth")


class LineCapture:
    capture: StringProperty()  # type: ignore[valid-type]  # an .npz of its arrays, in base64
    capture_name: StringProperty()  # type: ignore[valid-type]
    capture_offset: FloatProperty(  # type: ignore[valid-type]
        name="Offset",
        description="Seconds by which the capture starts after the audio. Below 0 if it starts before it",
        step=1,
        options=set(),
    )
    capture_mouth: BoolProperty(  # type: ignore[valid-type]
        name="Whole Face",
        description="Take the mouth from the capture too, not from the audio",
        options=set(),
    )


def keep(line: Any, capture: Capture | None) -> None:
    line.capture = _packed(capture) if capture else ""
    line.capture_name = capture.name if capture else ""
    line.capture_offset, line.capture_mouth = (capture.offset, capture.with_mouth) if capture else (0, False)


def of_line(line: Any) -> Capture | None:
    if not line.capture:
        return None
    offset = round(line.capture_offset, 4)  # Blender keeps single precision
    return _unpacked(line.capture)._replace(
        name=line.capture_name, offset=offset, with_mouth=line.capture_mouth
    )


def identity(line: Any) -> str:
    """It changes with what the capture plays, and is empty if there is none."""
    if not line.capture:
        return ""
    return f"{zlib.crc32(line.capture.encode()):x} {line.capture_offset:.4f} {line.capture_mouth}"


def _packed(capture: Capture) -> str:
    packed = io.BytesIO()
    halves = {name: getattr(capture, name).astype(np.float16) for name in ("weights", "head", "gaze")}
    np.savez_compressed(packed, seconds=capture.seconds, **halves)
    return base64.b64encode(packed.getvalue()).decode()


@lru_cache(maxsize=4)
def _unpacked(text: str) -> Capture:
    with np.load(io.BytesIO(base64.b64decode(text))) as arrays:
        return Capture(*(arrays[name].astype(float) for name in ("seconds", "weights", "head", "gaze")))
