"""Whom a character looks at."""

from __future__ import annotations

import numpy as np

from .conversation import Conversation
from .directed import directed_beats, looks_at_someone
from .lines import Line, lines_of
from .listening import NOTICING_S
from .spans import Spans

ADDRESSING_S = 0.35  # before a speaker's first word

Look = tuple[float, float, str]  # its start and end in the scene's seconds, and a name


def attention(talk: Conversation, follows_speakers: bool = True) -> tuple[list[str], np.ndarray]:
    """What is looked at, and each frame's index in that: a name, "camera", or "" for the usual target.

    A speaker looks at the addressee and a listener at the speaker, and each stays there until the next turn.
    So does a look that was asked for and given no end.
    """
    heard, own, asked, lasting = list[Look](), list[Look](), list[Look](), list[Look]()
    for line in lines_of(talk):
        name = (
            (line.utterance.addressee if line.is_own else line.utterance.speaker) if follows_speakers else ""
        )
        lead = -ADDRESSING_S if line.is_own else NOTICING_S
        turns = [(start + lead, end, name) for start, end in line.in_scene(line.turns).tolist()]
        (own if line.is_own else heard).extend(turns)
        looks, is_open = _asked(line)
        asked += looks
        if is_open:
            start, end, name = looks[-1]
            lasting.append((max([start, *(turn[0] + 0.01 for turn in turns[-1:])]), end, name))
    speaking = Spans(turn[:2] for turn in own)
    heard = [turn for turn in heard if not speaking.touches(turn[1], turn[1])]  # not those talked over

    seconds = talk.seconds + 1e-4  # a hair later, so that rounding decides nothing
    first, changes = min(heard + own, default=(0, 0, ""))[2], sorted(heard + own + lasting)
    names = list(dict.fromkeys([first, *(name for _, _, name in changes + asked)]))
    of_changes = np.array([0, *(names.index(name) for _, _, name in changes)])
    chosen = of_changes[np.searchsorted([start for start, _, _ in changes], seconds)]
    for start, end, name in (*sorted(heard), *sorted(own), *sorted(asked)):  # nobody interrupts the last two
        chosen[slice(*np.searchsorted(seconds, [start, end]))] = names.index(name)
    used, chosen = np.unique(chosen, return_inverse=True)
    return [names[index] for index in used], chosen


def _asked(line: Line) -> tuple[list[Look], bool]:
    """The looks at someone that a line's directions ask for, and whether nothing ends the last."""
    directions = [direction for direction in line.directions if direction.action == "look"]
    if not (directions and (looks := line.placed(directed_beats(line, directions)))):
        return [], False
    last = directions[looks[-1].source or 0]
    is_open = looks_at_someone(looks[-1]) and last.last_word is None and last.length is None
    return [(look.start, look.end, look.target) for look in looks if looks_at_someone(look)], is_open
