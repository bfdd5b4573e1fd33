"""Labelling the clips that have only a text, by aligning it with a network trained on the others."""

from __future__ import annotations

from itertools import groupby
from pathlib import Path

import numpy as np

from lipsync_addon.speech.decoding import scores_of
from lipsync_addon.speech.phones import INDEX, PHONES, SILENCE
from lipsync_addon.speech.transcript.alignment import align
from lipsync_addon.steps import finish
from lipsync_addon.track import RATE, Phone

from .corpus import UNKNOWN, Clip, read_labels, write_labels
from .pronunciation import words_of
from .teacher import Teacher

GAP_COST = 5.0  # these texts are nearly exact, and a first network hears other languages poorly
WORST_WORD, WORST_CLIP = 3.5, 2.5  # mean misfits


def label(clips: list[Clip], teacher: Teacher, data: Path, work: Path) -> None:
    """Write work/labels/CORPUS.tsv for the clips that their corpus does not label itself."""
    for corpus, members in groupby(clips, lambda clip: clip.corpus):
        given = read_labels(data / corpus / "phones.tsv") | read_labels(
            work / "corpora" / corpus / "phones.tsv"
        )
        wanted = [clip for clip in members if clip.text and clip.teaches_as_it_is and clip.file not in given]
        for clip in wanted:
            clip.phones = _aligned(clip, teacher)
        if labelled := [clip for clip in wanted if clip.phones]:
            write_labels(work / "labels" / f"{corpus}.tsv", labelled)
            print(f"{corpus}: labelled {len(labelled)} of {len(wanted)} clips")


def _aligned(clip: Clip, teacher: Teacher) -> list[Phone]:
    if not (words := words_of(clip.text, clip.language)):
        return []
    scores = scores_of(teacher.probabilities(clip), teacher.prior)
    numbers, phones = finish(align(words, scores, GAP_COST))
    spoken = numbers >= 0
    misfit = -scores[np.arange(len(scores)), np.where(spoken, phones, INDEX[SILENCE])]
    if len(set(numbers[spoken])) < 0.8 * len(words) or misfit[spoken].mean() > WORST_CLIP:
        return []

    names = np.where(spoken, np.array(PHONES)[phones], np.where(misfit < 2, SILENCE, UNKNOWN))
    for number in set(numbers[spoken]):
        if misfit[numbers == number].mean() > WORST_WORD:
            names[numbers == number] = UNKNOWN
    edges = [0, *np.flatnonzero(names[1:] != names[:-1]) + 1, len(names)]
    return [Phone(a / RATE, b / RATE, str(names[a])) for a, b in zip(edges, edges[1:], strict=False)]
