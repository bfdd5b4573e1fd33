"""`lipsync download`: the encoder, for an install by pip."""

from __future__ import annotations

import argparse

from ..speech import encoder_file
from . import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        f"It fetches 151 MB once, and keeps 16 MB in {encoder_file.user_folder()}, "
        f"or in the folder that {encoder_file.FOLDER_VARIABLE} names."
    ).replace("%", "%%")


def run(args: argparse.Namespace) -> int:
    if (bundled := encoder_file.BUNDLED / encoder_file.FILE_NAME).exists():
        encoder_file.checked_bytes(bundled)
        console.say(f"The extension already holds the encoder: {bundled}")
        return 0
    from ..speech import encoder_download

    folder = encoder_file.named_folder() or encoder_file.user_folder()
    with console.Progress() as progress:
        is_new = encoder_download.install(folder, progress.show)
    console.say(f"The encoder is {'now' if is_new else 'already'} in {folder}")
    return 0
