"""Endless training examples: clips cut, joined and changed at random, with a label for each row."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from lipsync_addon.speech.features import features
from lipsync_addon.speech.phones import INDEX, PHONES, SILENCE
from lipsync_addon.speech.spectrum import BANDS, WINDOW_S, band_powers, mel_bank
from lipsync_addon.track import RATE

from . import degrade
from .corpus import SAMPLE_RATE, Clip

IGNORED = -100  # PyTorch's mark for a row with no label
WINDOW, HOP = round(SAMPLE_RATE * WINDOW_S), SAMPLE_RATE // RATE
BACKGROUNDS = ("background", "music", "instruments")
NO_SPEECH = 0.04  # the share of examples that hold only a background
OTHER_SHARE = 0.05  # for a corpus that is not listed here
SHARES = {
    "librispeech": 0.39,
    "common-voice": 0.33,
    "tofugu": 0.07,
    "open-jtalk": 0.07,
    "speechocean": 0.05,
    "asterisk": 0.04,
    "pjs-song": 0.04,
    "revoiced": 0.05,
    "emodb": 0.02,
    "outbursts": 0.015,
}


class Source:
    """A labelled clip without the long silences at its ends."""

    def __init__(self, clip: Clip) -> None:
        phones = [p for p, q in zip(clip.phones, clip.phones[1:], strict=False) if p.name != q.name]
        phones.append(clip.phones[-1])
        spoken = [phone for phone in clip.phones if phone.name != SILENCE] or clip.phones
        first = max(0, int((spoken[0].start - 0.5) * SAMPLE_RATE))
        self.samples = clip.samples[first : int((spoken[-1].end + 0.5) * SAMPLE_RATE)]
        self.gain = 1 / degrade.rms(self.samples[::7].astype(np.float32))
        self.ends = np.array([phone.end * SAMPLE_RATE - first for phone in phones[:-1]])
        own = [INDEX.get(phone.name, IGNORED) for phone in phones]
        self.labels = np.column_stack([own, [IGNORED, *own[:-1]], [*own[1:], IGNORED]])
        self.labels[self.labels[:, 0] <= 0, 1:] = IGNORED

    def labels_at(self, samples: np.ndarray) -> np.ndarray:
        """The phone at each sample, the one before it and the one after."""
        return self.labels[np.searchsorted(self.ends, samples)]


class Batches:
    def __init__(self, clips: list[Clip], seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        backgrounds = ([clip for clip in clips if clip.corpus == name] for name in BACKGROUNDS)
        self.backgrounds = [corpus for corpus in backgrounds if corpus]
        self.voices: dict[str, list[tuple[Source, list[Source]]]] = defaultdict(list)
        speakers: dict[tuple[str, str], list[Source]] = defaultdict(list)
        for clip in clips:
            if clip.phones:
                same_speaker = speakers[clip.corpus, clip.speaker]
                same_speaker.append(Source(clip))
                self.voices[clip.corpus].append((same_speaker[-1], same_speaker))
        shares = np.array([SHARES.get(corpus, OTHER_SHARE) for corpus in self.voices])
        self.shares = shares / shares.sum()

    def batch(self, size: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Features and labels. Its second half holds the speech of the first, recorded another way."""
        firsts, seconds, labels = zip(*(self._pair(rows) for _ in range(size // 2)), strict=True)
        return np.stack(firsts + seconds), np.stack(labels + labels)

    def prior(self) -> np.ndarray:
        labels = np.concatenate([self._speech(np.arange(480) * HOP, 480 * HOP)[1][:, 0] for _ in range(3000)])
        counts = np.bincount(labels[labels >= 0], minlength=len(PHONES)) + 50
        return counts / counts.sum()

    def _pair(self, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rng = self.rng
        starts = (np.arange(rows) * HOP * np.exp(rng.uniform(-0.22, 0.27))).astype(
            int
        )  # long hops: fast speech
        samples, labels = self._speech(starts + WINDOW // 2, starts[-1] + WINDOW)
        if rng.random() < NO_SPEECH:
            samples = degrade.background(len(samples), self.backgrounds, rng)
            labels[:] = INDEX[SILENCE], IGNORED, IGNORED
        easy, hard = (self._heard(self._recorded(samples, harshness), starts) for harshness in (0.25, 1))
        return self._masked(easy), self._masked(hard), labels

    def _heard(self, samples: np.ndarray, starts: np.ndarray) -> np.ndarray:
        rng = self.rng
        # A false sample rate makes a smaller or a larger speaker.
        stature = np.exp(rng.uniform(-0.14, 0.16) if rng.random() < 0.88 else rng.uniform(-0.25, 0.38))
        bank = mel_bank(int(round(SAMPLE_RATE * stature, -2)), WINDOW)
        bank = bank * degrade.microphone(len(bank), rng)[:, None]
        return features(band_powers(samples, starts, WINDOW, bank))

    def _speech(self, centres: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        """One speaker's clips end to end, at times with gaps of digital silence or leaps of level."""
        rng = self.rng
        corpus = list(self.voices.values())[rng.choice(len(self.shares), p=self.shares)]
        source, same_speaker = corpus[rng.integers(len(corpus))]
        samples = np.zeros(length, np.float32)
        labels = np.tile([INDEX[SILENCE], IGNORED, IGNORED], (len(centres), 1))
        spare = max(len(source.samples) - length, len(source.samples) // 4)
        at = -int(np.clip(rng.uniform(-0.2, 1.2), 0, 1) * spare)
        while at < length:
            first, last = max(at, 0), min(at + len(source.samples), length)
            gain = source.gain * degrade.decibels(rng.uniform(-35, 0) if rng.random() < 0.12 else 0)
            samples[first:last] = source.samples[first - at : last - at] * np.float32(gain)
            inside = (centres >= first) & (centres < last)
            labels[inside] = source.labels_at(centres[inside] - at)
            at = last + (int(rng.integers(SAMPLE_RATE)) if rng.random() < 0.12 else 0)
            source = same_speaker[rng.integers(len(same_speaker))]
        return samples, labels

    def _recorded(self, samples: np.ndarray, harshness: float) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.5 * harshness:
            samples = degrade.in_room(samples, rng)
        if rng.random() < 0.8 * harshness:
            below = rng.uniform(4, 18) if rng.random() < 0.65 else rng.uniform(18, 45)
            noise = degrade.background(len(samples), self.backgrounds, rng)
            samples = samples + noise * np.float32(degrade.rms(samples) / degrade.decibels(below))
        return degrade.distorted(samples, rng)

    def _masked(self, rows: np.ndarray) -> np.ndarray:
        """Hide some bands and some moments, so that no single cue is leaned on."""
        rng = self.rng
        for _ in range(rng.integers(3)):
            first = rng.integers(BANDS)
            bands = rows[:, first : first + rng.integers(1, 8)]
            bands[:] = bands.mean()
        for first in rng.integers(len(rows), size=rng.integers(1 + len(rows) // 100)):
            rows[first : first + rng.integers(2, 7)] = 0
        return rows
