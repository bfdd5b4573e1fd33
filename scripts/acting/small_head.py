"""The voice head of the fast quality, in PyTorch: the twin of `voice_heads.of_features`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from lipsync_addon.speech.spectrum import BANDS
from lipsync_addon.speech.voice_heads import DILATIONS, FEELINGS
from lipsync_addon.speech.weights import folded

from ..training.model import Layer
from . import targets

if TYPE_CHECKING:
    from .takes import Take

WIDTH, STEPS, BATCH, PIECE_FRAMES = 48, 2500, 48, 80
PITCH_SCALE = 6.0  # semitones; an error this large counts as much as one of 1 in a feeling
OFTEN = {"emodb": 2.0, "hedgewars": 1.5}  # the others are drawn once for these


class SmallHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        body = {f"body{index}": Layer(WIDTH, WIDTH, each, gain=0.7) for index, each in enumerate(DILATIONS)}
        self.layers = nn.ModuleDict({"stem": Layer(2 * BANDS, WIDTH), **body})
        self.head = nn.Linear(WIDTH, 1 + len(FEELINGS))

    def forward(self, features: Tensor) -> Tensor:
        frames = self.layers["stem"](features)
        for index in range(len(DILATIONS)):
            frames = frames + self.layers[f"body{index}"](frames)
        return self.head(frames)

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        scale = torch.tensor([PITCH_SCALE, *[1.0] * len(FEELINGS)])
        pairs = {name: layer.merged() for name, layer in self.layers.items()}
        pairs["head"] = self.head.weight * scale[:, None], self.head.bias * scale
        return {
            f"{name}_{kind}": tensor.numpy().T
            for name, pair in pairs.items()
            for kind, tensor in zip(("weight", "bias"), pair, strict=True)
        }


def trained(takes: list[Take]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    rng, head = np.random.default_rng(0), SmallHead()
    examples = [
        (folded(take.features), take.speaking[::2], targets.pitch(take)[::2], targets.feelings(take))
        for take in takes
    ]
    odds = np.array([OFTEN.get(take.corpus, 1.0) for take in takes])
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS)
    for _ in range(STEPS):
        pieces = [
            _piece(examples[index], rng) for index in rng.choice(len(takes), BATCH, p=odds / odds.sum())
        ]
        optimiser.zero_grad()
        _loss(
            head, *(torch.tensor(np.array(each, np.float32)) for each in zip(*pieces, strict=True))
        ).backward()
        optimiser.step()
        schedule.step()
    return head.arrays()


def _piece(example: tuple[np.ndarray, ...], rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    features, speaking, pitch, feelings = example
    frames = (rng.integers(max(len(features) - PIECE_FRAMES, 0) + 1) + np.arange(PIECE_FRAMES)) % len(
        features
    )
    return features[frames], speaking[frames], pitch[frames], feelings


def _loss(head: SmallHead, features: Tensor, speaking: Tensor, pitch: Tensor, feelings: Tensor) -> Tensor:
    """Pitch counts frame by frame, and a feeling as the mean over a piece's speech."""
    heard, shares = head(features), speaking.mean(dim=1, keepdim=True)
    pitch_errors = (heard[..., 0] - pitch.nan_to_num() / PITCH_SCALE) * ~pitch.isnan()
    means = (heard[..., 1:] * speaking[..., None]).mean(dim=1) / shares.clamp(min=0.01)
    feeling_errors = (means - feelings.nan_to_num()) * ~feelings.isnan()
    return pitch_errors.abs().mean() + (feeling_errors.square() * shares).sum(dim=1).mean()
