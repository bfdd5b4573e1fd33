"""The frozen encoder in PyTorch, which hears many windows at once, and faster where there is bfloat16."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lipsync_addon.speech import encoder_file
from lipsync_addon.speech.encoder import ATTENTION_HEADS, inputs
from lipsync_addon.speech.encoder_file import LAYERS, WIDTH

from .precision import QUICKEST


class FrozenEncoder:
    def __init__(self) -> None:
        arrays = encoder_file.read(encoder_file.required())
        self._tensors = {name: torch.tensor(array).to(QUICKEST) for name, array in arrays.items()}

    @torch.no_grad()
    def __call__(self, log_powers: np.ndarray) -> Tensor:
        """Windows x frames x bands, to windows x half as many frames x the layers' outputs side by side."""
        frames = torch.from_numpy(np.stack([inputs(window) for window in log_powers])).to(QUICKEST).mT
        for name, stride in (("conv1", 1), ("conv2", 2)):
            frames = _gelu(functional.conv1d(frames, *self._pair(name), stride, padding=1))
        frames = frames.mT.contiguous() + self._tensors["embed_positions.weight"][: frames.shape[2]]
        outputs = []
        for layer in (f"layers.{number}" for number in range(LAYERS)):
            frames += self._attention(
                f"{layer}.self_attn", self._normalised(f"{layer}.self_attn_layer_norm", frames)
            )
            inner = self._linear(f"{layer}.fc1", self._normalised(f"{layer}.final_layer_norm", frames))
            frames += self._linear(f"{layer}.fc2", _gelu(inner))
            outputs.append(functional.layer_norm(frames, [WIDTH]))
        return torch.cat(outputs, dim=2)

    def _attention(self, name: str, frames: Tensor) -> Tensor:
        parts = (self._linear(f"{name}.{part}_proj", frames) for part in "qkv")
        queries, keys, values = (part.unflatten(2, (ATTENTION_HEADS, -1)).transpose(1, 2) for part in parts)
        attended = functional.scaled_dot_product_attention(queries, keys, values)
        return self._linear(f"{name}.out_proj", attended.transpose(1, 2).flatten(2))

    def _normalised(self, name: str, frames: Tensor) -> Tensor:
        return functional.layer_norm(frames, [WIDTH], *self._pair(name))

    def _linear(self, name: str, frames: Tensor) -> Tensor:
        return functional.linear(frames, *self._pair(name))

    def _pair(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self._tensors[f"{name}.weight"], self._tensors.get(f"{name}.bias")


def _gelu(frames: Tensor) -> Tensor:
    return functional.gelu(frames, approximate="tanh")  # as in the add-on
