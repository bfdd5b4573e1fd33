"""The `lipsync` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from ..notices import Notice
from . import console, process
from .process import UsageError

_COMMANDS = {
    "analyze": "turn speech into mouth cues or curves",
    "convert": "change a lip sync file to another format",
    "bake": "animate an avatar, and save it as .blend, .glb or .fbx",
    "preview": "render a line as a video with audio",
    "plot": "draw a line's waveform, cues and curves",
    "demo": "make a talking head, with no input needed",
    "download": "fetch the encoder that the best quality needs",
}


def main(argv: Sequence[str] | None = None, relaunch: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status: 0, 1 if any input failed, 2 for wrong usage, 130 if stopped.

    `relaunch` is the command line that starts this same command again, as a worker for --jobs.
    It is needed only where `python -m lipsync_addon` cannot, which is inside Blender.
    """
    argv = list(sys.argv[1:] if argv is None else argv)
    process.tune()
    try:
        with process.stoppable():
            parser, args = _parse(argv)
            args.relaunch = relaunch or [sys.executable, "-P", "-m", __name__.rpartition(".")[0], *argv]
            try:
                return args.run(args)
            except UsageError as error:
                parser.error(console.one_line(str(error)))
    except SystemExit as leaving:  # argparse leaves this way, after --help or wrong usage
        return int(leaving.code or 0)
    except Exception as error:
        console.say(f"error: {process.cause(error)}")
        return 1
    except KeyboardInterrupt:
        if not process.is_worker():
            console.say("Stopped. Outputs that were finished are kept.")
        return process.STOPPED


def launch() -> NoReturn:
    """Run `main` as a whole process."""
    process.leave(main())


def version() -> str:
    """From the manifest of an extension or a checkout, else from what pip installed."""
    import tomllib
    from importlib import metadata

    for folder in Path(__file__).parents[1:3]:
        if (manifest := folder / "blender_manifest.toml").exists():
            return tomllib.loads(manifest.read_text(encoding="utf-8"))["version"]
    return metadata.version("lipsync-addon")


def _parse(argv: list[str]) -> tuple[argparse.ArgumentParser, argparse.Namespace]:
    if argv and argv[0] in _COMMANDS:  # only the chosen command is imported, to start quickly
        command = import_module(f".{argv[0]}", __name__)
        parser = argparse.ArgumentParser(
            f"lipsync {argv[0]}", description=_COMMANDS[argv[0]], allow_abbrev=False
        )
        command.add_arguments(parser)
        parser.set_defaults(run=command.run)
        return parser, parser.parse_intermixed_args(argv[1:])
    parser = argparse.ArgumentParser(
        "lipsync", description="Speech to mouth animation.", epilog="lipsync COMMAND --help tells more."
    )
    parser.add_argument("--version", action="version", version=f"Lip Sync {version()}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv)
    raise UsageError(Notice("command-not-first", "the command must come first"))
