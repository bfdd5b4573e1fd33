"""Samples to the power in each mel band, 100 frames a second.

Sound is never resampled: the window is about 25 ms at any rate, so its bins lie about 40 Hz apart,
and the bands are laid over the bins that exist.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..track import RATE
from .kernels import product

Bank = Callable[[int, int], np.ndarray]  # from a sample rate and an FFT size, to bins x bands

BANDS, ENCODER_BANDS = 48, 80
WINDOW_S = 0.025
LOWEST_HZ, HIGHEST_HZ = 60, 7600
QUICK_FFT_SIZES = np.outer(2 ** np.arange(1, 15), np.outer([1, 3, 9, 27], [1, 5, 25, 125])).ravel()
# The quarters run from the centre forwards and backwards, and from the end and the start inwards.
QUARTER_SIGNS = np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, -1, 1], [1, -1, 1, -1]], np.float32)


@lru_cache(maxsize=256)
def mel_bank(rate: int, size: int) -> np.ndarray:
    """Bins x bands, scaled so that a frame's bands sum to the mean square of its samples."""
    edges = np.geomspace(LOWEST_HZ + 700, HIGHEST_HZ + 700, BANDS + 2) - 700
    hertz = np.fft.rfftfreq(size, 1 / rate)
    places = np.interp(hertz[hertz < HIGHEST_HZ], edges, np.arange(-1, BANDS + 1))
    bank = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(BANDS)))
    bank[:2] = 0  # under a Hann window, these two bins hold all of a DC offset
    return (bank * 16 / 3).astype(np.float32)


@lru_cache(maxsize=256)
def encoder_bank(rate: int, size: int) -> np.ndarray:
    """Bins x Whisper's bands."""
    return slaney_bank(rate, size, ENCODER_BANDS, area=200)


def slaney_bank(rate: int, size: int, bands: int, area: float) -> np.ndarray:
    """Bins x triangles of equal area up to 8 kHz, on Slaney's mel scale, which is linear below 1 kHz."""
    mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    hertz = np.fft.rfftfreq(size, 1 / rate)
    places = np.interp(hertz[hertz < HIGHEST_HZ], edges, np.arange(-1, bands + 1))
    bank = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(bands)))
    bank[:2] = 0
    return (bank * 2 * area / (edges[2:] - edges[:-2])).astype(np.float32)


@lru_cache(maxsize=16)
def both_banks(rate: int, size: int) -> np.ndarray:
    """The bands of `mel_bank`, and then those of `encoder_bank`."""
    return np.hstack([mel_bank(rate, size), encoder_bank(rate, size)])


@lru_cache(maxsize=16)
def _waves(size: int, bins: int) -> list[np.ndarray]:
    """Over a quarter of a window, from its centre: the cosines of the even and odd bins, then the sines."""
    offsets = np.arange(size // 4 + 1)[:, None]
    shares = np.where((offsets == 0) | (4 * offsets == size), 0.5, 1) / (4 * size)  # some are in two quarters
    angles = 2 * np.pi / size * np.arange(size)
    return [
        (shares * wave[offsets * np.arange(first, bins, 2) % size]).astype(np.float32)
        for wave in (np.cos(angles), np.sin(angles))
        for first in (0, -1)
    ]


def band_powers(samples: np.ndarray, starts: np.ndarray, size: int, bank: np.ndarray) -> np.ndarray:
    """Frames x bands for the Hann windows of one channel that begin at `starts`.

    Only the bins of speech are needed, so matrix products are quicker than numpy's FFT. Each wave repeats
    itself in the four quarters of a window, but for its sign, so it reads their sum with those signs.
    """
    both_ways = np.concatenate([samples, samples[-1:], samples[::-1]])
    centres, backwards = starts + size // 2, len(both_ways) - 1 - starts
    places = np.stack([centres, backwards - size // 2, backwards - size, starts])
    quarters = sliding_window_view(both_ways, size // 4 + 1)[places]
    sums = product(QUARTER_SIGNS, quarters.reshape(4, -1)).reshape(quarters.shape)
    bins = np.empty((2, len(starts), len(bank) + 2), np.float32)  # real and imaginary, from bin -1
    for index, waves in enumerate(_waves(size, len(bank) + 1)):
        bins[index // 2, :, 1 - index % 2 :: 2] = product(sums[index], waves)
    beside = bins[..., :-1] + bins[..., 1:]  # a Hann window mixes neighbouring bins as 1 : 2 : 1
    real, imaginary = np.square(beside[..., :-1] + beside[..., 1:])
    return product(real + imaginary, bank)


def log_powers(powers: np.ndarray) -> np.ndarray:
    """As powers of ten. The floor lies far below any sound."""
    return np.log10(np.maximum(powers, np.float32(1e-18)))


class Spectrum:
    """Takes a sound's blocks in order, and gives the same frames however they were cut."""

    def __init__(self, rate: int, channels: int, bank: Bank = mel_bank) -> None:
        self.rate = rate
        self.samples_seen = 0
        self._size = int(QUICK_FFT_SIZES[np.abs(QUICK_FFT_SIZES - rate * WINDOW_S).argmin()])
        self._bank = bank(rate, self._size)
        self._pending = np.zeros((channels, 0), np.float32)
        self._pending_from = -self._size  # the sample number of the first pending one
        self._frame = 0
        self._frames = [self._bank[:0]]

    def add(self, block: np.ndarray) -> None:
        if not self.samples_seen:
            self._pending = block[:, :1].repeat(self._size, axis=1)  # zeros would click beside a DC offset
        self.samples_seen += block.shape[1]
        self._take(block, max(0, (self.samples_seen - self._size) * RATE // self.rate))

    def frames(self) -> np.ndarray:
        """Frames x bands not handed out before. Frame n is centred between n / RATE and the next frame."""
        frames, self._frames = self._frames, [self._bank[:0]]
        return np.concatenate(frames)

    def finish(self) -> np.ndarray:
        """The rest of the `frames`, to the sound's end."""
        self._take(
            self._pending[:, -1:].repeat(self._size, axis=1), -(-self.samples_seen * RATE // self.rate)
        )
        return self.frames()

    def _take(self, block: np.ndarray, stop_frame: int) -> None:
        self._pending = np.concatenate([self._pending, block], axis=1)
        if stop_frame <= self._frame:
            return
        centres = (2 * np.arange(self._frame, stop_frame + 1, dtype=np.int64) + 1) * self.rate // (2 * RATE)
        starts = centres - self._size // 2 - self._pending_from
        # Powers are mixed, not samples: channels in opposite phase would cancel.
        powers = [band_powers(channel, starts[:-1], self._size, self._bank) for channel in self._pending]
        self._frames.append(np.add.reduce(powers) / np.float32(len(powers)))
        self._pending = self._pending[:, starts[-1] :]
        self._pending_from += int(starts[-1])
        self._frame = stop_frame
