"""Muon (Jordan et al. 2024) for an adapter's narrow matrices.

Most of the gradient of a batch with one schema lies in one direction. Muon gives the others an
equal share of the step. PyTorch's own works in bfloat16, which most processors only emulate.
"""

from collections.abc import Iterable

import torch

_MOMENTUM = 0.9
# A step is about as large as Adam's at the same rate.
_SIZE = 0.2
# A direction this much weaker than the strongest is mostly rounding, and is not raised in full.
_FAINT = 1e-5


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    def __init__(self, weights: Iterable[torch.Tensor]) -> None:
        super().__init__(weights, {"lr": 0.0})

    def step(self) -> None:
        [group] = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.mul_(_MOMENTUM).add_(weight.grad)
            update = _orthogonal(weight.grad + _MOMENTUM * momentum)
            weight.data.sub_(update, alpha=group["lr"] * _SIZE * max(weight.shape) ** 0.5)


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    energies, directions = torch.linalg.eigh(matrix @ matrix.T)
    scales = (energies.clamp(min=0) + _FAINT * energies[-1] + 1e-30).rsqrt()
    return (directions * scales) @ directions.T @ matrix
