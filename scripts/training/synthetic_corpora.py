"""Corpora that are made, not recorded: connected Japanese, laughs and screams."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyopenjtalk
from numpy.random import Generator
from scipy import signal

from lipsync_addon.speech.phones import SILENCE
from lipsync_addon.track import Phone

from .corpus import SAMPLE_RATE, Clip, as_pcm, read_index

SENTENCES, OUTBURSTS = 600, 500
PARTICLES = (
    "は が を に の の で と も から まで には では という のような を使って について、 ですが、 は、 な"
)
ENDINGS = (
    "です ました します でした だ である ですか ません してください だった になりました と思います がある"
)
FORMANTS = {"a": (850, 1350, 2800, 3800), "ae": (800, 1750, 2700, 3900), "e": (620, 1950, 2750, 3900)}


def japanese(word_corpus: Path) -> Iterator[Clip]:
    """Nonsense sentences of real words. The recorded Japanese has only single words and song."""
    rng = np.random.default_rng(0)
    words = [re.sub("【.*|〜", "", row["source"]) for row in read_index(word_corpus)]
    lip_words = [
        word for word, row in zip(words, read_index(word_corpus), strict=True) if _has_lips(row["text"])
    ]
    for number in range(SENTENCES):
        chosen = [rng.choice(lip_words if rng.random() < 0.25 else words) for _ in range(rng.integers(3, 7))]
        text = "".join(word + rng.choice(PARTICLES.split()) for word in chosen[1:])
        text += chosen[0] + rng.choice(ENDINGS.split())
        # The one voice is a woman's: played slower it is a man's, and its pitch is set apart from that.
        size = rng.uniform(0.8, 1.05)
        pitch = rng.uniform(-14, -6) if size < 0.92 else rng.uniform(-8, 1)
        samples, rate = pyopenjtalk.tts(text, speed=rng.uniform(0.95, 1.3) / size, half_tone=pitch)
        samples = signal.resample_poly(samples, SAMPLE_RATE, int(round(rate * size, -3)))
        yield Clip("open-jtalk", "", str(number), "ja", pyopenjtalk.g2p(text, kana=True), as_pcm(samples), [])


def _has_lips(kana: str) -> bool:
    return bool(re.search("[ばびぶべぼぱぴぷぺぽ]", kana))


def outbursts() -> Iterator[Clip]:
    """Laughs and screams from a buzz and four resonances, so that they are not taken for music."""
    rng = np.random.default_rng(0)
    for number in range(OUTBURSTS):
        vowel, size = str(rng.choice(["a", "a", "a", "ae", "e"])), rng.uniform(0.85, 1.3)
        parts = [(SILENCE, np.zeros(int(rng.uniform(0.1, 0.5) * SAMPLE_RATE)))]
        if number % 2:
            pitch = np.exp(rng.uniform(np.log(250), np.log(1400)))
            parts.append(
                (vowel, _voice(rng.uniform(0.5, 2), pitch, rng.uniform(0.05, 0.7), vowel, size, rng))
            )
        else:
            pitch, breath = rng.uniform(130, 520), rng.uniform(0.1, 0.8)
            for burst in range(rng.integers(3, 9)):
                puff = _voice(rng.uniform(0.06, 0.13), pitch, 30, vowel, size, rng) * rng.uniform(0.03, 0.3)
                call = _voice(rng.uniform(0.07, 0.15), pitch * 0.95**burst, breath, vowel, size, rng)
                parts += [("hh", puff), (vowel, call * 0.9**burst)]
        parts.append(parts[0])
        times = np.cumsum([0, *(len(samples) / SAMPLE_RATE for _, samples in parts)])
        phones = list(map(Phone, times, times[1:], (name for name, _ in parts)))
        yield Clip(
            "outbursts", "", str(number), "", "", as_pcm(np.concatenate([s for _, s in parts])), phones
        )


def _voice(
    seconds: float, pitch: float, breath: float, vowel: str, size: float, rng: Generator
) -> np.ndarray:
    along = np.linspace(0, 1, int(seconds * SAMPLE_RATE))

    def wander(per_second: float) -> np.ndarray:
        points = 2 + int(seconds * per_second)
        return np.interp(along, np.linspace(0, 1, points), rng.standard_normal(points))

    arch = rng.uniform(0.05, 0.35) * (np.abs(np.sin(np.pi * along ** rng.uniform(0.4, 1))) ** 0.5 - 1)
    pitches = pitch * np.exp(arch + 0.03 * wander(6) + rng.uniform(0.003, 0.04) * wander(120))
    phases = 2 * np.pi * np.cumsum(pitches) / SAMPLE_RATE
    harmonics = np.arange(1, int(7500 / pitches.max()) + 1)
    buzz = np.sin(phases[:, None] * harmonics) @ harmonics ** -rng.uniform(0.6, 1.5)
    samples = buzz * (1 + rng.uniform(0, 0.4) * wander(90)) + 0.3 * breath * rng.standard_normal(len(along))
    for formant in FORMANTS[vowel]:
        pole = np.exp(
            (2j * formant * size * rng.uniform(0.92, 1.08) - rng.uniform(120, 320)) * np.pi / SAMPLE_RATE
        )
        samples = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    return samples / samples.std() * signal.windows.tukey(len(along), min(1, 0.08 / seconds))
