"""Blender's own mixer, for what only it knows: how to decode m4a and video, and how retimed strips play."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import bpy
import numpy as np
from bpy.types import Scene, Sound

from ...errors import refusal
from ...track import LONGEST_S
from . import strips
from .stand_ins import StandIn

_RAMP_RATE = 8000


def decode(source: Path, target: Path, sound: Sound | None = None) -> None:
    """Write a file's sound as a WAV file. `sound` is Blender's own of that file, if it has one."""
    with _scratch(bpy.data.scenes.new("Lip Sync")) as scene, ExitStack() as cleanup:
        scene.render.fps = 100
        strip = strips.add(scene, source)
        if strip is None:
            raise refusal(
                "cannot-decode-without-sound",
                "{path}: this Blender was built without audio. Convert the file to WAV",
                path=source,
            )
        if sound:
            loaded, strip.sound = strip.sound, sound  # which knows how late a video's sound track starts
            if not loaded.users:  # Blender 5 may have found it among those that it has
                bpy.data.sounds.remove(loaded)
        else:
            cleanup.callback(strips.remove, strip)
        frames = int(strips.timing(strip).last) - 1
        if frames > LONGEST_S * scene.render.fps:
            raise refusal(
                "decoded-too-long",
                "{path}: longer than the limit of {hours} hours",
                path=source,
                hours=LONGEST_S // 3600,
            )
        _mix(scene, 1, frames, target, "S16", block=16384)


def heard_seconds(strip: strips.Strip, duration: float) -> tuple[np.ndarray, np.ndarray]:
    """The frames on which a retimed strip plays, and the second of its file that each one plays.

    Python cannot read where a retiming key points to. So a copy of the strip plays a ramp on the left
    and a constant on the right: their ratio is the time, whatever the volume.
    """
    if isinstance(strip, StandIn):
        return _at_even_speed(strip, duration)
    import soundfile  # late, because Windows cannot remove an extension whose libraries are loaded

    origin, first, last, _ = strips.timing(strip)
    # Blender 4 takes the speed on the frames before a sound from uninitialised memory, which can silence
    # the mix or crash. So the copy starts on frame 0, and has no such frames.
    earlier = max(math.ceil(origin), 0)
    mixed_from = max(first, earlier)
    frames = np.arange(mixed_from, last)
    with TemporaryDirectory() as folder, _scratch(strip.id_data.copy()) as scene, ExitStack() as cleanup:
        ramp = np.linspace(0, 0.5, round(duration * _RAMP_RATE), endpoint=False, dtype=np.float32)
        path, mix = Path(folder, "ramp.wav"), Path(folder, "mix.wav")
        soundfile.write(path, np.column_stack([ramp, np.full_like(ramp, 0.5)]), _RAMP_RATE, "FLOAT")
        sound = bpy.data.sounds.load(str(path))
        cleanup.callback(bpy.data.sounds.remove, sound)
        copy = _solo(scene, strip.name)
        copy.sound = sound
        strips.move(copy, -earlier)
        _mix(scene, int(first) - earlier, int(last) - earlier, mix, "F32", block=128)
        samples, rate = soundfile.read(mix, dtype="float32")
    at = ((frames - mixed_from) / strips.frame_rate(strip.id_data) * rate).astype(int)
    left, right = samples[np.minimum(at, len(samples) - 1)].T
    steady = np.abs(right - np.median(right)) < 0.02 * np.median(right)  # not where it fades in or out
    if steady.sum() < 2:
        raise refusal(
            "retimed-silent",
            "{strip} is retimed, and nothing of it is heard. Reset its retiming",
            strip=strip.name,
        )
    return frames[steady], np.maximum.accumulate(left[steady] / right[steady]) * duration


def _at_even_speed(strip: StandIn, duration: float) -> tuple[np.ndarray, np.ndarray]:
    if not strip.speed or strip.speed == 1:  # then it is a meta strip around it that is retimed
        raise refusal(
            "retimed-in-scene-strip",
            "{strip} is retimed, in a scene strip. Put its audio on a strip of this scene",
            strip=strip.name,
        )
    seconds = np.array([0, duration])
    return strip.origin + seconds / strip.speed * strips.frame_rate(strip.id_data), seconds


def _solo(scene: Scene, name: str) -> strips.Strip:
    """Leave a scene with one strip to hear, played plainly."""
    scene.animation_data_clear()
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for part in list(scene.collection.objects):
        scene.collection.objects.unlink(part)
    for strip in strips.everything(scene):
        strip.mute = strip.type != "META" and strip.name != name
        if strip.name == name:
            chosen = strip
    # A strip that is moved onto another changes channel.
    for channel in scene.sequence_editor.channels:  # type: ignore[union-attr]
        channel.mute = False
    chosen.modifiers.clear()
    chosen.volume, chosen.pan, scene.audio_volume = 1.0, 0.0, 1.0
    if hasattr(chosen, "pitch_correction"):
        chosen.pitch_correction = False
    return chosen


def _mix(
    scene: Scene, first: int, last: int, target: Path, sample_format: Literal["S16", "F32"], block: int
) -> None:
    scene.frame_start, scene.frame_end = first, last
    if output := scene.render.ffmpeg:
        output.audio_channels, output.audio_volume = "STEREO", 1.0
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        bpy.ops.sound.mixdown(
            filepath=str(target), container="WAV", codec="PCM", format=sample_format, accuracy=block
        )


@contextmanager
def _scratch(scene: Scene) -> Iterator[Scene]:
    try:
        yield scene
    finally:
        bpy.data.scenes.remove(scene)
