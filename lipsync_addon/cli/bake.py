"""`lipsync bake`: lines onto an avatar, saved as scenes or models."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..blender.headless.options import SceneOptions
from ..errors import LipSyncError, refusal
from ..files import valid_name
from ..notices import Notice
from ..track import Track
from . import batch, inputs, staging
from .process import UsageError

if TYPE_CHECKING:
    from ..blender.headless.export.glb import Clip
    from ..blender.headless.loaded_avatar import LoadedAvatar

_FORMATS = ("blend", "glb", "fbx")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--avatar", type=Path, metavar="FILE", help="a .glb, .gltf, .vrm, .fbx or .blend file")
    add(
        "--input",
        nargs="+",
        action="extend",
        type=inputs.file_or_folder,
        metavar="FILE|FOLDER",
        help="sounds, lip sync files, or folders of them",
    )
    add("-o", "--output", metavar="FILE|FOLDER", help="default: beside each input")
    add("-f", "--format", type=str.lower, choices=_FORMATS, help="default: the output's suffix, else blend")
    add("--one-file", action="store_true", help="make all lines named clips of one .glb")
    add(
        "--hand-keys",
        choices=("keep", "replace"),
        default="ask",
        help="what becomes of keys that the mouth already has",
    )
    staging.add_arguments(parser)
    batch.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = replace(staging.options(args), hand_keys=args.hand_keys.upper())
    args.avatar = args.avatar or options.scene_file
    if not (args.avatar or args.list):
        raise UsageError(Notice("no-avatar-given", "no avatar: give --avatar, or a --list with avatars"))
    if args.one_file and (args.format not in (None, "glb") or args.shard != (1, 1)):
        raise UsageError(
            Notice(
                "one-file-options", "--one-file writes one .glb, so it takes no other format and no --shard"
            )
        )
    if args.avatar and not args.avatar.is_file():
        raise refusal("avatar-missing", "{path}: no such avatar file", path=args.avatar)
    staging.start_blender()
    baker = _Baker(options)
    reads = [path for path in (args.mapping, options.scene_file) if path]
    if args.one_file:
        return batch.run(
            args, batch.Task(baker.gather, ("glb",), options, reads, baker.write_gathered, staging.decode)
        )
    return batch.run(args, batch.Task(baker.write, _FORMATS, options, reads, decode=staging.decode))


class _Baker:
    def __init__(self, options: SceneOptions) -> None:
        self._options = options
        self._loaded: LoadedAvatar | None = None
        self._refusals: dict[Path, Notice] = {}
        self._clips: list[Clip] = []

    def write(self, job: batch.BatchJob, track: Track) -> list[Notice]:
        loaded = self._avatar_for(job)
        warnings = loaded.write(track, _sound(job), job.output, job.format, valid_name(job.input.stem))
        return [*warnings, loaded.rig_found]

    def gather(self, job: batch.BatchJob, track: Track) -> list[Notice]:
        if self._clips and self._loaded and job.avatar != self._loaded.source:
            raise refusal(
                "one-file-avatar",
                "--one-file has {first} as its avatar, not {other}",
                first=self._loaded.source,
                other=job.avatar,
            )
        loaded = self._avatar_for(job)
        clip, warnings = loaded.clip(track, _sound(job), valid_name(job.name))
        self._clips.append(clip)
        return [*warnings, loaded.rig_found]

    def write_gathered(self, job: batch.BatchJob) -> None:
        self._avatar_for(job).write_clips(self._clips, job.output)

    def _avatar_for(self, job: batch.BatchJob) -> LoadedAvatar:
        if not job.avatar:
            raise refusal("no-avatar-in-row", "no avatar: give --avatar, or one in its row of the list")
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


def _sound(job: batch.BatchJob) -> Path | None:
    return job.input if inputs.is_sound(job.input) else None
