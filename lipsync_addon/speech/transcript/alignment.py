"""Finding words in the sound, when the text may have words that it lacks and lack words that it has.

The states are: gap, a word's phones, gap, the next word's phones, ..., gap. A gap holds silence for free,
and any other sound at a cost per frame. A word may be skipped at a cost. Only a band of states around the
best one is followed, so time and memory grow with the sound's length alone.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ...dialog.phonetics import Pronunciation
from ..phones import INDEX, SILENCE

Word = Pronunciation

STEP = 3  # frames; the search moves so many at a time, and no phone is shorter
SKIP_COST = 3.0
EDGE_COST = 12.0  # at most, for all the words before the sound begins, or after it ends
BLOCK_STEPS = 50
NARROWEST_BAND = 900  # states, about 200 words
CELLS = 18_000_000  # steps x states; a short sound can afford a band as wide as a whole script
IMPOSSIBLE = -1e12
OUT_OF_TIME = -100.0  # for each step that a word spends outside its window


class Alignment(NamedTuple):
    words: np.ndarray  # for each frame, the number of its word, or -1 in a gap
    phones: np.ndarray  # for each frame, the index of its phone, or -1 in a gap


class _Graph(NamedTuple):
    sounds: np.ndarray  # for each state, its row in `choices`; 0 is a gap
    choices: np.ndarray  # for each sound, the phones that it may be
    gaps: np.ndarray  # the states of the gaps; word n lies after gap n
    words: np.ndarray  # for each state, the number of the gap at or before it


class _Block(NamedTuple):
    first_gap: int
    moved: np.ndarray  # packed bits, steps x states: reached from the state before
    skipped: np.ndarray  # packed bits, steps x gaps: reached from the gap before


def align(
    words: Sequence[Word],
    scores: np.ndarray,
    gap_cost: float | np.ndarray,
    skip_costs: np.ndarray | None = None,
    windows: np.ndarray | None = None,
) -> Generator[float, None, Alignment]:
    """Yields the share done. `scores` are those of `decoding.scores_of`.

    `gap_cost` may be given for each frame, and `skip_costs` for each word. `windows` is words x 2: the first
    and last frame that each word may take. Neither column may ever fall.
    """
    graph = _graph(words)
    gap_fits = np.maximum(scores[:, INDEX[SILENCE]], -gap_cost)
    # A word that is spoken earns what skipping it would cost. Then a skip adds nothing, which is quicker.
    rewards = np.full(len(words), SKIP_COST) if skip_costs is None else skip_costs
    earned = np.concatenate([[0], np.cumsum(rewards)])
    totals = np.full(len(graph.sounds), IMPOSSIBLE)
    totals[graph.gaps] = earned - np.minimum(earned, EDGE_COST)

    band = max(NARROWEST_BAND, CELLS * STEP // len(scores))
    blocks: list[_Block] = []
    first, last, best = 0, 0, 0
    for frame in range(0, len(scores), BLOCK_STEPS * STEP):
        frames = slice(frame, frame + BLOCK_STEPS * STEP)
        left_behind, known = first, last
        first, last = _band(graph, best, band, windows, frames)
        first = max(left_behind, min(first, known))  # bands must overlap, or no path would lead on
        last = max(first, last, known)
        if not blocks:
            totals[graph.gaps[last] + 1 :] = IMPOSSIBLE
        inside = slice(graph.gaps[first], graph.gaps[last] + 1)
        fits = _sound_fits(graph, scores[frames], gap_fits[frames]).take(graph.sounds[inside], axis=1)
        if windows is not None:
            _keep_in_time(fits, graph, inside, windows - frame)
        gaps = graph.gaps[first : last + 1] - inside.start
        blocks.append(_Block(first, *_advance(totals[inside], fits, gaps, rewards[first:last])))
        best = inside.start + int((totals[inside] - earned[graph.words[inside]]).argmax())
        yield frame / len(scores)

    ends = totals[graph.gaps] - earned - np.minimum(earned[-1] - earned, EDGE_COST)
    steps = _trace(blocks, graph.gaps, first + int(ends[first : last + 1].argmax()))
    return _on_frames(steps, graph, scores, gap_fits)


def _graph(words: Sequence[Word]) -> _Graph:
    distinct = list(dict.fromkeys(sound for word in words for sound in word))
    numbers = {sound: number for number, sound in enumerate(distinct, 1)}
    widest = max(map(len, distinct))
    choices = [[INDEX[phone] for phone in (sound * widest)[:widest]] for sound in [(SILENCE,), *distinct]]
    sounds = np.array([number for word in words for number in (0, *map(numbers.get, word))] + [0])
    return _Graph(sounds, np.array(choices), np.flatnonzero(sounds == 0), np.cumsum(sounds == 0) - 1)


def _band(graph: _Graph, best: int, width: int, windows: np.ndarray | None, frames: slice) -> tuple[int, int]:
    """The first and last gap to follow through some frames."""
    earliest, latest = 0, len(graph.gaps) - 1
    if windows is not None:
        earliest = int(np.searchsorted(windows[:, 1], frames.start - STEP))
        latest = int(np.searchsorted(windows[:, 0], frames.stop + STEP))
    first = max(earliest, int(graph.words[max(0, best - width // 2)]))
    return first, min(latest, int(np.searchsorted(graph.gaps, graph.gaps[first] + width)))


def _sound_fits(graph: _Graph, scores: np.ndarray, gap_fits: np.ndarray) -> np.ndarray:
    """Steps x sounds: how well each sound fits each step."""
    starts = np.arange(0, len(scores), STEP)
    fits = np.add.reduceat(scores, starts, dtype=np.float64)[:, graph.choices.T].max(axis=1)
    fits[:, 0] = np.add.reduceat(gap_fits, starts)
    return fits


def _keep_in_time(fits: np.ndarray, graph: _Graph, inside: slice, windows: np.ndarray) -> None:
    opens, closes = windows.take(graph.words[inside], axis=0, mode="clip").T
    frames = np.arange(len(fits))[:, None] * STEP
    fits[((frames + STEP <= opens) | (frames > closes)) & (graph.sounds[inside] > 0)] += OUT_OF_TIME


def _advance(
    totals: np.ndarray, fits: np.ndarray, gaps: np.ndarray, rewards: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Viterbi's steps, changing `totals`. Reaching a gap takes no time. Returns a `_Block`'s bits."""
    # Each gap is reached by staying in it, from the word before it, or by a skip from any earlier gap.
    ways_in = np.column_stack([gaps - 1, gaps]).ravel()[1:]
    bonuses = np.zeros(len(ways_in))
    bonuses[1::2] = rewards
    history = np.full((len(fits) + 1, len(totals) + 1), IMPOSSIBLE)
    history[0, 1:] = totals
    offers = np.empty((len(fits), len(ways_in)))
    for behind, before, now, fit, offer in zip(
        history[:-1, :-1], history[:-1, 1:], history[1:, 1:], fits, offers, strict=True
    ):
        np.maximum(behind, before, out=now)
        now += fit
        np.add(now[ways_in], bonuses, out=offer)
        now[gaps] = np.maximum.accumulate(offer)[::2]
    totals[:] = history[-1, 1:]

    moved = history[:-1, :-1] > history[:-1, 1:]
    stayed, ended = offers[:, 2::2], offers[:, 1::2]
    moved[:, gaps[1:]] = ended > stayed
    skipped = np.zeros((len(fits), len(gaps)), bool)
    skipped[:, 1:] = history[1:, gaps[1:] + 1] > np.maximum(stayed, ended)
    return np.packbits(moved, axis=1), np.packbits(skipped, axis=1)


