"""The Muon optimiser (Jordan and others, 2024).

PyTorch's own always works in bfloat16, which takes thirty times as long on a processor without it.
"""

from __future__ import annotations

import torch
from torch import Tensor

from .precision import QUICKEST

MOMENTUM = 0.95
LINEAR, CUBIC, QUINTIC = 3.4445, -4.775, 2.0315  # five rounds of these bring every singular value near 1
ADAM_STEP_SIZE = 0.2  # the usual size of an AdamW update, so that the two share learning rates


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            average = self.state[matrix].setdefault("average", torch.zeros_like(matrix))
            average.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(average, MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(direction, alpha=group["lr"] * ADAM_STEP_SIZE * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = (matrix / matrix.norm().clamp(min=1e-7)).to(QUICKEST)
    for _ in range(5):
        square = matrix @ matrix.T
        polynomial = torch.addmm(square, square, square, beta=CUBIC, alpha=QUINTIC)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=LINEAR)
    return matrix
