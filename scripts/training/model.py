"""Our two networks in PyTorch, and their export for phone_head.py and network.py in lipsync_addon/speech."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lipsync_addon.speech.network import STAGES
from lipsync_addon.speech.phone_head import DILATIONS
from lipsync_addon.speech.phones import PHONES
from lipsync_addon.speech.spectrum import BANDS

FINE, MIDDLE, COARSE = 160, 224, 256
WIDTHS = {"fine": FINE, "middle": MIDDLE, "coarse": COARSE, "middle_up": MIDDLE, "fine_up": FINE}
HEAD_WIDTH = 256
DROPOUT, HEAD_DROPOUT = 0.05, 0.15
TRAINED_WEIGHT_SIZE = 0.1  # normalising hides it from the result, but it sets how far a step moves a layer


class Layer(nn.Module):
    """A convolution over batch x time x channels, normalised and rectified."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 0, gain: float = 1) -> None:
        super().__init__()
        self.dilation, self.taps = dilation, 3 if dilation else 1
        self.weight = nn.Parameter(torch.randn(outputs, self.taps * inputs) / (self.taps * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.05)
        nn.init.constant_(self.norm.weight, gain)

    def forward(self, frames: Tensor) -> Tensor:
        # As a channels-last image, which is twice as fast on a CPU as a 1D convolution.
        kernel = self.weight.view(len(self.weight), 1, self.taps, -1).permute(0, 3, 1, 2)
        image = frames.unsqueeze(1).permute(0, 3, 1, 2)
        image = functional.conv2d(image, kernel, None, 1, (0, self.dilation), (1, self.dilation or 1))
        return self.norm(image).relu_().permute(0, 2, 3, 1).squeeze(1)

    def merged(self) -> tuple[Tensor, Tensor]:
        """Weight and bias with the normalisation folded in."""
        scale = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        return self.weight * scale[:, None], self.norm.bias - self.norm.running_mean * scale

    def adopt(self, weight: Tensor, bias: Tensor) -> None:
        """The reverse of `merged`. The next frames to pass give the normalisation its statistics."""
        scale = weight.square().mean(dim=1).sqrt().clamp(min=1e-6) / TRAINED_WEIGHT_SIZE
        self.weight.copy_(weight / scale[:, None])

        def measure(norm: nn.BatchNorm2d, images: tuple[Tensor]) -> None:
            norm.running_var, norm.running_mean = torch.var_mean(images[0], dim=(0, 2, 3))
            norm.weight.copy_(scale * (norm.running_var + norm.eps).sqrt())
            norm.bias.copy_(bias + scale * norm.running_mean)
            hook.remove()

        hook = self.norm.register_forward_pre_hook(measure)


class Model(nn.Module):
    """Gives scores for each frame's phone, and for the phones before and after that of every fourth frame."""

    def __init__(self, layers: dict[str, Layer], last_width: int, context_width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleDict(layers)
        self.head = nn.Linear(last_width, 2 * len(PHONES))
        self.neighbours = nn.Linear(context_width, 2 * len(PHONES))  # teaches context; it is not exported

    def scores(self, last: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        return self.head(last).reshape(-1, len(PHONES)), self.neighbours(context).reshape(-1, len(PHONES))

    def residual(self, name: str, frames: Tensor, count: int, dropout: float) -> Tensor:
        for index in range(count):
            kept = functional.dropout(torch.ones_like(frames[:, :1]), dropout, self.training)
            frames = frames + self.layers[f"{name}{index}"](frames) * kept
        return frames

    def merged(self) -> dict[str, tuple[Tensor, Tensor]]:
        """Each layer's weight and bias, as the add-on uses them."""
        pairs = {name: layer.merged() for name, layer in self.layers.items()}
        return pairs | {"head": (self.head.weight, self.head.bias)}

    @torch.no_grad()
    def export(self, prior: np.ndarray, path: Path) -> None:
        arrays = {"prior": prior}
        for name, (weight, bias) in self.merged().items():
            arrays |= {f"{name}_weight": weight.detach().numpy().T, f"{name}_bias": bias.detach().numpy()}
        save_record(arrays, path)


def save_record(arrays: dict[str, np.ndarray], path: Path) -> None:
    """One record of named half-precision arrays, which loads faster than an archive."""
    fields = [(name, "<f2", array.shape) for name, array in arrays.items()]
    np.save(path, np.array(tuple(arrays.values()), fields))


class PhoneHead(Model):
    """It learns from the encoder's outputs less their `mean`, over their `deviation`."""

    def __init__(self, mean: Tensor, deviation: Tensor) -> None:
        layers = {"stem": Layer(len(mean), HEAD_WIDTH)}
        for index, dilation in enumerate(DILATIONS):
            layers[f"body{index}"] = Layer(HEAD_WIDTH, HEAD_WIDTH, dilation, gain=0.7)
        super().__init__(layers, HEAD_WIDTH, HEAD_WIDTH)
        self.mean, self.deviation = mean, deviation

    def forward(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        outputs = outputs * functional.dropout(torch.ones_like(outputs[:, :1]), HEAD_DROPOUT, self.training)
        frames = self.residual("body", self.layers["stem"](outputs), len(DILATIONS), HEAD_DROPOUT)
        return self.scores(frames, frames[:, 1::2])

    def merged(self) -> dict[str, tuple[Tensor, Tensor]]:
        pairs = super().merged()
        weight, bias = pairs["stem"]
        return pairs | {"stem": (weight / self.deviation, bias - weight @ (self.mean / self.deviation))}


class SmallNetwork(Model):
    def __init__(self) -> None:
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
        super().__init__(layers, FINE, MIDDLE)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        layers, batch = self.layers, len(features)
        fine = self.stage("fine", layers["stem"](features.reshape(batch, -1, 2 * BANDS)))
        middle = self.stage("middle", layers["to_middle"](fine.reshape(batch, -1, 2 * FINE)))
        coarse = self.stage("coarse", layers["to_coarse"](middle.reshape(batch, -1, 2 * MIDDLE)))
        middle = self.stage("middle_up", middle + layers["from_coarse"](coarse).reshape(middle.shape))
        fine = self.stage("fine_up", fine + layers["from_middle"](middle).reshape(fine.shape))
        return self.scores(fine, middle)

    def stage(self, name: str, frames: Tensor) -> Tensor:
        return self.residual(name, frames, len(STAGES[name]), DROPOUT)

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
