"""The beats that a speaker is offered, from the voice, the words and the turns."""

from __future__ import annotations

from collections.abc import Iterator

from .beats import Beat
from .directed import SYLLABLE_LEAD_S
from .reading import Reading
from .wording import Mark

BREATH_S = 0.45  # before a phrase
# People look away as they start to speak, and back as they hand over: in filmed meetings they look at someone
# in 35% of a turn's first second, and 54% of its last. A pair looks more.
OPENS_AWAY, HANDING_OVER_S, WAITING_S = 0.6, 0.75, 0.9
THINKS_AWAY = 0.35  # the odds of a glance as a later phrase starts
BLINKS_WITH_A_LOOK = 0.3  # the odds that a large jump of the eyes brings a blink
NODDED, RAISED = 0.55, 0.5  # the odds for a strong accent; most accents get neither
NO_NOD_S = 0.8  # on each side of a denial or a question, where a nod would say the opposite
SHAKES_APART_S = 1.3
SHORTEST_AWAY_S, LONGEST_AWAY_S = 0.6, 2.2
GLARE_S = 2.0  # with which a shout starts
SETTLING_S, BLINKS_AT_THE_END = 0.25, 0.35  # a blink follows every shout, and a turn at these odds


def proposed(reading: Reading) -> Iterator[Beat]:
    """Those with the better reason come first."""
    marks = reading.marks
    yield from _turns(reading)
    yield from (
        Beat.of("inhale", start - BREATH_S, min(0.5 + (end - start) / 4, 1)) for start, end in reading.phrases
    )
    yield from _denials(reading, [mark for mark in marks if mark.kind == "denial"])
    for mark in marks:
        if mark.alone and mark.kind in ("denial", "assent"):  # with the eyes averted, it would read as a lie
            yield Beat.of("eye contact", mark.start, end=mark.end)
        yield from _ON_MARKS.get(mark.kind, _nothing)(reading, mark)
    yield from _accents(reading, [mark for mark in marks if mark.kind in ("denial", "question")])
    for beat in reading.directed:
        if beat.kind == "look" and not reading.omits(beat):
            yield from _blink_with_a_look(reading, beat.start)
    for beat in reading.voiced:
        if beat.kind == "shout" and reading.begin < beat.start < reading.end:
            yield Beat.of("no blink", beat.start, end=min(beat.end, beat.start + GLARE_S))
        if beat.kind == "shout" and reading.begin < beat.end < reading.end:
            yield Beat.of("blink", beat.end + SETTLING_S)
        is_shown = beat.kind == "shout" or (beat.kind == "laugh" and reading.manner(beat.start).laughs > 0.5)
        if is_shown and not beat.directed and reading.begin < beat.end and beat.start < reading.end:
            yield beat


def glance(reading: Reading, start: float, length: float) -> Beat:
    dice, manner = reading.noise.dice("glance", start), reading.manner(start + length / 2)
    way = "down" if dice.random() < manner.downcast else "up" if dice.random() < 0.15 else "away"
    return Beat.of("look", start, dice.uniform(0.62, 0.85), start + length, way)


def _turns(reading: Reading) -> Iterator[Beat]:
    for start, end in reading.turns:
        dice, manner = reading.noise.dice("turn", start), reading.manner(start)
        yield Beat.of("part lips", start - BREATH_S - 0.1)
        hands_over = reading.noise.dice("hand over", end).random() < reading.manner(end).meets_eyes
        if hands_over:
            yield Beat.of("eye contact", end - HANDING_OVER_S, end=end + WAITING_S)
        if reading.noise.dice("last blink", end).random() < BLINKS_AT_THE_END * reading.manner(end).blinks:
            yield Beat.of("blink", end + SETTLING_S)
        room = min(end - start - HANDING_OVER_S - 0.1 if hands_over else LONGEST_AWAY_S, LONGEST_AWAY_S)
        opens_away = dice.random() < OPENS_AWAY * manner.glances and room > SHORTEST_AWAY_S
        if opens_away:
            yield glance(reading, start - 0.15, min(dice.uniform(0.9, 1.5) / manner.pace**1.5, room))
            yield from _blink_with_a_look(reading, start - 0.15)
        yield from _thoughts(reading, start, end, is_due=not opens_away)


