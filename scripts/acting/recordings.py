"""The recordings that the voice heads learn from, each with what is known of it."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..training import debian_corpora, synthetic_corpora
from ..training.corpus import SAMPLE_RATE, read_index

LONGEST_S = 8
EMOTIONS = {"W": "angry", "F": "happy", "T": "sad", "N": "neutral"}  # the letters of Emo-DB's names
READ_CLIPS = {"librispeech": 150, "common-voice": 350, "speechocean": 60, "tofugu": 60, "pjs-song": 15}
SYNTHETIC_LAUGHS = 60


class Recording(NamedTuple):
    corpus: str
    speaker: str
    samples: np.ndarray
    emotion: str = ""  # one of EMOTIONS, or "laugh"; empty if it is not known
    gap: np.ndarray | None = None  # rows of (second, millimetres)


def all_recordings(speech: Path, faces: Path, work: Path) -> Iterator[Recording]:
    yield from _grid(faces / "grid")
    for row in read_index(speech / "emodb"):
        samples = debian_corpora.read(speech / "emodb" / row["file"])
        yield Recording("emodb", row["speaker"], samples, EMOTIONS[row["source"][5]])
    for corpus, count in READ_CLIPS.items():
        rows = sorted(read_index(speech / corpus), key=lambda row: zlib.crc32(row["file"].encode()))
        for row in rows[:count]:
            samples = debian_corpora.read(speech / corpus / row["file"])[: 5 * SAMPLE_RATE]
            yield Recording(corpus, row["speaker"], samples, "" if corpus == "pjs-song" else "neutral")
    yield from _game_voices(work)
    laughs = (
        clip for clip in synthetic_corpora.outbursts() if any(phone.name == "hh" for phone in clip.phones)
    )
    for _, clip in zip(range(SYNTHETIC_LAUGHS), laughs, strict=False):
        yield Recording("outbursts", clip.speaker, clip.samples / np.float32(32768), "laugh")


def _grid(folder: Path) -> Iterator[Recording]:
    for path in sorted(folder.glob("*.csv")):
        face = np.genfromtxt(path, delimiter=",", names=True)
        gap = np.column_stack([face["time"], face["gap_mm"]])[~np.isnan(face["gap_mm"])]
        if len(gap) > 0.9 * len(face):
            yield Recording("grid", path.stem, debian_corpora.read(path.with_suffix(".opus")), "neutral", gap)


def _game_voices(work: Path) -> Iterator[Recording]:
    """Real laughs, and the same actors' other exclamations."""
    voices = debian_corpora.unpack(work / "game", ("hedgewars-data",)) / "games/hedgewars/Data/Sounds/voices"
    for path in sorted(voices.glob("*/*.ogg")):
        if path.stem == "Laugh" or zlib.crc32(f"{path.parent.name}/{path.name}".encode()) % 4 == 0:
            samples = debian_corpora.read(path)[: LONGEST_S * SAMPLE_RATE]
            yield Recording("hedgewars", path.parent.name, samples, "laugh" if path.stem == "Laugh" else "")
