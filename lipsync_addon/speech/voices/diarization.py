"""Who speaks when: the embeddings of a recording's windows, their voices, and the best path through those."""

from __future__ import annotations

from collections.abc import Generator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...analysis import Turn
from ...steps import scaled
from ...track import RATE
from .. import inference
from ..inference import Evidence
from ..recording import Recording
from . import clustering, embedding, model_file, turns

READING_SHARE, EMBEDDING_SHARE = 0.15, 0.95
RELIABLE_FRAMES = 80  # the embedding of a shorter window says more of its words than of its voice
STEP = 10  # frames; the longest piece of speech that gets one voice
# The cost of a change of voice, as squared distance times seconds. It falls with the pause before the change.
CHANGE_IN_SPEECH, CHANGE_IN_PAUSE, CLEAR_PAUSE = 0.08, 0.02, 25
STEPS_PER_SLICE = 3000


class Voiceprints(NamedTuple):
    windows: list[np.ndarray]  # the frames of each
    points: np.ndarray  # their embeddings

    @property
    def nbytes(self) -> int:
        return self.points.nbytes + sum(window.nbytes for window in self.windows)


def check(speakers: int | str) -> None:
    """Raises `LipSyncError` if their number is not allowed, or the model is missing or damaged."""
    turns.speaker_count(speakers)
    model_file.required()


def turns_of(
    recording: Recording, evidence: Evidence, speakers: int | str | None
) -> Generator[float, None, tuple[Turn, ...]]:
    path, speech = model_file.required(), evidence.speech
    embedded = recording.once((path, evidence.quality), lambda: _voiceprints(recording, speech, path))
    prints = yield from scaled(embedded, 0, EMBEDDING_SHARE)
    finding = voices(prints, speech, turns.speaker_count(speakers))
    return turns.of_frames((yield from scaled(finding, EMBEDDING_SHARE, 1 - EMBEDDING_SHARE)))


def voices(prints: Voiceprints, speech: np.ndarray, count: int | None) -> Generator[float, None, np.ndarray]:
    """The number of each frame's voice, or `turns.NOBODY`."""
    result = np.full(len(speech), turns.NOBODY)
    if not prints.windows:
        return result
    centres = yield from scaled(clustering.centres(*_reliable(prints), count), 0, 0.5)
    spoken = np.flatnonzero(speech)
    pauses = np.diff(spoken, prepend=spoken[0]) - 1
    starts = np.flatnonzero((pauses > 0) | ((spoken - spoken[0]) % STEP == 0))
    misfits = np.add.reduceat(_misfits(prints, centres, len(speech))[spoken], starts) / RATE
    costs = np.interp(pauses[starts], [0, CLEAR_PAUSE], [CHANGE_IN_SPEECH, CHANGE_IN_PAUSE])
    path = yield from scaled(_best_path(misfits, costs), 0.5, 0.5)
    result[spoken] = np.repeat(path, np.diff(starts, append=len(spoken)))
    return result


def _voiceprints(recording: Recording, speech: np.ndarray, path: Path) -> Generator[float, None, Voiceprints]:
    (powers,) = (
        yield from scaled(recording.read(embedding.bank, lambda powers: (powers,)), 0, READING_SHARE)
    ).arrays
    inference.use_cores_for(len(powers))
    windows = embedding.windows(speech)
    embeddings = yield from scaled(
        embedding.loaded(path).embeddings(powers, windows), READING_SHARE, 1 - READING_SHARE
    )
    return Voiceprints(windows, embeddings)


def _reliable(prints: Voiceprints) -> tuple[np.ndarray, np.ndarray]:
    """The points to cluster, and the seconds that each stands for.

    Each is averaged with its neighbours in the phrase, so that the voice counts for more than the words.
    """
    windows, points = prints
    overlaps = np.array([later[0] <= earlier[-1] for earlier, later in pairwise(windows)], np.float32)[
        :, None
    ]
    totals, counts = points.copy(), np.ones((len(points), 1), np.float32)
    for own, neighbour in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
        totals[own] += overlaps * points[neighbour]
        counts[own] += overlaps
    coverage = np.bincount(np.concatenate(windows))
    seconds = np.array([(1 / coverage[window]).sum() / RATE for window in windows])
    lengths = np.array([len(window) for window in windows])
    is_long = lengths >= min(RELIABLE_FRAMES, np.median(lengths))
    return (totals / counts)[is_long], seconds[is_long]


def _misfits(prints: Voiceprints, centres: np.ndarray, frames: int) -> np.ndarray:
    """Frames x voices: the mean over the windows that hold a frame, in which their middles count most."""
    gaps = clustering.distances(prints.points, centres)
    totals, weights = np.zeros((frames, len(centres)), np.float32), np.full((frames, 1), 1e-6, np.float32)
    for window, gap in zip(prints.windows, gaps - gaps.min(axis=1, keepdims=True), strict=True):
        taper = np.bartlett(len(window) + 2)[1:-1, None]
        totals[window] += taper * gap
        weights[window] += taper
    return totals / weights


def _best_path(misfits: np.ndarray, change_costs: np.ndarray) -> Generator[float, None, np.ndarray]:
    """Viterbi's algorithm, for steps x voices and the cost of a change before each step."""
    totals, behind = np.empty(misfits.shape), np.zeros(misfits.shape[1])
    for step, (misfit, cost) in enumerate(zip(misfits, change_costs, strict=True)):
        behind = np.minimum(behind, cost) + misfit
        totals[step] = behind = behind - behind.min()
        if step % STEPS_PER_SLICE == 0:
            yield step / len(misfits)
    path = totals.argmin(axis=1)
    for step in range(len(path) - 2, -1, -1):
        if totals[step, path[step + 1]] < change_costs[step + 1]:
            path[step] = path[step + 1]
    return path
