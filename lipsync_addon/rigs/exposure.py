"""An exposure sheet: which one drawing shows on each frame, timed as an animator would."""

from __future__ import annotations

import numpy as np

SHORTEST_S = 0.075  # a drawing that shows for less is only a flicker
CHANGE_S = 0.012  # a change of drawing must show so much more of the speech rightly
_RULED_OUT = -1e4


def expose(worth: np.ndarray, required: np.ndarray, rate: float) -> np.ndarray:
    """The column for each row that gives the most worth, with no hold too short and few changes.

    There are `rate` rows a second. Where `required` is not -1, it names the column. A sheet starts and ends
    amid holds of column 0, so those may be short.
    """
    shortest, change = max(int(SHORTEST_S * rate + 0.5), 1), CHANGE_S * rate
    is_other = (required[:, None] >= 0) & (required[:, None] != np.arange(worth.shape[1]))
    margin = np.full((shortest, worth.shape[1]), _RULED_OUT)
    margin[:, 0] = 0
    rows = np.concatenate([margin, np.where(is_other, _RULED_OUT, worth), margin])
    return _best_holds(rows, shortest, change)[shortest:-shortest]


def _best_holds(rows: np.ndarray, shortest: int, change: float) -> np.ndarray:
    """Viterbi's algorithm, over holds of at least `shortest` rows."""
    count, columns = rows.shape
    so_far = np.vstack([np.zeros(columns), np.cumsum(rows, axis=0)])  # before each row
    best, last = np.full(count + 1, -np.inf), np.zeros(count + 1, int)  # of the sheets that end before a row
    start_of = np.zeros((count + 1, columns), int)
    best[0], entry = 0, np.full(columns, -np.inf)  # each column's best start, less its worth up to there
    for end in range(shortest, count + 1):
        start = end - shortest
        fresh = best[start] - change - so_far[start]
        start_of[end] = np.where(fresh > entry, start, start_of[end - 1])
        entry = np.maximum(fresh, entry)
        totals = entry + so_far[end]
        last[end] = totals.argmax()
        best[end] = totals[last[end]]
    shown, end = np.zeros(count, int), count
    while end:
        start = start_of[end, last[end]]
        shown[start:end], end = last[end], start
    return shown
