"""The network in PyTorch, and its export for lipsync_addon/speech/network.py."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lipsync_addon.speech.network import STAGES
from lipsync_addon.speech.phones import PHONES
from lipsync_addon.speech.spectrum import BANDS

FINE, MIDDLE, COARSE = 160, 224, 256
WIDTHS = {"fine": FINE, "middle": MIDDLE, "coarse": COARSE, "middle_up": MIDDLE, "fine_up": FINE}
DROPOUT = 0.1
TRAINED_WEIGHT_SIZE = 0.1  # normalising hides it from the result, but it sets how far a step moves a layer


class Layer(nn.Module):
    """A convolution over batch x time x channels, normalised and rectified."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 0, gain: float = 1) -> None:
        super().__init__()
        self.dilation, self.taps = dilation, 3 if dilation else 1
        self.weight = nn.Parameter(torch.randn(outputs, self.taps * inputs) / (self.taps * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.05)
        nn.init.constant_(self.norm.weight, gain)

    def forward(self, rows: Tensor) -> Tensor:
        # As a channels-last image, which is twice as fast on a CPU as a 1D convolution.
        kernel = self.weight.view(len(self.weight), 1, self.taps, -1).permute(0, 3, 1, 2)
        image = rows.unsqueeze(1).permute(0, 3, 1, 2)
        image = functional.conv2d(image, kernel, None, 1, (0, self.dilation), (1, self.dilation or 1))
        return self.norm(image).relu_().permute(0, 2, 3, 1).squeeze(1)

    def merged(self) -> tuple[Tensor, Tensor]:
        """Weight and bias with the normalisation folded in."""
        scale = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        return self.weight * scale[:, None], self.norm.bias - self.norm.running_mean * scale

    def adopt(self, weight: Tensor, bias: Tensor) -> None:
        """The reverse of `merged`. The next rows that pass through give the normalisation its statistics."""
        scale = weight.square().mean(dim=1).sqrt().clamp(min=1e-6) / TRAINED_WEIGHT_SIZE
        self.weight.copy_(weight / scale[:, None])

        def measure(norm: nn.BatchNorm2d, images: tuple[Tensor]) -> None:
            norm.running_var, norm.running_mean = torch.var_mean(images[0], dim=(0, 2, 3))
            norm.weight.copy_(scale * (norm.running_var + norm.eps).sqrt())
            norm.bias.copy_(bias + scale * norm.running_mean)
            hook.remove()

        hook = self.norm.register_forward_pre_hook(measure)


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers = {
            "stem": Layer(2 * BANDS, FINE, 1),
            "to_middle": Layer(2 * FINE, MIDDLE),
            "to_coarse": Layer(2 * MIDDLE, COARSE),
            "from_coarse": Layer(COARSE, 2 * MIDDLE),
            "from_middle": Layer(MIDDLE, 2 * FINE, gain=2),
        }
        for stage, dilations in STAGES.items():
            for index, dilation in enumerate(dilations):
                layers[f"{stage}{index}"] = Layer(WIDTHS[stage], WIDTHS[stage], dilation, gain=0.7)
        self.layers = nn.ModuleDict(layers)
        self.head = nn.Linear(FINE, 2 * len(PHONES))
        self.neighbours = nn.Linear(MIDDLE, 2 * len(PHONES))  # teaches context; it is not exported

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Scores of each row's phone, and of the phones before and after that of every fourth row."""
        layers, batch = self.layers, len(features)
        fine = self.stage("fine", layers["stem"](features.reshape(batch, -1, 2 * BANDS)))
        middle = self.stage("middle", layers["to_middle"](fine.reshape(batch, -1, 2 * FINE)))
        coarse = self.stage("coarse", layers["to_coarse"](middle.reshape(batch, -1, 2 * MIDDLE)))
        middle = self.stage("middle_up", middle + layers["from_coarse"](coarse).reshape(middle.shape))
        fine = self.stage("fine_up", fine + layers["from_middle"](middle).reshape(fine.shape))
        return self.head(fine).reshape(-1, len(PHONES)), self.neighbours(middle).reshape(-1, len(PHONES))

    def stage(self, name: str, rows: Tensor) -> Tensor:
        for index in range(len(STAGES[name])):
            kept = functional.dropout(torch.ones_like(rows[:, :1]), DROPOUT, self.training)
            rows = torch.addcmul(rows, self.layers[f"{name}{index}"](rows), kept)
        return rows

    @torch.no_grad()
    def adopt(self, path: Path, features: Tensor) -> None:
        """Take the weights of an exported model. `features` is a typical batch."""
        record = np.load(path)
        arrays = {name: torch.tensor(record[name].astype(np.float32)) for name in record.dtype.names}
        for name, layer in self.layers.items():
            layer.adopt(arrays[f"{name}_weight"].T, arrays[f"{name}_bias"])
        self.head.load_state_dict({"weight": arrays["head_weight"].T, "bias": arrays["head_bias"]})
        self.neighbours.weight.zero_()
        self.eval()(features)
        self.train()

    @torch.no_grad()
    def export(self, prior: np.ndarray, path: Path) -> None:
        """One record of named half-precision arrays, which loads faster than an archive."""
        pairs = {name: layer.merged() for name, layer in self.layers.items()}
        arrays = {"prior": prior}
        for name, (weight, bias) in (pairs | {"head": (self.head.weight, self.head.bias)}).items():
            arrays |= {f"{name}_weight": weight.detach().numpy().T, f"{name}_bias": bias.detach().numpy()}
        fields = [(name, "<f2", array.shape) for name, array in arrays.items()]
        np.save(path, np.array(tuple(arrays.values()), fields))
