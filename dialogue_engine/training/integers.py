"""Frozen layers that multiply in 8-bit integers, which a processor does twice as fast as floats."""

import math
from functools import cache
from typing import Any

import torch

_ROTATED_TOGETHER = 32
# Seven bits for weights, as eight can overflow on a processor without VNNI.
_LARGEST_WEIGHT, _LARGEST_INPUT, _ZERO = 63, 127, 128


def is_supported() -> bool:
    return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def use_integers(model: Any) -> None:
    """Replace each frozen linear layer of a model."""
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is torch.nn.Linear and not layer.weight.requires_grad:
                setattr(parent, name, _IntegerLinear(layer))


@cache
def hadamard(size: int) -> torch.Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / math.sqrt(size)


def _rotated(rows: torch.Tensor) -> torch.Tensor:
    """Spread each outlier over its neighbours. Rotating both factors leaves their product alone."""
    size = math.gcd(rows.shape[-1], _ROTATED_TOGETHER)
    return (rows.reshape(-1, size) @ hadamard(size)).view(-1, rows.shape[-1])


class _Matrix:
    def __init__(self, weight: torch.Tensor) -> None:
        weight = _rotated(weight)
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        whole = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, None)

    def times(self, x: torch.Tensor) -> torch.Tensor:
        rows = _rotated(x)
        largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        scales = largest.clamp_(min=1e-20) / _LARGEST_INPUT
        whole = rows.div_(scales).add_(_ZERO + 0.5).to(torch.uint8)
        weight = self._packed, self._scales, self._zeros
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _ZERO, *weight, None, 1.0, 0, torch.float32, "none", [], ""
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
