"""`lipsync download`: the models that the zips hold, for an install by pip, and larger transcribers."""

from __future__ import annotations

import argparse

from .. import steps
from ..speech import encoder_file
from ..speech.voices import model_file as voice_file
from ..speech.whisper.model_files import RELEASES
from . import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sizes = ", ".join(f"{name} {release.size / 1e6:.0f} MB" for name, release in RELEASES.items())
    parser.add_argument(
        "--transcriber",
        type=str.lower,
        choices=RELEASES,
        default="tiny",
        help=f"also fetch a larger Whisper, which writes words down better and more slowly ({sizes})",
    )
    parser.epilog = (
        f"It fetches whisper-tiny and a voice encoder once (168 MB), and keeps 51 MB in "
        f"{encoder_file.user_folder()}, or in the folder that {encoder_file.FOLDER_VARIABLE} names."
    ).replace("%", "%%")


def run(args: argparse.Namespace) -> int:
    from ..speech import download

    for name in dict.fromkeys(("tiny", args.transcriber)):
        folder, is_new = encoder_file.searched_folders()[0], False
        if not download.is_installed(name, folder):  # the first folder may be the extension's own
            folder = encoder_file.download_folder()
            with console.Progress() as progress:
                is_new = steps.finish(download.install(name, folder), progress.show)
        console.say(f"whisper-{name} is {'now' if is_new else 'already'} in {folder}")
    if not voice_file.is_in(folder := encoder_file.searched_folders()[0]):
        is_new = download.install_voice_encoder(folder := encoder_file.download_folder())
        console.say(f"The voice encoder is {'now' if is_new else 'already'} in {folder}")
    return 0
