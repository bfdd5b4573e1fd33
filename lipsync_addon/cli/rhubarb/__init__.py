"""`lipsync-rhubarb`: our analyser behind the command line of Rhubarb Lip Sync 1.14."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ... import backups, files
from ...errors import refusal
from .. import process, version
from .log import LEVELS, Log

_STANDS_IN_FOR = "1.14.0"
_IN_PLACE_OF = {"G": "A", "H": "C", "X": "A"}  # the basic shape that stands in for each extended one
_SLOWEST_FPS, _FASTEST_FPS = 24, 100


def main(argv: Sequence[str] | None = None) -> int:
    """Give Rhubarb's exit status: 0, or 1 for any failure, wrong usage included."""
    argv = list(sys.argv[1:] if argv is None else argv)
    process.tune()
    log = Log("events" if "--machineReadable" in argv else "plain")
    try:
        with process.stoppable():
            args = _parser().parse_args(argv)
            log = Log("quiet" if args.quiet else log.style, args.consoleLevel)
            _check(args)
            if args.logFile:
                log.copy_to(args.logFile, args.logLevel)
            _animate(args, log)
    except SystemExit:  # after --help or --version
        return 0
    except (Exception, KeyboardInterrupt) as error:
        log.failure(process.cause(error))
        return 1
    log.success()
    return 0


def launch() -> NoReturn:
    """Run `main` as a whole process."""
    process.leave(main())


def _animate(args: argparse.Namespace, log: Log) -> None:
    from dataclasses import replace

    from ... import formats
    from ...track import Cue
    from .. import inputs

    if not inputs.is_sound(args.input):
        raise refusal(
            "not-a-sound",
            "{path}: not an audio file. `lipsync convert` reads lip sync files",
            path=args.input,
        )
    log.start(args.input)
    track = inputs.load(args.input, args.dialogFile, progress=log.progress)
    log.progress(1)
    for warning in track.warnings:
        log.warn(warning)

    stand_in = {shape: basic for shape, basic in _IN_PLACE_OF.items() if shape not in args.extendedShapes}
    cues: list[Cue] = []
    for start, end, shape in track.cues:
        shape = stand_in.get(shape, shape)
        cues.append(Cue(cues.pop().start if cues and cues[-1].shape == shape else start, end, shape))
    track = replace(track, cues=tuple(cues), sound_file=str(args.input.absolute()))
    options = formats.FileOptions(args.datFrameRate, args.datUsePrestonBlair, rest=stand_in.get("X", "X"))
    content = formats.encode(track, f".{args.exportFormat}", options)
    if args.output:
        files.write_bytes(args.output, content, backups.keeping(log.warn))
    else:
        sys.stdout.buffer.writelines(content)
        sys.stdout.buffer.flush()


def _check(args: argparse.Namespace) -> None:
    if args.threads < 1:
        raise refusal("threads-number", "--threads must be 1 or more")
    if not set(args.extendedShapes) <= set("ABCDEFGHX"):
        raise refusal(
            "extended-shapes",
            "--extendedShapes takes the letters G, H and X, not {letters}",
            letters=args.extendedShapes,
        )
    if args.exportFormat == "dat" and not _SLOWEST_FPS <= args.datFrameRate <= _FASTEST_FPS:
        raise refusal(
            "dat-frame-rate-range",
            "--datFrameRate must be from {slowest} to {fastest}",
            slowest=_SLOWEST_FPS,
            fastest=_FASTEST_FPS,
        )
    for written in filter(None, (args.output, args.logFile)):
        if any(files.same_file(written, read) for read in (args.input, args.dialogFile) if read):
            raise refusal(
                "rhubarb-output-is-input", "{path} is an input, and the output would replace it", path=written
            )


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise refusal(
            "command-line-invalid",
            "Invalid command line: {message}. See {program} --help",
            message=message,
            program=self.prog,
        )


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"\nRhubarb Lip Sync version {_STANDS_IN_FOR}\n")  # the line that callers look for
        print(f"This is not Rhubarb: it is Lip Sync {version()}, which takes the options of that release.")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "lipsync-rhubarb",
        description=f"Lip Sync's own analyser, with the options and outputs of Rhubarb {_STANDS_IN_FOR}.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("input", type=Path, metavar="SOUND")
    add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    add("-f", "--exportFormat", type=str.lower, choices=("tsv", "xml", "json", "dat"), default="tsv")
    add("-d", "--dialogFile", type=Path, metavar="FILE", help="UTF-8 text of what is said")
    add("--extendedShapes", type=str.upper, default="GHX", metavar="GHX", help="which of these shapes to use")
    add("--datFrameRate", type=float, default=24, metavar="N", help="default: 24")
    add("--datUsePrestonBlair", action="store_true", help="name the shapes of a dat as Preston Blair does")
    add("-q", "--quiet", action="store_true", help="show only errors")
    add("--machineReadable", action="store_true", help="write events as lines of JSON on standard error")
    add("--consoleLevel", type=str.capitalize, choices=LEVELS, help="the least level on standard error")
    add("--logFile", type=Path, metavar="FILE", help="write the log here too")
    add(
        "--logLevel",
        type=str.capitalize,
        choices=LEVELS,
        default="Debug",
        help="the least level in that file",
    )
    add("-r", "--recognizer", type=str.lower, choices=("pocketsphinx", "phonetic"), help="has no effect")
    add("--threads", type=int, default=1, metavar="N", help="has no effect")
    add("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser
