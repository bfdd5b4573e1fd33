"""Our own matrix products, against numpy's."""

import ast

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipsync_addon.speech import kernels, spectrum

LAYOUTS = {
    "plain": lambda matrix: matrix,
    "transposed": np.asfortranarray,
    "some columns": lambda matrix: np.hstack([matrix, matrix])[:, : matrix.shape[1]],
    "every other row": lambda matrix: matrix.repeat(2, axis=0)[::2],
    "every other column": lambda matrix: matrix.repeat(2, axis=1)[:, ::2],
    "backwards": lambda matrix: matrix[::-1].copy()[::-1],
    "double": lambda matrix: matrix.astype(float),
}
layouts, sizes = st.sampled_from(sorted(LAYOUTS)), st.sampled_from([0, 1, 2, 7, 40])


def random(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


@given(sizes, sizes, sizes, layouts, layouts)
def test_a_product_is_numpys_however_its_matrices_lie(rows, inner, columns, left_layout, right_layout):
    left, right = random(rows, inner), random(inner, columns)
    laid = LAYOUTS[left_layout](left), LAYOUTS[right_layout](right)
    np.testing.assert_allclose(kernels.product(*laid), left @ right, atol=1e-4)
    np.testing.assert_allclose(kernels.linear(*laid, np.ones(columns)), left @ right + 1, atol=1e-4)


@pytest.mark.parametrize(("length", "dilation"), [(9, 1), (9, 4), (3, 4), (1, 1), (32, 2), (37, 8)])
def test_a_convolution_takes_zeros_beyond_the_ends(length, dilation):
    rows, weight, bias = random(length, 5), random(15, 6), random(6)
    padded = np.pad(rows, ((dilation, dilation), (0, 0)))
    beside = np.hstack([padded[:length], rows, padded[-length:]])
    np.testing.assert_allclose(
        kernels.convolved(rows, weight, bias, dilation), beside @ weight + bias, atol=1e-4
    )
    tiled = kernels.convolved_in_tiles(rows, kernels.tile_weight(weight), bias, dilation)
    np.testing.assert_allclose(tiled, beside @ weight + bias, atol=1e-4)


def test_matrices_that_do_not_fit_never_reach_the_library():
    with pytest.raises(ValueError, match="do not give"):
        kernels.product(random(3, 4), random(5, 6))
    with pytest.raises(ValueError, match="single precision"):
        kernels.product(random(3, 4), random(4, 6), add_to=np.zeros((3, 6)))


def test_hearing_leaves_no_product_to_the_hosts_numpy(root):
    for path in (root / "lipsync_addon" / "speech").glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        assert not any(isinstance(node, ast.MatMult) for node in nodes), path
        assert not {"dot", "matmul", "tensordot"} & {getattr(node, "attr", "") for node in nodes}, path


@pytest.mark.parametrize(("rate", "size"), [(8000, 200), (11025, 270), (44100, 1080), (48000, 1200)])
def test_the_spectrum_is_that_of_an_fft(rate, size):
    samples, starts = random(3 * size), np.array([0, 77, 2 * size])
    bank = spectrum.both_banks(rate, size)
    windows = samples[starts[:, None] + np.arange(size)] * np.hanning(size + 1)[:-1] / size
    expected = np.abs(np.fft.rfft(windows)[:, : len(bank)]) ** 2 @ bank
    np.testing.assert_allclose(spectrum.band_powers(samples, starts, size, bank), expected, rtol=1e-3)
