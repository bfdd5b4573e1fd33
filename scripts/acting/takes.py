"""Each recording as the analyser hears it, several times over: at another pace, size and microphone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyworld
from numpy.random import Generator

from lipsync_addon.analysis import Phone
from lipsync_addon.motion import natural, segments, voice
from lipsync_addon.speech import decoding, features, network, windows
from lipsync_addon.speech.spectrum import BANDS, WINDOW_S, band_powers, both_banks, log_powers
from lipsync_addon.steps import finish
from lipsync_addon.track import RATE

from ..training import degrade
from ..training.corpus import SAMPLE_RATE
from ..training.encoder import FrozenEncoder
from .recordings import Recording

WINDOW = round(SAMPLE_RATE * WINDOW_S)
COPIES = {"grid": 5, "emodb": 3}
LAUGH_COPIES = 6
PADDING_S, SHORTEST_S = 0.5, 0.2


class Take(NamedTuple):
    """Arrays have 100 frames a second, but for `layers`, which has 50."""

    corpus: str
    speaker: str
    emotion: str
    is_clean: bool
    powers: np.ndarray  # of both banks
    phones: tuple[Phone, ...]  # as the fast quality hears them
    hertz: np.ndarray  # the pitch, 0 where there is none
    gap: np.ndarray | None  # millimetres
    layers: np.ndarray = np.zeros(0)  # the encoder's, side by side

    @property
    def features(self) -> np.ndarray:
        return features.features(self.powers[:, :BANDS])[: len(self.powers)]

    @property
    def loudness(self) -> np.ndarray:
        return features.loudness(self.powers[:, :BANDS])

    @property
    def table(self) -> np.ndarray:
        """The visemes that the viseme table alone gives."""
        line = segments.of_phones(self.phones, len(self.powers))
        return natural.curves(line).visemes

    @property
    def speaking(self) -> np.ndarray:
        return voice.speaking(self.table)


def all_takes(recordings: Iterable[Recording]) -> list[Take]:
    """A clean take is heard alone, as a line is. The others are heard among strangers, as in a long take."""
    rng, encoder = np.random.default_rng(0), FrozenEncoder()
    long_enough = (recording for recording in recordings if len(recording.samples) > SHORTEST_S * SAMPLE_RATE)
    takes = [take for recording in long_enough for take in _copies(recording, rng)]
    others = [takes[index] for index in rng.permutation(len(takes)) if not takes[index].is_clean]
    windows = [*([take] for take in takes if take.is_clean), *_packed(others)]
    return [take for window in windows for take in _encoded(window, encoder, rng)]


def _copies(recording: Recording, rng: Generator) -> list[Take]:
    is_real_laugh = recording.corpus == "hedgewars" and recording.emotion == "laugh"
    copies = LAUGH_COPIES if is_real_laugh else COPIES.get(recording.corpus, 1)
    samples = recording.samples.astype(float)
    pitch = pyworld.dio(samples, SAMPLE_RATE, 60, 700, frame_period=1000 / RATE, speed=4)[0]
    is_clean = [True] + [False] * (copies - 1) if copies > 1 else [rng.random() < 0.5]
    return [_take(recording, pitch, each, rng) for each in is_clean]


def _take(recording: Recording, pitch: np.ndarray, is_clean: bool, rng: Generator) -> Take:
    samples, pace, stature, before = recording.samples.astype(np.float32), 1.0, 1.0, 0
    if not is_clean:
        pace, stature = np.exp(rng.uniform(-0.15, 0.2)), np.exp(rng.uniform(-0.1, 0.12))
        before, after = (rng.uniform(0, PADDING_S, 2) * SAMPLE_RATE).astype(int)
        samples = _recorded_again(np.pad(samples, (before, after)), rng)
    starts = np.arange(0, len(samples) - WINDOW, SAMPLE_RATE / RATE * pace).astype(int)
    starts = starts[: len(starts) // 2 * 2]
    bank = both_banks(int(round(SAMPLE_RATE * stature, -2)), WINDOW)
    if not is_clean:
        bank = bank * degrade.microphone(len(bank), rng)[:, None]
    powers = band_powers(samples, starts, WINDOW, bank)

    # The analysed frame n is centred half a frame after the moment n / RATE, which is what a face shows then.
    seconds = (starts + WINDOW / 2 - before) / SAMPLE_RATE - 0.5 / RATE
    gap = None if recording.gap is None else np.interp(seconds, *recording.gap.T)
    hertz = pitch.take(np.rint(seconds * RATE).astype(int), mode="clip") * stature
    phones = _phones(np.ascontiguousarray(powers[:, :BANDS]))
    return Take(recording.corpus, recording.speaker, recording.emotion, is_clean, powers, phones, hertz, gap)


def _recorded_again(samples: np.ndarray, rng: Generator) -> np.ndarray:
    if rng.random() < 0.35:
        samples = degrade.in_room(samples, rng)
    hiss = rng.standard_normal(len(samples)) * degrade.rms(samples) * degrade.decibels(rng.uniform(-70, -22))
    return (samples + hiss).astype(np.float32)


def _phones(powers: np.ndarray) -> tuple[Phone, ...]:
    model = network.shipped()
    probabilities = finish(windows.with_network(powers, model, {"phones": model.phones}))["phones"]
    return finish(decoding.decoded(decoding.scores_of(probabilities, model.prior), len(powers) / RATE))


def _packed(takes: list[Take]) -> Iterator[list[Take]]:
    window: list[Take] = []
    for take in takes:
        window.append(take)
        if sum(len(each.powers) for each in window) > 0.75 * windows.WINDOW_FRAMES:
            yield window
            window = []
    if window:
        yield window


def _encoded(window: list[Take], encoder: FrozenEncoder, rng: Generator) -> list[Take]:
    bands = [log_powers(take.powers[:, BANDS:]) for take in window]
    levelled = np.concatenate([each - each.max() - rng.uniform(0, 1) for each in bands])
    layers = encoder(levelled[None].astype(np.float32))[0].half().numpy()
    pieces = np.split(layers, np.cumsum([len(each) // 2 for each in bands])[:-1])
    return [take._replace(layers=piece) for take, piece in zip(window, pieces, strict=True)]
