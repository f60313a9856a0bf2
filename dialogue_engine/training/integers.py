"""Frozen layers that multiply in 8-bit integers, which a processor does twice as fast as floats."""

from functools import partial
from typing import Any

import torch
from peft.tuners import lora

from dialogue_engine.backends.rounding import LARGEST_INPUT, ZERO, rotation, rounded

_ADAPTER = "default"


def is_supported() -> bool:
    return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def use_integers(model: Any) -> None:
    """Replace each frozen linear layer of a model."""
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is torch.nn.Linear and not layer.weight.requires_grad:
                setattr(parent, name, _IntegerLinear(layer))
        if isinstance(parent, lora.Linear) and not parent.lora_variant:
            parent.forward = partial(_adapted, parent)


def _adapted(layer: Any, x: torch.Tensor) -> torch.Tensor:
    """Add the adapter's part in place, which saves PEFT's three passes over the result."""
    rows = x.flatten(end_dim=-2)
    narrow = layer.lora_A[_ADAPTER](rows) * layer.scaling[_ADAPTER]
    product: torch.Tensor = layer.base_layer(rows).addmm_(narrow, layer.lora_B[_ADAPTER].weight.T)
    return product.view(*x.shape[:-1], -1)


class _Matrix:
    def __init__(self, weight: torch.Tensor) -> None:
        whole, self._scales = rounded(weight)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, None)

    def times(self, x: torch.Tensor) -> torch.Tensor:
        matrix = rotation(x.shape[-1])
        # oneDNN multiplies such narrow blocks in half of MKL's time.
        blocks = x.reshape(-1, len(matrix))
        rows = torch.ops.mkldnn._linear_pointwise(blocks, matrix, None, "none", [], "").view_as(x)
        largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        scales = largest.clamp_(min=1e-20) / LARGEST_INPUT
        whole = rows.div_(scales).add_(ZERO + 0.5).to(torch.uint8)
        weight = self._packed, self._scales, self._zeros
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, ZERO, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales)


class _IntegerLinear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.bias = layer.bias
        self.onward, self.back = _Matrix(layer.weight), _Matrix(layer.weight.T)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if x.dim() > 2:
            return self.forward(x.flatten(end_dim=-2)).view(*x.shape[:-1], -1)
        product: torch.Tensor = _Product.apply(x, self)
        return product if self.bias is None else product + self.bias


class _Product(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, x: torch.Tensor, layer: _IntegerLinear) -> torch.Tensor:
        context.layer = layer
        return layer.onward.times(x)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.layer.back.times(gradients[0]), None
