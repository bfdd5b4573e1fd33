"""`lipsync preview`: a line as a video of the face, with sound."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from .. import backups
from ..errors import refusal
from ..notices import Notice
from . import console, face_flags, inputs, staging
from .process import UsageError

_SMALLEST, _LARGEST = 32, 4096


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--avatar",
        type=Path,
        metavar="FILE",
        help="a .glb, .gltf, .vrm, .fbx or .blend (default: the demo head)",
    )
    add(
        "--mouths", type=Path, metavar="FOLDER", help="pictures named for their shapes, in place of an avatar"
    )
    add("--input", type=Path, metavar="FILE", help="an audio or lip sync file (default: the demo's line)")
    add("-o", "--output", type=Path, metavar="FILE", help="an .mp4 (default: NAME.preview.mp4)")
    add("--size", type=_size, default=480, metavar="PIXELS", help="width and height (default: 480)")
    add("--subtitles", action="store_true", help="show the words, which a text or --transcribe gives")
    inputs.add_arguments(parser)
    staging.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    line = args.input or staging.DEMO_SOUND
    output = args.output or Path(f"{line.stem}.preview.mp4")
    if output.suffix.lower() != ".mp4":
        raise UsageError(
            Notice("wrong-suffix", "{path}: the name must end in {suffix}", path=output, suffix=".mp4")
        )
    if args.mouths and args.avatar:
        raise UsageError(Notice("mouths-and-avatar", "give --mouths or --avatar, but not both"))
    if not (args.input or args.dialog):
        args.dialog_beside = True
    options = replace(staging.options(args), hand_keys="REPLACE")  # nothing is saved, so no keyframe is lost
    staging.start_blender()
    from ..blender.headless.demo import stage
    from ..blender.headless.loaded_avatar import LoadedAvatar
    from ..blender.headless.preview import film, flat_stage, portrait

    track = face_flags.capture(args).added_to(inputs.load_one(line, args, staging.decode))
    if args.subtitles and not track.words:
        raise refusal("subtitles-need-words", "--subtitles needs words. Give a text, or --transcribe")
    of_the_stage: list[Notice] = []
    if args.mouths:
        loaded, of_the_stage = flat_stage.load_pictures(args.mouths, options)
    elif avatar := args.avatar or options.scene_file:
        loaded = LoadedAvatar(avatar, options)
        if loaded.is_drawn:
            flat_stage.set_stage(loaded)
        else:
            of_the_stage = [notice.about(avatar) for notice in portrait.set_stage(loaded)]
    else:
        loaded = stage.load(options)
    for notice in of_the_stage:
        console.say(f"warning: {notice}")
    with loaded.saying(track, line if inputs.is_sound(line) else None, face_flags.face(args)) as warnings:
        for warning in warnings:
            console.say(f"warning: {line}: {warning}")
        with console.Progress() as progress:
            film.render(output, args.size, args.subtitles, progress.show, backups.keeping(console.warn))
    console.say(loaded.rig_found)
    console.say(f"{line} -> {output}")
    return 0


def _size(text: str) -> int:
    if not _SMALLEST <= int(text) <= _LARGEST or int(text) % 2 != 0:
        raise argparse.ArgumentTypeError(
            Notice(
                "size-range",
                "it must be an even number from {smallest} to {largest}",
                smallest=_SMALLEST,
                largest=_LARGEST,
            )
        )
    return int(text)
