"""The CSV of Epic's app Live Link Face: a timecode, ARKit's weights, and angles of head and eyes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import files, motion
from ..analysis import Cue
from ..capture import ARKIT, Capture
from ..errors import LipSyncError, refusal
from ..notices import few
from ..rigs.captured import with_capture
from ..track import LONGEST_S, Track
from . import acted, table
from .number_rows import encode_rows
from .options import FileOptions

FPS = 60  # of the timecode, even where the app records 30 rows a second
_OTHER_RATES = (24, 25, 30, 50)  # of a timecode from another clock
_LARGEST_MB = 256
_ANGLES = [part + angle for part in ("Head", "LeftEye", "RightEye") for angle in ("Yaw", "Pitch", "Roll")]
_COLUMNS = [name[0].upper() + name[1:] for name in ARKIT] + _ANGLES
_TIMECODE = re.compile(r"(\d{1,2}):([0-5]\d):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_DAY_S = 24 * 3600
# The app's angles are radians. Its yaw is to the right; the head's pitch is up, and an eye's is down.
_HEAD_TO_DEGREES = np.degrees([[0, -1, 0], [1, 0, 0], [0, 0, 1]])  # to up, left and tilt
_EYE_TO_DEGREES = np.degrees([[0, -1], [-1, 0], [0, 0]])  # to up and left


def is_capture(text: str) -> bool:
    return "blendshapecount" in text[:4096].lower()


def read(path: Path) -> Capture:
    """Raises `LipSyncError` if it is not a whole capture."""
    text = files.read_text(path, largest_mb=_LARGEST_MB)
    try:
        return _capture(text)._replace(name=files.valid_name(path.name))
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(path)) from None


def parse(text: str, options: FileOptions) -> Track:
    """With no audio, the capture gives the whole face."""
    capture = _capture(text)._replace(with_mouth=True)
    duration = round(float(capture.seconds[-1]) + 1 / FPS, 2)
    return with_capture(motion.from_cues([Cue(0, duration, "X")], duration), capture)


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    mouth = acted.mouth(track, options, FPS)
    layers = acted.face(track, options, FPS, len(mouth))
    curves = acted.as_arkit(mouth["visemes"], mouth["jaw"], layers)
    weights = np.column_stack([curves.get(name, np.zeros(len(mouth))) for name in ARKIT])
    head, eye = np.zeros((2, len(mouth), 3))
    if layers:
        head = acted.head_turn(layers) @ np.linalg.inv(_HEAD_TO_DEGREES)
        eye = acted.eyes_in_head(layers) @ np.linalg.pinv(_EYE_TO_DEGREES)
    if (capture := track.capture) and capture.with_mouth:  # it has more of the mouth than visemes can show
        seconds = mouth.frames / FPS
        weights += (capture.at(seconds, capture.weights) - weights) * capture.presence(seconds)[:, None]

    yield (",".join(["Timecode", "BlendShapeCount", *_COLUMNS]) + "\n").encode()
    frame = 0
    for block in encode_rows([*weights.T, *head.T, *eye.T, *eye.T], [6] * len(_COLUMNS)):
        for numbers in block.splitlines(keepends=True):
            second, rest = divmod(frame, FPS)
            timecode = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}:{rest:02}.000"
            yield f"{timecode},{len(_COLUMNS)},".encode() + numbers
            frame += 1


def _capture(text: str) -> Capture:
    lines = table.lines(text)
    places = _header(lines)
    rows = [row for number, line in lines if (row := _row(number, line, places))]
    if len(rows) < 2:
        raise refusal("capture-empty", "the capture has no frames with a face")
    numbers, timecodes, frames = zip(*rows, strict=True)
    seconds, values = _seconds(np.array(timecodes), numbers), np.array(frames, np.float32)
    is_new = np.append(True, np.diff(seconds) > 0)  # the app repeats a timecode at times
    weights, head, left, right = np.split(values[is_new], len(ARKIT) + np.array([0, 3, 6]), axis=1)
    gaze = (left + right) / 2 @ _EYE_TO_DEGREES
    return Capture(seconds[is_new], np.clip(weights, 0, 1), head @ _HEAD_TO_DEGREES, gaze)


def _header(lines: Iterator[tuple[int, str]]) -> list[int]:
    """Where the timecode, the count and each of `_COLUMNS` stand. The lines are read up to the header."""
    header = next((line for _, line in lines if is_capture(line)), None)
    if not header:
        raise refusal(
            "not-a-capture",
            "not a Live Link Face capture: it has no header with Timecode and BlendShapeCount",
        )
    places = {name.lower(): place for place, name in enumerate(table.cells(header))}
    wanted = ["Timecode", "BlendShapeCount", *_COLUMNS]
    if missing := [name for name in wanted if name.lower() not in places]:
        raise refusal("capture-columns", "the capture lacks the columns {names}", names=few(missing))
    return [places[name.lower()] for name in wanted]


def _row(number: int, line: str, places: list[int]) -> tuple[int, list[float], list[float]] | None:
    """Its number, its timecode's parts and its values, or None if it holds no face."""
    if table.is_comment(line):
        return None
    cells = table.cells(line)
    if cells[places[1] : places[1] + 1] == ["0"]:  # the app had lost the face
        return None
    if len(cells) <= max(places):
        raise refusal(
            "capture-cut-off",
            "line {line}: it has {count} of {wanted} values. The file is cut off or damaged",
            line=number,
            count=len(cells),
            wanted=max(places) + 1,
        )
    if not (timecode := _TIMECODE.fullmatch(cells[places[0]])):
        raise refusal(
            "capture-timecode",
            "line {line}: {value} is not a timecode such as 00:32:09:07.867",
            line=number,
            value=table.shown(cells[places[0]]),
        )
    values = [_value(number, name, cells[place]) for name, place in zip(_COLUMNS, places[2:], strict=True)]
    return number, list(map(float, timecode.groups())), values


def _value(number: int, column: str, cell: str) -> float:
    try:
        if abs(value := float(cell)) <= np.pi:
            return value
    except ValueError:
        pass
    raise refusal(
        "capture-value",
        "line {line}: {column} is {value}. Weights must be from 0 to 1, and angles in radians",
        line=number,
        column=column,
        value=table.shown(cell),
    )


def _seconds(timecodes: np.ndarray, numbers: tuple[int, ...]) -> np.ndarray:
    """From the first row. Rows are dropped at times, so only the timecode tells when each was seen."""
    whole, frames = timecodes[:, :3] @ (3600, 60, 1), timecodes[:, 3]
    whole = np.unwrap(whole, period=_DAY_S)  # past midnight
    has_seen_all_frames = np.ptp(whole) >= 2
    rate = next(
        (rate for rate in _OTHER_RATES if has_seen_all_frames and rate - 2 <= frames.max() < rate), FPS
    )
    seconds = whole + frames / rate
    seconds -= seconds[0]
    if (is_wrong := np.append(False, np.diff(seconds) < 0) | (seconds > LONGEST_S)).any():
        raise refusal(
            "capture-time-order",
            "line {line}: its timecode goes back, or lies over 4 hours after the first",
            line=numbers[is_wrong.argmax()],
        )
    return seconds
