"""Whom a character looks at."""

from __future__ import annotations

import numpy as np

from .conversation import Conversation
from .directed import directed_beats, looks_at_someone
from .lines import lines_of
from .listening import NOTICING_S
from .spans import Spans

ADDRESSING_S = 0.35  # before a speaker's first word


def attention(talk: Conversation, follows_speakers: bool = True) -> tuple[list[str], np.ndarray]:
    """What is looked at, and each frame's index in that: a name, "camera", or "" for the usual target.

    A speaker looks at the addressee and a listener at the speaker, and each stays there until the next turn.
    """
    heard, own, asked = [], [], []
    for line in lines_of(talk):
        if line.is_own:
            name, turns = line.utterance.addressee, line.in_scene(line.turns).tolist()
            own += [(start - ADDRESSING_S, end, name) for start, end in turns]
        else:
            name, turns = line.utterance.speaker, line.in_scene(line.turns).tolist()
            heard += [(start + NOTICING_S, end, name) for start, end in turns]
        if any(direction.action == "look" for direction in line.directions):
            looks = line.placed(list(filter(looks_at_someone, directed_beats(line, line.directions))))
            asked += [(look.start, look.end, look.target) for look in looks]
    if not follows_speakers:
        heard, own = [], []
    speaking = Spans(turn[:2] for turn in own)
    heard = [
        (start, end, name) for start, end, name in heard if not speaking.touches(end, end)
    ]  # talked over

    seconds, turns = (
        talk.seconds + 1e-4,
        sorted(heard + own),
    )  # a hair later, so that rounding decides nothing
    names = list(dict.fromkeys([turns[0][2] if turns else "", *(name for _, _, name in turns + asked)]))
    of_turns = np.array([0, *(names.index(name) for _, _, name in turns)])
    chosen = of_turns[np.searchsorted([start for start, _, _ in turns], seconds)]
    for start, end, name in (*sorted(heard), *sorted(own), *sorted(asked)):  # nobody interrupts the last two
        chosen[slice(*np.searchsorted(seconds, [start, end]))] = names.index(name)
    used, chosen = np.unique(chosen, return_inverse=True)
    return [names[index] for index in used], chosen
