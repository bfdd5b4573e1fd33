"""What Rhubarb's four formats share: checking and fixing the cues read, and rounding those written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from .. import motion
from ..errors import refusal
from ..notices import Notice
from ..track import LONGEST_S, SHAPES, Cue, Track
from . import table

REST = "X"
_LONGEST_SYLLABLE_S = 5
_LAST_CUE_S = 0.1  # how long a last shape is held when nothing says where it ends
_OUT_OF_ORDER = Notice("cue-order", "out of order, so the cues were sorted by time")
_START, _END = Notice("field-start", "start"), Notice("field-end", "end")


class Found(NamedTuple):
    """A cue, and its place in the file for messages."""

    place: Notice
    cue: Cue


class ShapeChange(NamedTuple):
    """A row of a format that gives only the start of each shape."""

    place: Notice
    start: float
    shape: str


def cue_place(number: int) -> Notice:
    return Notice("place-cue", "cue {number}", number=number)


def seconds(value: object, what: Notice) -> float:
    time = table.number(value.replace(",", ".") if isinstance(value, str) else value, what)
    if not 0 <= time <= LONGEST_S:
        raise refusal(
            "time-range",
            "{what} is {time:g} s; it must be from 0 to the limit of {hours} hours",
            what=what,
            time=time,
            hours=LONGEST_S // 3600,
        )
    return round(time, 6)  # so that 0.1 + 0.2 and 0.3 leave no gap


def shape(value: object, place: Notice) -> str:
    name = value.strip().upper() if isinstance(value, str) else None
    if value is None:
        raise refusal(
            "shape-missing", "{place}: the shape is missing; Rhubarb's shapes are A to H and X", place=place
        )
    if name not in SHAPES:
        raise refusal(
            "shape-unknown",
            "{place}: unknown shape {shape}; Rhubarb's shapes are A to H and X",
            place=place,
            shape=table.shown(value),
        )
    return name


def found(place: Notice, start: object, end: object, value: object) -> Found:
    cue = Cue(seconds(start, _START.about(place)), seconds(end, _END.about(place)), shape(value, place))
    if cue.end < cue.start:
        raise refusal(
            "ends-before-start",
            "{place}: it ends at {end:g} s, before it starts at {start:g} s",
            place=place,
            end=cue.end,
            start=cue.start,
        )
    return Found(place, cue)


def track_of_cues(
    cues: Sequence[Found], duration: object, sound_file: object, warnings: list[Notice]
) -> Track:
    """A track from cues as a file has them, with a warning for each kind of fault that was fixed."""
    length = _duration(cues, duration, warnings)
    kept = sorted((item for item in cues if item.cue.start < item.cue.end), key=lambda item: item.cue.start)
    ordered = [item.cue for item in kept]
    whole = all(float(cue.end).is_integer() for cue in ordered)  # as milliseconds and frames are
    faults = {
        _OUT_OF_ORDER: [
            after.place for before, after in pairwise(cues) if after.cue.start < before.cue.start
        ],
        Notice("cue-no-length", "it has no length, so it was left out"): [
            place for place, cue in cues if length and cue.start == cue.end
        ],
        Notice("cue-overlap", "it overlaps the cue before, which was cut short"): [
            after.place for before, after in pairwise(kept) if after.cue.start < before.cue.end
        ],
        Notice(
            "cue-too-long", "it lasts many seconds, and all times are whole numbers. Times must be in seconds"
        ): [
            place
            for place, cue in kept
            if whole and cue.shape != REST and cue.end - cue.start > _LONGEST_SYLLABLE_S
        ],
        Notice("cue-gap", "no cue covers this time, so the mouth rests"): _gaps(ordered, length),
    }
    warnings += [fault.about(table.first_of(places)) for fault, places in faults.items() if places]
    track = motion.from_cues(ordered, length)
    name = sound_file if isinstance(sound_file, str) else ""
    return replace(track, sound_file=name, warnings=tuple(warnings))


def track_of_changes(changes: Sequence[ShapeChange], warnings: list[Notice]) -> Track:
    """A track from the rows of a .tsv or .dat, of which the last is the rest shape at the duration."""
    for before, after in pairwise(changes):
        if after.start < before.start:
            warnings.append(_OUT_OF_ORDER.about(after.place))
            break
    ordered = sorted(changes, key=lambda change: change.start)
    last = ordered[-1]
    rest = REST if any(change.shape == REST for change in changes) else "A"  # see Rhubarb's --extendedShapes
    if last.shape != rest:
        warnings.append(
            Notice(
                "no-final-rest",
                "{place}: the file does not end with the rest shape, so this shape is held {seconds} s",
                place=last.place,
                seconds=_LAST_CUE_S,
            )
        )
        ordered.append(ShapeChange(last.place, round(min(last.start + _LAST_CUE_S, LONGEST_S), 6), rest))
    cues = [Found(this.place, Cue(this.start, after.start, this.shape)) for this, after in pairwise(ordered)]
    return track_of_cues(cues, ordered[-1].start, "", warnings)


def two_columns(text: str, warnings: list[Notice], heading: str = "") -> list[tuple[Notice, str, str]]:
    """The place and both cells of each row of a .tsv or .dat."""
    rows: list[tuple[Notice, str, str]] = []
    titles = []
    for line_number, line in table.lines(text):
        if table.is_comment(line) or (heading and heading.lower() in line.lower() and not rows):
            continue
        if not rows and not table.is_row(line):
            titles.append(line_number)
            continue
        cells = table.cells(line)
        if len(cells) != 2:
            raise refusal(
                "not-time-and-shape",
                "line {line}: {text} is not a time and a shape",
                line=line_number,
                text=table.shown(line),
            )
        rows.append((table.line_place(line_number), cells[0], cells[1]))
    if not rows:
        raise refusal("rhubarb-no-rows", "not a Rhubarb file: no line holds a time and a shape")
    if titles:
        warnings.append(
            Notice(
                "title-skipped",
                "line {line}: not a cue, so all before {first} was skipped",
                line=titles[0],
                first=rows[0][0],
            )
        )
    return rows


def rounded(track: Track) -> list[tuple[float, float, str]]:
    """The cues on Rhubarb's grid of hundredths. There is always one, as its callers expect."""
    cues = ((round(start * 100) / 100, round(end * 100) / 100, name) for start, end, name in track.cues)
    return [cue for cue in cues if cue[0] < cue[1]] or [(0.0, 0.0, REST)]


