"""Corpora that are made, not recorded: connected Japanese, laughs, screams, plain vowels and drones."""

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

SENTENCES, OUTBURSTS, PLAIN_VOWELS, DRONES = 300, 200, 200, 120
PARTICLES = (
    "は が を に の の で と も から まで には では という のような を使って について、 ですが、 は、 な"
)
ENDINGS = (
    "です ました します でした だ である ですか ません してください だった になりました と思います がある"
)
FORMANTS = {"a": (850, 1350, 2800, 3800), "ae": (800, 1750, 2700, 3900), "e": (620, 1950, 2750, 3900)}
MEN_FORMANTS = {
    "a": (750, 1200, 2550, 3500),
    "e": (500, 1850, 2500, 3500),
    "i": (290, 2250, 2950, 3600),
    "o": (480, 820, 2500, 3400),
    "u": (320, 800, 2300, 3300),
}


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
        parts = []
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
        yield between_silences("outbursts", str(number), parts, rng)


def plain_vowels() -> Iterator[Clip]:
    """Long vowels with little or none of a real voice's unsteadiness, as a simple synthesiser holds them."""
    rng = np.random.default_rng(0)
    for number in range(PLAIN_VOWELS):
        vowel, size = str(rng.choice(list("aaaeiou"))), rng.uniform(0.92, 1.25)
        seconds, pitch = min(rng.uniform(1, 12), 10), rng.uniform(85, 190) * size**3
        samples = _buzz(seconds, pitch, rng.choice([0, 0.01, 0.03]), rng.uniform(0.8, 1.4), rng)
        formants = np.array(MEN_FORMANTS[vowel]) * size * rng.uniform(0.93, 1.07, 4)
        if number % 2:
            for formant in formants:
                samples = _resonated(samples, formant, rng.uniform(60, 200))
        else:  # an equaliser's peaks on the buzz
            for formant in formants[: rng.integers(2, 4)]:
                peak = signal.lfilter(*signal.iirpeak(formant, rng.uniform(4, 40), SAMPLE_RATE), samples)
                samples = samples + peak * rng.uniform(5, 14)
            samples = signal.lfilter(*signal.butter(2, rng.uniform(2500, 6000), fs=SAMPLE_RATE), samples)
        samples *= signal.windows.tukey(len(samples), rng.uniform(0, 0.15) / seconds)
        yield between_silences("plain-vowels", str(number), [(vowel, samples)], rng)


def drones() -> Iterator[Clip]:
    """Buzzes, tones and bands of noise that last as a held vowel does, but have no vowel's resonances."""
    rng = np.random.default_rng(0)
    for number in range(DRONES):
        pitch = rng.choice(
            [50, 60, 100, 120, np.exp(rng.uniform(np.log(40), np.log(2000)))], p=[0.1] * 4 + [0.6]
        )
        notes = (pitch * np.array([1, 1.5, 1.26]))[: rng.choice([1, 1, 1, 2, 3])]
        slope = rng.choice([0.5, 1, 1, 2, 3, 20])  # 1 is a sawtooth, and 20 a pure tone
        samples = sum(_buzz(10, note, rng.choice([0, 0, 0.01]), slope, rng) for note in notes)
        if number % 5 == 0:
            samples = _resonated(
                rng.standard_normal(10 * SAMPLE_RATE), rng.uniform(50, 5000), rng.uniform(200, 2000)
            )
        yield Clip("drones", "", str(number), "", "", as_pcm(np.asarray(samples)), [])


def between_silences(corpus: str, speaker: str, parts: list[tuple[str, np.ndarray]], rng: Generator) -> Clip:
    """A clip of named sounds, one after another."""
    silence = (SILENCE, np.zeros(int(rng.uniform(0.1, 0.5) * SAMPLE_RATE)))
    names, sounds = zip(silence, *parts, silence, strict=True)
    times = np.cumsum([0, *(len(samples) / SAMPLE_RATE for samples in sounds)])
    return Clip(
        corpus, "", speaker, "", "", as_pcm(np.concatenate(sounds)), list(map(Phone, times, times[1:], names))
    )


def _buzz(seconds: float, pitch: float, drift: float, slope: float, rng: Generator) -> np.ndarray:
    """Harmonics that fall off by the power `slope`, at a pitch that drifts by the share `drift`."""
    harmonics = np.arange(1, int(7500 / pitch) + 1)
    period = np.fft.irfft([0, *(1j * harmonics ** -float(slope))], 4096)
    points = rng.standard_normal(2 + int(seconds * 3))
    along = np.linspace(0, len(points) - 1, int(seconds * SAMPLE_RATE))
    turns = np.cumsum(pitch * np.exp(drift * np.interp(along, np.arange(len(points)), points))) / SAMPLE_RATE
    return np.interp(turns % 1, np.linspace(0, 1, len(period) + 1), [*period, period[0]])


def _resonated(samples: np.ndarray, hertz: float, bandwidth: float) -> np.ndarray:
    pole = np.exp((2j * hertz - bandwidth) * np.pi / SAMPLE_RATE)
    return signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)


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
        samples = _resonated(samples, formant * size * rng.uniform(0.92, 1.08), rng.uniform(120, 320))
    return samples / samples.std() * signal.windows.tukey(len(along), min(1, 0.08 / seconds))
