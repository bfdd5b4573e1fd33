"""Which windows have the same voice.

The points are embeddings of length 1. They are first split into too many clusters, and the most alike are
then joined. `python -m scripts.voices` checks the constants on conversations of training speakers.
"""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from ..kernels import product
from .turns import MOST_SPEAKERS

FIRST_CLUSTERS, ROUNDS = 16, 4
APART = 0.15  # the least squared distance between the centres of two voices, beyond chance
CHANCE = 0.55  # the squared distance by which the centre of one second of speech may be off
LEAST_SHARE = 0.01  # of the speech; less is more likely a laugh or a jingle than a speaker
# Ward's rule joins small clusters first. Beyond this size only distance counts, or a host who speaks
# for an hour would be split before a guest is set apart.
LARGE_S = 60.0


def centres(points: np.ndarray, seconds: np.ndarray, count: int | None) -> Generator[float, None, np.ndarray]:
    """Voices x axes: `count` of them, or as many as are distinct. `seconds` is each point's weight."""
    found = _seeds(points, seconds, FIRST_CLUSTERS)
    while True:
        found, sizes = _settled(points, seconds, found)
        yield 1 - len(found) / FIRST_CLUSTERS
        gaps = distances(found, found) + np.diag(np.full(len(found), np.inf))
        smallness = 1 / sizes + 1 / sizes[:, None]
        are_distinct = (gaps - CHANCE * smallness).min() > APART and sizes.min() >= LEAST_SHARE * sizes.sum()
        if len(found) <= (count or (MOST_SPEAKERS if are_distinct else 1)):
            return found
        pair = list(divmod((gaps / (smallness + 1 / LARGE_S)).argmin(), len(found)))
        joined = np.average(found[pair], axis=0, weights=sizes[pair])
        found = np.vstack([np.delete(found, pair, axis=0), joined])


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Points x others, squared."""
    return (
        np.square(points).sum(axis=1)[:, None] + np.square(others).sum(axis=1) - 2 * product(points, others.T)
    )


def _seeds(points: np.ndarray, seconds: np.ndarray, count: int) -> np.ndarray:
    """As k-means++ draws them, but always the same."""
    rng, chosen, nearest = np.random.default_rng(0), [], np.full(len(points), 1e9)
    for _ in range(min(count, len(points))):
        odds = seconds * np.maximum(nearest, 1e-9)
        chosen.append(points[rng.choice(len(points), p=odds / odds.sum())])
        nearest = np.minimum(nearest, distances(points, chosen[-1][None])[:, 0])
    return np.array(chosen)


def _settled(points: np.ndarray, seconds: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rounds of k-means. Gives the centres that keep any points, and the seconds of each."""
    for _ in range(ROUNDS):
        shares = (distances(points, found).argmin(axis=1) == np.arange(len(found))[:, None]) * seconds
        shares = shares[shares.any(axis=1)]
        sizes = shares.sum(axis=1)
        found = product(shares / sizes[:, None], points)
    return found, sizes
