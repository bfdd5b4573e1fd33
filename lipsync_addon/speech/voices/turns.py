"""From a voice on each frame to named turns, which start and end between words."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from ...analysis import Turn, Word
from ...dialog.turns import includes
from ...errors import refusal
from ...notices import Notice, few
from ...track import RATE

AUTO, MOST_SPEAKERS = "auto", 8
NOBODY = -1
LONGEST_PAUSE = 2 * RATE  # within a turn


def speaker_count(wanted: int | str | None) -> int | None:
    """None for AUTO. Raises `LipSyncError` unless it is that, or a number within the limit."""
    text = str(wanted).strip().lower()
    if text == AUTO:
        return None
    if text in map(str, range(1, MOST_SPEAKERS + 1)):
        return int(text)
    raise refusal(
        "speaker-count",
        "the number of speakers must be auto or from 1 to {limit}, not {count}",
        limit=MOST_SPEAKERS,
        count=text,
    )


def of_frames(voices: np.ndarray) -> tuple[Turn, ...]:
    """`voices` has a number on each frame, or NOBODY. They are named as they first speak."""
    spoken, names = np.flatnonzero(voices != NOBODY), dict[int, str]()
    breaks = np.flatnonzero((np.diff(voices[spoken]) != 0) | (np.diff(spoken) > LONGEST_PAUSE)) + 1
    return tuple(
        Turn(
            int(run[0]) / RATE,
            int(run[-1] + 1) / RATE,
            names.setdefault(voices[run[0]], f"Speaker {len(names) + 1}"),
        )
        for run in np.split(spoken, breaks)
        if len(run)
    )


def between_words(turns: Sequence[Turn], words: Sequence[Word]) -> tuple[Turn, ...]:
    """A word that a turn's edge would cut goes to the side that has its middle."""
    starts = [word.start for word in words]

    def edge(time: float) -> float:
        index = bisect_right(starts, time) - 1
        if index < 0 or time >= words[index].end:
            return time
        start, end, _ = words[index]
        return start if time < (start + end) / 2 else end

    moved = (Turn(edge(start), edge(end), speaker) for start, end, speaker in turns)
    return tuple(turn for turn in moved if turn.start < turn.end)


def unknown_speaker(name: str, turns: Sequence[Turn]) -> tuple[Notice, ...]:
    """A notice if a name is given, and others speak but that one does not."""
    names = list(dict.fromkeys(turn.speaker for turn in turns))
    if not (name and names) or any(includes(each, name) for each in names):
        return ()
    return (
        Notice(
            "voice-unknown",
            "the audio has no speaker {speaker}. It has {names}",
            speaker=name,
            names=few(names),
        ),
    )
