"""Sound as the frozen encoder hears it, kept on disk: encoding costs more than a step of the head.

There are two stores: shards of examples that were recorded anew at random, and the clips as they are.
"""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from numpy.lib.format import open_memmap
from torch import Tensor

from lipsync_addon.speech.spectrum import encoder_bank, log_powers
from lipsync_addon.speech.windows import WINDOW_FRAMES
from lipsync_addon.track import RATE

from .corpus import Clip
from .encoder import FrozenEncoder
from .examples import OTHER_SHARE, SHARES, Examples, clean_powers
from .precision import QUICKEST
from .timeline import first_places

# Of the windows, shard by shard.
LENGTHS = (WINDOW_FRAMES, 400, WINDOW_FRAMES, 200, WINDOW_FRAMES, 400, 100, 400)
SHARD_FRAMES = 48_000
ENCODED_AT_ONCE = 1600  # frames
STEPS_PER_DEVIATION = 24  # outputs are kept in 8 bits, which then reach to five standard deviations
PIECE_FRAMES = 200  # the head sees little to each side, so a batch holds many short pieces
CLEAN_SHARE = 0.35  # of a batch
CLEAN = "clean.npy"


def write_examples(clips: list[Clip], hours: float, folder: Path) -> None:
    """Add shards until they hold so many hours."""
    folder.mkdir(parents=True, exist_ok=True)
    encoder, examples = FrozenEncoder(), Examples(clips, 0)
    for number in range(max(1, round(hours * 3600 * RATE / SHARD_FRAMES))):
        if (places_path := folder / f"{number:04}-places.npy").exists():
            continue
        examples.rng, frames = np.random.default_rng(number), LENGTHS[number % len(LENGTHS)]
        powers, places = zip(
            *(examples.example(frames, encoder_bank) for _ in range(SHARD_FRAMES // frames)), strict=True
        )
        batches = np.split(log_powers(np.stack(powers)), SHARD_FRAMES // ENCODED_AT_ONCE)
        outputs = [encoder(batch) for batch in batches]
        if number == 0:
            deviation, mean = torch.std_mean(torch.cat(outputs).float(), dim=(0, 1))
            np.save(folder / "statistics.npy", torch.stack([mean, deviation]).numpy())
        scale = statistics(folder)
        np.save(folder / f"{number:04}-layers.npy", np.concatenate([_steps(one, scale) for one in outputs]))
        np.save(places_path, np.stack(places))


def write_clean(clips: list[Clip], folder: Path) -> None:
    """One frame for each two places of the timeline. Only the clips of natural speech are filled in."""
    encoder, scale, firsts = FrozenEncoder(), statistics(folder), first_places(clips)
    unfinished = folder / f"unfinished-{CLEAN}"
    store = open_memmap(unfinished, "w+", np.int8, (int(firsts[-1]) // 2, scale.shape[1]))
    for clip, first in zip(clips, firsts, strict=False):
        if clip.teaches_as_it_is:
            bands = log_powers(clean_powers(clip, encoder_bank))
            length = 2 * -(-len(bands) // (2 * -(-len(bands) // WINDOW_FRAMES)))  # even windows, all alike
            for start in range(0, len(bands), length):
                (steps,) = _steps(encoder(bands[None, start : start + length]), scale)
                store[(first + start) // 2 :][: len(steps)] = steps
    store.flush()
    unfinished.rename(folder / CLEAN)


def statistics(folder: Path) -> Tensor:
    """The mean and the standard deviation of each of the encoder's outputs."""
    return torch.from_numpy(np.load(folder / "statistics.npy"))


def _steps(outputs: Tensor, scale: Tensor) -> np.ndarray:
    mean, deviation = scale
    return ((outputs - mean) * (STEPS_PER_DEVIATION / deviation)).round_().clamp_(-127, 127).char().numpy()


class Encoded:
    """Batches from the shards and, once it is written, from the store of clean clips."""

    def __init__(self, folder: Path, clips: list[Clip], seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self._pieces: list[tuple[np.ndarray, np.ndarray]] = []
        for path in sorted(folder.glob("*-places.npy")):
            layers = np.asarray(np.load(path.with_name(path.name.replace("places", "layers")), mmap_mode="r"))
            layers = layers.reshape(-1, PIECE_FRAMES // 2, layers.shape[2])
            self._pieces += zip(layers, np.load(path).reshape(-1, PIECE_FRAMES), strict=True)
        self._clean = np.load(folder / CLEAN, mmap_mode="r") if (folder / CLEAN).exists() else None
        spans = defaultdict(list)
        for clip, first in zip(clips, first_places(clips), strict=False):
            if clip.teaches_as_it_is and clip.phones:
                spans[clip.corpus].append((first, first + int(clip.phones[-1].end * RATE)))
        self._spans = list(spans.values())
        shares = np.array([SHARES.get(corpus, OTHER_SHARE) for corpus in spans])
        self._shares = shares / shares.sum()

    def batch(self, frames: int) -> tuple[Tensor, np.ndarray]:
        """Standardised outputs and places, for about so many frames."""
        layers, places = zip(*(self._piece() for _ in range(frames // PIECE_FRAMES)), strict=True)
        return torch.from_numpy(np.stack(layers)).to(QUICKEST).div_(STEPS_PER_DEVIATION), np.stack(places)

    def _piece(self) -> tuple[np.ndarray, np.ndarray]:
        rng = self.rng
        while self._clean is not None and rng.random() < CLEAN_SHARE:
            spans = self._spans[rng.choice(len(self._spans), p=self._shares)]
            first, last = spans[rng.integers(len(spans))]
            frame = rng.integers(first, max(first + 1, last - PIECE_FRAMES)) // 2
            layers = self._clean[frame : frame + PIECE_FRAMES // 2]
            # A short clip runs on into the next, which may be one that was left out.
            if len(layers) == PIECE_FRAMES // 2 and layers[-1].any():
                return layers, 2 * frame + np.arange(PIECE_FRAMES)
        return self._pieces[rng.integers(len(self._pieces))]
