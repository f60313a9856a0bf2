"""Frozen layers that multiply in 8-bit integers, which a processor does twice as fast as floats."""

from typing import Any

import torch
from peft.tuners import lora

from dialogue_engine.backends.rounding import LARGEST_INPUT, ZERO, rotation, rounded

_ADAPTER = "default"


def is_supported() -> bool:
    return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def use_integers(model: Any) -> None:
    """Replace each frozen linear layer of a model. The weights to train keep their names."""
    for name, layer in list(model.named_children()):
        if isinstance(layer, lora.Linear) and not layer.lora_variant:
            setattr(model, name, _IntegerLinear(layer.base_layer, layer))
        elif type(layer) is torch.nn.Linear and not layer.weight.requires_grad:
            setattr(model, name, _IntegerLinear(layer))
        else:
            use_integers(layer)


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


class _IntegerLinear(torch.nn.Module):
    def __init__(self, layer: Any, adapted: Any = None) -> None:
        super().__init__()
        self.bias = layer.bias
        self.onward, self.back = _Matrix(layer.weight), _Matrix(layer.weight.T)
        self.lora_A, self.lora_B = adapted and adapted.lora_A, adapted and adapted.lora_B
        self._scale = adapted and adapted.scaling[_ADAPTER]

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows = x.flatten(end_dim=-2)
        product: torch.Tensor = _Product.apply(rows, self)  # type: ignore[no-untyped-call]
        if self.lora_A is not None:
            # In place, which saves PEFT's three passes over the result.
            narrow = self.lora_A[_ADAPTER](rows) * self._scale
            product.addmm_(narrow, self.lora_B[_ADAPTER].weight.T)
        product = product.view(*x.shape[:-1], -1)
        return product if self.bias is None else product + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: torch.Tensor, layer: _IntegerLinear) -> torch.Tensor:
        context.layer = layer
        return layer.onward.times(x)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.layer.back.times(gradients[0]), None