def _trace(blocks: list[_Block], gaps: np.ndarray, last_gap: int) -> np.ndarray:
    """The state on each step, followed back from the end."""
    gap_states = gaps.tolist()
    gap_numbers = {state: number for number, state in enumerate(gap_states)}
    path, state = [], gap_states[last_gap]
    for first, moved, skipped in reversed(blocks):
        offset = gap_states[first]
        for moves, skips in zip(np.unpackbits(moved, 1)[::-1], np.unpackbits(skipped, 1)[::-1], strict=True):
            if (gap := gap_numbers.get(state)) is not None:
                while skips[gap - first]:
                    gap -= 1
                state = gap_states[gap]
                if not moves[state - offset]:
                    path.append(state)
                    continue
                state -= 1
            path.append(state)
            if moves[state - offset]:
                state -= 1
    return np.array(path[::-1])


def _on_frames(steps: np.ndarray, graph: _Graph, scores: np.ndarray, gap_fits: np.ndarray) -> Alignment:
    """Give each run of one state its likeliest phone, and move each boundary to its best frame."""
    changes = np.flatnonzero(np.diff(steps, prepend=-1))
    states, starts = steps[changes], changes * STEP
    choices = graph.choices[graph.sounds[states]]
    fits = np.take_along_axis(np.add.reduceat(scores, starts), choices, axis=1)
    phones = np.where(graph.sounds[states] == 0, -1, choices[np.arange(len(states)), fits.argmax(axis=1)])

    def lead_of_later(frames: np.ndarray) -> np.ndarray:
        later, earlier = (
            np.where(side < 0, gap_fits[frames], scores[frames, side]) for side in (phones[1:], phones[:-1])
        )
        return later - earlier

    boundaries = starts[1:]
    gains = np.stack([np.zeros(len(boundaries)), lead_of_later(boundaries - 1), -lead_of_later(boundaries)])
    boundaries = boundaries + np.array([0, -1, 1])[gains.argmax(axis=0)]
    lengths = np.diff(boundaries, prepend=0, append=len(scores))
    return Alignment(
        np.repeat(np.where(phones < 0, -1, graph.words[states]), lengths), np.repeat(phones, lengths)
    )
