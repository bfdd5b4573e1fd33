"""Labelled speech made to sing, or raised to a cartoon's pitch, with the WORLD vocoder."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyworld
from numpy.random import Generator

from lipsync_addon.speech.phones import SILENCE, VOWEL_PHONES
from lipsync_addon.track import RATE, Phone

from .corpus import SAMPLE_RATE, Clip, as_pcm

CLIPS, LONGEST_S = 1100, 4
SOURCES = ("librispeech", "common-voice", "tofugu", "emodb")


def revoiced(clips: list[Clip]) -> Iterator[Clip]:
    rng = np.random.default_rng(0)
    usable = [clip for clip in clips if clip.corpus in SOURCES and clip.phones and not clip.held_out]
    for number, index in enumerate(rng.permutation(len(usable))[:CLIPS]):
        clip = usable[index]
        samples = clip.samples[: LONGEST_S * SAMPLE_RATE] / 32768
        seconds = len(samples) / SAMPLE_RATE
        phones = [
            phone._replace(end=min(phone.end, seconds)) for phone in clip.phones if phone.start < seconds
        ]
        pitch, times = pyworld.dio(samples, SAMPLE_RATE, frame_period=1000 / RATE)
        if not pitch.any():
            continue
        envelope = pyworld.cheaptrick(samples, pitch, times, SAMPLE_RATE)
        breath = pyworld.d4c(samples, pitch, times, SAMPLE_RATE)
        if number % 3:
            pitch = pitch * rng.uniform(260, 520) / np.median(pitch[pitch > 0])
        else:
            phones, rows, notes = _sung(phones, rng)
            rows = np.minimum(rows, len(pitch) - 1)
            pitch, envelope, breath = notes * (pitch[rows] > 0), envelope[rows], breath[rows]
        samples = pyworld.synthesize(pitch, envelope, breath, SAMPLE_RATE, 1000 / RATE)
        speaker = f"{clip.speaker}-{bool(number % 3)}"
        yield replace(
            clip, corpus="revoiced", speaker=speaker, text="", samples=as_pcm(samples), phones=phones
        )


def _sung(phones: list[Phone], rng: Generator) -> tuple[list[Phone], np.ndarray, np.ndarray]:
    """The phones with their vowels held, and for each new row its old row and its pitch."""
    key, note = np.exp(rng.uniform(np.log(120), np.log(480))), 0
    sung: list[Phone] = []
    rows: list[int] = []
    notes: list[int] = []
    for start, end, name in phones:
        length = (end - start) * RATE * (1 if name == SILENCE else 1.2)
        if name in VOWEL_PHONES:
            length, note = max(length, rng.choice([15, 22, 30, 45, 90])), int(rng.integers(-5, 7))
        along = np.linspace(-1, 1, max(1, round(length)), endpoint=False)
        if name in VOWEL_PHONES:  # hurry through the transitions, and dwell on the middle
            along = 0.3 * along + 0.7 * along**5
        sung.append(Phone(len(rows) / RATE, (len(rows) + len(along)) / RATE, name))
        rows += list(np.rint((start + (end - start) * (along + 1) / 2) * RATE).astype(int))
        notes += [note] * len(along)
    vibrato = rng.uniform(0.05, 0.8) * np.sin(np.arange(len(rows)) * 2 * np.pi * rng.uniform(4.5, 7) / RATE)
    glided = np.convolve(notes, np.ones(7) / 7)[3:-3] + rng.normal(0, 0.06, len(rows))
    return sung, np.array(rows), key * 2 ** ((glided + vibrato) / 12)
