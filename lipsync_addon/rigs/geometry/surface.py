"""A mesh as arrays, and what is seen of it from the front along one vertical line."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

FORWARD, LEFT, UP = range(3)  # the rows of a face's axes, and the columns of points in them


class Spots(NamedTuple):
    """Places on the skin, each a blend of four vertices, so that a coarse mesh measures like a dense one."""

    vertices: np.ndarray  # spots x 4
    shares: np.ndarray  # spots x 4

    def of(self, per_vertex: np.ndarray) -> np.ndarray:
        """A value of each vertex, such as its place or its movement, at the spots."""
        return self.blend(per_vertex[self.vertices])

    def blend(self, values: np.ndarray) -> np.ndarray:
        """The same from the values of `vertices` alone."""
        return np.einsum("sv,sv...->s...", self.shares, values)

    def picked(self, which: list[int] | np.ndarray) -> Spots:
        return Spots(self.vertices[which], self.shares[which])

    @classmethod
    def joined(cls, pieces: list[Spots]) -> Spots:
        return cls(*(np.concatenate(columns) for columns in zip(*pieces, strict=True)))


class Profile(NamedTuple):
    """The nearest skin at each height where there is any, from the bottom up."""

    heights: np.ndarray
    fronts: np.ndarray  # how far forward it is
    spots: Spots
    materials: np.ndarray

    def nearest(self, height: float) -> int:
        return int(np.abs(self.heights - height).argmin())


@dataclass(frozen=True)
class Surface:
    """Each polygon is a run of edges, which go from `starts` to `ends`."""

    points: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    polygons: np.ndarray  # of each edge, rising
    materials: np.ndarray  # of each polygon

    def along(self, axes: np.ndarray) -> Surface:
        """With its points as forward, left and up."""
        return replace(self, points=self.points @ axes.T.astype(self.points.dtype))

    def moved(self, moves: np.ndarray) -> Surface:
        return replace(self, points=self.points + moves)

    def without(self, vertices: np.ndarray) -> Surface:
        return self._with(~self._polygons_of(vertices))

    def between(self, low: float, high: float) -> Surface:
        """The polygons that reach between two heights."""
        heights = self.points[:, UP]
        return self._with(self._polygons_of(heights >= low) & self._polygons_of(heights <= high))

    def edges_across(self, across: float) -> np.ndarray:
        is_left = self.points[:, LEFT] > across
        return np.flatnonzero(is_left.take(self.starts) != is_left.take(self.ends))

    def profile(self, across: float, heights: np.ndarray) -> Profile:
        """What rays from the front meet, `across` to the left and at these rising heights."""
        cut = self.edges_across(across)
        edges = np.column_stack([self.starts[cut], self.ends[cut]])
        sides = self.points[edges, LEFT].astype(float)
        along_edge = (across - sides[:, 0]) / (sides[:, 1] - sides[:, 0])
        crossings = Spots(edges, np.column_stack([1 - along_edge, along_edge]))

        # The plane enters and leaves each polygon, so crossings come in pairs: the ends of a segment.
        ends = crossings.of(self.points).reshape(-1, 2, 3)
        first, last = np.searchsorted(heights, np.sort(ends[:, :, UP], axis=1)).T
        counts = last - first
        segments = np.repeat(np.arange(len(ends)), counts)
        rays = first[segments] + np.arange(len(segments)) - np.repeat(counts.cumsum() - counts, counts)
        one, other = ends[segments, 0], ends[segments, 1]
        along = (heights[rays] - one[:, UP]) / (other[:, UP] - one[:, UP])
        fronts = one[:, FORWARD] + along * (other - one)[:, FORWARD]

        order = np.lexsort((-fronts, rays))
        seen = order[np.unique(rays[order], return_index=True)[1]]
        segments, along = segments[seen], along[seen]
        shares = crossings.shares.reshape(-1, 4)[segments] * np.column_stack([1 - along, along]).repeat(2, 1)
        spots = Spots(edges.reshape(-1, 4)[segments], shares)
        return Profile(
            heights[rays[seen]], fronts[seen], spots, self.materials[self.polygons[cut[::2]]][segments]
        )

    def _polygons_of(self, vertices: np.ndarray) -> np.ndarray:
        found = np.zeros(len(self.materials), bool)
        found[self.polygons[vertices[self.starts]]] = True
        return found

    def _with(self, polygons: np.ndarray) -> Surface:
        kept = polygons[self.polygons]
        return replace(self, starts=self.starts[kept], ends=self.ends[kept], polygons=self.polygons[kept])


def facings(up: np.ndarray) -> list[np.ndarray]:
    """The axes of a face for each of the four ways that it may look. The usual way comes first."""
    usual = nearest_axis(np.cross((1, 1e-3, 0), up))
    side = np.cross(up, usual)
    return [np.array([forward, np.cross(up, forward), up]) for forward in (usual, -usual, side, -side)]


def nearest_axis(direction: np.ndarray) -> np.ndarray:
    return np.sign(direction) * (np.arange(3) == np.abs(direction).argmax())