def _thoughts(reading: Reading, opening: float, close: float, is_due: bool) -> Iterator[Beat]:
    """The eyes leave in the pause before a new thought. If that `is_due`, the first time is sure."""
    phrases = reading.line.phrases
    later = phrases[slice(*phrases[:, 0].searchsorted((opening, close), side="right"))].tolist()
    for index, (start, end) in enumerate(later):
        if not reading.begin < start < reading.end:
            continue
        dice, manner = reading.noise.dice("thought", start), reading.manner(start)
        if dice.random() < (1 if is_due and not index else THINKS_AWAY) * manner.glances:
            length = min(dice.uniform(0.8, 1.3) / manner.pace**1.5, end - start)
            yield glance(reading, start - 0.3, max(length, SHORTEST_AWAY_S))


def _blink_with_a_look(reading: Reading, moment: float) -> Iterator[Beat]:
    if reading.noise.dice("look blink", moment).random() < BLINKS_WITH_A_LOOK * reading.manner(moment).blinks:
        yield Beat.of("blink", moment)


def _accents(reading: Reading, doubts: list[Mark]) -> Iterator[Beat]:
    for moment, size in reading.accents:
        dice, manner = reading.noise.dice("accent", moment), reading.manner(moment)
        nods, raises = dice.random() < NODDED * (0.3 + size), dice.random() < RAISED * size
        if nods and not any(mark.start - NO_NOD_S < moment < mark.end + NO_NOD_S for mark in doubts):
            yield Beat.of("nod", moment - SYLLABLE_LEAD_S, (0.14 + 0.36 * size) * manner.vigour)
        if raises:
            yield Beat.of("brows", moment - 0.12, (0.2 + 0.3 * size) * manner.brows)


def _denials(reading: Reading, denials: list[Mark]) -> Iterator[Beat]:
    for before, mark in zip([None, *denials], denials, strict=False):
        is_fresh = not before or mark.start - before.start > SHAKES_APART_S
        if is_fresh and (mark.alone or reading.noise.dice("denial", mark.start).random() < 0.75):
            vigour = reading.manner(mark.start).vigour
            yield Beat.of("shake", mark.start, (0.85 if mark.alone else 0.5) * vigour)


def _question(reading: Reading, mark: Mark) -> Iterator[Beat]:
    """The brows and the tilt are held into the silence, as the speaker waits for an answer."""
    start, manner = min(mark.start, mark.end - 0.5), reading.manner(mark.end)
    start = max(start, mark.end - 0.8)
    yield Beat.of("brows", start, 0.8 * max(manner.brows, 0.4), mark.end + 0.7)
    yield Beat.of("tilt", start + 0.1, reading.noise.dice("question", mark.end).uniform(0.45, 0.7))
    yield Beat.of("eye contact", start, end=mark.end + WAITING_S)


def _exclamation(reading: Reading, mark: Mark) -> Iterator[Beat]:
    manner = reading.manner(mark.start)
    yield Beat.of("brows", mark.start, 0.65 * manner.brows)
    if not any(each.kind == "denial" and abs(each.start - mark.start) < NO_NOD_S for each in reading.marks):
        yield Beat.of("nod", mark.start, 0.6 * manner.vigour)


def _assent(reading: Reading, mark: Mark) -> Iterator[Beat]:
    yield Beat.of("nod", mark.start, (0.7 if mark.alone else 0.45) * reading.manner(mark.start).vigour)


def _hesitation(reading: Reading, mark: Mark) -> Iterator[Beat]:
    if reading.manner(mark.start).glances > 0.5:
        yield glance(reading, mark.start, 0.9)


def _nothing(_reading: Reading, _mark: Mark) -> Iterator[Beat]:
    yield from ()


_ON_MARKS = {"question": _question, "exclamation": _exclamation, "assent": _assent, "hesitation": _hesitation}
