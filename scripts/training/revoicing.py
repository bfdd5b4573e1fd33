"""Labelled speech made to sing, whisper, shout, squeak or hold a vowel, with the WORLD vocoder."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyworld
from numpy.random import Generator
from scipy import signal

from lipsync_addon.speech.phones import SILENCE, VOWEL_PHONES
from lipsync_addon.track import RATE, Phone

from .corpus import SAMPLE_RATE, Clip, as_pcm
from .synthetic_corpora import between_silences

CLIPS, LONGEST_S = 560, 4
SOURCES = ("librispeech", "common-voice", "tofugu", "emodb", "speechocean")
STYLES = ("sung", "high", "whispered", "shouted", "sung", "high", "whispered")
HELD_CLIPS, LONGEST_HELD_S = 900, 10
STEADY_VOWELS = ("aa", "a", "a", "ae", "e", "eh", "i", "iy", "o", "ao", "u", "uw")
SHORTEST_VOWEL_S = 0.11  # a shorter one never reaches its own sound
FRAME_MS = 1000 / RATE


class Voice(NamedTuple):
    """WORLD's description of a sound, one frame every 10 ms."""

    pitch: np.ndarray  # 0 where it is not voiced
    envelope: np.ndarray
    breath: np.ndarray

    @classmethod
    def of(cls, pcm: np.ndarray) -> Voice:
        samples = pcm / 32768
        pitch, times = pyworld.dio(samples, SAMPLE_RATE, frame_period=FRAME_MS)
        envelope = pyworld.cheaptrick(samples, pitch, times, SAMPLE_RATE)
        return cls(pitch, envelope, pyworld.d4c(samples, pitch, times, SAMPLE_RATE))

    def samples(self) -> np.ndarray:
        return pyworld.synthesize(*map(np.ascontiguousarray, self), SAMPLE_RATE, FRAME_MS)


def revoiced(clips: list[Clip]) -> Iterator[Clip]:
    rng = np.random.default_rng(0)
    usable = [clip for clip in clips if clip.corpus in SOURCES and clip.phones and not clip.held_out]
    for number, index in enumerate(rng.permutation(len(usable))[:CLIPS]):
        style = STYLES[number % len(STYLES)]
        if clip := restyled(usable[index], style, rng):
            yield clip


def restyled(clip: Clip, style: str, rng: Generator) -> Clip | None:
    """The start of a clip in one of STYLES, or None if it has no pitch to go by."""
    samples = clip.samples[: LONGEST_S * SAMPLE_RATE]
    seconds = len(samples) / SAMPLE_RATE
    phones = [phone._replace(end=min(phone.end, seconds)) for phone in clip.phones if phone.start < seconds]
    pitch, envelope, breath = Voice.of(samples)
    if not pitch.any():
        return None
    usual_pitch, hertz = np.median(pitch[pitch > 0]), np.linspace(1, SAMPLE_RATE / 2, envelope.shape[1])
    if style == "sung":
        phones, frames, notes = _sung(phones, rng)
        frames = np.minimum(frames, len(pitch) - 1)
        pitch, envelope, breath = notes * (pitch[frames] > 0), envelope[frames], breath[frames]
    elif style == "high":
        pitch = pitch * rng.uniform(260, 520) / usual_pitch
    elif style == "shouted":  # higher, and with far more power above the first harmonics
        pitch = pitch * min(rng.uniform(1.5, 2.2), 480 / usual_pitch)
        envelope = envelope / (1 + (rng.uniform(500, 1200) / hertz) ** 2)
    else:  # a whisper has no pitch and little bass, and its vowels are hardly louder than its consonants
        envelope = envelope / (1 + (rng.uniform(400, 900) / hertz) ** 4) + 1e-14
        envelope[pitch > 0] *= rng.uniform(0.1, 0.6)
        pitch, breath = np.zeros_like(pitch), np.ones_like(breath)
    samples = as_pcm(Voice(pitch, envelope, breath).samples())
    return replace(
        clip, corpus="revoiced", speaker=f"{clip.speaker}-{style}", text="", samples=samples, phones=phones
    )


