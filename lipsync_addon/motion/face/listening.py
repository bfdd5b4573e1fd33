"""The beats that a listener is offered, from what the speaker does."""

from __future__ import annotations

from collections.abc import Iterator

from .beats import Beat
from .reading import Reading
from .spans import Spans
from .speaking import glance

STARTLE_S, UNDERSTANDING_S = 0.16, 0.35  # after a shout, and after a word
NOTICING_S = 0.3  # before a listener turns to a new speaker
# Filmed listeners nod about twice a minute at a table of four, a third of those at a sentence's end. One
# who is spoken to alone nods more.
AGREED, AGREED_MIDWAY, INTERESTED = 0.45, 0.1, 0.13
DOUBT_S = {"question": 1.8, "denial": 0.2}  # for how long before such a word
HOSTILE = ("shout", "angry", "disgusted")
LIPS_APART_S = 3.2
PONDERS = 0.35  # the odds of a glance in the middle of a short turn, where idle ones seldom find room
SHORT_TURN_S = (2.4, 6.0)
SMILES_BACK = {"laugh": 0.6, "smile": 0.35}


def proposed(reading: Reading) -> Iterator[Beat]:
    yield from _turns(reading)
    yield from _agreements(reading)
    for mark in reading.marks:
        dice, manner = reading.noise.dice("heard word", mark.start), reading.manner(mark.start)
        if mark.kind == "question" and dice.random() < 0.6:
            yield Beat.of("tilt", mark.end, 0.35)
        elif mark.kind in ("denial", "exclamation") and (mark.alone or dice.random() < 0.5):
            yield Beat.of("brows", mark.start + UNDERSTANDING_S, 0.45 * manner.brows)
    for beat in reading.voiced:
        if reading.begin < beat.start < reading.end:
            yield from _reactions(reading, beat)


def _turns(reading: Reading) -> Iterator[Beat]:
    for start, end in reading.turns:
        if reading.noise.dice("notice", start).random() < 0.4 * reading.manner(start).blinks:
            yield Beat.of("blink", start + NOTICING_S)
        for moment in (start + NOTICING_S, end - 0.6):
            if reading.noise.dice("attend", moment).random() < reading.manner(moment).meets_eyes:
                yield Beat.of("eye contact", moment, end=moment + 0.7)
        dice, middle = reading.noise.dice("ponder", start), (start + end) / 2
        is_short = SHORT_TURN_S[0] < end - start < SHORT_TURN_S[1]
        if is_short and dice.random() < PONDERS * reading.manner(middle).glances:
            yield glance(reading, middle - 0.2, dice.uniform(0.6, 0.8))
        first = max(int((reading.begin - start) / LIPS_APART_S), 0)
        for slot in range(first, int((min(end, reading.end) - start) / LIPS_APART_S) + 1):
            opens = start + slot * LIPS_APART_S
            dice = reading.noise.dice("lips", opens)
            moment = opens + dice.uniform(0.5, 1.7)
            if moment < end - 0.6 and dice.random() < 0.85:
                kind = dice.choice(("part lips", "press lips"))
                yield Beat.of(kind, moment, dice.uniform(0.6, 1), moment + dice.uniform(0.5, 1.2))


def _agreements(reading: Reading) -> Iterator[Beat]:
    """Nobody nods along to a question, to a denial, or to being shouted at."""
    doubts = Spans(
        [(mark.start - DOUBT_S[mark.kind], mark.end + 1) for mark in reading.marks if mark.kind in DOUBT_S]
        + [(beat.start, beat.end + 1) for beat in reading.voiced if beat.kind in HOSTILE]
    )
    for start, end in reading.phrases:
        dice = reading.noise.dice("agree", end)
        odds = AGREED * min(end - start, 1) * reading.manner(end).agrees
        if dice.random() < odds and not doubts.touches(end, end):
            twice = end + 0.8 if dice.random() < 0.3 else None
            yield Beat.of("agree", end - 0.1, dice.uniform(0.28, 0.45), twice)
    for moment, size in reading.accents:
        dice, manner = reading.noise.dice("heard accent", moment), reading.manner(moment)
        if dice.random() < AGREED_MIDWAY * size * manner.agrees and not doubts.touches(moment, moment):
            yield Beat.of("agree", moment + UNDERSTANDING_S, 0.28)
        if dice.random() < INTERESTED * size and not doubts.touches(moment, moment):
            yield Beat.of("brows", moment + UNDERSTANDING_S, (0.15 + 0.25 * size) * manner.brows)


def _reactions(reading: Reading, beat: Beat) -> Iterator[Beat]:
    if beat.kind == "shout":
        start = max([beat.start, *reading.line.phrases[:1, 0]]) + STARTLE_S
        if beat.directed or beat.amount > 0.6:
            yield Beat.of("blink", start)
            yield Beat.of("recoil", start, min(beat.amount, 1.3))
    elif beat.kind in SMILES_BACK and reading.manner(beat.start).laughs > 0.5:
        yield Beat.of("smile", beat.start + UNDERSTANDING_S, SMILES_BACK[beat.kind] * beat.amount)
