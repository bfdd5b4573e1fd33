"""What rooms, microphones and backgrounds do to a recording, at random."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator
from scipy import signal

from .corpus import SAMPLE_RATE, Clip


def rms(samples: np.ndarray) -> float:
    return float(np.sqrt(samples @ samples / len(samples))) + 1e-9


def decibels(gain: float) -> float:
    return float(10 ** (gain / 20))


def in_room(samples: np.ndarray, rng: Generator) -> np.ndarray:
    decay_s = rng.uniform(0.12, 0.8)
    times = np.arange(int(decay_s * 0.7 * SAMPLE_RATE)) / SAMPLE_RATE
    echo = rng.standard_normal(len(times)) * np.exp(-6.9 * times / decay_s) * (times > rng.uniform(0, 0.015))
    echo = signal.lfilter([1], [1, -rng.uniform(0, 0.6)], echo)
    echo *= decibels(rng.uniform(-16, 3)) / np.linalg.norm(echo)
    echo[0] = 1
    return signal.fftconvolve(samples, echo.astype(np.float32))[: len(samples)]


def background(length: int, corpora: list[list[Clip]], rng: Generator) -> np.ndarray:
    """Recorded music or ambience, hiss, or mains hum, with a root mean square of 1."""
    kind = rng.random()
    if kind < 0.75:
        clips = corpora[rng.integers(len(corpora))]
        source = clips[rng.integers(len(clips))].samples
        first = rng.integers(max(1, len(source) - length))
        noise = np.resize(source[first : first + length], length)
    elif kind < 0.94:
        noise = signal.lfilter([1], [1, -rng.choice([0, 0.7, 0.95, 0.99])], rng.random(length) - 0.5)
    else:
        harmonics = rng.standard_normal(rng.integers(2, 40))
        harmonics *= np.arange(1, len(harmonics) + 1) ** -rng.uniform(0, 2)
        period = rng.choice([320, 267, 160, 133, int(rng.integers(82, 320))])
        noise = np.resize(np.fft.irfft([0, *harmonics], period), length)
    noise = noise.astype(np.float32)
    return noise / rms(noise)


def microphone(bins: int, rng: Generator) -> np.ndarray:
    """A gain in power for each bin: an uneven response, and at times a telephone's band."""
    hertz = np.arange(1, bins + 1) * 40.0
    curve = rng.normal(0, rng.uniform(0, 5), 8) + np.linspace(-1, 1, 8) * rng.normal(0, 4)
    gain = 10 ** (np.interp(np.log(hertz + 400), np.linspace(6, 9, 8), curve) / 10)
    if rng.random() < 0.16:
        gain /= 1 + (hertz / rng.choice([3400, 3800, rng.uniform(3000, 7000)])) ** rng.choice([16, 40, 100])
    if rng.random() < 0.15:
        gain /= 1 + (rng.uniform(80, 400) / hertz) ** 8
    return gain.astype(np.float32)


def distorted(samples: np.ndarray, rng: Generator) -> np.ndarray:
    if rng.random() < 0.06:
        limit = np.abs(samples).max() * rng.uniform(0.08, 0.6)
        return np.clip(samples, -limit, limit)
    return samples