def held_vowels(clips: list[Clip], count: int = HELD_CLIPS, held_out: bool = False) -> Iterator[Clip]:
    """Real voices' vowels, each drawn out to as much as ten seconds, spoken or sung."""
    rng = np.random.default_rng(0)
    vowels = defaultdict(list)
    for clip in clips:
        for phone in clip.phones if clip.corpus in SOURCES and clip.held_out == held_out else ():
            if phone.name in STEADY_VOWELS and phone.end - phone.start >= SHORTEST_VOWEL_S:
                vowels[phone.name].append((clip, phone))
    names = [name for name in STEADY_VOWELS if vowels[name]]
    for number in range(count):
        choices = vowels[names[number % len(names)]]
        clip, phone = choices[rng.integers(len(choices))]
        voice = Voice.of(clip.samples[int(phone.start * SAMPLE_RATE) : int(phone.end * SAMPLE_RATE)])
        core = np.arange(len(voice.pitch) // 3, len(voice.pitch) * 2 // 3)
        if len(core) and voice.pitch[core].all():
            seconds = LONGEST_HELD_S if held_out else min(rng.uniform(0.6, 12), LONGEST_HELD_S)
            samples = _drawn_out(Voice(*(part[core] for part in voice)), seconds, rng)
            yield between_silences("held", str(number), [(phone.name, samples)], rng)


def _drawn_out(voice: Voice, seconds: float, rng: Generator) -> np.ndarray:
    frames = int(seconds * RATE)

    def wander(per_second: float) -> np.ndarray:
        points = 2 + int(seconds * per_second)
        return np.interp(np.linspace(0, 1, frames), np.linspace(0, 1, points), rng.standard_normal(points))

    last = len(voice.pitch) - 1
    place = np.clip(last / 2 + wander(rng.uniform(0.5, 5)) * last * rng.uniform(0, 0.4), 0, last)
    nearness = np.maximum(0, 1 - np.abs(place[:, None] - np.arange(last + 1)))
    semitones = rng.uniform(0, 0.4) * wander(1.5) + rng.uniform(0, 0.15) * wander(40)
    if rng.random() < 0.45:  # sung: higher, with vibrato, and at times on several notes
        vibrato = rng.uniform(0, 0.9) * np.sin(np.arange(frames) * 2 * np.pi * rng.uniform(4.5, 7) / RATE)
        tune = np.rint(wander(1) * rng.choice([0, 2]))
        semitones += rng.uniform(0, 14) + vibrato + np.convolve(tune, np.ones(7) / 7, "same")
    pitch = np.clip(np.median(voice.pitch) * 2 ** (semitones / 12), 65, 900)
    decibels = rng.uniform(0, 2) * wander(2) + np.linspace(0, rng.uniform(-10, 3), frames)
    envelope = np.exp(nearness @ np.log(voice.envelope)) * 10 ** (decibels[:, None] / 10)
    samples = Voice(pitch, envelope, (nearness @ voice.breath) ** rng.uniform(0.5, 1.5)).samples()
    return samples * signal.windows.tukey(len(samples), rng.uniform(0.04, 0.2) / seconds)


def _sung(phones: list[Phone], rng: Generator) -> tuple[list[Phone], np.ndarray, np.ndarray]:
    """The phones with their vowels held, and for each new frame its old frame and its pitch."""
    key, note = np.exp(rng.uniform(np.log(120), np.log(480))), 0
    sung: list[Phone] = []
    frames: list[int] = []
    notes: list[int] = []
    for start, end, name in phones:
        length = (end - start) * RATE * (1 if name == SILENCE else 1.2)
        if name in VOWEL_PHONES:
            length, note = max(length, rng.choice([15, 22, 30, 45, 90])), int(rng.integers(-5, 7))
        along = np.linspace(-1, 1, max(1, round(length)), endpoint=False)
        if name in VOWEL_PHONES:  # hurry through the transitions, and dwell on the middle
            along = 0.3 * along + 0.7 * along**5
        sung.append(Phone(len(frames) / RATE, (len(frames) + len(along)) / RATE, name))
        frames += list(np.rint((start + (end - start) * (along + 1) / 2) * RATE).astype(int))
        notes += [note] * len(along)
    vibrato = rng.uniform(0.05, 0.8) * np.sin(np.arange(len(frames)) * 2 * np.pi * rng.uniform(4.5, 7) / RATE)
    glided = np.convolve(notes, np.ones(7) / 7)[3:-3] + rng.normal(0, 0.06, len(frames))
    return sung, np.array(frames), key * 2 ** ((glided + vibrato) / 12)
