"""Sets of voices that the model has not heard, in the layout that the scoring benchmark reads.

Where a corpus has no labels, PocketSphinx aligns its text, so that our network does not mark its own work.
"""

from __future__ import annotations

import subprocess
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from pocketsphinx import Decoder
from scipy import signal

from lipsync_addon.track import RATE, Phone

from . import degrade
from .corpus import HELD_OUT_LANGUAGES, SAMPLE_RATE, Clip, as_pcm, read_index
from .pronunciation import words_of
from .revoicing import held_vowels, restyled

NEAREST_ENGLISH = {"a": "aa", "e": "eh", "i": "iy", "o": "ow", "u": "uw", "ue": "uw", "dx": "d", "ts": "s"}
NEAREST_ENGLISH |= {"fu": "hh"}
SYNTHETIC_VOICES = ("rms", "awb")  # Flite's; its slt is the speaker of some scoring clips
HELD_VOWELS = 72
CHILD_PITCH_HZ = 235  # the corpus's index gives no ages


def write_sets(clips: list[Clip], data: Path, folder: Path) -> None:
    def of(corpus: str) -> list[Clip]:
        return [clip for clip in clips if clip.corpus == corpus and clip.held_out]

    rng = np.random.default_rng(0)
    backgrounds = [[clip for clip in clips if clip.corpus == "background"]]

    def noisy(samples: np.ndarray) -> np.ndarray:
        samples = degrade.in_room(samples, rng)
        return samples + degrade.background(len(samples), backgrounds, rng) * degrade.rms(samples) * 0.316

    def telephone(samples: np.ndarray) -> np.ndarray:
        return signal.sosfiltfilt(
            signal.ellip(8, 0.5, 60, (300, 3400), "band", fs=SAMPLE_RATE, output="sos"), samples
        )

    readers = [clip for clip in of("librispeech") if clip.phones]
    angry = {row["file"] for row in read_index(data / "emodb") if row["source"][5] == "W"}
    learners = [clip for clip in of("speechocean") if clip.phones]
    sets = {
        "readers": readers,
        "noisy": _changed(readers, noisy),
        "telephone": _changed(readers, telephone),
        "children": [clip for clip in learners if _pitch(clip) > CHILD_PITCH_HZ],
        "learners": learners,
        "shouting": _aligned(clip for clip in of("emodb") if clip.file in angry),
        "synthetic": _aligned(_spoken(clip.text, n, folder) for n, clip in enumerate(readers[::2])),
    }
    for style in ("whispered", "sung"):
        sets[f"vocoder-{style}"] = [made for clip in readers[::2] if (made := restyled(clip, style, rng))]
    for language in sorted(HELD_OUT_LANGUAGES):
        sets[language] = _aligned(clip for clip in of("common-voice") if clip.language == language)
    for name, members in sets.items():
        _write(folder / name, members, "arpabet")
    _write(folder / "japanese-words", of("tofugu"), "japanese")
    _write(folder / "held-vowels", list(held_vowels(clips, HELD_VOWELS, held_out=True)), None)


def _changed(clips: list[Clip], change: Callable[[np.ndarray], np.ndarray]) -> list[Clip]:
    return [replace(clip, samples=as_pcm(change(clip.samples.astype(np.float32)))) for clip in clips]


def _pitch(clip: Clip) -> float:
    """The median over the louder windows of the strongest period."""
    windows = np.lib.stride_tricks.sliding_window_view(clip.samples, 640)[::320].astype(float)
    likeness = np.fft.irfft(np.abs(np.fft.rfft(windows, 1280)) ** 2)
    loud = likeness[likeness[:, 0] > np.quantile(likeness[:, 0], 0.75)]
    return SAMPLE_RATE / float(np.median(loud[:, 32:260].argmax(axis=1) + 32))


def _spoken(text: str, number: int, folder: Path) -> Clip:
    voice, path = SYNTHETIC_VOICES[number % len(SYNTHETIC_VOICES)], folder / "flite.wav"
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["flite", "-voice", voice, "-t", text, "-o", path], check=True)
    return Clip("flite", "", voice, "en", text, soundfile.read(path, dtype="int16")[0], [])


def _aligned(clips: Iterable[Clip]) -> list[Clip]:
    decoder, result = Decoder(lm=None, loglevel="FATAL", beam=1e-80, wbeam=1e-60, pbeam=1e-80), []
    for clip in clips:
        words = [
            [NEAREST_ENGLISH.get(s[0], s[0]) for s in word] for word in words_of(clip.text, clip.language)
        ]
        for word in words:
            if not decoder.lookup_word("_".join(["", *word])):
                decoder.add_word("_".join(["", *word]), " ".join(word).upper(), False)
        try:
            decoder.set_align_text(" ".join("_".join(["", *word]) for word in words))
            _decode(decoder, clip)
            decoder.set_alignment()
            _decode(decoder, clip)
        except RuntimeError:  # no path reached the end of the text
            continue
        phones = [
            Phone(
                p.start / RATE, (p.start + p.duration) / RATE, p.name.lower() if p.name.isalpha() else "sil"
            )
            for p in decoder.get_alignment().phones()
        ]
        result.append(replace(clip, phones=phones))
    return result


def _decode(decoder: Decoder, clip: Clip) -> None:
    decoder.start_utt()
    decoder.process_raw(clip.samples.tobytes(), full_utt=True)
    decoder.end_utt()


def _write(folder: Path, clips: list[Clip], phoneset: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if phoneset:  # without one, the benchmark does not score it
        (folder / "PHONESET").write_text(phoneset)
    for number, clip in enumerate(clips):
        soundfile.write(folder / f"{number:03}.flac", clip.samples, SAMPLE_RATE)
        (folder / f"{number:03}.txt").write_text(clip.text, encoding="utf-8")
        rows = (f"{phone.start:.3f}\t{phone.end:.3f}\t{phone.name}\n" for phone in clip.phones)
        (folder / f"{number:03}.lab").write_text("".join(rows), encoding="utf-8")