def _duration(cues: Sequence[Found], stated: object, warnings: list[Notice]) -> float:
    last = max(cues, key=lambda item: item.cue.end, default=None)
    if stated is None:
        if last is None:
            raise refusal("no-cues", "it has no cues and no duration")
        warnings.append(
            Notice("duration-missing", "the duration is missing, so the line ends with its last cue")
        )
        return last.cue.end
    duration = seconds(stated, Notice("field-duration", "the duration"))
    if last is None or last.cue.end <= duration:
        return duration
    overrun = Notice(
        "cue-after-end",
        "{place}: it ends at {end:g} s, after the duration of {duration:g} s",
        place=last.place,
        end=last.cue.end,
        duration=duration,
    )
    if 0 < duration < last.cue.end / 20:
        raise refusal(
            "time-unit", "{overrun}. Times must be in seconds, not in milliseconds or frames", overrun=overrun
        )
    warnings.append(Notice("line-lengthened", "{overrun}, so the line was made longer", overrun=overrun))
    return last.cue.end


def _gaps(ordered: list[Cue], duration: float) -> list[Notice]:
    ends = [0.0, *(cue.end for cue in ordered)]
    starts = [*(cue.start for cue in ordered), duration]
    return [
        Notice("place-span", "{start:g} to {end:g} s", start=end, end=start)
        for end, start in zip(ends, starts, strict=True)
        if end < start
    ]
