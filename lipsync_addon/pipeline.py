"""From a sound file to a `Track`."""

from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path

from . import motion
from .dialog import Dialog
from .errors import LipSyncError
from .speech.hearing import hear
from .speech.sound import UndecodableSound
from .track import Track

Decoder = Callable[[Path, Path], object]  # writes the sound of the first file as the second, a WAV file


def analysis(
    sound: Path,
    dialog: Dialog | str | None = None,
    *,
    quality: str | None = None,
    channel: int | str | None = None,
    decode: Decoder | None = None,
) -> Generator[float, None, Track]:
    """Analyse a sound in short slices, yielding the share done, so that a window can stay alive.

    `decode` is for what soundfile cannot read, such as m4a and video.
    """
    try:
        return motion.from_analysis((yield from hear(sound, dialog, quality=quality, channel=channel)))
    except UndecodableSound:
        if not decode:
            raise
    from tempfile import TemporaryDirectory  # slow to import, and seldom needed

    with TemporaryDirectory() as folder:
        try:
            decode(sound, decoded := Path(folder, "decoded.wav"))
            heard = yield from hear(decoded, dialog, quality=quality, channel=channel)
        except LipSyncError as error:
            raise about_file(sound, error) from error
    return motion.from_analysis(replace(heard, sound_file=sound.name))


def about_file(path: Path, error: LipSyncError) -> LipSyncError:
    """An error about a temporary copy, reworded to name the user's file."""
    return LipSyncError(
        error.notice.with_values(path=path) if "path" in error.notice.values else error.notice
    )
