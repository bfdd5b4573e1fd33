"""The whole analysis of one sound, in slices."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..analysis import Analysis
from ..dialog import Dialog, Guided
from ..notices import Notice
from ..steps import scaled
from ..track import RATE
from . import background, decoding, features, kernels, listening, network, sound, voice_heads
from .phones import INDEX, SILENCE
from .quality import BEST, FAST, chosen
from .spectrum import BANDS, Spectrum, both_banks, log_powers, mel_bank
from .version import ANALYSER_VERSION

SCRATCH_BYTES = 16 << 20
LONG_ROWS = 30 * RATE  # a shorter sound is over before more threads would pay
SCORED_ROWS = 4000  # in one slice
READING = {BEST: 0.0625, FAST: 0.25}  # the share of the progress; listening then goes on to LISTENED
LISTENED, GUIDED = 0.875, 0.97


class Bands(NamedTuple):
    """A sound as the networks read it, 100 rows a second."""

    duration: float
    channels: int  # how many were heard
    loudness: np.ndarray
    rows: np.ndarray  # for BEST, the `log_powers` of `encoder_bank`; for FAST, the powers of `mel_bank`


def hear(
    path: Path,
    dialog: Dialog | str | None = None,
    *,
    quality: str | None = None,
    channel: int | str | None = None,
) -> Generator[float, None, Analysis]:
    """Yields the share done. Raises `LipSyncError` if the sound cannot be read."""
    quality = chosen(quality)
    transcript = None
    if dialog is not None:
        from .transcript import Transcript  # most runs have no text, and should not wait for its import

        transcript = Transcript(Dialog(dialog) if isinstance(dialog, str) else dialog)
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it hands each
    # array back to the system, and page faults take a quarter of an analysis.
    np.empty(SCRATCH_BYTES, np.uint8)
    duration, channels, loudness, rows = yield from scaled(read(path, quality, channel), 0, READING[quality])
    signals = yield from scaled(listen(rows, quality), READING[quality], LISTENED - READING[quality])
    del rows
    scores, sureness = signals.pop("scores"), signals.pop("sureness")
    background.hush(scores, loudness)

    speech = scores[:, INDEX[SILENCE]] < 0
    confidence = float(sureness[speech].mean()) if speech.any() else 0.0
    warnings = () if speech.any() else (_no_speech(channels),)
    guided = Guided()
    if transcript:
        guided = yield from scaled(transcript.guide(scores, loudness), LISTENED, GUIDED - LISTENED)
    phones = yield from scaled(decoding.decoded(scores, duration), GUIDED, 1 - GUIDED)
    return Analysis(
        "sound",
        duration,
        signals={"loudness": loudness, **signals},
        phones=phones,
        sound_file=path.name,
        confidence=confidence,
        warnings=sound.faults_of_length(path, duration) + warnings + guided.warnings,
        words=guided.words,
        doubtful=guided.doubtful,
        language=guided.language,
        analyser_version=ANALYSER_VERSION,
        quality=quality,
    )


def _no_speech(channels: int) -> Notice:
    if channels == 1:
        return Notice("no-speech", "no speech was heard")
    return Notice(
        "no-speech-in-mix", "no speech was heard. If the voice is on one channel, choose that channel"
    )


def read(path: Path, quality: str, channel: int | str | None = None) -> Generator[float, None, Bands]:
    loudness, rows = [], []

    def keep(powers: np.ndarray) -> None:
        loudness.append(features.loudness(powers[:, :BANDS]))
        rows.append(log_powers(powers[:, BANDS:]).astype(np.float16) if quality == BEST else powers)

    kernels.use_cores(1)
    with sound.opened(path) as file:
        channels = sound.chosen_channels(path, file, channel)
        spectrum = Spectrum(file.samplerate, len(channels), both_banks if quality == BEST else mel_bank)
        for block in sound.blocks(file, channels):
            spectrum.add(block)
            keep(spectrum.rows())
            yield min(1, spectrum.samples_seen / file.frames)
    keep(spectrum.finish())
    duration = spectrum.samples_seen / spectrum.rate
    return Bands(duration, len(channels), np.concatenate(loudness), np.concatenate(rows))


def listen(rows: np.ndarray, quality: str) -> listening.Listening:
    """What each head of the quality gives for `Bands.rows`, by name.

    The head for phones gives "scores", as `decoding.scores_of`, and "sureness", the probability of each
    row's likeliest phone. The others are `voice_heads.SIGNALS`.
    """
    kernels.use_cores(kernels.most_cores() if len(rows) >= LONG_ROWS else 1)
    if quality == BEST:
        from . import encoder, phone_head

        head = phone_head.shipped()
        yield 0  # the first sound of a session loads the weights, and each file takes a slice
        frozen = encoder.installed()
        yield 0
        heads: dict[str, listening.Head] = {"phones": head, "voice": voice_heads.of_encoder}
        prior, steps = head.prior, listening.with_encoder(rows, frozen, heads)
    else:
        model = network.shipped()
        heads = {"phones": model.phones, "voice": voice_heads.of_features}
        prior, steps = model.prior, listening.with_network(rows, model, heads)
    heard = yield from steps

    phones = heard.pop("phones", np.zeros((0, len(prior)), np.float32))
    sureness = np.empty(len(phones), np.float32)
    for first in range(0, len(phones), SCORED_ROWS):  # in place, since a long take's rows fill much memory
        block = slice(first, first + SCORED_ROWS)
        sureness[block] = phones[block].max(axis=1)
        phones[block] = decoding.scores_of(phones[block], prior, quality)
        yield 1
    voice = (
        dict(zip(voice_heads.SIGNALS[quality], heard["voice"].T.astype(np.float16), strict=True))
        if heard
        else {}
    )
    return voice | {"scores": phones, "sureness": sureness}
