"""Finding words in the sound, when the text may have words that it lacks and lack words that it has.

The states are: gap, word, gap, word, ..., gap. A gap holds silence for free, and any other sound at a
cost per row. A word may be skipped at a cost. Only a band of states around the best one is followed,
so memory grows with the sound's length alone.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ..phones import INDEX, PHONES, SILENCE

Sound = tuple[str, ...]  # the phones that one place in a word may be
Word = tuple[Sound, ...]

SHORTEST_PHONE = 3  # rows; a phone is a chain of so many states
SKIP_COST = 3.0
BLOCK_ROWS = 100
NARROWEST_BAND = 2400  # states, about 200 words
CELLS = 50_000_000  # rows x states; a short sound can afford a band as wide as a whole script
IMPOSSIBLE = -1e12


class Alignment(NamedTuple):
    words: np.ndarray  # for each row, the number of its word, or -1 in a gap
    phones: np.ndarray  # for each row, the index of its phone, or -1 in a gap


class _Block(NamedTuple):
    first_word: int
    moved: np.ndarray  # packed bits, rows x states: reached from the state before
    skipped: np.ndarray  # packed bits, rows x gaps: reached from the gap before


def align(words: Sequence[Word], scores: np.ndarray, gap_cost: float) -> Generator[float, None, Alignment]:
    """Yields the share done. `scores` are those of `decoding.scores_of`."""
    sounds = list(dict.fromkeys([(SILENCE,), *(sound for word in words for sound in word)]))
    numbers = {sound: number for number, sound in enumerate(sounds)}
    widest = max(map(len, sounds))
    choices = np.array([[INDEX[phone] for phone in (sound * widest)[:widest]] for sound in sounds])
    chains = ([0] + [numbers[sound] for sound in word for _ in range(SHORTEST_PHONE)] for word in words)
    states = np.array([state for chain in chains for state in chain] + [0])
    gaps = np.flatnonzero(states == 0)

    band = max(NARROWEST_BAND, CELLS // len(scores))
    totals = np.where(states == 0, 0.0, IMPOSSIBLE)  # the sound may begin anywhere in the text
    totals[band:] = IMPOSSIBLE
    blocks, best = [], 0
    for row in range(0, len(scores), BLOCK_ROWS):
        first = max(0, int(np.searchsorted(gaps, best - band // 2)) - 1)
        near = gaps[first : np.searchsorted(gaps, gaps[first] + band) + 1]
        inside = slice(near[0], near[-1] + 1)
        totals[: inside.start] = totals[inside.stop :] = IMPOSSIBLE
        fits = scores[row : row + BLOCK_ROWS, choices].max(axis=2).astype(np.float64)
        fits[:, 0] = np.maximum(fits[:, 0], -gap_cost)
        blocks.append(_Block(first, *_advance(totals[inside], fits[:, states[inside]], near - near[0])))
        best = int(totals.argmax())
        yield row / len(scores)

    path = _trace(blocks, gaps, int(totals[gaps].argmax()))
    in_gap = states[path] == 0
    phones = _likeliest(choices[states[path]], states[path], scores)
    return Alignment(np.where(in_gap, -1, np.searchsorted(gaps, path) - 1), np.where(in_gap, -1, phones))


def _advance(totals: np.ndarray, fits: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Viterbi's steps for some rows, changing `totals`. Entering or skipping to a gap takes no time."""
    moved, skipped = np.zeros(fits.shape, bool), np.zeros((len(fits), len(gaps)), bool)
    later, earlier, inner, ends = totals[1:], totals[:-1], gaps[1:], gaps[1:] - 1
    refund = SKIP_COST * np.arange(len(gaps))
    for fit, moves, skips in zip(fits, moved, skipped, strict=True):
        waiting = totals[gaps] + fit[0]
        np.greater(earlier, later, out=moves[1:])
        later[:] = np.maximum(earlier, later)
        totals += fit
        ended = totals[ends]
        moves[inner] = ended > waiting[1:]
        np.maximum(waiting[1:], ended, out=waiting[1:])
        waiting += refund
        reached = np.maximum.accumulate(waiting)
        np.greater(reached, waiting, out=skips)
        totals[gaps] = reached - refund
    return np.packbits(moved, axis=1), np.packbits(skipped, axis=1)


def _trace(blocks: list[_Block], gaps: np.ndarray, last_gap: int) -> np.ndarray:
    """The state on each row, followed back from the end."""
    gap_numbers = {int(state): number for number, state in enumerate(gaps)}
    path, state = [], int(gaps[last_gap])
    for first, moved, skipped in reversed(blocks):
        offset = int(gaps[first])
        for moves, skips in zip(np.unpackbits(moved, 1)[::-1], np.unpackbits(skipped, 1)[::-1], strict=True):
            if (gap := gap_numbers.get(state)) is not None:
                while skips[gap - first]:
                    gap -= 1
                state = int(gaps[gap])
                if not moves[state - offset]:
                    path.append(state)
                    continue
                state -= 1
            path.append(state)
            state -= int(moves[state - offset])
    return np.array(path[::-1])


def _likeliest(choices: np.ndarray, sounds: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each stretch of one sound, the one of its phones that fits best."""
    starts = np.flatnonzero(np.diff(sounds, prepend=-len(PHONES)))
    fits = np.add.reduceat(np.take_along_axis(scores, choices, axis=1), starts)
    return np.repeat(choices[starts, fits.argmax(axis=1)], np.diff(starts, append=len(sounds)))
