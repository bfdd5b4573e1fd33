"""The training loop."""

from __future__ import annotations

import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from lipsync_addon.speech.phones import PHONES

from .batches import Batches
from .model import Model
from .muon import Muon

BATCH_SHAPES = [(32, 480)] * 3 + [(48, 320)] * 2 + [(96, 160)]  # examples x rows; short lines are common
LIP_GROUPS = ("p b m", "f v", "w uw uh ow ao u o", "aa ae eh a e", "iy i")
LIP_WEIGHT, NEIGHBOUR_WEIGHT, AGREEMENT_WEIGHT = 1.0, 0.3, 1.0
WARM_UP_STEPS, REPORT_STEPS = 60, 250


def lip_groups() -> Tensor:
    """Phones x groups that look alike; the last group holds the rest."""
    members = torch.tensor([[phone in group.split() for group in LIP_GROUPS] for phone in PHONES])
    return torch.column_stack([members, ~members.any(dim=1)]).float()


def loss_of(scores: Tensor, neighbours: Tensor, labels: Tensor, groups: Tensor) -> Tensor:
    own = labels[..., 0].flatten()
    logs = scores.log_softmax(dim=1)
    group = torch.where(own >= 0, groups.argmax(dim=1)[own.clamp(min=0)], own)
    chances = logs.exp()
    lips = functional.nll_loss((chances @ groups + 1e-6).log(), group)
    around = functional.cross_entropy(neighbours, labels[:, 2::4, 1:].flatten())
    # Two recordings of the same speech should be heard alike, so each is taught the other's answer.
    others = chances.detach().roll(len(logs) // 2, 0)
    disagreement = functional.kl_div(logs, others, reduction="batchmean")
    extras = LIP_WEIGHT * lips + NEIGHBOUR_WEIGHT * around + AGREEMENT_WEIGHT * disagreement
    return functional.nll_loss(logs, own) + extras


def fit(batches: Batches, steps: int, rates: tuple[float, float], result: Path, start: Path | None) -> None:
    """Train while the learning rate moves from one of `rates` to the other, as shares of its peak.

    Writes `result` and a checkpoint beside it as it goes, and goes on from that checkpoint if it exists.
    Otherwise it starts from the model `start`, if given.
    """
    torch.manual_seed(0)
    model = Model()
    matrices = [layer.weight for layer in model.layers.values()]
    others = [value for value in model.parameters() if all(value is not matrix for matrix in matrices)]
    optimisers = [
        Muon(matrices, lr=4e-3, weight_decay=0.08),
        torch.optim.AdamW(others, lr=3e-3, weight_decay=0.01),
    ]
    checkpoint, done = result.with_suffix(".pt"), 0
    if checkpoint.exists():
        weights, done = torch.load(checkpoint)
        model.load_state_dict(weights)
    elif start and start.with_suffix(".pt").exists():
        model.load_state_dict(torch.load(start.with_suffix(".pt"))[0])
    elif start:
        model.adopt(start, torch.from_numpy(batches.batch(128, 480)[0]))
    prior, groups, losses, began = batches.prior(), lip_groups(), [], time.monotonic()
    shapes = [BATCH_SHAPES[step % len(BATCH_SHAPES)] for step in range(done, steps)]
    ahead = DataLoader(shapes, batch_size=None, collate_fn=lambda shape: batches.batch(*shape), num_workers=1)
    for step, batch in enumerate(ahead, done + 1):
        rate = np.interp(step, [0, steps], rates) * min(1, (step - done) / WARM_UP_STEPS)
        inputs, labels = map(torch.from_numpy, batch)
        scores, neighbours = model(inputs)
        loss = loss_of(scores, neighbours, labels, groups)
        model.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * float(rate)
            optimiser.step()
        losses.append(loss.item())
        if step % REPORT_STEPS == 0 or step == steps:
            minutes = (time.monotonic() - began) / 60
            print(f"{result.stem}: step {step} of {steps}, loss {np.mean(losses):.3f}, {minutes:.1f} min")
            losses.clear()
            torch.save((model.state_dict(), step), checkpoint)
            model.export(prior, result)
