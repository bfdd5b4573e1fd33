"""A made-up Live Link Face capture of two seconds, at 30 rows a second, which passes midnight.

The head is turned right, the eyes look down and the left brow is lowered. The left eye winks at 1 s, and the
jaw is open from 1.3 s to 1.7 s. The row at 0.5 s is dropped.
"""

from lipsync_addon.capture import ARKIT

_ANGLES = [part + angle for part in ("Head", "LeftEye", "RightEye") for angle in ("Yaw", "Pitch", "Roll")]
_COLUMNS = [name[0].upper() + name[1:] for name in ARKIT] + _ANGLES


def _row(frame):
    values = {"HeadYaw": 0.2, "LeftEyePitch": 0.1, "RightEyePitch": 0.1, "BrowDownLeft": 0.7}
    values |= {"EyeBlinkLeft": 1.05 * (frame == 60), "JawOpen": 0.6 * (78 <= frame <= 102)}
    second = ("23:59:59", "00:00:00", "00:00:01")[frame // 60]
    return ",".join([f"{second}:{frame % 60:02}.500", "61", *(str(values.get(n, 0.0)) for n in _COLUMNS)])


HEADER = ",".join(["Timecode", "BlendShapeCount", *_COLUMNS])
CAPTURE = "\n".join([HEADER, *(_row(frame) for frame in range(0, 121, 2) if frame != 30)]) + "\n"
