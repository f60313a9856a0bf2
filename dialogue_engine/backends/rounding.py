"""Rounding a layer to integers, for training and inference alike.

A product with one scale for each row takes a third of the time of one with a scale for each block.
But then an outlier would spoil its whole row, so both factors are first rotated, which spreads
each outlier over its neighbours and leaves the product as it was.
"""

import math
from functools import cache

import scipy.linalg
import torch

# Seven bits for weights, as eight can overflow on a processor without VNNI.
LARGEST_WEIGHT, LARGEST_INPUT, ZERO = 63, 127, 128
_ROTATED_TOGETHER = 32


@cache
def rotation(width: int) -> torch.Tensor:
    """Return the symmetric matrix that each block of a row of this width is multiplied by."""
    size = math.gcd(width, _ROTATED_TOGETHER)
    return torch.tensor(scipy.linalg.hadamard(size) / math.sqrt(size), dtype=torch.float32)


def rounded(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return a weight's rotated rows as integers, and the scale of each."""
    matrix = rotation(weight.shape[1])
    weight = (weight.reshape(-1, len(matrix)) @ matrix).view(weight.shape)
    scales = weight.abs().amax(1).clamp(min=1e-12) / LARGEST_WEIGHT
    return (weight / scales[:, None]).round().to(torch.int8), scales
