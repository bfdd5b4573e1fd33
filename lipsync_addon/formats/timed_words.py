"""What TextGrid and Papagayo files share: words and phones with times, which need no sound."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from .. import motion
from ..analysis import Analysis, Phone, Turn, Word
from ..dialog import Passage, passages, unused
from ..directions import Direction
from ..errors import LipSyncError
from ..motion.tracks import SPEAKING_DB
from ..notices import Notice, few
from ..track import RATE, SILENT_DB, Track

SILENCE = "sil"
PHONE_OF_SHAPE = dict(zip("XABCDEFGH", (SILENCE, "m", "s", "eh", "aa", "ao", "uw", "f", "l"), strict=True))
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")

Timed = TypeVar("Timed", Word, Phone)


def track_of(
    words: Iterable[Word],
    phones: Iterable[Phone],
    duration: float,
    warnings: list[Notice],
    sound_file: str = "",
    turns: Iterable[Turn] = (),
    directions: Iterable[Direction] = (),
) -> Track:
    """Time that no phone covers is silence."""
    kept_words, spoken = _in_turn(words), _in_turn(phones)
    duration = max([duration, *(end for _, end, _ in (*kept_words[-1:], *spoken[-1:]))])
    loudness = np.full(math.ceil(duration * RATE), SILENT_DB, np.float32)
    for start, end, name in spoken:
        if name != SILENCE:
            loudness[round(start * RATE) : round(end * RATE)] = SPEAKING_DB
    try:
        passages.require_decoded(word.text for word in kept_words)
    except LipSyncError as error:
        kept_words = []
        warnings.append(unused(error.notice))
    analysis = Analysis(
        "sound",
        duration,
        signals={"loudness": loudness},
        phones=tuple(Phone(start, end, name or SILENCE) for start, end, name in gap_free(spoken, duration)),
        words=tuple(kept_words),
        sound_file=sound_file,
        warnings=tuple(warnings),
        turns=tuple(turns),
        directions=tuple(directions),
    )
    return motion.from_analysis(analysis)


def chosen(speakers: Sequence[str], wanted: str, warnings: list[Notice]) -> list[bool]:
    """Whether to read each of a file's tiers or voices. Raises `LipSyncError` if none is the one wanted."""
    named = [Passage("", speaker) for speaker in speakers]
    if wanted:
        return passages.spoken_by(wanted, named)
    if len(names := passages.speakers(named)) > 1:
        warnings.append(
            Notice(
                "several-speakers",
                "the mouth says the lines of {names}. Choose a speaker to use only one",
                names=few(names),
            )
        )
    return [True] * len(speakers)


def phones_of(track: Track) -> Sequence[Phone]:
    """A track that came from cues or vowels has no phones, so a typical one stands for each shape."""
    return track.phones or [Phone(start, end, PHONE_OF_SHAPE[shape]) for start, end, shape in track.cues]


def printable(words: Iterable[Word]) -> list[Word]:
    """The words, each on one line and without control codes."""
    cleaned = (Word(start, end, " ".join(_CONTROLS.sub(" ", text).split())) for start, end, text in words)
    return [word for word in cleaned if word.text]


def gap_free(items: Iterable[tuple[float, float, str]], duration: float) -> list[tuple[float, float, str]]:
    """From 0 to the duration, with "" wherever there was nothing."""
    filled, time = [], 0.0
    for start, end, text in [*items, (duration, duration, "")]:
        start, end = max(time, min(start, duration)), min(end, duration)
        filled += [(time, start, ""), (start, end, text)]
        time = max(start, end)
    return [item for item in filled if item[0] < item[1]]


def _in_turn(items: Iterable[Timed]) -> list[Timed]:
    """In order, each ending by the time that the next starts."""
    ordered = sorted(item for item in items if item.start < item.end)
    cut = [item._replace(end=min(item.end, after.start)) for item, after in pairwise(ordered)] + ordered[-1:]
    return [item for item in cut if item.start < item.end]
