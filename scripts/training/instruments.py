"""A corpus of every General MIDI instrument, playing at random, so that a solo is not taken for a voice."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import mido
import numpy as np
import soundfile
from numpy.random import Generator

from .corpus import SAMPLE_RATE, Clip, as_pcm

SOUND_FONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
VOICES = {52, 53, 54, 85, 91}  # programs that sing
SUNG_VOWELS = {52: "a", 53: "u"}  # "Choir Aahs" and "Voice Oohs"
DRUM_CHANNEL, DRUM_CLIPS = 9, 10
CLIP_S, TICKS_PER_S = 10, 960  # the file's default tempo


def instruments() -> Iterator[Clip]:
    rng = np.random.default_rng(0)
    parts = [(0, program) for program in range(128) if program not in VOICES] + [
        (DRUM_CHANNEL, 0)
    ] * DRUM_CLIPS
    track = mido.MidiTrack(message for part in parts for message in _solo(*part, rng))
    with tempfile.TemporaryDirectory() as folder:
        sound = _played(track, Path(folder, "solos.wav"))
        for (_, program), block in zip(parts, soundfile.blocks(sound, CLIP_S * SAMPLE_RATE), strict=False):
            yield Clip("instruments", "", str(program), "", "", as_pcm(block.mean(axis=1)), [])


def sung_notes(folder: Path) -> Iterator[tuple[Path, str]]:
    """Files of one long note each, with its vowel, by recorded singers whom training leaves out."""
    folder.mkdir(parents=True, exist_ok=True)
    for (program, vowel), note in product(SUNG_VOWELS.items(), range(45, 73, 3)):
        track = [
            mido.Message("program_change", program=program),
            mido.Message("note_on", note=note, velocity=100, time=TICKS_PER_S // 3),
            mido.Message("note_off", note=note, time=CLIP_S * TICKS_PER_S),
        ]
        yield _played(mido.MidiTrack(track), folder / f"{program}-{note}.wav"), vowel


def _played(track: mido.MidiTrack, sound: Path) -> Path:
    if not sound.exists():
        mido.MidiFile(tracks=[track]).save(score := sound.with_suffix(".mid"))
        command = ["fluidsynth", "-niq", "-g", "0.8", "-r", str(SAMPLE_RATE), "-F", str(sound), SOUND_FONT]
        subprocess.run([*command, score], check=True)
    return sound


def _solo(channel: int, program: int, rng: Generator) -> Iterator[mido.Message]:
    yield mido.Message("program_change", channel=channel, program=program)
    left = CLIP_S * TICKS_PER_S
    while left:
        ticks = min(left, int(rng.choice([120, 120, 240, 240, 480, 1100])))
        chord = rng.integers(38, 80) + np.array([0, 7, 4][: rng.choice([1, 1, 1, 2, 3])])
        for note in chord:
            yield mido.Message("note_on", channel=channel, note=note, velocity=rng.integers(60, 120))
        for number, note in enumerate(chord):
            yield mido.Message("note_off", channel=channel, note=note, time=0 if number else ticks)
        left -= ticks
