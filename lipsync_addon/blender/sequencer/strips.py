"""Finding, adding and recognising sound strips, in any version of Blender."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import Context, Scene

from ...errors import refusal
from ...files import valid_name
from . import stand_ins
from .stand_ins import StandIn

Strip = Any  # SoundSequence up to Blender 4.3, then SoundStrip; or a StandIn

_MARK = "lipsync"  # a custom property, "<id> <name at the time>", that outlives renaming


class Timing(NamedTuple):
    """Where a strip stands, in scene frames."""

    origin: float  # where second 0 of its file would play
    first: float
    last: float
    retiming: tuple[int, ...] = ()


def edit_scene(context: Context) -> Scene:
    """The scene whose strips the user sees: from Blender 5.0 a workspace may show another scene's."""
    shown = getattr(context.workspace, "sequencer_scene", None)
    shot: Any = context.scene
    others = sounds(shown) if shown and shown != shot else ()
    # A scene that only plays the shot's own audio, as the subtitled one does, has nothing to add.
    return shown if any(_source_scene(sound) != shot for sound in others) else shot  # type: ignore[return-value]


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def everything(scene: Scene) -> list[Strip]:
    editor = scene.sequence_editor
    return list(_either(editor, "strips_all", "sequences_all")) if editor else []


def sounds(scene: Scene) -> list[Strip]:
    """The sound strips, those in meta strips included, and what stands in for one, in the order of time."""
    own = everything(scene)
    found = [strip for strip in own if strip.type == "SOUND"]
    found += [sound for strip in own if strip.type == "SCENE" for sound in _in_scene_strip(strip)]
    found += stand_ins.of_speakers(scene) if bpy.data.speakers else ()
    return sorted(found, key=lambda strip: (_ends(strip), strip.channel))


def sounds_of(strip: Strip) -> list[Strip]:
    """The sound strips that a user means by a strip: itself, or a meta, scene or movie strip's."""
    if strip.type == "SOUND":
        return [strip]
    candidates = sounds(strip.id_data)
    if strip.type == "MOVIE":
        start, end = _ends(strip)
        beside = [s for s in candidates if _ends(s)[0] < end and start < _ends(s)[1]]
        return [s for s in beside if s.sound and s.sound.filepath == strip.filepath]
    return [sound for sound in candidates if strip in (getattr(sound, "holder", None), *_nesting(sound))]


def active(scene: Scene) -> Strip | None:
    return scene.sequence_editor.active_strip if scene.sequence_editor else None


def activate(strip: Strip) -> None:
    """As a click on it does."""
    if isinstance(strip, StandIn):
        if not strip.channel:
            return
        strip = strip.holder
    for other in everything(strip.id_data):
        other.select = other == strip
    strip.id_data.sequence_editor.active_strip = strip


def channel_of(strip: Strip) -> int:
    """The channel on which the strip is seen from the top level. A Speaker's is 0."""
    return _nesting(strip)[-1].channel


def channel_name(scene: Scene, channel: int) -> str:
    return _channel(scene.sequence_editor, channel).name


def is_audible(strip: Strip) -> bool:
    _, first, last, _ = timing(strip)
    return first < last and not _is_muted(strip)


def timing(strip: Strip) -> Timing:
    starts, ends = zip(*map(_ends, _nesting(strip)), strict=True)
    if isinstance(strip, StandIn):
        speed = () if strip.speed == 1 else (round((strip.speed or 0) * 10_000),)
        return Timing(strip.origin, max(starts), min(ends), speed + _stretched_metas(strip))
    origin = _origin(strip) + getattr(strip, "sound_offset", 0.0) * frame_rate(strip.id_data)
    retiming = tuple(key.timeline_frame for key in getattr(strip, "retiming_keys", ()))
    retiming += _stretched_metas(strip)
    return Timing(origin, max(starts), min(ends), retiming)


def timing_in(shot: Scene, strip: Strip) -> Timing:
    """The same in the frames of a shot, which the strip's scene may show in a scene strip."""
    origin, first, last, retiming = timing(strip)
    offset = shot_offset(shot, strip)
    return Timing(origin + offset, first + offset, last + offset, retiming)


def shot_offset(shot: Scene, strip: Strip) -> float:
    """From a frame of the strip's scene to the shot's frame that is shown with it, in the nearest cut."""
    if strip.id_data == shot:
        return 0
    _, first, last, _ = timing(strip)
    cuts = [each for each in everything(strip.id_data) if each.type == "SCENE" and each.scene == shot]

    def fit(cut: Strip) -> tuple[bool, float]:
        return not _is_muted(cut), min(_ends(cut)[1], last) - max(_ends(cut)[0], first)

    if _source_scene(strip) == shot:
        cuts = [strip.holder]
    return shot.frame_start - _origin(max(cuts, key=fit)) if cuts else 0


def frames_of(strip: Strip) -> range:
    """Those that a strip of any kind covers."""
    return range(*_ends(strip))


def is_retimed(strip: Strip, duration: float) -> bool:
    """Whether a strip of a sound this long may play at another speed."""
    if _stretched_metas(strip):
        return True
    if isinstance(strip, StandIn):
        return strip.speed != 1
    if hasattr(strip, "retiming_keys"):
        return len(strip.retiming_keys) > 0
    # Blender 4.2 and 4.3 hide a sound's retiming keys from Python.
    length = strip.frame_duration + strip.animation_offset_start + strip.animation_offset_end
    return strip.show_retiming_keys or abs(length - duration * frame_rate(strip.id_data)) > 2


