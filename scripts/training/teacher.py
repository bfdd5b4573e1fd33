"""What a trained model hears in whole, clean clips: to align texts, and to teach the small network."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipsync_addon.speech import windows
from lipsync_addon.speech.encoder_file import LAYERS
from lipsync_addon.speech.network import Network
from lipsync_addon.speech.phone_head import PhoneHead
from lipsync_addon.speech.phones import PHONES
from lipsync_addon.speech.spectrum import mel_bank
from lipsync_addon.steps import finish

from . import encoded
from .corpus import Clip
from .examples import clean_powers
from .timeline import first_places, frames_of


class Teacher(NamedTuple):
    probabilities: Callable[[Clip], np.ndarray]
    prior: np.ndarray


def fast(path: Path) -> Teacher:
    model = Network(path)

    def probabilities(clip: Clip) -> np.ndarray:
        steps = windows.with_network(clean_powers(clip, mel_bank), model, {"phones": model.phones})
        return finish(steps)["phones"]

    return Teacher(probabilities, model.prior)


def best(path: Path, clips: list[Clip], folder: Path) -> Teacher:
    """A head on what `encoded.write_clean` left in `folder`."""
    head, store = PhoneHead(path), np.load(folder / encoded.CLEAN, mmap_mode="r")
    mean, deviation = encoded.statistics(folder).numpy()
    firsts = {(clip.corpus, clip.file): at for clip, at in zip(clips, first_places(clips), strict=False)}

    def probabilities(clip: Clip) -> np.ndarray:
        steps = store[firsts[clip.corpus, clip.file] // 2 :][: -(-frames_of(clip) // 2)]
        outputs = np.asarray(steps) * (deviation / encoded.STEPS_PER_DEVIATION) + mean
        return head(np.split(outputs, LAYERS, axis=1))[: frames_of(clip)]

    return Teacher(probabilities, head.prior)


def write_answers(clips: list[Clip], teacher: Teacher, path: Path) -> None:
    """Places x phones: the teacher's probabilities for natural speech, and zeros elsewhere."""
    firsts = first_places(clips)
    answers = np.zeros((firsts[-1], len(PHONES)), np.float16)
    for clip, first in zip(clips, firsts, strict=False):
        if clip.teaches_as_it_is:
            answers[first : first + frames_of(clip)] = teacher.probabilities(clip)
    np.save(path, answers)
