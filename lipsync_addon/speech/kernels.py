"""Matrix products by an OpenBLAS of our own, so that speed does not depend on the host's numpy.

Blender builds its numpy with no BLAS, and there `@` is many times slower. Whatever multiplies
matrices for each frame of audio therefore calls `product`.
"""

from __future__ import annotations

import ctypes
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..errors import refusal

ROW_MAJOR, AS_IT_IS, TRANSPOSED = 101, 111, 112  # CBLAS's constants
FLOAT_BYTES = 4
THREADS_VARIABLE = "LIPSYNC_THREADS"

# Winograd's F(4, 3): four rows of a convolution from six products, where the plain way takes twelve.
TILE = 4
FROM_ROWS = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
FROM_TAPS = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
TO_ROWS = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32
)


def product(left: np.ndarray, right: np.ndarray, add_to: np.ndarray | None = None) -> np.ndarray:
    """`left @ right` in single precision. With `add_to`, it is added to that array, which is returned."""
    (rows, inner), columns = left.shape, right.shape[1]
    result = np.empty((rows, columns), np.float32) if add_to is None else add_to
    if len(right) != inner or result.shape != (rows, columns):
        raise ValueError(f"matrices of {left.shape} and {right.shape} do not give one of {result.shape}")
    if not (left.size and right.size):
        return np.zeros_like(result) if add_to is None else result
    if not (_lies_in_rows(result) and result.flags.writeable):
        raise ValueError("a product can be added only to whole rows of single precision")
    (left, left_order, left_step), (right, right_order, right_step) = _for_blas(left), _for_blas(right)
    kept = 0.0 if add_to is None else 1.0
    _library().scipy_cblas_sgemm(
        *(ROW_MAJOR, left_order, right_order, rows, columns, inner),
        *(1.0, left.ctypes.data, left_step, right.ctypes.data, right_step),
        *(kept, result.ctypes.data, _row_step(result)),
    )
    return result


def linear(rows: np.ndarray, weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """`rows @ weight + bias`."""
    result = np.empty((len(rows), len(bias)), np.float32)
    result[:] = bias
    return product(rows, weight, add_to=result)


def convolved(rows: np.ndarray, weight: np.ndarray, bias: np.ndarray, dilation: int = 1) -> np.ndarray:
    """A convolution of each row with those `dilation` before and after it. `weight` stacks the three taps."""
    before, own, after = weight.reshape(3, rows.shape[1], -1)
    result = linear(rows, own, bias)
    product(rows[:-dilation], before, add_to=result[dilation:])
    product(rows[dilation:], after, add_to=result[:-dilation])
    return result


def tile_weight(weight: np.ndarray) -> np.ndarray:
    """The weight of `convolved`, as `convolved_in_tiles` takes it."""
    return product(FROM_TAPS, weight.reshape(3, -1)).reshape(len(FROM_TAPS), -1, weight.shape[1])


def convolved_in_tiles(
    rows: np.ndarray, weight: np.ndarray, bias: np.ndarray, dilation: int = 1
) -> np.ndarray:
    """`convolved` with half the multiplications, which pays where the rows are many and wide."""
    firsts = (np.arange(0, len(rows), TILE * dilation)[:, None] + np.arange(dilation)).ravel()
    places = np.arange(-1, TILE + 1)[:, None] * dilation + firsts
    tiles = rows.take(places, axis=0, mode="clip")
    tiles[(places < 0) | (places >= len(rows))] = 0
    mixed = product(FROM_ROWS, tiles.reshape(len(tiles), -1)).reshape(tiles.shape)
    products = np.zeros((len(tiles), len(firsts), len(bias)), np.float32)
    products[1] = bias  # TO_ROWS adds this one to each row once
    for left, right, result in zip(mixed, weight, products, strict=True):
        product(left, right, add_to=result)
    result = product(TO_ROWS, products.reshape(len(tiles), -1)).reshape(TILE, -1, dilation * len(bias))
    return result.swapaxes(0, 1).reshape(-1, len(bias))[: len(rows)]


def use_cores(count: int) -> None:
    """Share out each later product among so many threads."""
    most_cores()  # it must be read before it is first changed
    _library().scipy_openblas_set_num_threads(count)


@cache
def most_cores() -> int:
    """As many as the environment allows; by default, all."""
    named = os.environ.get(THREADS_VARIABLE, "")
    return max(1, int(named)) if named.isdecimal() else _library().scipy_openblas_get_num_threads()


def _for_blas(matrix: np.ndarray) -> tuple[np.ndarray, int, int]:
    """The matrix, copied only if BLAS cannot read it where it lies, with its order and its step."""
    if _lies_in_rows(matrix):
        return matrix, AS_IT_IS, _row_step(matrix)
    if _lies_in_rows(matrix.T):
        return matrix, TRANSPOSED, _row_step(matrix.T)
    return np.array(matrix, np.float32, order="C"), AS_IT_IS, matrix.shape[1]


def _lies_in_rows(matrix: np.ndarray) -> bool:
    return (
        matrix.dtype == np.float32
        and matrix.flags.aligned
        and matrix.strides[1] == FLOAT_BYTES
        and _row_step(matrix) >= matrix.shape[1]
    )


def _row_step(matrix: np.ndarray) -> int:
    return matrix.strides[0] // FLOAT_BYTES if len(matrix) > 1 else matrix.shape[1]


@cache
def _library() -> ctypes.CDLL:
    # The package is not imported: that takes longer than hearing a line, and shows its symbols to all.
    spec = find_spec("scipy_openblas32")
    folder = Path(spec.origin).with_name("lib") if spec and spec.origin else None
    files = folder.glob("*scipy_openblas*") if folder else ()
    path = next((file for file in files if file.suffix in (".so", ".dylib", ".dll")), None)
    if path is None:
        raise refusal("no-openblas", "the package scipy-openblas32 is missing; install Lip Sync again")
    library = ctypes.CDLL(str(path))
    matrix = (ctypes.c_void_p, ctypes.c_int)
    scale = ctypes.c_float
    library.scipy_cblas_sgemm.argtypes = [*[ctypes.c_int] * 6, scale, *matrix, *matrix, scale, *matrix]
    library.scipy_cblas_sgemm.restype = None
    return library
