"""One process's avatar, which says line after line and is loaded once."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import bpy
import numpy as np

from ... import files
from ...errors import LipSyncError, refusal
from ...formats.clips.clip import Clip
from ...formats.options import FaceOptions
from ...motion import Layer, MouthSettings, Span
from ...notices import Notice
from ...track import Track
from .. import baking
from ..animation import actions, keyframes
from ..avatars import Avatar
from ..baking import HandKeysInTheWay
from ..clips.models import Models
from ..clips.performing import Performed, Performer, Script
from ..keying.hand_edits import edits
from ..sequencer import stretching, strips
from ..storage import face_properties, lines, settings
from ..targets import kinds
from ..targets.mapping import reporting
from ..targets.rig import Rig
from ..transaction import assign, transaction
from .loading import frame_rate, scenes, vrm_file
from .options import SceneOptions

_LAST_FRAME = 1_048_574  # of any scene
_AS_IT_IS = FaceOptions()


class LoadedAvatar:
    def __init__(self, source: Path, options: SceneOptions, avatar: Avatar | None = None) -> None:
        """Load an avatar's file, or take an `avatar` that is in the scene already."""
        self.source, self._options = source, options
        self.avatar = avatar or scenes.open_avatar(source, options)
        self.needs_reload = False  # whether a line has changed the avatar for good
        self._warnings = self._silence_earlier_lines()
        self._warnings += frame_rate.change(options.fps) if options.fps else []
        scene = bpy.context.scene
        is_users_scene = options.scene_file or scenes.is_blend(source)
        self._frames = (scene.frame_start, scene.frame_end) if is_users_scene else (1, 1)
        self._models = Models(self.avatar, options.animation_only, True, _own_glb(source))

    @property
    def is_drawn(self) -> bool:
        face = self._rig().face
        return bool(face and face.switched)

    @cached_property
    def rig_found(self) -> Notice:
        """Which rig speaks, and which of its shapes do not. Ask after a bake, which may fetch its poses."""
        return reporting.summary(self._rig())

    def save_scene(
        self, track: Track, sound: Path | None, face: FaceOptions, path: Path, finish: files.Finish
    ) -> list[Notice]:
        """Write a .blend of the avatar saying one line. Returns warnings."""
        with self.saying(track, sound, face, self._frames) as warnings:
            scenes.save(path, finish)
        return warnings

    def line_clip(
        self, name: str, track: Track, face: FaceOptions, file_format: str
    ) -> tuple[Clip, list[Notice]]:
        self._last_frame_of(track)
        with self._directed(face, bool(track.capture)) as warnings:
            acting = face_properties.of_avatar(self.avatar) if self.avatar.settings.face else None
            directions = track.analysis.directions if track.analysis else ()
            performed = self._performer.line(Script(track, self._mouth_settings(), acting, directions))
            return self._clip(name, performed, track, file_format, warnings)

    def loop_clip(
        self, name: str, listening: bool, face: FaceOptions, file_format: str
    ) -> tuple[Clip, list[Notice]]:
        with self._directed(face) as warnings:
            performed = self._performer.loop(face_properties.of_avatar(self.avatar), listening)
            return self._clip(name, performed, None, file_format, warnings)

    def write_clips(self, clips: list[Clip], path: Path, file_format: str, finish: files.Finish) -> None:
        self._models.write(clips, path, file_format, finish)

    @contextmanager
    def saying(
        self, track: Track, sound: Path | None = None, face: FaceOptions = _AS_IT_IS, frames: Span = (1, 1)
    ) -> Iterator[list[Notice]]:
        """For the length of the block, the line is baked, and the scene spans it and `frames`.

        It gives the warnings.
        """
        scene, sound_end = bpy.context.scene, self._last_frame_of(track)
        with self._directed(face, bool(track.capture)) as warnings, ExitStack() as cleanup:
            acts, strip = self.avatar.settings.face, None
            assign(self.avatar.settings, "face", False, cleanup)  # until the scene has its frames
            with suppress(LipSyncError):  # we have analysed it, so the mouth can do without
                strip = strips.add(scene, sound) if sound else None
            if strip:
                cleanup.callback(strips.remove, strip)
            elif sound:
                warnings.append(
                    Notice("sound-left-out", "this Blender cannot play the audio, so it is left out")
                )
            told = {warning.code for warning in track.warnings}  # the caller has the track's own
            told |= {"tags-need-face"} if acts else set()
            notices = self._bake(track, strip)
            warnings += [_for_flags(notice) for notice in notices if notice.code not in told]
            cleanup.callback(baking.remove_lines, scene, self.avatar.root)
            last_move = stretching.scene_frame(scene, self._last_move())
            scene.frame_start, scene.frame_end = min(frames[0], 1), max(frames[1], sound_end, last_move)
            if acts:
                self.avatar.settings.face = True
                warnings += baking.bake_face(scene, self.avatar)
            yield warnings

    @cached_property
    def _performer(self) -> Performer:
        if self._options.mapping is not None:
            settings.set_mapping(self.avatar, self._options.mapping)
        with transaction() as undo:
            rig = settings.with_library_poses(self.avatar, undo)
            rig.prepare(undo)
        return Performer(rig)

    def _clip(
        self, name: str, performed: Performed, track: Track | None, file_format: str, warnings: list[Notice]
    ) -> tuple[Clip, list[Notice]]:
        clip = self._performer.clip(name, performed, track)
        self._models.require_room(clip, file_format)  # so that a clip that cannot be written fails alone
        return clip, [*warnings, *map(_for_flags, self._performer.take_warnings())]

    @contextmanager
    def _directed(self, face: FaceOptions, has_capture: bool = False) -> Iterator[list[Notice]]:
        """In this block the avatar has these settings, and errors name its file. It gives warnings."""
        stored, given = self.avatar.settings, face.given() | ({"face": True} if has_capture else {})
        try:
            with ExitStack() as restore:
                for name, value in (given | _look_settings(face.look_at)).items():
                    assign(stored, name, value, restore)
                yield self._warnings + face.warnings(stored.face)
        except LipSyncError as error:
            if "path" in error.notice.values:
                raise
            raise LipSyncError(_for_flags(error.notice).about(self.source)) from None

    def _rig(self) -> Rig:
        return Rig(self.avatar, self._options.mapping or settings.mapping(self.avatar))

    def _mouth_settings(self) -> MouthSettings:
        return replace(settings.mouth_settings(self.avatar), **self._options.mouth_settings)

    def _last_frame_of(self, track: Track) -> int:
        """Raises `LipSyncError` past Blender's limit."""
        if (last := 1 + math.ceil(track.duration * strips.frame_rate(bpy.context.scene))) > _LAST_FRAME:
            raise refusal(
                "too-many-frames",
                "longer than the limit of {limit:,} frames. Split it, or lower --fps",
                limit=_LAST_FRAME,
            )
        return last

    def _bake(self, track: Track, strip: strips.Strip | None) -> list[Notice]:
        root, mapping = self.avatar.root, self._options.mapping
        arguments = (bpy.context.scene, root, track, strip, 1, self._mouth_settings(), mapping)
        try:
            return baking.bake_track(*arguments)
        except HandKeysInTheWay as error:
            if self._options.hand_keys == "ASK" and self._plays_any_of_its_clips():
                actions.play_a_copy(root)
                self.needs_reload = True
                return baking.bake_track(*arguments, "REPLACE")
            if self._options.hand_keys == "ASK":
                raise refusal(
                    "choose-hand-keys-flag",
                    "{path}: {question}. Add --hand-keys keep or replace",
                    path=self.source,
                    question=error.notice,
                ) from None
        self.needs_reload = self._options.hand_keys == "REPLACE"
        return baking.bake_track(*arguments, self._options.hand_keys)

    def _plays_any_of_its_clips(self) -> bool:
        """The glTF importer keeps each clip on an NLA track, and plays the first. Nobody chose that one."""
        animation = self.avatar.root.animation_data
        if scenes.is_blend(self.source) or not animation:
            return False
        clips = {strip.action for track in animation.nla_tracks for strip in track.strips}
        return len(clips) > 1 and animation.action in clips

    def _silence_earlier_lines(self) -> list[Notice]:
        """An output has its own line alone, so lines that were baked into the avatar's file give way."""
        scene = bpy.context.scene
        if not (earlier := lines.of_avatar(scene, self.avatar)):
            return []
        marked = strips.by_identity(scene)
        for strip in (strip for line in earlier for strip in marked.get(line.strip_id, [])):
            strip.mute = True
        baking.remove_lines(scene, self.avatar.root)
        return [
            Notice(
                "earlier-lines-left-out",
                "the lines already baked in {path} are left out, and their strips muted",
                path=self.source,
            )
        ]

    def _last_move(self) -> int:
        """The frame on which the mouth is back at rest."""
        last = 0
        for target, listing in edits.listings(kinds.owners_of(self.avatar)).items():
            if listing.layer is not Layer.MOUTH:
                continue
            found = edits.present(edits.brief_history(target, listing))
            ours = found[found["author"] != edits.ANIMATOR]
            moves = keyframes.frames(ours)[1:][np.diff(keyframes.values(ours)) != 0]
            last = max(last, int(moves.max(initial=0)))
        return last


def _own_glb(source: Path) -> bytes:
    readers = {".glb": Path.read_bytes, ".vrm": vrm_file.as_glb}
    return readers[source.suffix.lower()](source) if source.suffix.lower() in readers else b""


def _look_settings(look_at: str | None) -> dict[str, object]:
    """Raises `LipSyncError` if the scene has no such thing."""
    if look_at is None:
        return {}
    scene, word = bpy.context.scene, look_at.lower()
    if word == "ahead" or (word == "camera" and scene.camera):
        return {"look_at": word}
    named = scene.objects.get(look_at) or next((o for o in scene.objects if o.name.lower() == word), None)
    if not named:
        raise refusal(
            "look-target-unknown",
            "there is no {name} to look at. Give ahead, camera or the name of an object in the avatar's file",
            name=look_at,
        )
    return {"look_at": "object", "look_object": named}


def _for_flags(notice: Notice) -> Notice:
    """The command line has no Rig tab to send the user to."""
    if "where" not in notice.values:
        return notice
    return notice.with_values(where=Notice("with-mapping-flag", "with --mapping"))
