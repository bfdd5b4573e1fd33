"""Telling "Ben:" from "Listen:" by the audio: a speaker's name is not said aloud."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...dialog import Passage, labels
from ...notices import Notice, few
from .matching import Match

LEAST_HEARD = 0.5  # of a label's phones, for it to be speech


def as_speech(
    passages: Sequence[Passage], found: Match, warnings: list[Notice]
) -> tuple[list[Passage], Match]:
    """Where an unsure label was heard, its words are speech, and the speaker before goes on."""
    spoken = _spoken(passages, found)
    revised, speaker, is_going_on = [], "", False
    for number, passage in enumerate(passages):
        if passage.label or (number and passage.speaker != passages[number - 1].speaker):
            is_going_on = number in spoken
        speaker = speaker if is_going_on else passage.speaker
        revised.append(passage._replace(speaker=speaker, is_unsure=passage.is_unsure and not is_going_on))
    names = [
        passages[number].speaker for number in sorted(spoken) if labels.is_name(passages[number].speaker)
    ]
    if names and any(passage.speaker for passage in revised):
        warnings.append(
            Notice(
                "label-spoken",
                '"{label}" was heard in the audio, so it was taken as speech and not as a speaker',
                label=few(names),
            )
        )
    words = [
        word._replace(is_optional=False) if word.is_unsure_label and word.passage in spoken else word
        for word in found.words
    ]
    return revised, found._replace(words=words)


def unchecked(passages: Sequence[Passage], heard: set[int]) -> list[Notice]:
    """A subtitle whose words were not found still has a turn, but nothing shows that its label is right."""
    odd = [
        passage.speaker
        for number, passage in enumerate(passages)
        if passage.is_unsure and passage.span and number not in heard and not labels.is_name(passage.speaker)
    ]
    return (
        [Notice("label-unsure", '"{label}" was taken as the name of a speaker', label=few(odd))]
        if odd
        else []
    )


def _spoken(passages: Sequence[Passage], found: Match) -> set[int]:
    """The passages whose unsure labels were heard."""
    heard_words = set(np.unique(found.alignment.words[found.frames]).tolist())
    written: Counter[int] = Counter()
    heard: Counter[int] = Counter()
    for number, word in enumerate(found.words):
        if word.is_unsure_label:
            written[word.passage] += len(word.sounds)
            if number in heard_words and not found.doubtful[number]:
                heard[word.passage] += len(word.sounds)
    return {passage for passage, count in heard.items() if count >= LEAST_HEARD * written[passage]}
