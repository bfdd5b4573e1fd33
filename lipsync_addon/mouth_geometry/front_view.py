"""What a grid of rays from the front meets first. They run along +y."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .surface import Surface


@dataclass(frozen=True)
class FrontView:
    xs: np.ndarray  # of the columns
    zs: np.ndarray  # of the rows, from the bottom up
    corners: np.ndarray  # rows x columns x the 3 vertices of the triangle that was met
    shares: np.ndarray  # their barycentric weights, which are NaN where nothing was
    depth: np.ndarray  # y, or NaN

    @classmethod
    def of(cls, surface: Surface, xs: np.ndarray, zs: np.ndarray) -> FrontView:
        """`xs` and `zs` are evenly spaced."""
        pixel, corners, shares = _hits(surface, xs, zs)
        farthest_first = np.argsort(-(surface.points[corners, 1] * shares).sum(axis=1))
        seen = np.full((len(zs), len(xs)), -1)  # which picks the row that is appended below
        seen.ravel()[pixel[farthest_first]] = farthest_first
        corners, shares = np.vstack([corners, [0, 0, 0]])[seen], np.vstack([shares, [np.nan] * 3])[seen]
        return cls(xs, zs, corners, shares, (surface.points[corners, 1] * shares).sum(axis=-1))

    def shown(self, values: np.ndarray) -> np.ndarray:
        """A picture of one value for each vertex."""
        return (values[self.corners] * self.shares).sum(axis=-1)

    def sample(self, picture: np.ndarray, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        """Interpolated between pixels. Beyond the picture, its edge goes on."""
        column, across = _between(x, self.xs)
        row, up = _between(z, self.zs)
        below, above = (
            picture[r, column] * (1 - across) + picture[r, column + 1] * across for r in (row, row + 1)
        )
        return below * (1 - up) + above * up


def steps(first: float, last: float, step: float) -> np.ndarray:
    return np.arange(first, last + step / 2, step)


def blurred(picture: np.ndarray, pixels: float) -> np.ndarray:
    """A Gaussian blur, which ignores NaN and fills it in."""
    down, across = (
        np.exp(-0.5 * (np.subtract.outer(np.arange(size), np.arange(size)) / pixels) ** 2) + 1e-30
        for size in picture.shape
    )
    known = ~np.isnan(picture)
    return down @ np.where(known, picture, 0) @ across / np.maximum(down @ known @ across, 1e-100)


def _between(places: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    index, share = np.divmod(np.clip((places - grid[0]) / (grid[1] - grid[0]), 0, len(grid) - 1.000001), 1)
    return index.astype(int), share


def _hits(surface: Surface, xs: np.ndarray, zs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every meeting of a ray and a triangle: its pixel, the triangle's vertices and their weights."""
    in_pixels = (surface.points[:, ::2] - (xs[0], zs[0])) / (xs[1] - xs[0], zs[1] - zs[0])
    a, b, c = in_pixels[surface.triangles.T]
    first = np.ceil(np.clip(np.minimum(np.minimum(a, b), c), 0, (len(xs), len(zs)))).astype(int)
    last = np.floor(np.clip(np.maximum(np.maximum(a, b), c), -1, (len(xs) - 1, len(zs) - 1))).astype(int)
    size = np.maximum(last - first + 1, 0)
    area = _cross(b - a, c - a)
    counts = size[:, 0] * size[:, 1] * (np.abs(area) > 1e-12)

    # One candidate for each pixel in the bounding box of each triangle.
    triangle = np.repeat(np.arange(len(counts)), counts)
    row, column = np.divmod(
        np.arange(len(triangle)) - (np.cumsum(counts) - counts)[triangle], size[triangle, 0]
    )
    ray = first[triangle] + np.column_stack([column, row])
    from_a = ray - a[triangle]
    to_b, to_c = (
        np.array([_cross(from_a, (c - a)[triangle]), _cross((b - a)[triangle], from_a)]) / area[triangle]
    )
    shares = np.column_stack([1 - to_b - to_c, to_b, to_c])
    met = shares.min(axis=1) >= -1e-7
    return ray[met, 1] * len(xs) + ray[met, 0], surface.triangles[triangle[met]], shares[met]


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
