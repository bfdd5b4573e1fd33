"""`lipsync plot`: a picture of a line's waveform, cues and curves."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import backups, files, formats
from ..errors import refusal
from ..motion.tracks import VISEME_SHAPES
from ..notices import Notice
from ..track import RATE, SHAPES, VISEMES, Track
from . import console, inputs
from .process import UsageError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUFFIXES = (".png", ".svg", ".pdf")
_INCHES_PER_S, _NARROWEST, _WIDEST = 3, 9, 60
_DPI = 110
_INK = "#39424e"
_SHAPE_COLOURS = (
    "#eeeeee",
    "#f4978e",
    "#cfe1b9",
    "#a9d6e5",
    "#61a5c2",
    "#d9c2f0",
    "#b592e0",
    "#fbc46d",
    "#f7e37b",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="FILE", help="an audio, .adxlip or Rhubarb file")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=".png, .svg or .pdf (default: NAME.png beside the input)",
    )
    parser.add_argument("--start", type=float, default=0, metavar="S", help="the first second to draw")
    parser.add_argument(
        "--end", type=float, default=float("inf"), metavar="S", help="the last second to draw"
    )
    inputs.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    output = args.output or args.input.parent / f"{args.input.stem}.png"
    if output.suffix.lower() not in _SUFFIXES:
        raise UsageError(formats.unknown_format(output, _SUFFIXES))
    if not 0 <= args.start < args.end:
        raise UsageError(Notice("plot-range", "--start must be 0 or more, and before --end"))
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise refusal(
            "matplotlib-missing", 'drawing needs matplotlib: pip install "lipsync-addon[plot]"'
        ) from None

    track = inputs.load_one(args.input, args)
    start, end = args.start, min(args.end, track.duration)
    if start >= end:
        raise refusal(
            "plot-empty",
            "{path}: nothing to draw, as it is {duration:g} s long",
            path=args.input,
            duration=track.duration,
        )
    width = min(max((end - start) * _INCHES_PER_S, _NARROWEST), _WIDEST)
    figure = Figure(figsize=(width, 7), dpi=_DPI, layout="constrained")
    top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=(3, 1, 11))
    top.set_title(console.one_line(args.input.name), loc="left", parse_math=False)
    _draw_sound(top, args.input, track, start, end, round(width * _DPI))
    _draw_cues(middle, track, start, end, (end - start) / width)
    _draw_curves(bottom, track, start, end, round(width * _DPI))
    bottom.set(xlim=(start, end), xlabel="seconds")
    with files.whole_file(output, backups.keeping(console.warn)) as unfinished, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # of a name in a script that the font lacks
        figure.savefig(unfinished)
    console.say(f"{args.input} -> {output}")
    return 0


def _draw_sound(axes: Axes, path: Path, track: Track, start: float, end: float, pixels: int) -> None:
    if inputs.is_sound(path):
        times, peaks = _waveform(path, start, end, pixels)
        axes.fill_between(times, -peaks, peaks, color=_INK, linewidth=0.3)
        axes.set(ylabel="waveform", yticks=[])
    else:
        axes.plot(*_peaks(track.loudness, start, end, pixels), color=_INK, linewidth=1)
        axes.set(ylabel="loudness (dB)", ylim=(-100, 4))


def _waveform(path: Path, start: float, end: float, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """The peak under each pixel, read in blocks so that a long take needs little memory."""
    from ..speech import sound

    with sound.opened(path) as file:
        step = int((end - start) * file.samplerate / pixels) + 1
        first = int(start * file.samplerate)
        peaks, position = np.zeros(pixels + 1), 0
        for block in sound.blocks(file):
            pixel = (np.arange(block.shape[1]) + position - first) // step
            inside = (pixel >= 0) & (pixel <= pixels)
            np.maximum.at(peaks, pixel[inside], np.abs(block).max(axis=0)[inside].astype(float))
            position += block.shape[1]
        return start + np.arange(pixels + 1) * step / file.samplerate, peaks


def _draw_cues(axes: Axes, track: Track, start: float, end: float, seconds_per_inch: float) -> None:
    cues = [cue for cue in track.cues if cue.end > start and cue.start < end]
    colours = [_SHAPE_COLOURS[SHAPES.index(cue.shape)] for cue in cues]
    axes.broken_barh([(cue.start, cue.end - cue.start) for cue in cues], (0, 1), facecolors=colours)
    for cue in cues:
        left, right = max(cue.start, start), min(cue.end, end)
        if right - left > 0.09 * seconds_per_inch:  # the width of a letter
            axes.text((left + right) / 2, 0.5, cue.shape, ha="center", va="center", fontsize=9)
    axes.set(ylabel="cues", ylim=(0, 1), yticks=[])


def _draw_curves(axes: Axes, track: Track, start: float, end: float, pixels: int) -> None:
    """A lane for each viseme, as high as a weight of 1: fifteen lines on one axis cannot be told apart."""
    lanes = np.arange(len(VISEMES))[::-1]
    for lane, curve, viseme in zip(lanes, track.visemes.T, VISEMES, strict=True):
        times, weights = _peaks(curve, start, end, pixels)
        colour = _SHAPE_COLOURS[SHAPES.index(VISEME_SHAPES[viseme])]
        axes.fill_between(times, lane, lane + weights, facecolor=colour, edgecolor=_INK, linewidth=0.5)
    axes.set_yticks(lanes + 0.35, VISEMES)
    axes.tick_params(axis="y", length=0)
    axes.set(ylabel="visemes", ylim=(0, len(VISEMES)))
    axes.grid(axis="x", alpha=0.3)


def _peaks(rows: np.ndarray, start: float, end: float, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """The times and values of a curve's rows, or of the largest under each pixel where there are more."""
    first = min(int(start * RATE), len(rows) - 1)
    shown = rows[first : int(end * RATE) + 2]
    edges = np.arange(0, len(shown), max(len(shown) // pixels, 1))
    return (first + edges) / RATE, np.maximum.reduceat(shown, edges)
