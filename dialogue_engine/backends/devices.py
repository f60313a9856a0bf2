"""Which device PyTorch works on, and what that can do."""

import torch

# PyTorch's wheels have no kernels for an older GPU, which it reports as available all the same.
_OLDEST_GPU = (7, 5)


def has_gpu() -> bool:
    return bool(torch.cuda.is_available() and torch.cuda.get_device_capability() >= _OLDEST_GPU)


def best_device() -> str:
    return "cuda" if has_gpu() else "cpu"


def has_bfloat16() -> bool:
    """It is twice as fast as float32 where the hardware has it, and far slower where emulated."""
    if has_gpu():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
