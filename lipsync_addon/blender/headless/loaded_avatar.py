"""One process's avatar, which says line after line and is loaded once."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ...errors import LipSyncError, refusal
from ...motion import Layer, Span
from ...notices import Notice, names_the_rig, quoted
from ...track import Track
from .. import baking
from ..animation import keyframes
from ..avatars import Avatar
from ..baking import HandKeysInTheWay
from ..keying.hand_edits import edits
from ..sequencer import stretching, strips
from ..storage import lines, settings
from ..targets import kinds
from ..targets.rig import Rig
from ..transaction import assign
from .export import clips, engines
from .export.glb import Clip
from .loading import scenes
from .options import SceneOptions

_LAST_FRAME = 1_048_574  # of any scene


class LoadedAvatar:
    def __init__(self, source: Path, options: SceneOptions, avatar: Avatar | None = None) -> None:
        """Load an avatar's file, or take an `avatar` that is in the scene already."""
        self.source, self._options = source, options
        self.avatar = avatar or scenes.open_avatar(source, options)
        self.needs_reload = False  # whether a line has changed the avatar for good
        self.rig_found = quoted("")  # what the last bake said of the rig
        self._warnings = self._silence_earlier_lines() + self._direct_the_face()
        scene = bpy.context.scene
        is_users_scene = options.scene_file or scenes.is_blend(source)
        self._frames = (scene.frame_start, scene.frame_end) if is_users_scene else (1, 1)
        self._models = engines.Models(source, self.avatar)
        self._models.restore_names(self.avatar)

    @property
    def is_drawn(self) -> bool:
        face = Rig(self.avatar, self._options.mapping or settings.mapping(self.avatar)).face
        return bool(face and face.switched)

    def write(
        self, track: Track, sound: Path | None, path: Path, file_format: str, name: str
    ) -> list[Notice]:
        """Write the avatar saying one line. Returns warnings."""
        if file_format == "glb":
            clip, warnings = self.clip(track, sound, name)
            self.write_clips([clip], path)
        elif file_format == "fbx":
            with self.saying(track, sound, as_clip=True) as warnings:
                clips.require_geometry(settings.rig(self.avatar))
                engines.write_fbx(self.avatar, name, path)
        else:
            with self.saying(track, sound, audible=True, frames=self._frames) as warnings:
                scenes.save(path)
        return warnings

    def clip(self, track: Track, sound: Path | None, name: str) -> tuple[Clip, list[Notice]]:
        with self.saying(track, sound, as_clip=True) as warnings:
            clip = clips.sample_clip(settings.rig(self.avatar), name)
        self._models.for_clip(clip)  # so that a clip that cannot be written fails alone
        return clip, warnings

    def write_clips(self, spoken: list[Clip], path: Path) -> None:
        self._models.for_clip(spoken[-1]).write(spoken, path)

    @contextmanager
    def saying(
        self,
        track: Track,
        sound: Path | None = None,
        audible: bool = False,
        frames: Span = (1, 1),
        as_clip: bool = False,
    ) -> Iterator[list[Notice]]:
        """For the length of the block, the line is baked, and the scene spans it and `frames`.

        It gives the warnings. With `as_clip`, the face starts and ends at rest, and time is not stretched.
        """
        scene = bpy.context.scene
        sound_end = 1 + math.ceil(track.duration * strips.frame_rate(scene))
        if sound_end > _LAST_FRAME:
            raise refusal(
                "too-many-frames",
                "longer than the limit of {limit:,} frames. Split it, or lower --fps",
                limit=_LAST_FRAME,
            )
        with ExitStack() as cleanup:
            if as_clip:
                assign(scene.render, "frame_map_new", scene.render.frame_map_old, cleanup)
            acts, strip = self.avatar.settings.face, None
            assign(self.avatar.settings, "face", False, cleanup)  # until the scene has its frames
            with suppress(LipSyncError):  # we have analysed it, so the mouth can do without
                strip = strips.add(scene, sound) if sound else None
            if strip:
                cleanup.callback(strips.remove, strip)
            told = {warning.code for warning in track.warnings}  # the caller has the track's own
            notices = [_for_flags(notice) for notice in self._bake(track, strip) if notice.code not in told]
            self.rig_found = next(filter(names_the_rig, notices))
            warnings = [notice for notice in notices if notice != self.rig_found]
            if audible and sound and not strip:
                warnings.append(
                    Notice("sound-left-out", "this Blender cannot play the sound, so it is left out")
                )
            cleanup.callback(baking.remove_lines, scene, self.avatar.root)
            last_move = stretching.scene_frame(scene, self._last_move())
            scene.frame_start, scene.frame_end = min(frames[0], 1), max(frames[1], sound_end, last_move)
            if acts:
                warnings += self._act(track, as_clip, cleanup)
            yield self._warnings + warnings

    def _bake(self, track: Track, strip: strips.Strip | None) -> list[Notice]:
        mouth_settings = replace(settings.mouth_settings(self.avatar), **self._options.mouth_settings)
        arguments = (
            bpy.context.scene,
            self.avatar.root,
            track,
            strip,
            1,
            mouth_settings,
            self._options.mapping,
        )
        try:
            return baking.bake_track(*arguments)
        except HandKeysInTheWay as error:
            if self._options.hand_keys == "ASK":
                raise refusal(
                    "choose-hand-keys-flag",
                    "{path}: {question}. Add --hand-keys keep or replace",
                    path=self.source,
                    question=error.notice,
                ) from None
        except LipSyncError as error:
            raise LipSyncError(_for_flags(error.notice).about(self.source)) from None
        self.needs_reload = self._options.hand_keys == "REPLACE"
        return baking.bake_track(*arguments, self._options.hand_keys)

    def _direct_the_face(self) -> list[Notice]:
        for name, value in self._options.acting.items():
            setattr(self.avatar.settings, name, value)
        if self._options.acting and not self.avatar.settings.face:
            return [Notice("needs-face-flag", "--mood and --seed do nothing without --face")]
        return []

    def _act(self, track: Track, as_clip: bool, cleanup: ExitStack) -> list[Notice]:
        stored = self.avatar.settings
        stored.face = True
        stored.face_clip = zlib.crc32(ascii(track.cues).encode()) >> 1  # or all lines would blink alike
        assign(stored, "face_from_rest", as_clip or stored.face_from_rest, cleanup)
        return baking.bake_face(bpy.context.scene, self.avatar)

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


def _for_flags(notice: Notice) -> Notice:
    """The command line has no Rig panel to send the user to."""
    if "where" not in notice.values:
        return notice
    return notice.with_values(where=Notice("with-mapping-flag", "with --mapping"))
