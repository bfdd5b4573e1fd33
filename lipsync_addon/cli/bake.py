"""`lipsync bake`: lines onto an avatar, saved as scenes or models."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..blender.headless.options import SceneOptions
from ..errors import LipSyncError, refusal
from ..files import Finish, valid_name
from ..formats.clips.clip import Clip
from ..notices import Notice
from ..track import Track
from . import batch, inputs, staging
from .process import UsageError

if TYPE_CHECKING:
    from ..blender.headless.loaded_avatar import LoadedAvatar

_CLIP_FORMATS = ("glb", "fbx", "vrm")
_FORMATS = ("blend", *_CLIP_FORMATS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--avatar", type=Path, metavar="FILE", help="a .glb, .gltf, .vrm, .fbx or .blend file")
    add(
        "--input",
        nargs="+",
        action="extend",
        type=inputs.file_or_folder,
        metavar="FILE|FOLDER",
        help="audio files, lip sync files, or folders of them",
    )
    add("-o", "--output", metavar="FILE|FOLDER", help="default: beside each input")
    add("-f", "--format", type=str.lower, choices=_FORMATS, help="default: the output's suffix, else blend")
    add(
        "--hand-keys",
        choices=("keep", "replace"),
        default="ask",
        help="in a .blend, what becomes of keyframes that the mouth already has",
    )
    add = parser.add_argument_group("clips for games", "With these, the default format is glb.").add_argument
    add("--animation-only", action="store_true", help="write only what moves, to play on the avatar's file")
    add("--one-file", action="store_true", help="make all lines named clips of one file")
    add("--loops", action="store_true", help="add the clips idle and listen for each mood; implies --face")
    staging.add_arguments(parser)
    batch.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = replace(
        staging.options(args), hand_keys=args.hand_keys.upper(), animation_only=args.animation_only
    )
    args.avatar, args.face = args.avatar or options.scene_file, args.loops or args.face
    if not (args.avatar or args.list):
        raise UsageError(Notice("no-avatar-given", "no avatar: give --avatar, or a --list with avatars"))
    formats, named = _formats(args), Path(args.output or "").suffix.lower()[1:]
    is_one_file = args.one_file or (args.loops and named in formats)  # where else could the loops go?
    if is_one_file and args.shard != (1, 1):
        raise UsageError(Notice("one-file-shard", "--one-file cannot be used with --shard"))
    if args.avatar and not args.avatar.is_file():
        raise refusal("avatar-missing", "{path}: no such avatar file", path=args.avatar)
    staging.start_blender()
    baker = _Baker(options, is_one_file)
    task = batch.Task(
        baker.bake_line,
        formats,
        options,
        reads=[path for path in (args.mapping, options.scene_file) if path],
        write_gathered=baker.write_gathered if is_one_file else None,
        decode=staging.decode,
        work_on_loop=baker.bake_loop if args.loops else None,
    )
    return batch.run(args, task)


def _formats(args: argparse.Namespace) -> tuple[str, ...]:
    """Those that can hold what was asked for."""
    if not (args.animation_only or args.one_file or args.loops):
        return _FORMATS
    formats = _CLIP_FORMATS[:2] if args.animation_only else _CLIP_FORMATS
    if {args.format, Path(args.output or "").suffix.lower()[1:]} & (set(_FORMATS) - set(formats)):
        raise UsageError(
            Notice("clips-format", "--animation-only, --one-file and --loops write a .glb or an .fbx")
        )
    return formats


class _Baker:
    def __init__(self, options: SceneOptions, is_one_file: bool) -> None:
        self._options, self._is_one_file = options, is_one_file
        self._loaded: LoadedAvatar | None = None
        self._refusals: dict[Path, Notice] = {}
        self._gathered: list[Clip] = []

    def bake_line(self, job: batch.BatchJob, track: Track, finish: Finish) -> batch.Outcome:
        loaded = self._avatar_for(job)
        if job.format == "blend":
            warnings = loaded.save_scene(
                track, job.input if job.has_audio else None, job.face, job.output, finish
            )
        else:
            clip, warnings = loaded.line_clip(self._clip_name(job), track, job.face, job.format)
            self._deliver(clip, job, finish)
        return batch.Outcome(warnings, loaded.rig_found.values["rig"])

    def bake_loop(self, job: batch.BatchJob, finish: Finish) -> batch.Outcome:
        loaded = self._avatar_for(job)
        clip, warnings = loaded.loop_clip(self._clip_name(job), job.loop == "listen", job.face, job.format)
        self._deliver(clip, job, finish)
        return batch.Outcome(warnings, loaded.rig_found.values["rig"])

    def write_gathered(self, job: batch.BatchJob, finish: Finish) -> None:
        self._avatar_for(job).write_clips(self._gathered, job.output, job.format, finish)

    def _clip_name(self, job: batch.BatchJob) -> str:
        return valid_name(job.name) if self._is_one_file else job.clip_name

    def _deliver(self, clip: Clip, job: batch.BatchJob, finish: Finish) -> None:
        if self._is_one_file:
            self._gathered.append(clip)
        else:
            self._avatar_for(job).write_clips([clip], job.output, job.format, finish)

    def _avatar_for(self, job: batch.BatchJob) -> LoadedAvatar:
        if not job.avatar:
            raise refusal("no-avatar-in-row", "no avatar: give --avatar, or one in its row of the list")
        if self._gathered and self._loaded and job.avatar != self._loaded.source:
            raise refusal(
                "one-file-avatar",
                "--one-file has {first} as its avatar, not {other}",
                first=self._loaded.source,
                other=job.avatar,
            )
        if job.avatar in self._refusals:
            raise LipSyncError(self._refusals[job.avatar])
        if not self._loaded or self._loaded.source != job.avatar or self._loaded.needs_reload:
            from ..blender.headless.loaded_avatar import LoadedAvatar

            self._loaded = None  # a load that fails has still closed the earlier avatar
            try:
                self._loaded = LoadedAvatar(job.avatar, self._options)
            except LipSyncError as error:
                self._refusals[job.avatar] = error.notice
                raise
        return self._loaded
