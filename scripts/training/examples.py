"""Endless training examples: clips cut, joined and recorded anew at random."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from typing import NamedTuple

import numpy as np

from lipsync_addon.speech.phones import SILENCE
from lipsync_addon.speech.spectrum import WINDOW_S, Spectrum, band_powers

from . import degrade
from .corpus import BACKGROUNDS, SAMPLE_RATE, Clip
from .timeline import HOP, NO_VOICE, first_places

Bank = Callable[[int, int], np.ndarray]

WINDOW = round(SAMPLE_RATE * WINDOW_S)
NO_SPEECH = 0.06  # the share of examples that hold only a background
HARSH, MILD_HARSHNESS = 0.7, 0.2  # the share of examples recorded badly, and how badly the others are
# Without scraps, the only short lines would be Japanese words, and any short line would be heard as one.
SHORT_FRAMES, SCRAPS = 200, 0.6  # the share of examples up to this length that are scraps of speech
OTHER_SHARE = 0.05  # for a corpus that is not listed here
SHARES = {
    "librispeech": 0.42,
    "common-voice": 0.25,
    "tofugu": 0.06,
    "open-jtalk": 0.05,
    "speechocean": 0.05,
    "revoiced": 0.05,
    "asterisk": 0.015,
    "pjs-song": 0.03,
    "held": 0.04,
    "emodb": 0.02,
    "plain-vowels": 0.012,
    "outbursts": 0.01,
}


def clean_powers(clip: Clip, bank: Bank) -> np.ndarray:
    """Frames x bands of a whole clip as it is."""
    spectrum = Spectrum(SAMPLE_RATE, 1, bank)
    spectrum.add(clip.samples[None] / np.float32(32768))
    return spectrum.finish()


class Example(NamedTuple):
    powers: np.ndarray  # frames x bands
    places: np.ndarray  # each frame's place on the timeline


class Source:
    """A clip without the long silences at its ends."""

    def __init__(self, clip: Clip, first_place: int) -> None:
        first, last = 0, len(clip.samples)
        if spoken := [phone for phone in clip.phones if phone.name != SILENCE]:
            first = max(0, int((spoken[0].start - 0.5) * SAMPLE_RATE)) // HOP * HOP
            last = int((spoken[-1].end + 0.5) * SAMPLE_RATE)
        self.samples, self.first_place = clip.samples[first:last], first_place + first // HOP
        self.gain = 1 / degrade.rms(self.samples[::7].astype(np.float32))
        self._phones = [
            (int(p.start * SAMPLE_RATE) - first, int(p.end * SAMPLE_RATE) - first) for p in spoken
        ]

    def scrap(self, rng: np.random.Generator) -> Source:
        """A word's worth of phones, or all of a clip that has no labels."""
        if not self._phones:
            return self
        run = self._phones[rng.integers(max(1, len(self._phones) - 1)) :][: rng.integers(2, 10)]
        scrap, first = copy(self), run[0][0] // HOP
        scrap.samples, scrap.first_place = self.samples[first * HOP : run[-1][1]], self.first_place + first
        return scrap


class Examples:
    def __init__(self, clips: list[Clip], seed: int, unlabelled_too: bool = False) -> None:
        self.rng = np.random.default_rng(seed)
        backgrounds = ([clip for clip in clips if clip.corpus == name] for name in BACKGROUNDS)
        self.backgrounds = [corpus for corpus in backgrounds if corpus]
        self.voices: dict[str, list[tuple[Source, list[Source]]]] = defaultdict(list)
        speakers: dict[tuple[str, str], list[Source]] = defaultdict(list)
        for clip, first_place in zip(clips, first_places(clips), strict=False):
            if not clip.held_out and clip.corpus not in BACKGROUNDS and (clip.phones or unlabelled_too):
                same_speaker = speakers[clip.corpus, clip.speaker]
                same_speaker.append(Source(clip, first_place))
                self.voices[clip.corpus].append((same_speaker[-1], same_speaker))
        shares = np.array([SHARES.get(corpus, OTHER_SHARE) for corpus in self.voices])
        self.shares = shares / shares.sum()

    def example(self, frames: int, bank: Bank) -> Example:
        rng = self.rng
        pace = np.exp(rng.uniform(-0.2, 0.25) * rng.choice([0.4, 1]))  # long hops make fast speech
        starts = (np.arange(frames) * HOP * pace).astype(int)
        length = starts[-1] + WINDOW
        if rng.random() < NO_SPEECH:
            samples, places = degrade.background(length, self.backgrounds, rng), np.full(frames, NO_VOICE)
            if rng.random() < 0.4:  # it starts or stops, as a voice does
                samples[: int(rng.uniform(0, 0.3) * length)] = samples[
                    int(rng.uniform(0.6, 1) * length) :
                ] = 0
        else:
            samples, places = self._speech(starts + WINDOW // 2, length)
        samples = self._recorded(samples, 1 if rng.random() < HARSH else MILD_HARSHNESS)
        return Example(self._heard(samples, starts, bank), places)

    def _heard(self, samples: np.ndarray, starts: np.ndarray, bank_of: Bank) -> np.ndarray:
        rng = self.rng
        # A false sample rate makes a smaller or a larger speaker.
        stature = np.exp(rng.uniform(-0.12, 0.14) if rng.random() < 0.88 else rng.uniform(-0.25, 0.38))
        bank = bank_of(int(round(SAMPLE_RATE * stature, -2)), WINDOW)
        return band_powers(samples, starts, WINDOW, bank * degrade.microphone(len(bank), rng)[:, None])

    def _speech(self, centres: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        """One speaker's clips end to end, at times with gaps of digital silence or leaps of level."""
        rng = self.rng
        corpus = list(self.voices.values())[rng.choice(len(self.shares), p=self.shares)]
        source, same_speaker = corpus[rng.integers(len(corpus))]
        samples, places = np.zeros(length, np.float32), np.full(len(centres), NO_VOICE)
        spare = max(len(source.samples) - length, len(source.samples) // 4)
        at = -int(np.clip(rng.uniform(-0.2, 1.2), 0, 1) * spare)
        if are_scraps := len(centres) <= SHORT_FRAMES and rng.random() < SCRAPS:
            at = int(rng.uniform(0, 0.4) * SAMPLE_RATE)
        while at < length:
            source = source.scrap(rng) if are_scraps else source
            first, last = max(at, 0), min(at + len(source.samples), length)
            gain = source.gain * degrade.decibels(rng.uniform(-35, 0) if rng.random() < 0.12 else 0)
            samples[first:last] = source.samples[first - at : last - at] * np.float32(gain)
            inside = (centres >= first) & (centres < last)
            places[inside] = source.first_place + (centres[inside] - at) // HOP
            at = last + (int(rng.integers(2 * SAMPLE_RATE)) if rng.random() < 0.15 else 0)
            at += int(rng.uniform(0.3, 1) * SAMPLE_RATE) if are_scraps else 0
            source = same_speaker[rng.integers(len(same_speaker))]
        return samples, places

    def _recorded(self, samples: np.ndarray, harshness: float) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.75 * harshness:
            samples = degrade.in_room(samples, rng)
        if rng.random() < 0.85 * harshness:
            below = rng.uniform(4, 18) if rng.random() < 0.7 else rng.uniform(18, 45)
            noise = degrade.background(len(samples), self.backgrounds, rng)
            samples = samples + noise * np.float32(degrade.rms(samples) / degrade.decibels(below))
        return degrade.distorted(samples, rng)