def add(scene: Scene, path: Path, frame: int = 1) -> Strip | None:
    """Put a sound file on a new channel. None where Blender was built without sound."""
    if not bpy.app.build_options.audaspace:  # type: ignore[attr-defined]
        return None
    if not path.is_file() or valid_name(str(path.absolute())) != str(path.absolute()):  # as Blender sees it
        raise refusal("no-such-sound", "{path}: no such file. Choose an audio file", path=path)
    channel = max((strip.channel for strip in everything(scene)), default=0) + 1
    if not scene.sequence_editor:
        scene.sequence_editor_create()
    strip = top_level(scene).new_sound(path.stem, str(path.absolute()), channel, frame)
    if _ends(strip)[1] - frame <= 1:
        remove(strip)
        raise refusal(
            "no-sound-in-file",
            "{path}: Blender finds no audio in this file. Choose an audio or video file",
            path=path,
        )
    strip.show_waveform = True
    return strip


def remove(strip: Strip) -> None:
    """Take back `add`."""
    sound = strip.sound
    top_level(strip.id_data).remove(strip)
    if sound and not sound.users:
        bpy.data.sounds.remove(sound)


def move(strip: Strip, frames: int) -> None:
    """Move a strip in time, together with the meta strips around it."""
    outermost = _nesting(strip)[-1]
    start = "content_start" if hasattr(outermost, "content_start") else "frame_start"
    setattr(outermost, start, getattr(outermost, start) + frames)


def by_identity(scene: Scene) -> dict[str, list[Strip]]:
    """The marked strips of all scenes. Splitting and duplicating copy a mark: the original comes first."""
    found: dict[str, list[Strip]] = {}
    for source in (scene, *(other for other in bpy.data.scenes if other != scene)):
        here: dict[str, list[Strip]] = {}
        for strip in sorted(sounds(source), key=lambda s: name_when_marked(s) != s.name):
            if _MARK in strip:
                here.setdefault(mark_of(strip), []).append(strip)
        found = here | found
    return found


def mark_of(strip: Strip) -> str:
    """The id on a strip, which it may have from the strip that it was split from."""
    return strip.get(_MARK, "").partition(" ")[0]


def name_when_marked(strip: Strip) -> str:
    return strip.get(_MARK, "").partition(" ")[2]


def mark(strip: Strip, marked: dict[str, list[Strip]], undo: ExitStack) -> str:
    """Make sure that an id leads to this very strip, and return it. `marked` is `by_identity`."""
    is_original = marked.get(mark_of(strip), [])[:1] == [strip]
    identity = mark_of(strip) if is_original else uuid.uuid4().hex
    if _MARK in strip:
        undo.callback(strip.__setitem__, _MARK, strip[_MARK])
    else:
        undo.callback(strip.__delitem__, _MARK)
    strip[_MARK] = f"{identity} {strip.name}"
    return identity


def _origin(strip: Strip) -> float:
    start = _either(strip, "content_start", "frame_start")
    return start - _either(strip, "content_trim_start", "animation_offset_start")


def _is_muted(strip: Strip) -> bool:
    levels = _nesting(strip)
    holders = [*levels[1:], strip.id_data.sequence_editor]
    return any(
        level.mute or (level.channel and _channel(holder, level.channel).mute)
        for level, holder in zip(levels, holders, strict=True)
    )


def _source_scene(sound: Strip) -> Scene:
    """The scene that has the sound itself, and not through a scene strip."""
    return sound.holder.scene if isinstance(sound, StandIn) and sound.channel else sound.id_data


def _in_scene_strip(holder: Strip) -> Iterator[StandIn]:
    """The other scene plays from its first frame, in its own seconds. Its scene strips are not followed."""
    scene, inner = holder.id_data, holder.scene
    if not inner or inner == scene:
        return
    pace, (start, end) = frame_rate(scene) / frame_rate(inner), _ends(holder)
    for sound in (
        *(each for each in everything(inner) if each.type == "SOUND"),
        *stand_ins.of_speakers(inner),
    ):
        *frames, retiming = timing(sound)
        origin, first, last = (_origin(holder) + (frame - inner.frame_start) * pace for frame in frames)
        place = origin, max(first, start), min(last, end), holder.channel
        mute = holder.mute or not is_audible(sound)
        speed = (
            None
            if len(getattr(holder, "retiming_keys", ()))
            else getattr(sound, "speed", None if retiming else 1)
        )
        yield StandIn(
            scene, f"{holder.name}: {sound.name}", sound.sound, holder, sound.name, *place, mute, speed
        )


def _nesting(strip: Strip) -> list[Strip]:
    """The strip and the meta strips around it, from the inside out."""
    meta = strip.parent_meta()
    return [strip, *_nesting(meta)] if meta else [strip]


def _stretched_metas(strip: Strip) -> tuple[int, ...]:
    """The lengths of the retimed meta strips around a strip. Python cannot see their retiming keys."""
    lengths = []
    for meta in _nesting(strip)[1:]:
        starts, ends = zip(*map(_ends, _either(meta, "strips", "sequences")), strict=True)
        length = _either(meta, "content_duration", "frame_duration")
        # One that a script has filled keeps the length of an empty one, which is 1.
        if length > 1 and abs(length - (max(ends) - min(starts))) > 1:
            lengths.append(length)
    return tuple(lengths)


def _channel(holder: Any, number: int) -> Any:
    channels = holder.channels
    return channels[number - getattr(channels[0], "number", 0)]


def _ends(strip: Strip) -> tuple[Any, Any]:
    if isinstance(strip, StandIn):
        return strip.first, strip.last
    return (
        _either(strip, "left_handle", "frame_final_start"),
        _either(strip, "right_handle", "frame_final_end"),
    )


def top_level(scene: Scene) -> Any:
    return _either(scene.sequence_editor, "strips", "sequences")


def _either(owner: object, name: str, former_name: str) -> Any:
    return getattr(owner, name if hasattr(owner, name) else former_name)
