"""The training loop, for the head and for the small network."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lipsync_addon.speech.phones import PHONES

from .model import Model
from .muon import Muon
from .precision import QUICKEST

LIP_GROUPS = ("p b m", "f v", "w uw uh ow ao u o", "aa ae eh a e", "iy i")
LIP_WEIGHT, NEIGHBOUR_WEIGHT = 1.0, 0.3
TEACHER_SHARE = 0.6  # of a frame's target, where it has a label too
WARM_UP_STEPS, REPORT_STEPS = 40, 100


class Lesson(NamedTuple):
    batch: Callable[[], tuple[Tensor, np.ndarray]]  # a model's inputs, and the places of their frames
    labels: np.ndarray  # by place, as `timeline.labels` gives them
    answers: np.ndarray | None = None  # by place, a teacher's probabilities

    def targets(self, places: np.ndarray) -> Tensor:
        """Frames x phones. A frame of which nothing is known is all zeros."""
        phones = torch.from_numpy(self.labels[places.ravel(), :1])
        labelled = (phones == torch.arange(len(PHONES))).float()
        if self.answers is None:
            return labelled
        answers = torch.from_numpy(self.answers[places.ravel()]).float()
        both = labelled.lerp(answers, TEACHER_SHARE)
        return both / both.sum(dim=1, keepdim=True).clamp(min=1e-6)  # where one is missing, the other is all

    def prior(self) -> np.ndarray:
        """Each phone's share of what is taught."""
        counts = sum(self.targets(self.batch()[1]).sum(dim=0).numpy() for _ in range(40)) + np.float32(50)
        return counts / counts.sum()


def lip_groups() -> Tensor:
    """Phones x groups that look alike; the last group holds the rest."""
    members = torch.tensor([[phone in group.split() for group in LIP_GROUPS] for phone in PHONES])
    return torch.column_stack([members, ~members.any(dim=1)]).float()


def loss_of(model: Model, lesson: Lesson, groups: Tensor) -> Tensor:
    inputs, places = lesson.batch()
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == QUICKEST):
        scores, neighbours = model(inputs)
    targets, logs = lesson.targets(places), scores.float().log_softmax(dim=1)
    phones = -(targets * logs).sum() / targets.sum()
    lips = -((targets @ groups) * (logs.exp() @ groups + 1e-6).log()).sum() / targets.sum()
    around = torch.from_numpy(lesson.labels[places[:, 2::4], 1:]).flatten().long()
    context = functional.cross_entropy(neighbours.float(), around, reduction="sum") / len(around)
    return phones + LIP_WEIGHT * lips + NEIGHBOUR_WEIGHT * context


def fit(model: Model, lesson: Lesson, steps: int, rates: tuple[float, float], result: Path) -> None:
    """Train while the learning rate moves from one of `rates` to the other, as shares of its peak.

    Writes `result` and a checkpoint beside it as it goes, and goes on from that checkpoint if it exists.
    """
    checkpoint, done = result.with_suffix(".pt"), 0
    if checkpoint.exists():
        weights, done = torch.load(checkpoint)
        model.load_state_dict(weights)
    if done >= steps:
        return
    matrices = [layer.weight for layer in model.layers.values()]
    others = [value for value in model.parameters() if all(value is not matrix for matrix in matrices)]
    optimisers = [
        Muon(matrices, lr=4e-3, weight_decay=0.08),
        torch.optim.AdamW(others, lr=3e-3, weight_decay=0.01),
    ]
    prior, groups, losses, began = lesson.prior(), lip_groups(), [], time.monotonic()
    for step in range(done + 1, steps + 1):
        rate = np.interp(step, [0, steps], rates) * min(1, (step - done) / WARM_UP_STEPS)
        loss = loss_of(model, lesson, groups)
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
            model.export(prior, result)
            torch.save((model.state_dict(), step), checkpoint)
