"""All of a character's beats over a stretch of a scene: directed, proposed, and then chosen among."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...directions import MOODS
from ..performance import Layer
from ..performing import Placement
from . import choosing, idling, listening, speaking
from .acting import Acting
from .beats import LINE_MOOD, Beat
from .clocks import NEAR_S, Stretch, stretches_of
from .conversation import Utterance
from .kinds import KINDS, TAGGED
from .lines import Line
from .moods import UsualMood
from .reading import Reading
from .spans import Spans

_VIEW_S = 4.0  # beats that start so far outside the frames may still reach them, or crowd one that does


class Staging(NamedTuple):
    beats: list[Beat]  # in the scene's seconds, as are the moods
    moods: list[Beat]
    stretches: list[Stretch]


def stage(
    lines: Sequence[Line],
    acting: Acting,
    usual: UsualMood,
    span: tuple[float, float],
    edited: Mapping[Layer, Sequence[tuple[float, float]]],
) -> Staging:
    begin, end = span[0] - _VIEW_S, span[1] + _VIEW_S
    stretches = stretches_of(lines, begin, end)
    readings = {
        line: Reading(line, acting, usual, max(begin, line.start - NEAR_S), min(end, line.end + NEAR_S))
        for line in lines
        if line.start - NEAR_S < end and begin < line.end + NEAR_S
    }
    own_turns = Spans(turn for line in lines if line.is_own for turn in line.in_scene(line.turns).tolist())

    directed, quieting, proposed, moods = list[Beat](), list[Beat](), list[Beat](), list[Beat]()
    for line, reading in readings.items():
        moods += line.placed(reading.moods)
        asked = [beat for beat in reading.directed if beat.kind not in MOODS]
        placed = line.placed([reading.styled(beat) for beat in asked])
        directed += placed
        # A proposed beat that the user has kept leaves its neighbours as they were.
        quieting += [
            p for p, beat in zip(placed, asked, strict=True) if _quiets(beat) and not reading.omits(beat)
        ]
        if line.is_own:
            proposed[:0] = _offered(reading, speaking.proposed(reading))
        else:
            reactions = _offered(reading, listening.proposed(reading))
            proposed += [beat for beat in reactions if not own_turns.touches(beat.start, beat.end)]
    for start, stop, line in stretches:
        reading = readings.get(line) or Reading(line, acting, usual, start, stop)
        idle = _offered(reading, idling.proposed(reading))
        proposed += [beat for beat in idle if start + 1e-4 < beat.start and beat.end < stop]
    return Staging(choosing.chosen(proposed, directed, quieting, edited), moods, stretches)


def beats_of(utterance: Utterance, acting: Acting) -> list[Beat]:
    """A speaker's directed beats, and the proposed ones that have a tag, in the line's own seconds."""
    line = Line(utterance._replace(placement=Placement(0), lead=0), True, 1)
    usual = UsualMood(np.array([MOODS.index(acting.mood)]), np.array([acting.mood_strength]))
    staged = stage([line], acting, usual, (line.start, line.end), {})
    shows_moods = (utterance.mood or acting.mood) == "auto" and acting.amount(Layer.MOOD)
    beats = [*staged.beats, *(beat for beat in staged.moods if beat.directed or shows_moods)]
    listed = [
        beat
        for beat in beats
        if beat.source != LINE_MOOD
        and (beat.directed or (beat.kind in TAGGED and line.start - 0.5 < beat.start < line.end + 0.5))
    ]
    return sorted(listed, key=lambda beat: beat.start)


def _quiets(beat: Beat) -> bool:
    return beat.kind == "look" or not KINDS[beat.kind].lasts


def _offered(reading: Reading, beats: Iterable[Beat]) -> list[Beat]:
    """At the amounts of their parts, and in the scene's seconds. Those that were dropped have none."""
    kept = []
    for beat in beats:
        amount = 1 if beat.kind == "shout" else reading.acting.amount(beat.layer)
        if amount and beat.amount > 0:
            size = 1 if beat.kind == "blink" else beat.amount * amount  # the amount of blinks is how often
            kept.append(reading.styled(beat._replace(amount=0 if reading.omits(beat) else size)))
    return reading.line.placed(kept)
