"""The whole analysis of one sound, in slices."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path

import numpy as np

from ..analysis import Analysis
from ..dialog import Dialog, Guided
from ..notices import Notice
from ..steps import scaled
from . import background, decoding, features, network, sound
from .phones import INDEX, PHONES, SILENCE
from .spectrum import Spectrum
from .version import ANALYSER_VERSION

BLOCK_ROWS = 4000
SCRATCH_BYTES = 16 << 20
READING, LISTENING, GUIDING = 0.3, 0.6, 0.1  # shares of the progress


def hear(
    path: Path, dialog: Dialog | str | None = None, *, channel: int | str | None = None
) -> Generator[float, None, Analysis]:
    """Yields the share done. Raises `LipSyncError` if the sound cannot be read."""
    transcript = None
    if dialog is not None:
        from .transcript import Transcript  # most runs have no text, and should not wait for its import

        transcript = Transcript(Dialog(dialog) if isinstance(dialog, str) else dialog)
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it hands each
    # array back to the system, and page faults take a quarter of an analysis.
    np.empty(SCRATCH_BYTES, np.uint8)
    with sound.opened(path) as file:
        channels = sound.chosen_channels(path, file, channel)
        spectrum = Spectrum(file.samplerate, len(channels))
        for block in sound.blocks(file, channels):
            spectrum.add(block)
            yield READING * min(1, spectrum.samples_seen / file.frames)
    powers, duration = spectrum.finish(), spectrum.samples_seen / spectrum.rate
    loudness = features.loudness(powers)
    scores, sureness = yield from scaled(listen(powers, network.shipped()), READING, LISTENING)
    del powers
    background.hush(scores, loudness)

    speech = scores[:, INDEX[SILENCE]] < 0
    confidence = float(sureness[speech].mean()) if speech.any() else 0.0
    warnings = () if speech.any() else (_no_speech(len(channels)),)
    guided = Guided()
    if transcript:
        guided = yield from scaled(transcript.guide(scores, loudness), READING + LISTENING, GUIDING)
    return Analysis(
        "sound",
        duration,
        signals={"loudness": loudness},
        phones=decoding.decode(scores, duration),
        sound_file=path.name,
        confidence=confidence,
        warnings=warnings + guided.warnings,
        words=guided.words,
        doubtful=guided.doubtful,
        language=guided.language,
        analyser_version=ANALYSER_VERSION,
        quality="fast",
    )


def _no_speech(channels: int) -> Notice:
    if channels == 1:
        return Notice("no-speech", "no speech was heard")
    return Notice(
        "no-speech-in-mix", "no speech was heard. If the voice is on one channel, choose that channel"
    )


def listen(
    powers: np.ndarray, model: network.Network
) -> Generator[float, None, tuple[np.ndarray, np.ndarray]]:
    """Each row's `decoding.scores_of`, and the probability of its likeliest phone.

    Each block is given all the rows that it depends on, so blocks leave no seams.
    """
    scores, sureness = np.empty((len(powers), len(PHONES)), np.float32), np.empty(len(powers), np.float32)
    for first in range(0, len(powers), BLOCK_ROWS):
        last = min(first + BLOCK_ROWS, len(powers))
        heard_from = max(0, first - network.REACH)
        read_from = max(0, heard_from - features.REACH)
        rows = features.features(powers[read_from : first + BLOCK_ROWS + network.REACH + features.REACH])
        probabilities = model(rows[heard_from - read_from : first + BLOCK_ROWS + network.REACH - read_from])
        probabilities = probabilities[first - heard_from : last - heard_from]
        scores[first:last] = decoding.scores_of(probabilities, model.prior)
        sureness[first:last] = probabilities.max(axis=1)
        yield last / len(powers)
    return scores, sureness
