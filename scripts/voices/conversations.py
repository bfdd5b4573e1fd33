"""Conversations joined from the clips of training speakers, and the embeddings of their windows."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.random import Generator

from lipsync_addon.speech import inference
from lipsync_addon.speech.acoustic_models import SmallModel
from lipsync_addon.speech.phones import INDEX, SILENCE
from lipsync_addon.speech.spectrum import Bank, Spectrum, mel_bank
from lipsync_addon.speech.voices import embedding, model_file
from lipsync_addon.steps import finish
from lipsync_addon.track import RATE

from ..training import corpus, degrade
from ..training.corpus import SAMPLE_RATE, Clip

STEP = SAMPLE_RATE // RATE
IN_A_ROOM = 0.35  # the share of conversations

Speaker = list[Path]


class Conversation(NamedTuple):
    speakers: np.ndarray  # who has the turn on each frame
    speech: np.ndarray  # whether each frame is spoken, as the small network hears it
    windows: list[np.ndarray]
    embeddings: np.ndarray


def speakers_of(folder: Path) -> list[Speaker]:
    """Half of them. A LibriSpeech reader's clips are of one chapter, and so of one session."""
    sessions: dict[str, dict[str, Speaker]] = defaultdict(lambda: defaultdict(list))
    for row in corpus.read_index(folder):
        if zlib.crc32(row["speaker"].encode()) % 2:
            session = row["source"].split("-")[1] if folder.name == "librispeech" else ""
            sessions[row["speaker"]][session].append(folder / row["file"])
    return [max(each.values(), key=len) for each in sessions.values()]


def backgrounds(data: Path) -> list[Clip]:
    paths = sorted((data / "background").glob("*.opus"))
    return [
        Clip("background", path.name, "", "", "", corpus.as_pcm(soundfile.read(path)[0]), [])
        for path in paths
    ]


def joined(speakers: list[Speaker], turns_each: int, noises: list[Clip], rng: Generator) -> Conversation:
    """All share one room. No clip is used twice, and some turns follow with no pause."""
    turns = [
        (number, path)
        for number, paths in enumerate(speakers)
        for path in rng.permutation(np.array(paths))[:turns_each]
    ]
    pieces, labels = [], []
    for index in rng.permutation(len(turns)):
        number, path = turns[index]
        pieces.append(_turn(soundfile.read(path, dtype="float32")[0], rng))
        labels.append(np.full(len(pieces[-1]) // STEP, number))
    samples = np.concatenate(pieces)
    if rng.random() < IN_A_ROOM:
        samples = degrade.in_room(samples, rng)
        level = degrade.rms(samples) * degrade.decibels(-rng.uniform(15, 35))
        samples = samples + level * degrade.background(len(samples), [noises], rng)
    speech = (
        finish(inference.outputs(_powers(samples, mel_bank), SmallModel()))["scores"][:, INDEX[SILENCE]] < 0
    )
    windows, encoder = embedding.windows(speech), embedding.loaded(model_file.required())
    embeddings = finish(encoder.embeddings(_powers(samples, embedding.bank), windows))
    return Conversation(np.concatenate(labels), speech, windows, embeddings)


def of_corpora(data: Path, rng: Generator) -> Iterator[tuple[str, Conversation]]:
    """Each with the name of its corpus. A plan gives the number of speakers, and of the turns of each."""
    noises = backgrounds(data)
    plans = {
        "librispeech": [(1, 3), (1, 6), (1, 14), (2, 3), (2, 5), (2, 10), (3, 4), (4, 4), (6, 3), (8, 3)] * 4,
        "common-voice": [(1, 3), (2, 3), (3, 3)] * 4,
        "emodb": [(1, 12), (2, 10), (3, 8)] * 3,
    }
    for name, sizes in plans.items():
        speakers = speakers_of(data / name)
        for count, turns_each in sizes:
            able = [speaker for speaker in speakers if len(speaker) >= turns_each]
            chosen = [able[index] for index in rng.choice(len(able), count, replace=False)]
            yield name, joined(chosen, turns_each, noises, rng)


def _turn(samples: np.ndarray, rng: Generator) -> np.ndarray:
    powers = np.square(samples[: len(samples) // STEP * STEP]).reshape(-1, STEP).mean(axis=1)
    loud = np.flatnonzero(powers > np.percentile(powers, 95) / 300)
    stop = min(loud[-1] + 1, loud[0] + int(rng.uniform(1.5, 8) * RATE))
    piece = samples[loud[0] * STEP : stop * STEP]
    pause = int(rng.uniform(0, 0.8) * RATE) * STEP
    return np.pad(piece / degrade.rms(piece) * degrade.decibels(rng.uniform(-28, -22)), (0, pause))


def _powers(samples: np.ndarray, bank: Bank) -> np.ndarray:
    spectrum = Spectrum(SAMPLE_RATE, 1, bank)
    spectrum.add(samples[None].astype(np.float32))
    return spectrum.finish()
