"""Corpora on disk: a folder of 16 kHz clips with index.tsv and, where it has labels, phones.tsv."""

from __future__ import annotations

import csv
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from lipsync_addon.speech.phones import PHONES
from lipsync_addon.track import Phone

SAMPLE_RATE = 16_000
UNKNOWN = "?"  # a stretch that could not be labelled; it is heard in training, but teaches nothing
HELD_OUT_LANGUAGES = {"fi", "tr", "id"}
PARTLY_HELD_OUT_LANGUAGES = {"de", "pl", "pt", "zh-CN", "zh-TW"}  # one speaker in five, to test transcripts
HELD_OUT_SHARES = {"librispeech": 12, "speechocean": 8, "emodb": 6}  # one speaker in so many
BACKGROUNDS = ("background", "background", "music", "instruments", "drones")  # the real ones count double
MADE_WITH_LABELS = ("held", "revoiced", "outbursts", "plain-vowels")
JAPANESE = {"pau": "sil", "r": "dx", "ry": "dx", "h": "hh", "hy": "hh", "j": "jh", "f": "fu", "N": "ng"}


@dataclass
class Clip:
    corpus: str
    file: str
    speaker: str
    language: str
    text: str
    samples: np.ndarray  # 16-bit, to keep many hours in memory
    phones: list[Phone]

    @property
    def held_out(self) -> bool:
        """Whether the clip is kept from training, for tuning and for the figures on other voices."""
        if self.corpus == "common-voice":
            if self.language in PARTLY_HELD_OUT_LANGUAGES:
                return zlib.crc32(self.speaker.encode()) % 5 == 0
            return self.language in HELD_OUT_LANGUAGES
        if self.corpus == "tofugu":  # it does not say who speaks
            return zlib.crc32(self.file.encode()) % 12 == 0
        share = HELD_OUT_SHARES.get(self.corpus)
        return bool(share and zlib.crc32(self.speaker.encode()) % share == 0)

    @property
    def teaches_as_it_is(self) -> bool:
        """Whether it is speech that the head also hears clean, and that the head then explains to others."""
        return not self.held_out and self.corpus not in (*BACKGROUNDS, *MADE_WITH_LABELS)


def load(data: Path, work: Path) -> list[Clip]:
    """The corpora in `data` and those made in `work`. A corpus's own labels go before ours."""
    clips = []
    for index in sorted([*data.glob("*/index.tsv"), *work.glob("corpora/*/index.tsv")]):
        folder = index.parent
        rows = read_index(folder)
        labels = read_labels(work / "labels" / f"{folder.name}.tsv")
        for file, phones in read_labels(folder / "phones.tsv").items():
            labels[file] = phones if rows[0]["language"] != "ja" else from_japanese(phones, folder.name)
        for row, samples in zip(rows, _decoded(folder, rows, work / "decoded"), strict=True):
            about = row["file"], row["speaker"], row["language"], row["text"]
            clips.append(Clip(folder.name, *about, samples, labels.get(row["file"], [])))
    return clips


def read_index(folder: Path) -> list[dict[str, str]]:
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_labels(path: Path) -> dict[str, list[Phone]]:
    labels = {}
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else ():
        file, text = line.split("\t")
        names, ends = zip(*(item.split(":") for item in text.split()), strict=True)
        times = [0.0, *map(float, ends)]
        labels[file] = list(map(Phone, times, times[1:], names))
    return labels


def write_labels(path: Path, clips: Iterable[Clip]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (f"{clip.file}\t{' '.join(f'{p.name}:{p.end:.3f}' for p in clip.phones)}\n" for clip in clips)
    path.write_text("".join(lines), encoding="utf-8")


def write_corpus(folder: Path, clips: Iterable[Clip]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines, labelled = ["file\tspeaker\tlanguage\ttext\n"], []
    for number, clip in enumerate(clips, 1):
        clip.file = f"{number:05}.wav"
        soundfile.write(folder / clip.file, clip.samples, SAMPLE_RATE)
        lines.append(f"{clip.file}\t{clip.speaker}\t{clip.language}\t{' '.join(clip.text.split())}\n")
        labelled += [clip] if clip.phones else []
    write_labels(folder / "phones.tsv", labelled)
    (folder / "index.tsv").write_text("".join(lines), encoding="utf-8")


def as_pcm(samples: np.ndarray) -> np.ndarray:
    return (samples * (30_000 / (np.abs(samples).max() + 1e-9))).astype(np.int16)


def from_japanese(phones: list[Phone], corpus: str) -> list[Phone]:
    """Labels in Open JTalk's phone set, in ours."""
    names = [phone.name for phone in phones]
    result = []
    for phone, before, after in zip(phones, ["sil", *names], [*names[1:], "sil"], strict=False):
        name = after if phone.name == "cl" else phone.name
        if name == "N" and after[0] in "pbm" and after != "pau":
            name = "m"
        elif corpus == "tofugu" and before + name in ("ou", "ei"):  # spelt so, but spoken as one long vowel
            name = before
        name = JAPANESE.get(name, name.lower())
        result.append(phone._replace(name=name if name in PHONES else name[0]))
    return result


def _decoded(folder: Path, rows: list[dict[str, str]], cache: Path) -> list[np.ndarray]:
    samples, ends = cache / f"{folder.name}.npy", cache / f"{folder.name}-ends.npy"
    if not ends.exists():
        cache.mkdir(parents=True, exist_ok=True)
        clips = [as_pcm(soundfile.read(folder / row["file"], dtype="float32")[0]) for row in rows]
        np.save(samples, np.concatenate(clips))
        np.save(ends, np.cumsum([len(clip) for clip in clips]))
    return np.split(np.asarray(np.load(samples, mmap_mode="r")), np.load(ends)[:-1])
