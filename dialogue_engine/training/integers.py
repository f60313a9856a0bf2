"""Frozen layers that multiply in 8-bit integers, which a processor does twice as fast as floats."""

from typing import Any

import torch

from dialogue_engine.backends.rounding import LARGEST_INPUT, ZERO, rotated, rounded


def is_supported() -> bool:
    return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def use_integers(model: Any) -> None:
    """Replace each frozen linear layer of a model."""
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is torch.nn.Linear and not layer.weight.requires_grad:
                setattr(parent, name, _IntegerLinear(layer))


class _Matrix:
    def __init__(self, weight: torch.Tensor) -> None:
        whole, self._scales = rounded(weight)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, None)

    def times(self, x: torch.Tensor) -> torch.Tensor:
        rows = rotated(x)
        largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        scales = largest.clamp_(min=1e-20) / LARGEST_INPUT
        whole = rows.div_(scales).add_(ZERO + 0.5).to(torch.uint8)
        weight = self._packed, self._scales, self._zeros
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, ZERO, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales).view(*x.shape[:-1], -1)


class _IntegerLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.bias = layer.bias
        self.onward, self.back = _Matrix(layer.weight), _Matrix(layer.weight.T)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        product: torch.Tensor = _Product.apply(x, self)  # type: ignore[no-untyped-call]
        return product if self.bias is None else product + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: torch.Tensor, layer: _IntegerLinear) -> torch.Tensor:
        context.layer = layer
        return layer.onward.times(x)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.layer.back.times(gradients[0]), None
